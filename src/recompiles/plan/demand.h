/* Calls that a function must serve, and the graphs that it has for them. */
#ifndef TV_RECOMPILES_PLAN_DEMAND_H
#define TV_RECOMPILES_PLAN_DEMAND_H

#include "recompiles/cover/scenario.h"
#include "recompiles/explain/blame.h"

struct demand {
    struct space *space;
    const struct span *box;
    formula_id domain;
    test_list tests; /* the latest graph first */
};

formula_id demand_misses(const struct demand *demand);
/* The graph with the fewest guards that fail at the point. One for other static sizes comes last,
 * since it has not asked the program's questions. NULL if none could take any call. */
const struct entry_test *demand_nearest(const struct demand *demand, const int64_t *point);
uint32_t first_failing(const struct demand *demand, const struct entry_test *test,
                       const int64_t *point);
/* Why the test's guard of this index, which fails at the point, is there. */
struct rejection demand_blame(const struct demand *demand, const struct entry_test *test,
                              uint32_t guard, const int64_t *point);
/* What the guard sets equal to a constant, or TERM_NONE. */
term_id pinned_term(const struct demand *demand, const struct entry_test *test, uint32_t guard);
/* Whether another graph pins the same to another value, though it could have been dynamic. */
bool is_pinned_again(const struct demand *demand, const struct entry_test *test, uint32_t guard);
/* The points at which the term is what it is at this one. */
formula_id same_value_as(struct space *space, term_id term, const int64_t *point);
/* Likewise for a formula. */
formula_id same_truth_as(struct space *space, formula_id formula, const int64_t *point);

#endif
