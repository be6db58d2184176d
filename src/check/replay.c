/* Running the steps on a concrete input. Every divergence that is reported comes through here. */
#include "check/checker.h"

uint32_t replay(struct checker *c, uint32_t last, enum step_run *how) {
    for (uint32_t i = 0; i <= last && i < c->graph->steps.count; i++) {
        const struct step_record *record = &c->steps[i];
        if (record->original != i || (record->never_ends_run && record->state != STEP_OPEN))
            continue;
        *how = trial_run_step(&c->trial, &c->graph->steps.items[i]);
        if (*how != RUN_PASSES)
            return i;
    }
    *how = RUN_PASSES;
    return NO_STEP;
}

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

struct value *copy_model(struct checker *c) {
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

/* This takes no short cut through what was proved: it trusts the evaluator alone. */
bool record_divergence(struct checker *c, uint32_t last_step) {
    tv_result *result = c->result;
    const tv_graph *graph = c->graph;
    uint32_t step = 0;
    enum step_run how = RUN_PASSES;
    for (; step <= last_step && step < graph->steps.count; step++)
        if ((how = trial_run_step(&c->trial, &graph->steps.items[step])) != RUN_PASSES)
            break;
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
