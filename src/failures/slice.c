#include "failures/slice.h"

#include "base/links.h"
#include "failures/early_exits.h"

/* The slice around `seed`, where the listed steps connect inputs as conditions do. */
static struct slice close_over(struct arena *arena, const tv_graph *graph,
                               const struct term_walk *seed, const id_list *steps) {
    struct links links = {0};
    struct term_walk walk = {0};
    uint32_t conditions = graph->conditions.count;
    for (uint32_t i = 0; i < conditions + steps->count; i++) {
        term_walk_reset(&walk);
        if (i < conditions)
            term_walk_add(arena, &walk, &graph->terms, graph->conditions.items[i].term);
        else
            graph_walk_step(arena, &walk, graph, &graph->steps.items[steps->items[i - conditions]]);
        links_add(arena, &links, &walk.inputs);
    }
    struct slice slice = {0};
    id_list connected = {0};
    for (uint32_t i = 0; i < seed->inputs.count; i++)
        VEC_PUSH(arena, slice.inputs, seed->inputs.items[i]);
    links_close(arena, &links, UINT32_MAX, &slice.inputs, &connected);
    id_list_sort(&slice.inputs);
    for (uint32_t i = 0; i < connected.count; i++) {
        if (connected.items[i] < conditions)
            VEC_PUSH(arena, slice.conditions, connected.items[i]);
        else if (steps->items)
            VEC_PUSH(arena, slice.steps, steps->items[connected.items[i] - conditions]);
    }
    return slice;
}

static struct slice slice_of_divergence(struct arena *arena, const tv_graph *graph, uint32_t step,
                                        double seconds) {
    struct term_walk seed = {0};
    graph_walk_step(arena, &seed, graph, &graph->steps.items[step]);
    id_list exits = {0};
    for (uint32_t i = 0; i < step; i++)
        if (step_may_end_run(arena, graph, &graph->steps.items[i]))
            VEC_PUSH(arena, exits, i);
    id_list connected = close_over(arena, graph, &seed, &exits).steps;
    exits = keep_early_exits(arena, graph, &connected, seconds);
    struct slice slice = close_over(arena, graph, &seed, &exits);
    VEC_PUSH(arena, slice.steps, step);
    return slice;
}

struct slice slice_of_fault(struct arena *arena, const tv_result *result, double seconds) {
    const tv_graph *graph = result->graph;
    if (result->model)
        return slice_of_divergence(arena, graph, result_step(result), seconds);
    id_list blamed = result->contradictory;
    if (result->rejects_hints) {
        blamed = (id_list){0};
        VEC_PUSH(arena, blamed, (uint32_t)(result->rejects_hints - graph->conditions.items));
    }
    struct term_walk seed = {0};
    for (uint32_t i = 0; i < blamed.count; i++)
        term_walk_add(arena, &seed, &graph->terms, graph->conditions.items[blamed.items[i]].term);
    for (uint32_t i = 0; !blamed.count && i < graph->inputs.count; i++) /* bounds that cross */
        if (graph->inputs.items[i].min && graph->inputs.items[i].max)
            term_walk_add(arena, &seed, &graph->terms, graph->inputs.items[i].term);
    struct slice slice = close_over(arena, graph, &seed, &(id_list){0});
    if (!seed.inputs.count) /* a condition that is false by itself */
        slice.conditions = blamed;
    return slice;
}

struct slice slice_of_all_steps(struct arena *arena, const tv_graph *graph) {
    struct term_walk seed = {0};
    id_list steps = {0};
    for (uint32_t i = 0; i < graph->steps.count; i++) {
        graph_walk_step(arena, &seed, graph, &graph->steps.items[i]);
        VEC_PUSH(arena, steps, i);
    }
    struct slice slice = close_over(arena, graph, &seed, &(id_list){0});
    slice.steps = steps;
    return slice;
}
