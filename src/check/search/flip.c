/* A rare fault hides behind a small condition, such as `n % 1009 == 7`, in a step that is too hard
 * for Z3 as a whole. So ask only for an input that turns that condition over, and run it. */
#include "check/search/search.h"

enum { MAX_CONDITIONS = 12, MAX_CONDITION_SIZE = 40 };

/* Parts that both sides share change on both, so only the others are listed, outermost first. */
static void list_own_conditions(struct search *s, term_id side, term_id other, id_list *found) {
    const struct term_table *terms = &s->graph->terms;
    struct term_walk *walk = &s->trial->walk;
    term_walk_reset(walk);
    term_walk_add(s->arena, walk, terms, other);
    uint32_t shared = walk->terms.count;
    term_walk_add(s->arena, walk, terms, side);
    for (uint32_t i = shared; i < walk->terms.count && found->count < MAX_CONDITIONS; i++) {
        term_id term = walk->terms.items[i];
        enum op op = term_node(terms, term).op;
        if (op == OP_CONSTANT || op == OP_ARGUMENTS || op == OP_NONE ||
            terms->extents.items[term].tree_size > MAX_CONDITION_SIZE)
            continue;
        struct outcome outcome = trial_evaluate(s->trial, term);
        if (outcome.status == OUTCOME_EXACT &&
            (outcome.value.kind == VALUE_BOOL || !value_truth(outcome.value)))
            VEC_PUSH(s->arena, *found, term);
    }
}

static logic_id turned_over(struct search *s, const struct step *step, term_id condition) {
    struct logic *logic = s->meanings->logic;
    logic_id goal = meaning_holds(s->meanings, condition);
    if (outcome_is_true(trial_evaluate(s->trial, condition)))
        goal = logic_not(logic, goal);
    for (uint32_t i = 0; i < step->given_count; i++)
        goal = logic_and(logic, goal, meaning_holds(s->meanings, step->given[i]));
    return goal;
}

bool flip_to_divergence(struct search *s, uint32_t index) {
    const struct step *step = &s->graph->steps.items[index];
    id_list conditions = {0};
    list_own_conditions(s, step->compiled, step->expr, &conditions);
    list_own_conditions(s, step->expr, step->compiled, &conditions);
    for (uint32_t i = 0; i < conditions.count; i++) {
        struct query query = {.goal = turned_over(s, step, conditions.items[i]),
                              .fact_count = s->steps[index].fact_count,
                              .relaxed = true};
        if (!search_ask(s, query, GLANCING_EFFORT))
            continue;
        bool diverges = search_load_model(s) && search_diverges(s, index);
        (diverges ? trial_keep : trial_undo)(s->trial);
        if (diverges)
            return true;
    }
    return false;
}
