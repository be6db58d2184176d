/* What the graph makes of the call that it was traced with. A value with no hint is not part of
 * that call, so nothing that mentions one counts. */
#include "check/checker.h"

static bool hints_break(struct checker *c, term_id condition) {
    struct term_walk *walk = &c->trial.walk;
    if (!outcome_is_false(trial_evaluate(&c->trial, condition)))
        return false;
    term_walk_reset(walk);
    term_walk_add(&c->arena, walk, &c->graph->terms, condition);
    return all_have_hints(c->graph, &walk->inputs);
}

/* The condition, or one side of an `and` in it whose other side has no hints; else TERM_NONE. */
static term_id broken_part(struct checker *c, term_id condition, struct id_set *seen) {
    if (!id_set_add(&c->arena, seen, condition))
        return TERM_NONE;
    if (hints_break(c, condition))
        return condition;
    struct node node = term_node(&c->graph->terms, condition);
    if (node.op != OP_AND)
        return TERM_NONE;
    term_id first = broken_part(c, node.arg[0], seen);
    return first ? first : broken_part(c, node.arg[1], seen);
}

static void examine_guards(struct checker *c) {
    for (uint32_t i = 0; i < c->graph->conditions.count && !c->result->rejects_hints; i++) {
        const struct condition *condition = &c->graph->conditions.items[i];
        if (condition->role == TV_GUARD && hints_break(c, condition->term))
            c->result->rejects_hints = condition;
    }
}

/* No code ever tests an assumption, so this machine's libm is as good a judge as any. */
static void examine_assumptions(struct checker *c) {
    tv_result *result = c->result;
    struct id_set seen = {0};
    trial_trust_libm(&c->trial, true);
    for (uint32_t i = 0; i < c->graph->conditions.count; i++) {
        const struct condition *condition = &c->graph->conditions.items[i];
        id_set_clear(&seen);
        term_id part =
            condition->role == TV_ASSUME ? broken_part(c, condition->term, &seen) : TERM_NONE;
        if (!part)
            continue;
        VEC_PUSH(&result->arena, result->broken_assumptions,
                 (struct broken_assumption){condition, part});
        if (!condition->what_if && !result->rejects_hints)
            result->rejects_hints = condition;
    }
    trial_trust_libm(&c->trial, false);
}

static void examine_steps(struct checker *c) {
    uint32_t count = c->graph->steps.count;
    for (uint32_t i = 0; (i = trial_first_end(&c->trial, i, count)) < count; i++) {
        const struct step *step = &c->graph->steps.items[i];
        if (!all_have_hints(c->graph, trial_step_inputs(&c->trial, step)))
            continue;
        if (trial_run_step(&c->trial, step) == RUN_RAISES)
            c->result->traced_failure = describe_failure(c, i);
        return;
    }
}

void examine_traced_call(struct checker *c) {
    examine_guards(c);
    examine_assumptions(c);
    examine_steps(c);
}
