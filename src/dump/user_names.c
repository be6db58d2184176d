/* Each name in the text is looked up first, and then declared to the expression parser just as it
 * was typed. So the columns in messages are the user's. */
#include "dump/user_names.h"

#include "dump/input_lookup.h"

#include <stdio.h>
#include <string.h>

enum { MAX_CANDIDATES = 4 };

struct reading {
    tv_graph *graph;
    struct arena *arena;
    struct arena *token_arena; /* cleared after each token */
    char *text;
    struct names names;
    bool lacks_a_name;
    struct user_term *result;
};

/* Past the bracket that closes the one at `at`. NULL where the parser will refuse the text. */
static const char *skip_brackets(const char *at) {
    for (int depth = 0; at && *at && depth <= PARSE_MAX_NESTING; at = at ? at + 1 : NULL) {
        depth += (*at == '[' || *at == '(') - (*at == ']' || *at == ')');
        if (!depth)
            return at + 1;
        if (*at == '\'' || *at == '"')
            at = strchr(at + 1, *at);
    }
    return NULL;
}

static const char *skip_word(const char *at) {
    while (is_word_byte(*at))
        at++;
    return at;
}

static const char *skip_dotted_words(const char *at) {
    for (at = skip_word(at); *at == '.' && is_word_byte(at[1]);)
        at = skip_word(at + 1);
    return at;
}

/* A word with all its attributes, subscripts and calls. */
static const char *skip_name(const char *at) {
    for (const char *next;; at = next) {
        at = *at == '.' || is_word_byte(*at) ? skip_dotted_words(at) : at;
        if ((*at != '[' && *at != '(') || !(next = skip_brackets(at)))
            return at;
    }
}

static const char *piece(const struct reading *r, const char *start, const char *end) {
    struct text text = {.arena = r->token_arena};
    text_append_bytes(&text, start, (size_t)(end - start));
    return text_string(&text);
}

/* As sources are written: with single quotes, and no spaces outside them. */
static const char *normalised(const struct reading *r, const char *name) {
    struct text text = {.arena = r->token_arena};
    for (char quote = '\0'; *name; name++) {
        bool is_quote = quote ? *name == quote : *name == '\'' || *name == '"';
        if (is_quote)
            quote = (char)(quote ? '\0' : *name);
        if (quote || *name != ' ')
            text_append_bytes(&text, is_quote ? "'" : name, 1);
    }
    return text_string(&text);
}

static void declare(struct reading *r, const char *name, term_id term) {
    if (!names_find(&r->names, name))
        names_add(r->arena, &r->names, name, term);
}

static void refuse_ambiguous(struct reading *r, const char *name, struct input_match match) {
    struct text problem = {.arena = r->token_arena};
    text_format(&problem, "%.60s is ambiguous; it could be of", name);
    for (uint32_t i = 0; i < match.candidates.count && i <= MAX_CANDIDATES; i++)
        text_format(&problem, "%s %s", i ? " or" : "",
                    i < MAX_CANDIDATES ? match.candidates.items[i] : "others");
    snprintf(r->result->problem, sizeof r->result->problem, "%s", text_string(&problem));
}

/* The input whose source or symbol stands at `at`, letter for letter. It may be any text. */
static const struct input *declared_input(const struct reading *r, const char *at,
                                          const char **name) {
    size_t length = 0;
    const struct input *input = graph_input(r->graph, names_match(&r->graph->names, at, &length));
    if (!input || (at[length] && strchr("(.[", at[length])))
        return NULL;
    *name = piece(r, at, at + length);
    bool is_own = (input->source && strcmp(input->source, *name) == 0) ||
                  (input->symbol && strcmp(input->symbol, *name) == 0);
    return is_own ? input : NULL;
}

/* Whether the words up to `end` are the language's: a keyword, a constant or a function. */
static bool is_built_in(const struct reading *r, const char *at, const char *end) {
    const char *words = piece(r, at, end);
    if (is_keyword(words) || strcmp(words, "math.inf") == 0 || strcmp(words, "math.nan") == 0)
        return true;
    const char *after_call = *end == '(' ? skip_brackets(end) : NULL;
    return after_call && after_call == skip_name(at) &&
           (!strchr(words, '.') || strncmp(words, "math.", strlen("math.")) == 0 ||
            strncmp(words, "torch.", strlen("torch.")) == 0);
}

