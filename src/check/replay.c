/* Running the steps on a concrete input. Every input that is reported comes through here, and
 * takes no short cut through what was proved: the evaluator alone is trusted. */
#include "check/checker.h"

static struct outcome kept_outcome(struct checker *c, term_id term) {
    struct outcome outcome = trial_evaluate(&c->trial, term);
    if (outcome.status == OUTCOME_EXACT)
        outcome.value = value_copy(&c->result->integers, outcome.value);
    return outcome;
}

struct failure describe_failure(struct checker *c, uint32_t step) {
    struct failure failure = {step, kept_outcome(c, c->graph->steps.items[step].expr), {0}};
    failure.compiled = kept_outcome(c, c->graph->steps.items[step].compiled);
    return failure;
}

static struct value *copy_model(struct checker *c) {
    struct value *model = arena_alloc(&c->result->arena, c->graph->inputs.count * sizeof *model);
    for (uint32_t i = 0; i < c->graph->inputs.count; i++)
        model[i] = value_copy(&c->result->integers, c->trial.values[i]);
    return model;
}

static const struct condition *missed_guard(struct checker *c) {
    for (uint32_t i = 0; i < c->graph->conditions.count; i++) {
        const struct condition *condition = &c->graph->conditions.items[i];
        if (!condition_is_enforced(condition) &&
            outcome_is_false(trial_evaluate(&c->trial, condition->term)))
            return condition;
    }
    return NULL;
}

bool record_divergence(struct checker *c, uint32_t last_step) {
    tv_result *result = c->result;
    const tv_graph *graph = c->graph;
    enum step_run how;
    uint32_t step = trial_run(&c->trial, last_step, &how);
    if (how != RUN_DIVERGES || step > result_step(result) || !trial_is_accepted(&c->trial))
        return false;
    result->acceptance = ACCEPTS_SOME;
    result->model = copy_model(c);
    result->missed_guard = missed_guard(c);
    result->failures.count = 0;
    VEC_PUSH(&result->arena, result->failures, describe_failure(c, step));
    while (c->options.no_bisect && ++step < graph->steps.count &&
           (how = trial_run_step(&c->trial, &graph->steps.items[step])) <= RUN_DIVERGES)
        if (how == RUN_DIVERGES)
            VEC_PUSH(&result->arena, result->failures, describe_failure(c, step));
    return true;
}

bool replay_lost_exception(struct checker *c, uint32_t step, struct lost_exception *lost) {
    enum step_run how;
    if (trial_run(&c->trial, step, &how) != step || how != RUN_RAISES ||
        trial_evaluate(&c->trial, c->graph->steps.items[step].compiled).status != OUTCOME_EXACT ||
        !trial_is_accepted(&c->trial))
        return false;
    *lost = (struct lost_exception){describe_failure(c, step), copy_model(c)};
    return true;
}
