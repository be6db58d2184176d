#include "cli/cache/ranges.h"

#include "cli/terminal.h"
#include "record/user_text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

enum { PROBLEM_SIZE = 256, MAX_SUGGESTED = 8 };

/* Leaves `*at` where it is if no number stands there. */
static bool read_end(const char **at, int64_t *end) {
    char *rest = NULL;
    errno = 0;
    long long number = strtoll(*at, &rest, 10);
    if (rest == *at || errno || number > SPAN_LIMIT || number < -SPAN_LIMIT)
        return false;
    *end = number;
    *at = rest + strspn(rest, " ");
    return true;
}

static bool read_span(const char *at, struct span *span) {
    if (!read_end(&at, &span->low))
        return false;
    span->high = span->low;
    if (strncmp(at, "..", 2) != 0)
        return !*at;
    at += 2;
    span->high = OPEN_END;
    read_end(&at, &span->high);
    return !at[strspn(at, " ")];
}

static bool parse_range(struct arena *arena, const char *text, struct wishes *wishes) {
    const char *equals = strrchr(text, '=');
    struct wish wish = {0};
    if (!equals || equals == text || !read_span(equals + 1, &wish.span))
        return complain("--range '%s': expected NAME=LOW..HIGH, NAME=LOW.. or NAME=VALUE, with "
                        "whole numbers up to 2^61, as in 'x.size(0)=1..8192'",
                        text);
    if (wish.span.low > wish.span.high)
        return complain("--range '%s' is empty: its low end is above its high end", text);
    char *name = arena_string(arena, text);
    size_t length = (size_t)(equals - text);
    while (length > 0 && isspace((unsigned char)name[length - 1]))
        length--;
    name[length] = '\0';
    wish.text = name + strspn(name, " ");
    VEC_PUSH(arena, wishes->ranges, wish);
    return true;
}

bool wishes_parse(struct arena *arena, const string_list *ranges, const string_list *assumptions,
                  struct wishes *wishes) {
    for (uint32_t i = 0; i < ranges->count; i++)
        if (!parse_range(arena, ranges->items[i], wishes))
            return false;
    for (uint32_t i = 0; i < assumptions->count; i++)
        VEC_PUSH(arena, wishes->assumptions, (struct wish){.text = assumptions->items[i]});
    return ranges->count ||
           complain("give at least one --range, such as --range 'x.size(0)=1..8192'");
}

/* A symbol may stand for another input in each graph; the latest graph that has it decides. */
static void add_symbols(const struct joint *joint) {
    tv_graph *graph = joint->graph;
    for (uint32_t i = joint->members.count; i-- > 0;) {
        const struct member *member = &joint->members.items[i];
        for (uint32_t j = 0; j < member->compile->graph->inputs.count; j++) {
            const char *symbol = compile_input(member->compile, j)->symbol;
            struct input *input = &graph->inputs.items[member->inputs[j]];
            if (symbol && !input->symbol && !names_find(&graph->names, symbol)) {
                input->symbol = symbol;
                names_add(&graph->arena, &graph->names, symbol, input->term);
            }
        }
    }
}

/* Reads `x.size(-1)` and `x.shape[-1]` too, by counting the dimensions that the graphs have. */
static term_id parse_name(struct arena *arena, tv_graph *joint, const char *name) {
    char problem[PROBLEM_SIZE], *closer = NULL;
    term_id term = graph_parse_user_text(joint, name, problem, sizeof problem);
    const char *minus = strrchr(name, '-');
    if (term || !minus || minus == name || !strchr("([", minus[-1]))
        return term;
    long from_end = strtol(minus + 1, &closer, 10);
    id_list dimensions = {0};
    for (;;) {
        struct text spelled = {.arena = arena};
        text_format(&spelled, "%.*s%u%s", (int)(minus - name), name, dimensions.count, closer);
        term = graph_parse_user_text(joint, text_string(&spelled), problem, sizeof problem);
        if (!graph_input(joint, term))
            break;
        VEC_PUSH(arena, dimensions, term);
    }
    return from_end > 0 && from_end <= dimensions.count
               ? dimensions.items[dimensions.count - from_end]
               : TERM_NONE;
}

static bool apply_range(struct arena *arena, struct wish *wish, struct function_cover *cover) {
    tv_graph *joint = cover->joint.graph;
    term_id term = parse_name(arena, joint, wish->text);
    const struct input *input = graph_input(joint, term);
    if (!term)
        return true;
    if (!input)
        return complain("--range '%s': name one input; --assume takes conditions", wish->text);
    if (input->kind != VALUE_INT)
        return complain("--range '%s': only an integer can have a range", wish->text);
    struct axis axis = {(uint32_t)(input - joint->inputs.items), wish->span};
    for (uint32_t i = 0; i < cover->ranges.count; i++)
        if (cover->ranges.items[i].input == axis.input)
            return complain("--range: %s is given two ranges", input_key(input));
    VEC_PUSH(arena, cover->ranges, axis);
    return wish->fits = true;
}

bool wishes_apply(struct arena *arena, struct wishes *wishes, struct function_cover *cover) {
    add_symbols(&cover->joint);
    for (uint32_t i = 0; i < wishes->ranges.count; i++)
        if (!apply_range(arena, &wishes->ranges.items[i], cover))
            return false;
    for (uint32_t i = 0; i < wishes->assumptions.count && cover->ranges.count; i++) {
        struct wish *wish = &wishes->assumptions.items[i];
        char problem[PROBLEM_SIZE];
        term_id term =
            graph_parse_user_text(cover->joint.graph, wish->text, problem, sizeof problem);
        if (*problem)
            return complain("--assume '%s', %s", wish->text, problem);
        if (term)
            VEC_PUSH(arena, cover->assumptions, term);
        wish->fits |= term != TERM_NONE;
    }
    return true;
}

static const char *some_inputs(struct arena *arena, const function_list *functions) {
    struct text list = {.arena = arena};
    struct interner seen = {0};
    for (uint32_t i = 0; i < functions->count; i++) {
        const struct compile *compile = functions->items[i]->compiles.items[0];
        for (uint32_t j = 0; j < compile->graph->inputs.count; j++) {
            const struct input *input = compile_input(compile, j);
            uint32_t known = seen.keys.count;
            if (compile->sources[j].role > SOURCE_SIZE || (!input->source && !input->hint) ||
                intern(arena, &seen, input_key(input), strlen(input_key(input))) < known)
                continue;
            if (known <= MAX_SUGGESTED)
                text_format(&list, "%s%s", known ? ", " : "; there are ",
                            known < MAX_SUGGESTED ? input_key(input) : "...");
        }
    }
    return text_string(&list);
}

bool wishes_all_fit(struct arena *arena, const struct wishes *wishes,
                    const function_list *functions) {
    for (uint32_t i = 0; i < wishes->ranges.count; i++)
        if (!wishes->ranges.items[i].fits)
            return complain("--range: no graph has an input '%s'%s", wishes->ranges.items[i].text,
                            some_inputs(arena, functions));
    for (uint32_t i = 0; i < wishes->assumptions.count; i++)
        if (!wishes->assumptions.items[i].fits)
            return complain("--assume '%s' fits no function: it has a name that is not an input",
                            wishes->assumptions.items[i].text);
    return true;
}
