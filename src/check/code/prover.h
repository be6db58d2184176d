/* Whether one term implies another, on every input for which generated code runs. */
#ifndef TV_CHECK_CODE_PROVER_H
#define TV_CHECK_CODE_PROVER_H

#include "check/code/outcome.h"
#include "check/inquiry.h"
#include "expr/eval.h"
#include "kernels/effects.h"

enum effort {
    EFFORT_QUICK,
    EFFORT_CASES,    /* without the limits on sizes */
    EFFORT_LIMITS,   /* that, and by a size that is limited */
    EFFORT_THOROUGH, /* those, and with all limits at once */
    EFFORT_BRIEF_Z3,
    EFFORT_FULL_Z3,
};

struct prover {
    struct arena *arena;
    struct formulas *f;
    struct inquiry inquiry;
    /* Without the limits on how large sizes get. Those are many, and mostly in the algebra's way.
     */
    struct solver unlimited;
    struct evaluator evaluator;
    VEC(struct value) values;
    struct id_set quantities; /* the terms that are sizes of tensors or loops */
    struct node_table asked;
    VEC(bool) answers;
    id_list parts;
};

/* Adds to the graph's conditions that sizes are below 2^48, and assumes them all. `accepted` has a
 * value for each of the dump's inputs. */
void prover_init(struct prover *p, struct formulas *f, const struct effects *effects,
                 const struct inquiry *timing, const struct value *accepted);
/* Accepts a zeroed prover. */
void prover_destroy(struct prover *p);
/* The value of a term for the traced call, with `variable` at `value` from now on and other
 * counters at 0. It only guides the choice of what to prove. */
void prover_try(struct prover *p, term_id variable, int64_t value);
int64_t prover_sample(struct prover *p, term_id term, int64_t otherwise);
bool prover_shows(struct prover *p, term_id premise, term_id claim, enum effort effort);
/* That a number fits, as long as no tensor has 2^30 elements. */
bool prover_shows_when_near(struct prover *p, term_id premise, term_id claim);
/* Quickly, and without the premise if it can. For claims about sizes, which are asked often. */
bool prover_knows(struct prover *p, term_id premise, enum op comparison, term_id a, term_id b);

#endif
