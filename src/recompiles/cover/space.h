/* Searches a box of integer inputs for points at which a formula holds. A small box is tried point
 * by point with the exact evaluator; a large one goes to the solver, whose points are replayed. */
#ifndef TV_RECOMPILES_COVER_SPACE_H
#define TV_RECOMPILES_COVER_SPACE_H

#include "recompiles/run/analysis.h"

struct span {
    int64_t low, high; /* inclusive */
};

static inline void span_include(struct span *span, int64_t value) {
    *span = (struct span){value < span->low ? value : span->low,
                          value > span->high ? value : span->high};
}

/* Within this, differences of ends cannot overflow. */
#define SPAN_LIMIT (INT64_C(1) << 61)

struct axis {
    uint32_t input;
    struct span span;
};

typedef VEC(struct axis) axis_list;

/* Terms alone cannot say "does not hold" of a condition that may raise. */
typedef uint32_t formula_id;

enum { FORMULA_FALSE, FORMULA_TRUE };

struct space {
    struct analysis *analysis;
    struct term_table *terms;
    axis_list axes; /* the formulas have no other inputs */
    struct value *values;
    struct node_table formulas;
    struct solver *solver; /* started on demand */
    bool has_given_up;     /* on some search, so a point that was found may not be the first */
    id_list logic;         /* by formula, one more than its logic_id */
};

void space_init(struct space *space, struct analysis *analysis, struct term_table *terms,
                uint32_t input_count, axis_list axes);
void space_destroy(struct space *space);

formula_id formula_holds(struct space *space, term_id condition);
formula_id formula_not(struct space *space, formula_id formula);
formula_id formula_and(struct space *space, formula_id a, formula_id b);
formula_id formula_or(struct space *space, formula_id a, formula_id b);
term_id space_axis_term(const struct space *space, uint32_t axis);
/* `term OP number`, for a comparison. */
formula_id formula_compare(struct space *space, term_id term, enum op op, int64_t number);
formula_id formula_remainder(struct space *space, uint32_t axis, int64_t modulus,
                             int64_t remainder);

enum truth { TRUTH_FALSE, TRUTH_UNKNOWN, TRUTH_TRUE };

/* Points and boxes have one entry for each axis. These live in the analysis's arena. */
int64_t *space_new_point(const struct space *space);
struct span *space_whole_box(const struct space *space);

/* Later evaluations, here and by the analysis's evaluator, are at this point. */
void space_move_to(struct space *space, const int64_t *point);
enum truth space_evaluate(struct space *space, formula_id formula);
/* A walk along one axis. Where leaping gains nothing, it is tried ever more rarely. */
struct leaps {
    formula_id formula;
    uint32_t axis;
    uint64_t wait, pause;
};

/* The next value from `from` on that comparisons with constants do not rule out, or INT64_MAX. */
int64_t space_leap(struct space *space, struct leaps *leaps, int64_t from);
/* The first point in the order of the axes, as far as time allows. ANSWER_NONE is a proof. */
enum answer space_find_first(struct space *space, formula_id formula, const struct span *box,
                             int64_t *point);

#endif
