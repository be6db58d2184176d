#include "record/user_text.h"

#include <stdio.h>
#include <string.h>

struct aliases {
    struct names names;
    struct text name;
    term_id term;
};

static void add_name(struct aliases *aliases, const char *name) {
    if (name && !names_find(&aliases->names, name) && !is_keyword(name))
        names_add(aliases->name.arena, &aliases->names, name, aliases->term);
}

/* `head` and `tail` together are the source, or a shorter form of it. */
static void add_spellings(struct aliases *aliases, const char *head, int head_length,
                          const char *tail) {
    static const struct {
        const char *written, *before, *after;
    } forms[] = {{"", "", ""},
                 {".size()[", ".size(", ")"},
                 {".size()[", ".shape[", "]"},
                 {".stride()[", ".stride(", ")"}};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const char *at = strstr(tail, forms[i].written);
        if (!at)
            continue;
        const char *index = at + strlen(forms[i].written);
        text_truncate(&aliases->name, 0);
        text_format(&aliases->name, "%.*s%.*s%s%.*s%s", head_length, head, (int)(at - tail), tail,
                    forms[i].before, (int)(i ? strcspn(index, "]") : strlen(index)), index,
                    forms[i].after);
        add_name(aliases, text_string(&aliases->name));
    }
}

static void collect_aliases(tv_graph *graph, struct aliases *aliases) {
    for (uint32_t i = 0; i < graph->inputs.count; i++) {
        aliases->term = graph->inputs.items[i].term;
        add_name(aliases, graph->inputs.items[i].source);
        add_name(aliases, graph->inputs.items[i].symbol);
    }
    for (uint32_t i = 0; i < graph->inputs.count; i++) {
        const char *source = graph->inputs.items[i].source;
        aliases->term = graph->inputs.items[i].term;
        if (!source)
            continue;
        add_spellings(aliases, "", 0, source);
        const char *close = strncmp(source, "L['", 3) == 0 ? strstr(source + 3, "']") : NULL;
        if (close && close > source + 3)
            add_spellings(aliases, source + 3, (int)(close - source - 3), close + 2);
    }
}

/* `y.size(0)` parses as a call even where there is no y. */
static bool calls_unknown_function(tv_graph *graph, term_id term) {
    struct term_walk walk = {0};
    term_walk_add(&graph->arena, &walk, &graph->terms, term);
    for (uint32_t i = 0; i < walk.terms.count; i++)
        if (term_node(&graph->terms, walk.terms.items[i]).op == OP_UNKNOWN)
            return true;
    return false;
}

static term_id parse_with_aliases(tv_graph *graph, const char *text, char *problem, size_t size) {
    struct aliases aliases = {.name.arena = &graph->arena};
    collect_aliases(graph, &aliases);
    struct parser parser;
    parser_init(&parser, &graph->terms, &aliases.names);
    term_id term = parse_expression(&parser, text);
    if (!term && !parser.unknown_name)
        snprintf(problem, size, "column %zu: %s", parser.column, parser.problem);
    return term && !calls_unknown_function(graph, term) ? term : TERM_NONE;
}

term_id graph_parse_user_text(tv_graph *graph, const char *text, char *problem,
                              size_t problem_size) {
    *problem = '\0';
    GRAPH_ENTER(graph, TERM_NONE);
    return parse_with_aliases(graph, text, problem, problem_size);
}
