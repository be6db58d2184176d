/* The exact evaluator: what CPython 3.13 computes for a term. It has the last word on every
 * counterexample, and shares nothing with the solver but the terms and their float operations. */
#ifndef TV_EXPR_EVAL_H
#define TV_EXPR_EVAL_H

#include "expr/outcome.h"
#include "expr/term.h"

struct evaluator {
    const struct term_table *terms;
    const struct value *inputs;
    struct arena *arena;
    struct arena results; /* large integers, until the next reset */
    struct integer_store integers;
    struct id_set known;
    VEC(struct outcome) outcomes;
    bool trusts_libm; /* takes this machine's results as exact; never for a counterexample */
    uint64_t work;    /* operations done so far */
};

void evaluator_init(struct evaluator *evaluator, struct arena *arena,
                    const struct term_table *terms);
/* Accepts a zeroed evaluator. */
void evaluator_destroy(struct evaluator *evaluator);
/* Call whenever an input changes. It ends the life of all earlier outcomes. */
void evaluator_reset(struct evaluator *evaluator, const struct value *inputs);
struct outcome evaluate(struct evaluator *evaluator, term_id term);

#endif
