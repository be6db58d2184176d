#include "recompiles/run/merged_graphs.h"

static bool is_taken(const struct member_graph *member, uint32_t count, uint32_t input) {
    for (uint32_t i = 0; i < count; i++)
        if (member->inputs[i] == input)
            return true;
    return false;
}

static uint32_t spare_input(const tv_graph *merged, const struct member_graph *member,
                            uint32_t index) {
    for (uint32_t i = 0; i < merged->inputs.count; i++) {
        const struct input *spare = &merged->inputs.items[i];
        if (!spare->source && input_named(member->compile->graph, spare->symbol) == NO_INPUT &&
            !is_taken(member, index, i))
            return i;
    }
    return NO_INPUT;
}

static uint32_t merged_input(struct arena *arena, tv_graph *merged,
                             const struct member_graph *member, uint32_t index, bool renames) {
    const struct input *input = compile_input(member->compile, index);
    uint32_t found = input_named(merged, input_key(input));
    if (found == NO_INPUT && !input->source && renames)
        found = spare_input(merged, member, index);
    if (found != NO_INPUT)
        return found;
    if (!tv_input_named(merged, input->source, input->source ? NULL : input->symbol,
                        input_type(input)))
        arena_fail(arena); /* the name was good in its own graph, and is free here */
    return merged->inputs.count - 1;
}

struct merged_graphs merge_graphs(struct arena *arena, const compile_list *compiles, bool renames) {
    struct merged_graphs merged = {tv_graph_create(), .compiles = *compiles};
    if (!merged.graph)
        arena_fail(arena);
    merged.graph->arena.escape = arena->escape;
    for (uint32_t i = 0; i < compiles->count; i++) {
        uint32_t count = compiles->items[i]->graph->inputs.count;
        struct member_graph member = {compiles->items[i], i,
                                      arena_alloc(arena, (count + 1) * sizeof *member.inputs)};
        for (uint32_t j = 0; j < count; j++)
            member.inputs[j] = merged_input(arena, merged.graph, &member, j, renames);
        VEC_PUSH(arena, merged.members, member);
    }
    return merged;
}

void merged_graphs_destroy(struct merged_graphs *merged) {
    tv_graph_destroy(merged->graph);
}

static term_id listed_input(void *inputs, uint32_t index) {
    return ((const term_id *)inputs)[index];
}

struct term_copier substitution(struct arena *arena, struct term_table *to,
                                const struct term_table *from, const term_id *inputs) {
    return (struct term_copier){
        arena, to, from, listed_input, .context = (void *)inputs, .folds_maxima = true};
}

term_id term_substitute(struct analysis *analysis, struct term_table *to,
                        const struct term_table *from, term_id term, const term_id *inputs) {
    struct arena scratch = {.escape = analysis->arena->escape};
    struct term_copier copier = substitution(&scratch, to, from, inputs);
    term_id result = term_copy(&copier, term);
    arena_clear(&scratch);
    return result;
}

term_id *member_inputs(struct arena *arena, const struct merged_graphs *merged,
                       const struct member_graph *member, const term_id *merged_inputs) {
    uint32_t count = member->compile->graph->inputs.count;
    term_id *terms = arena_alloc(arena, (count + 1) * sizeof *terms);
    for (uint32_t i = 0; i < count; i++)
        terms[i] = merged_inputs ? merged_inputs[member->inputs[i]]
                                 : merged->graph->inputs.items[member->inputs[i]].term;
    return terms;
}
