#include "failures/reduce.h"

#include "check/trial.h"
#include "failures/graph_copy.h"
#include "failures/program_slice.h"
#include "failures/section_redaction.h"
#include "failures/slice.h"

static bool is_listed(const id_list *list, uint32_t id) {
    for (uint32_t i = 0; i < list->count; i++)
        if (list->items[i] == id)
            return true;
    return false;
}

/* A step that is `undecided` is kept only for where it ends the run, so it claims nothing. */
static tv_graph *copy_slice(struct arena *arena, const tv_graph *graph, const struct slice *slice,
                            const id_list *undecided, struct redaction *redaction) {
    struct graph_copy copy = graph_copy_begin(arena, graph, redaction);
    for (uint32_t i = 0; i < slice->inputs.count; i++)
        graph_copy_term(&copy, graph->inputs.items[slice->inputs.items[i]].term);
    for (uint32_t i = 0; i < slice->conditions.count; i++)
        graph_copy_condition(&copy, &graph->conditions.items[slice->conditions.items[i]]);
    for (uint32_t i = 0; i < slice->steps.count; i++) {
        struct step step = graph->steps.items[slice->steps.items[i]];
        if (is_listed(undecided, slice->steps.items[i]))
            step.compiled = step.expr;
        graph_copy_step(&copy, &step);
    }
    return copy.to;
}

/* Whether the slice's model, with the old values for all else, makes the same step diverge. */
static bool extends(struct arena *arena, const tv_result *whole, const struct slice *slice,
                    const tv_result *part) {
    const tv_graph *graph = whole->graph;
    struct trial trial;
    trial_init(&trial, arena, graph);
    for (uint32_t i = 0; i < graph->inputs.count; i++)
        trial_set(&trial, i, whole->model[i]);
    for (uint32_t i = 0; i < slice->inputs.count; i++)
        trial_set(&trial, slice->inputs.items[i], part->model[i]);
    uint32_t step = 0;
    while (step < result_step(whole) &&
           trial_run_step(&trial, &graph->steps.items[step]) == RUN_PASSES)
        step++;
    bool same = step == result_step(whole) && trial_is_accepted(&trial) &&
                trial_run_step(&trial, &graph->steps.items[step]) == RUN_DIVERGES;
    trial_destroy(&trial);
    return same;
}

tv_graph *reduce_fault(struct arena *arena, const tv_result *result, struct redaction *redaction,
                       double seconds) {
    struct slice slice = slice_of_fault(arena, result, seconds / 4);
    tv_graph *reduced = copy_slice(arena, result->graph, &slice, &result->undecided, redaction);
    tv_result *again = tv_check(reduced, &(tv_options){.timeout = seconds});
    bool same = tv_result_verdict(again) == result->verdict &&
                (!result->model || (result_step(again) == slice.steps.count - 1 &&
                                    extends(arena, result, &slice, again)));
    tv_result_destroy(again);
    if (same)
        return reduced;
    tv_graph_destroy(reduced);
    return NULL;
}

static tv_graph *with_faulty_module(struct arena *arena, const tv_result *result) {
    const tv_graph *graph = result->graph;
    struct graph_copy copy = graph_copy_begin(arena, graph, NULL);
    graph_copy_facts(&copy);
    for (uint32_t i = 0; i < graph->steps.count; i++) {
        struct step check = graph->steps.items[i];
        check.compiled = check.expr; /* It is kept only for the runs that it ends. */
        if (check.check)
            graph_copy_step(&copy, &check);
    }
    graph_copy_module(&copy, result->code.fault->module);
    return copy.to;
}

tv_graph *reduce_code_fault(struct arena *arena, const tv_result *result,
                            struct redaction *redaction, double seconds) {
    if (!redaction)
        return with_faulty_module(arena, result);
    tv_result *as_step = tv_check(result->code.arithmetic, &(tv_options){.timeout = seconds / 2});
    tv_graph *reduced =
        as_step && as_step->model ? reduce_fault(arena, as_step, redaction, seconds / 2) : NULL;
    tv_result_destroy(as_step);
    return reduced;
}

static void replace(tv_graph **graph, tv_graph *by) {
    tv_graph_destroy(*graph);
    *graph = by;
}

void reduce_failure(struct arena *arena, struct dump *dump, struct redaction *redaction) {
    const id_list none = {0};
    replace(&dump->graph, copy_slice(arena, dump->graph, &(struct slice){0}, &none, redaction));
    tv_graph_mark_incomplete(dump->graph, TV_STEPS);
    tv_graph_mark_incomplete(dump->graph, TV_GUARDS);
    if (dump->question) {
        struct slice slice = slice_of_all_steps(arena, dump->question);
        replace(&dump->question, copy_slice(arena, dump->question, &slice, &none, redaction));
    }
    slice_program(arena, dump, dump->failure->at >= 0 ? dump->failure->at : dump->failure->tested);
    redact_failure(redaction, dump->failure);
    redact_program(redaction, dump->program);
}

void reduce_difference(struct arena *arena, struct dump *dump, struct redaction *redaction) {
    struct graph_copy copy = graph_copy_begin(arena, dump->graph, redaction);
    graph_copy_difference(&copy);
    tv_graph_mark_incomplete(copy.to, TV_STEPS);
    replace(&dump->graph, copy.to);
    slice_program(arena, dump, dump->graph->observation.difference->last_node);
    redact_program(redaction, dump->program);
}
