/* A rare fault hides behind a small condition, such as `n % 1009 == 7`, in a step that is too hard
 * for Z3 as a whole. So ask only for an input that turns that condition over, and run it. */
#include "check/checker.h"

enum { MAX_CONDITIONS = 12, MAX_CONDITION_SIZE = 40 };

/* Parts that both sides share change on both, so only the others are listed, outermost first. */
static void list_own_conditions(struct checker *c, term_id side, term_id other, id_list *found) {
    const struct term_table *terms = &c->graph->terms;
    struct term_walk *walk = &c->trial.walk;
    term_walk_reset(walk);
    term_walk_add(&c->arena, walk, terms, other);
    uint32_t shared = walk->terms.count;
    term_walk_add(&c->arena, walk, terms, side);
    for (uint32_t i = shared; i < walk->terms.count && found->count < MAX_CONDITIONS; i++) {
        term_id term = walk->terms.items[i];
        enum op op = term_node(terms, term).op;
        if (op == OP_CONSTANT || op == OP_ARGUMENTS || op == OP_NONE ||
            terms->extents.items[term].tree_size > MAX_CONDITION_SIZE)
            continue;
        struct outcome outcome = trial_evaluate(&c->trial, term);
        if (outcome.status == OUTCOME_EXACT &&
            (outcome.value.kind == VALUE_BOOL || !value_truth(outcome.value)))
            VEC_PUSH(&c->arena, *found, term);
    }
}

static logic_id turned_over(struct checker *c, const struct step *step, term_id condition) {
    struct solver *solver = &c->solver;
    logic_id goal = meaning_holds(&solver->meanings, condition);
    if (outcome_is_true(trial_evaluate(&c->trial, condition)))
        goal = logic_not(&solver->logic, goal);
    for (uint32_t i = 0; i < step->given_count; i++)
        goal = logic_and(&solver->logic, goal, meaning_holds(&solver->meanings, step->given[i]));
    return goal;
}

bool refute_by_flipping(struct checker *c, uint32_t index) {
    const struct step *step = &c->graph->steps.items[index];
    id_list conditions = {0};
    list_own_conditions(c, step->compiled, step->expr, &conditions);
    list_own_conditions(c, step->expr, step->compiled, &conditions);
    for (uint32_t i = 0; i < conditions.count; i++) {
        struct query query = {.goal = turned_over(c, step, conditions.items[i]),
                              .fact_count = c->steps[index].fact_count,
                              .relaxed = true};
        if (checker_ask(c, query, GLANCING_EFFORT, 0) != ANSWER_FOUND)
            continue;
        bool refuted = checker_load_model(c) && record_divergence(c, index);
        (refuted ? trial_keep : trial_undo)(&c->trial);
        if (refuted)
            return true;
    }
    return false;
}
