#include "recompiles/plan/demand.h"

formula_id demand_misses(const struct demand *demand) {
    formula_id misses = demand->domain;
    for (uint32_t i = 0; i < demand->tests.count; i++)
        misses = formula_and(demand->space, misses,
                             formula_not(demand->space, demand->tests.items[i].accepts));
    return misses;
}

const struct entry_test *demand_nearest(const struct demand *demand, const int64_t *point) {
    const struct entry_test *nearest = NULL;
    uint64_t fewest = UINT64_MAX;
    space_move_to(demand->space, point);
    for (uint32_t i = 0; i < demand->tests.count; i++) {
        const struct entry_test *test = &demand->tests.items[i];
        const struct compile *compile = test->member->compile;
        uint64_t failing = 0;
        for (uint32_t j = 0; j < compile->guards.count; j++)
            if (space_evaluate(demand->space, test->guards[j]) == TRUTH_FALSE)
                failing += is_static_size(compile, &compile->guards.items[j]) ? UINT32_MAX : 1;
        if (test->accepts != FORMULA_FALSE && failing < fewest) {
            fewest = failing;
            nearest = test;
        }
    }
    return nearest;
}

uint32_t first_failing(const struct demand *demand, const struct entry_test *test,
                       const int64_t *point) {
    uint32_t guard = 0;
    space_move_to(demand->space, point);
    while (guard + 1 < test->member->compile->guards.count &&
           space_evaluate(demand->space, test->guards[guard]) != TRUTH_FALSE)
        guard++;
    return guard;
}

struct rejection demand_blame(const struct demand *demand, const struct entry_test *test,
                              uint32_t guard, const int64_t *point) {
    struct call call = entry_test_call(demand->space, test, point);
    return blame_guard(demand->space->analysis, &call, &call.compile->guards.items[guard]);
}

static bool is_constant(const struct term_table *terms, term_id term) {
    return term_node(terms, term).op == OP_CONSTANT;
}

term_id pinned_term(const struct demand *demand, const struct entry_test *test, uint32_t guard) {
    const struct term_table *terms = demand->space->terms;
    struct node node = term_node(terms, test->terms[guard]);
    if (node.op != OP_EQ || is_constant(terms, node.arg[0]) == is_constant(terms, node.arg[1]))
        return TERM_NONE;
    return node.arg[is_constant(terms, node.arg[0])];
}

/* Sizes 0 and 1 have graphs of their own in any case. */
static bool pins_plain_value(const struct demand *demand, const struct entry_test *test,
                             uint32_t guard) {
    struct term_table *terms = demand->space->terms;
    const struct compile *compile = test->member->compile;
    uint32_t input = guard_pins(compile, &compile->guards.items[guard]);
    struct node node = term_node(terms, test->terms[guard]);
    term_id value = node.arg[!is_constant(terms, node.arg[0])];
    return input == NO_INPUT ||
           (!source_is_layout(compile->sources[input]) && value != term_integer(terms, 0) &&
            value != term_integer(terms, 1));
}

bool is_pinned_again(const struct demand *demand, const struct entry_test *test, uint32_t guard) {
    term_id pinned = pinned_term(demand, test, guard);
    if (!pinned || !pins_plain_value(demand, test, guard))
        return false;
    for (uint32_t i = 0; i < demand->tests.count; i++) {
        const struct entry_test *other = &demand->tests.items[i];
        for (uint32_t j = 0; other != test && j < other->member->compile->guards.count; j++)
            if (other->terms[j] != test->terms[guard] && pinned_term(demand, other, j) == pinned &&
                pins_plain_value(demand, other, j))
                return true;
    }
    return false;
}

formula_id same_value_as(struct space *space, term_id term, const int64_t *point) {
    space_move_to(space, point);
    struct outcome outcome = evaluate(&space->analysis->evaluator, term);
    if (outcome.status != OUTCOME_EXACT || outcome.value.kind != VALUE_INT)
        return FORMULA_TRUE;
    term_id value = term_constant(space->terms, outcome.value);
    return formula_holds(space, term_make(space->terms, OP_EQ, term, value, 0));
}

formula_id same_truth_as(struct space *space, formula_id formula, const int64_t *point) {
    space_move_to(space, point);
    enum truth truth = space_evaluate(space, formula);
    return truth == TRUTH_UNKNOWN ? FORMULA_TRUE
           : truth == TRUTH_TRUE  ? formula
                                  : formula_not(space, formula);
}
