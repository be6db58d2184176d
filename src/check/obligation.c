#include "check/obligation.h"

struct obligation step_obligation(struct meanings *meanings, const struct step *step) {
    struct logic *logic = meanings->logic;
    logic_id given = LOGIC_TRUE;
    for (uint32_t i = 0; i < step->given_count; i++)
        given = logic_and(logic, given, meaning_holds(meanings, step->given[i]));
    struct meaning expr = meaning_of(meanings, step->expr);
    struct meaning compiled = meaning_of(meanings, step->compiled);
    struct obligation result = {.premise = logic_and(logic, given, expr.defined),
                                .exact = logic_not(logic, expr.widens),
                                .goes_on = LOGIC_TRUE};
    if (!step->internal) {
        result.goes_on = expr.defined;
        logic_id raises = logic_and(logic, result.exact, logic_not(logic, expr.defined));
        result.loses_exception = logic_and(logic, raises, compiled.defined);
    }
    if (!step->check) {
        result.claim = logic_and(logic, compiled.defined, meanings_agree(meanings, expr, compiled));
        return result;
    }
    logic_id asked = meaning_truth(meanings, expr), emitted = meaning_truth(meanings, compiled);
    result.claim = logic_and(logic, compiled.defined, logic_make(logic, L_EQ, asked, emitted));
    result.goes_on = step->internal ? logic_implies(logic, result.premise, asked)
                                    : logic_and(logic, expr.defined, asked);
    return result;
}

logic_id obligation_divergence(struct logic *logic, struct obligation obligation) {
    return logic_and(logic, logic_and(logic, obligation.premise, obligation.exact),
                     logic_not(logic, obligation.claim));
}

logic_id input_bounds(struct solver *solver, const struct input *input) {
    struct meanings *meanings = &solver->meanings;
    struct meaning value = meaning_of(meanings, input->term);
    logic_id above = LOGIC_TRUE, below = LOGIC_TRUE;
    if (input->min)
        above = meaning_compare(meanings, OP_GE, value, meaning_of(meanings, input->min));
    if (input->max)
        below = meaning_compare(meanings, OP_LE, value, meaning_of(meanings, input->max));
    return logic_and(&solver->logic, above, below);
}

void assume_accepted(struct solver *solver, const tv_graph *graph) {
    for (uint32_t i = 0; i < graph->inputs.count; i++)
        solver_assume(solver, input_bounds(solver, &graph->inputs.items[i]));
    for (uint32_t i = 0; i < graph->conditions.count; i++)
        if (condition_is_enforced(&graph->conditions.items[i]))
            solver_assume(solver,
                          meaning_holds(&solver->meanings, graph->conditions.items[i].term));
}

struct node step_key(const struct step *step) {
    return (struct node){(uint32_t)step->internal << 1 | step->check,
                         {step->expr, step->compiled, step->given_list}};
}
