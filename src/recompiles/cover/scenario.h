/* A traced call with some of its inputs let loose over ranges. The others keep their values, or
 * their relation to those that move. */
#ifndef TV_RECOMPILES_COVER_SCENARIO_H
#define TV_RECOMPILES_COVER_SCENARIO_H

#include "recompiles/cover/space.h"
#include "recompiles/run/call.h"
#include "recompiles/run/merged_graphs.h"

/* Where a range has no end, it goes as far as integers are floats. */
#define OPEN_END (INT64_C(1) << DOUBLE_BITS)

enum input_role {
    INPUT_UNUSED, /* by the guards of the graphs that are in question */
    INPUT_RANGED,
    INPUT_FREE, /* has neither a range nor a traced value, so takes any within its bounds */
    INPUT_KEPT,
    INPUT_FOLLOWS,
    INPUT_ABSENT, /* the base of a tensor that is no view */
};

struct scenario {
    VEC(const struct compile *)
    traced;          /* the graphs whose traced calls come to this; the latest first */
    id_list pool;    /* the members whose other guards let these calls in */
    axis_list axes;  /* the ranges, then the free inputs */
    id_list unasked; /* axes that are held at 0 or 1, since these calls are of another kind */
    /* By merged input: */
    enum input_role *roles;
    term_id *terms; /* in the axes alone; TERM_NONE where there is no value */
};

typedef VEC(struct scenario) scenario_list;

/* One for each traced call of the merged graphs, without repeats. An equation among the
 * `assumptions` that can give an input its value does so. */
scenario_list scenarios_of(struct analysis *analysis, const struct merged_graphs *merged,
                           const axis_list *ranges, const id_list *assumptions);

/* What one graph asks of a scenario's calls. */
struct entry_test {
    const struct member_graph *member;
    term_id *inputs;    /* by the member's inputs */
    term_id *terms;     /* by its guards; TERM_NONE where a value is absent */
    formula_id *guards; /* likewise */
    formula_id accepts;
};

typedef VEC(struct entry_test) test_list;

struct entry_test entry_test_of(struct space *space, const struct merged_graphs *merged,
                                const struct scenario *scenario, uint32_t member);
/* One for each graph of the pool. */
test_list scenario_tests(struct space *space, const struct merged_graphs *merged,
                         const struct scenario *scenario);
/* The calls that meet the assumptions, whose conjuncts are added to `assumed`, in the axes. */
formula_id scenario_domain(struct space *space, const struct scenario *scenario,
                           const id_list *assumptions, id_list *assumed);
/* The call at a point, as the test's graph sees it. */
struct call entry_test_call(struct space *space, const struct entry_test *test,
                            const int64_t *point);

#endif