/* Declares the name at `at`, if one starts there. Returns where to go on. */
static const char *read_token(struct reading *r, const char *at) {
    const char *name = NULL;
    const struct input *input = declared_input(r, at, &name);
    if (input) {
        /* Symbols are hashes, so one may happen to be spelled like a variable, which is meant. */
        term_id variable = strcmp(name, input->source ? input->source : "") == 0
                               ? TERM_NONE
                               : input_lookup(r->token_arena, r->graph, name).term;
        declare(r, name, variable ? variable : input->term);
        return at + strlen(name);
    }
    if (!is_word_byte(*at))
        return at + 1;
    const char *words_end = skip_dotted_words(at), *end = skip_name(at);
    if (*at >= '0' && *at <= '9')
        return words_end;
    name = piece(r, at, end);
    struct input_match match = input_lookup(r->token_arena, r->graph, normalised(r, name));
    if (is_keyword(name) || (!match.candidates.count && is_built_in(r, at, words_end)))
        return words_end;
    if (match.candidates.count > 1)
        refuse_ambiguous(r, name, match);
    /* A stand-in lets the parser go on, to tell whether the rest is an expression. */
    r->lacks_a_name |= !match.term;
    declare(r, name,
            match.term ? match.term : term_constant(&r->graph->terms, value_int(int_small(1))));
    return end;
}

static bool walk_calls(const struct term_walk *walk, const struct term_table *terms,
                       const char *function) {
    for (uint32_t i = 0; i < walk->terms.count; i++)
        if (term_node(terms, walk->terms.items[i]).op == OP_UNKNOWN &&
            strcmp(term_function_name(terms, walk->terms.items[i]), function) == 0)
            return true;
    return false;
}

/* A function that the language does not have is a name like any other: the graph must have it. */
static bool has_functions_of(const struct reading *r, term_id term) {
    const tv_graph *graph = r->graph;
    struct term_walk typed = {0}, own = {0};
    term_walk_add(r->arena, &typed, &graph->terms, term);
    for (uint32_t i = 0; i < typed.terms.count; i++) {
        if (term_node(&graph->terms, typed.terms.items[i]).op != OP_UNKNOWN)
            continue;
        for (uint32_t j = 0; j < graph->steps.count; j++)
            graph_walk_step(r->arena, &own, graph, &graph->steps.items[j]);
        for (uint32_t j = 0; j < graph->conditions.count; j++)
            term_walk_add(r->arena, &own, &graph->terms, graph->conditions.items[j].term);
        if (!walk_calls(&own, &graph->terms,
                        term_function_name(&graph->terms, typed.terms.items[i])))
            return false;
    }
    return true;
}

static void read_text(struct reading *r) {
    const char *at = r->text;
    while (*at && *at != '#') {
        at = read_token(r, at);
        arena_clear(r->token_arena);
    }
    r->text[at - r->text] = '\0'; /* the rest is a comment */
    if (*r->result->problem)
        return;
    struct parser parser;
    parser_init(&parser, &r->graph->terms, &r->names);
    term_id term = parse_expression(&parser, r->text);
    if (!term)
        snprintf(r->result->problem, sizeof r->result->problem, "column %zu: %s", parser.column,
                 parser.problem);
    else if (!r->lacks_a_name && has_functions_of(r, term))
        r->result->term = term;
}

static bool read_guarded(tv_graph *graph, struct arena scratch[2], const char *text,
                         struct user_term *result) {
    GRAPH_ENTER(graph, false);
    scratch[0].escape = scratch[1].escape = &graph->escape;
    read_text(&(struct reading){graph, &scratch[0], &scratch[1], arena_string(&scratch[0], text),
                                .result = result});
    return true;
}

struct user_term parse_user_text(tv_graph *graph, const char *text) {
    struct user_term result = {0};
    struct arena scratch[2] = {0};
    read_guarded(graph, scratch, text, &result);
    arena_clear(&scratch[0]);
    arena_clear(&scratch[1]);
    return result;
}

struct user_term assume_user_text(tv_graph *graph, const char *text, const char *reason) {
    struct user_term parsed = parse_user_text(graph, text);
    if (parsed.term)
        tv_graph_condition(graph, TV_ASSUME, &(tv_condition){parsed.term, .reason = reason});
    return parsed;
}
