#include "recompiles/cover/kinds.h"

int64_t traced_size(const struct merged_graphs *merged, uint32_t member, uint32_t input) {
    const tv_graph *graph = merged->compiles.items[member]->graph;
    uint32_t own = input_named(graph, graph_input_key(merged->graph, input));
    if (own == NO_INPUT || !graph->inputs.items[own].hint ||
        graph->inputs.items[own].kind != VALUE_INT)
        return -1;
    integer value = term_value(&graph->terms, graph->inputs.items[own].hint).num;
    return int_is_small(value) ? int_small_value(value) : -1;
}

bool differs_among_calls(const struct merged_graphs *merged, uint32_t input) {
    int64_t first = -1;
    for (uint32_t i = 0; i < merged->members.count; i++) {
        int64_t value = traced_size(merged, i, input);
        if (first >= 0 && value >= 0 && value != first)
            return true;
        first = value >= 0 ? value : first;
    }
    return false;
}

/* Whether there are calls in which `input` is above 1, and in each `other` is at most `most`. */
static bool stays_within(const struct merged_graphs *merged, uint32_t input, uint32_t other,
                         int64_t most) {
    bool any = false;
    for (uint32_t i = 0; i < merged->members.count; i++) {
        if (traced_size(merged, i, input) <= 1)
            continue;
        if (traced_size(merged, i, other) > most)
            return false;
        any = true;
    }
    return any;
}

bool is_other_kind_of_call(const struct merged_graphs *merged, uint32_t member, uint32_t input) {
    const struct member_graph *own = &merged->members.items[member];
    int64_t value = traced_size(merged, member, input);
    for (uint32_t i = 0; (value == 0 || value == 1) && i < own->compile->graph->inputs.count; i++) {
        struct source source = own->compile->sources[i];
        /* A step has one token and a cache, and a prompt has more tokens and an empty cache. */
        if (source.role == SOURCE_SIZE && !source.of_base &&
            traced_size(merged, member, own->inputs[i]) > 1 &&
            stays_within(merged, input, own->inputs[i], 1 - value))
            return true;
    }
    return false;
}
