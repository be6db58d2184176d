/* Whether the graph accepts any input at all. A proof about no input is none. */
#include "check/checker.h"
#include "check/search/sample.h"

enum { GUESSES = 300, MAX_MINIMISED = 40 };

/* What is connected to one condition or bound that the trial does not meet. */
struct component {
    struct checker *checker;
    id_list inputs, conditions;
};

static bool meets_bounds(struct search *search, uint32_t input) {
    return trial_within_bounds(search->trial, input);
}

static bool meets_condition(struct search *search, uint32_t condition) {
    term_id term = search->graph->conditions.items[condition].term;
    return outcome_is_true(trial_evaluate(search->trial, term));
}

static logic_id component_formula(struct component *component, uint32_t left_out) {
    struct checker *c = component->checker;
    id_list parts = {0};
    for (uint32_t i = 0; i < component->inputs.count; i++)
        VEC_PUSH(
            &c->arena, parts,
            input_bounds(&c->inquiry.solver, &c->graph->inputs.items[component->inputs.items[i]]));
    for (uint32_t i = 0; i < component->conditions.count; i++)
        if (i != left_out)
            VEC_PUSH(
                &c->arena, parts,
                meaning_holds(&c->inquiry.solver.meanings,
                              c->graph->conditions.items[component->conditions.items[i]].term));
    return logic_all(&c->inquiry.solver.logic, parts.items, parts.count);
}

static enum answer solve(struct checker *c, logic_id formula, unsigned effort) {
    if (!c->options.no_algebra && solver_prove(&c->inquiry.solver, formula, LOGIC_FALSE))
        return ANSWER_NONE;
    enum answer answer = ANSWER_UNKNOWN;
    for (unsigned attempt = 0; attempt < 2 && answer == ANSWER_UNKNOWN; attempt++)
        answer = inquiry_ask(&c->inquiry, (struct query){.goal = formula}, effort, attempt);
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

/* `unmet` indexes the input or the condition that `is_met` tests, and `term` is its term. */
static bool meet(struct checker *c, trial_test *is_met, uint32_t unmet, term_id term) {
    struct trial *trial = &c->trial;
    struct component component = {.checker = c};
    term_walk_reset(&trial->walk);
    term_walk_add(&c->arena, &trial->walk, &c->graph->terms, term);
    for (uint32_t i = 0; i < trial->walk.inputs.count; i++)
        VEC_PUSH(&c->arena, component.inputs, trial->walk.inputs.items[i]);
    if (sample(&c->search, (struct sampling){0, GUESSES, is_met, is_met, unmet}))
        return true;
    links_close(&c->arena, &trial->links, UINT32_MAX, &component.inputs, &component.conditions);
    if (!component.inputs.count)
        VEC_PUSH(&c->arena, component.conditions, unmet);
    enum answer answer = solve(c, component_formula(&component, UINT32_MAX), FULL_EFFORT);
    if (answer == ANSWER_NONE)
        blame(&component);
    if (answer != ANSWER_FOUND)
        return false;
    search_load_model(&c->search);
    bool met = is_met(&c->search, unmet);
    (met ? trial_keep : trial_undo)(trial);
    return met;
}

/* To show that the proofs are about something, it is enough that an input passes the guards as
 * they run here, with this machine's libm. */
static bool passes_here(struct trial *trial) {
    trial_trust_libm(trial, true);
    bool accepted = trial_is_accepted(trial);
    trial_trust_libm(trial, false);
    return accepted;
}

void examine_acceptance(struct checker *c) {
    enum { MAX_UNMET = 8 };
    const tv_graph *graph = c->graph;
    tv_result *result = c->result;
    /* After a failure, go on for a while: another component may be provably empty. */
    int failures = 0;
    for (uint32_t i = 0; i < graph->inputs.count + graph->conditions.count; i++) {
        if (failures == MAX_UNMET || result->acceptance == ACCEPTS_NONE)
            break;
        if (i < graph->inputs.count) {
            if (!trial_within_bounds(&c->trial, i))
                failures += !meet(c, meets_bounds, i, graph->inputs.items[i].term);
            continue;
        }
        const struct condition *condition = &graph->conditions.items[i - graph->inputs.count];
        if (condition_is_enforced(condition) &&
            !outcome_is_true(trial_evaluate(&c->trial, condition->term)))
            failures += !meet(c, meets_condition, i - graph->inputs.count, condition->term);
    }
    if (result->acceptance != ACCEPTS_NONE &&
        (trial_is_accepted(&c->trial) || passes_here(&c->trial)))
        result->acceptance = ACCEPTS_SOME;
}
