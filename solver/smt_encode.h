/* The logic in Z3's terms. */
#ifndef TV_SOLVER_SMT_ENCODE_H
#define TV_SOLVER_SMT_ENCODE_H

#include "solver/logic.h"

#include <z3.h>

struct encoder {
    struct logic *logic;
    Z3_context z3;
    Z3_sort integers;
    /* Of the present query: */
    struct id_set encoded;
    VEC(Z3_ast) terms;      /* by logic_id; boolean for a condition */
    VEC(Z3_ast) assertions; /* the conditions, and what holds of the opaque operations in them */
    id_list variables, opaque;
    bool assumes_libm;
    struct text digits;
};

void encode_query(struct encoder *encoder, const id_list *conditions, bool may_assume_libm);
/* Z3 forgets an error at its next call, and carries on without what failed. So every call is
 * followed by this, which gives up the whole check as a failed allocation does. */
void encoder_require_success(const struct encoder *encoder);

#endif
