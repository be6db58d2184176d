/* Whether the graph accepts its traced call, or any input at all. A proof about no input is none.
 */
#include "check/checker.h"

enum { GUESSES = 300, MAX_MINIMISED = 40 };

static void examine_traced_call(struct checker *c) {
    const tv_graph *graph = c->graph;
    struct trial *trial = &c->trial;
    for (uint32_t i = 0; i < graph->conditions.count && !c->result->rejects_hints; i++) {
        const struct condition *condition = &graph->conditions.items[i];
        if (condition->role == TV_GUARD &&
            outcome_is_false(trial_evaluate(trial, condition->term)) &&
            all_have_hints(graph, &trial->links.variables_of.items[i]))
            c->result->rejects_hints = condition;
    }
    for (uint32_t i = 0; i < graph->steps.count; i++) {
        const struct step *step = &graph->steps.items[i];
        enum step_run how =
            step->internal && !step->check ? RUN_PASSES : trial_run_step(trial, step);
        if ((how != RUN_RAISES && how != RUN_FAILS_CHECK) ||
            !all_have_hints(graph, trial_step_inputs(trial, step)))
            continue;
        if (how == RUN_RAISES)
            c->result->traced_failure = describe_failure(c, i);
        return;
    }
}

/* What is connected to one condition or bound that the trial does not meet. */
struct component {
    struct checker *checker;
    term_id unmet; /* TERM_NONE for a bound */
    id_list inputs, conditions;
};

static bool is_met(void *context) {
    struct component *component = context;
    struct trial *trial = &component->checker->trial;
    return component->unmet ? outcome_is_true(trial_evaluate(trial, component->unmet))
                            : trial_within_bounds(trial, component->inputs.items[0]);
}

static logic_id component_formula(struct component *component, uint32_t left_out) {
    struct checker *c = component->checker;
    id_list parts = {0};
    for (uint32_t i = 0; i < component->inputs.count; i++)
        VEC_PUSH(&c->arena, parts,
                 input_bounds(&c->solver, &c->graph->inputs.items[component->inputs.items[i]]));
    for (uint32_t i = 0; i < component->conditions.count; i++)
        if (i != left_out)
            VEC_PUSH(
                &c->arena, parts,
                meaning_holds(&c->solver.meanings,
                              c->graph->conditions.items[component->conditions.items[i]].term));
    return logic_all(&c->solver.logic, parts.items, parts.count);
}

static enum answer solve(struct checker *c, logic_id formula, unsigned effort) {
    if (!c->options.no_algebra && solver_prove(&c->solver, formula, LOGIC_FALSE))
        return ANSWER_NONE;
    enum answer answer = ANSWER_UNKNOWN;
    for (unsigned attempt = 0; attempt < 2 && answer == ANSWER_UNKNOWN; attempt++)
        answer = checker_ask(c, (struct query){.goal = formula}, effort, attempt);
    return answer;
}

static void blame(struct component *component) {
    struct checker *c = component->checker;
    id_list *conditions = &component->conditions;
    c->result->acceptance = ACCEPTS_NONE;
    for (uint32_t i = conditions->count <= MAX_MINIMISED ? conditions->count : 0; i-- > 0;)
        if (solve(c, component_formula(component, i), BRIEF_EFFORT) == ANSWER_NONE)
            conditions->items[i] = conditions->items[--conditions->count];
    id_list_sort(conditions);
    for (uint32_t i = 0; i < conditions->count; i++)
        VEC_PUSH(&c->result->arena, c->result->contradictory, conditions->items[i]);
}

/* `condition` is the index of the unmet one, if it is a condition. */
static bool meet(struct checker *c, term_id unmet, term_id inputs_of, uint32_t condition) {
    struct trial *trial = &c->trial;
    struct component component = {.checker = c, .unmet = unmet};
    term_walk_reset(&trial->walk);
    term_walk_add(&c->arena, &trial->walk, &c->graph->terms, inputs_of);
    for (uint32_t i = 0; i < trial->walk.inputs.count; i++)
        VEC_PUSH(&c->arena, component.inputs, trial->walk.inputs.items[i]);
    if (checker_sample(c, &(struct sampling){trial, 0, GUESSES, is_met, is_met, &component}))
        return true;
    links_close(&c->arena, &trial->links, UINT32_MAX, &component.inputs, &component.conditions);
    if (!component.inputs.count)
        VEC_PUSH(&c->arena, component.conditions, condition);
    enum answer answer = solve(c, component_formula(&component, UINT32_MAX), FULL_EFFORT);
    if (answer == ANSWER_NONE)
        blame(&component);
    if (answer != ANSWER_FOUND)
        return false;
    checker_load_model(c);
    bool met = is_met(&component);
    (met ? trial_keep : trial_undo)(trial);
    return met;
}

/* To show that the proofs are about something, it is enough that an input passes the guards as
 * they run here, with this machine's libm. */
static bool passes_here(struct trial *trial) {
    trial->evaluator.trusts_libm = true;
    evaluator_reset(&trial->evaluator, trial->values);
    bool accepted = trial_is_accepted(trial);
    trial->evaluator.trusts_libm = false;
    evaluator_reset(&trial->evaluator, trial->values);
    return accepted;
}

void examine_acceptance(struct checker *c) {
    enum { MAX_UNMET = 8 };
    const tv_graph *graph = c->graph;
    tv_result *result = c->result;
    examine_traced_call(c);
    /* After a failure, go on for a while: another component may be provably empty. */
    int failures = 0;
    for (uint32_t i = 0; i < graph->inputs.count + graph->conditions.count; i++) {
        if (failures == MAX_UNMET || result->acceptance == ACCEPTS_NONE)
            break;
        if (i < graph->inputs.count) {
            if (!trial_within_bounds(&c->trial, i))
                failures += !meet(c, TERM_NONE, graph->inputs.items[i].term, 0);
            continue;
        }
        const struct condition *condition = &graph->conditions.items[i - graph->inputs.count];
        if (condition_is_enforced(condition) &&
            !outcome_is_true(trial_evaluate(&c->trial, condition->term)))
            failures += !meet(c, condition->term, condition->term, i - graph->inputs.count);
    }
    if (result->acceptance != ACCEPTS_NONE &&
        (trial_is_accepted(&c->trial) || passes_here(&c->trial)))
        result->acceptance = ACCEPTS_SOME;
}
