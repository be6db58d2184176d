/* What a Python expression means, said in the solver's logic. */
#ifndef TV_SOLVER_MEANING_H
#define TV_SOLVER_MEANING_H

#include "expr/term.h"
#include "solver/logic.h"

/* A term's type can depend on its inputs (`min(n, 0.5)`), so types are conditions too. For the
 * usual term they are constants, and all but `num` folds away. */
struct meaning {
    logic_id defined; /* it does not raise; only then does the rest describe it */
    logic_id widens; /* it converts an integer beyond ±2^53; too true, at worst, where it raises */
    logic_id is_float, is_fraction;
    logic_id num, den; /* its value if it is not a float; den > 0 */
    logic_id code;     /* its value if it is a float */
    /* What only an unknown function can see, as math.copysign and math.atan2 do: */
    logic_id is_bool;
    logic_id minus_zero; /* the sign of a float that is zero */
    logic_id nan_bits;   /* stands for the sign and payload of a float that is NaN */
};

struct meanings {
    struct logic *logic;
    const struct term_table *terms;
    VEC(struct meaning) known;                   /* by term; `den` is 0 until it is known */
    logic_id one, infinity, minus_infinity, nan; /* codes */
};

void meanings_init(struct meanings *meanings, struct logic *logic, const struct term_table *terms);
struct meaning meaning_of(struct meanings *meanings, term_id term);
logic_id meaning_truth(struct meanings *meanings, struct meaning meaning);
/* As a condition: it does not raise, and is truthy. */
logic_id meaning_holds(struct meanings *meanings, term_id term);
/* `op` is a comparison. */
logic_id meaning_compare(struct meanings *meanings, enum op op, struct meaning a, struct meaning b);
/* The opposite of values_differ(). */
logic_id meanings_agree(struct meanings *meanings, struct meaning a, struct meaning b);

#endif
