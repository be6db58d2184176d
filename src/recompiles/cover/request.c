#include "recompiles/cover/request.h"

#include "dump/user_names.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

enum { MAX_SUGGESTED = 8 };

PRINTF_LIKE(2, 3)
static bool refuse(struct cover_request *request, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    request->problem = text_vprint(request->arena, format, arguments);
    va_end(arguments);
    return false;
}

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

bool cover_request_range(struct cover_request *request, const char *text) {
    struct arena *arena = request->arena;
    const char *equals = strrchr(text, '=');
    struct typed_limit limit = {0};
    if (!equals || equals == text || !read_span(equals + 1, &limit.span))
        return refuse(request,
                      "--range '%s': expected NAME=LOW..HIGH, NAME=LOW.. or NAME=VALUE, with "
                      "whole numbers up to 2^61, as in 'x.size(0)=1..8192'",
                      text);
    if (limit.span.low > limit.span.high)
        return refuse(request, "--range '%s' is empty: its low end is above its high end", text);
    char *name = arena_string(arena, text);
    size_t length = (size_t)(equals - text);
    while (length > 0 && isspace((unsigned char)name[length - 1]))
        length--;
    name[length] = '\0';
    limit.text = name + strspn(name, " ");
    VEC_PUSH(arena, request->ranges, limit);
    return true;
}

void cover_request_assumption(struct cover_request *request, const char *text) {
    VEC_PUSH(request->arena, request->assumptions, (struct typed_limit){.text = text});
}

/* A symbol may stand for another input in each graph; the latest graph that has it decides. */
static void add_symbols(const struct merged_graphs *merged) {
    tv_graph *graph = merged->graph;
    for (uint32_t i = merged->members.count; i-- > 0;) {
        const struct member_graph *member = &merged->members.items[i];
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

static bool apply_range(struct cover_request *request, struct typed_limit *limit,
                        struct function_cover *cover) {
    tv_graph *merged = cover->merged.graph;
    struct user_term parsed = parse_user_text(merged, limit->text);
    const struct input *input = graph_input(merged, parsed.term);
    if (*parsed.problem)
        return refuse(request, "--range '%s', %s", limit->text, parsed.problem);
    if (!parsed.term)
        return true;
    if (!input)
        return refuse(request, "--range '%s': name one input; --assume takes conditions",
                      limit->text);
    if (input->kind != VALUE_INT)
        return refuse(request, "--range '%s': only an integer can have a range", limit->text);
    struct axis axis = {(uint32_t)(input - merged->inputs.items), limit->span};
    for (uint32_t i = 0; i < cover->ranges.count; i++)
        if (cover->ranges.items[i].input == axis.input)
            return refuse(request, "--range: %s is given two ranges", input_key(input));
    VEC_PUSH(request->arena, cover->ranges, axis);
    return limit->fits = true;
}

/* Gives the function those that name its inputs; it gets no assumptions if it gets no range. */
static bool apply(struct cover_request *request, struct function_cover *cover) {
    add_symbols(&cover->merged);
    for (uint32_t i = 0; i < request->ranges.count; i++)
        if (!apply_range(request, &request->ranges.items[i], cover))
            return false;
    for (uint32_t i = 0; i < request->assumptions.count && cover->ranges.count; i++) {
        struct typed_limit *limit = &request->assumptions.items[i];
        struct user_term parsed = parse_user_text(cover->merged.graph, limit->text);
        if (*parsed.problem)
            return refuse(request, "--assume '%s', %s", limit->text, parsed.problem);
        if (parsed.term)
            VEC_PUSH(request->arena, cover->assumptions, parsed.term);
        limit->fits |= parsed.term != TERM_NONE;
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

static bool all_fit(struct cover_request *request, const function_list *functions) {
    for (uint32_t i = 0; i < request->ranges.count; i++)
        if (!request->ranges.items[i].fits)
            return refuse(request, "--range: no graph has an input '%s'%s",
                          request->ranges.items[i].text, some_inputs(request->arena, functions));
    for (uint32_t i = 0; i < request->assumptions.count; i++)
        if (!request->assumptions.items[i].fits)
            return refuse(request,
                          "--assume '%s' fits no function: it has a name that is not an input",
                          request->assumptions.items[i].text);
    return true;
}

bool cover_plan_for(struct cover_request *request, const struct run *run, struct cover_plan *plan) {
    struct arena *arena = request->arena;
    function_list all = run_pooled_functions(arena, run), named = {0};
    const char *name = request->function;
    for (uint32_t i = 0; i < all.count; i++)
        if (!name || same_text(all.items[i]->description->name, name) ||
            same_text(all.items[i]->compiles.items[0]->record.title, name))
            VEC_PUSH(arena, named, all.items[i]);
    if (name && !named.count)
        return refuse(request, "--function: no dump is of a function named '%s'", name);
    for (uint32_t i = 0; i < named.count; i++) {
        struct function_cover cover = {named.items[i],
                                       merge_graphs(arena, &named.items[i]->compiles, false),
                                       .coverage = COVERAGE_UNDECIDED};
        bool applied = apply(request, &cover);
        if (applied && cover.ranges.count) {
            VEC_PUSH(arena, plan->functions, cover);
            continue;
        }
        merged_graphs_destroy(&cover.merged);
        if (!applied)
            return false;
        VEC_PUSH(arena, plan->passed_over, named.items[i]);
    }
    return all_fit(request, &named);
}

void cover_plan_destroy(struct cover_plan *plan) {
    for (uint32_t i = 0; i < plan->functions.count; i++)
        merged_graphs_destroy(&plan->functions.items[i].merged);
}
