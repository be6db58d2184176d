/* The iterations of a context, in variables that each run from 0 and that addresses are linear in.
 * That is the form in which the algebra is at its best. */
#ifndef TV_CHECK_CODE_REGION_H
#define TV_CHECK_CODE_REGION_H

#include "check/code/prover.h"

struct axis {
    term_id variable;
    term_id count;      /* no iteration is beyond it */
    term_id sure_count; /* all below it take place, where the conditions hold */
    bool may_be_unused;
};

struct region {
    VEC(struct axis) axes;
    id_list conditions, asserts;
    term_id subject;       /* a term of the context's, in these variables */
    id_list likely_bounds; /* of the parts of an address in it: the tensor's sizes */
};

/* Of the loops and conditions within `outer`. With `is_real`, lanes that only fill a block are
 * left out. The change of variables is exact. */
struct region region_of(struct prover *p, const struct context *outer,
                        const struct context *context, bool is_real, term_id subject);
/* The conditions on sizes alone. */
term_id region_sizes(struct formulas *f, const struct region *region);
term_id region_premise(struct formulas *f, const struct region *region);
bool region_mentions_axes(struct formulas *f, const struct region *region, term_id term);
/* Whether the subject, a condition, holds throughout. */
bool region_proves(struct prover *p, const struct region *region, enum effort effort);

/* digits.c */
/* Where a variable is divided, puts the quotient and the remainder in its place. */
void region_split_digits(struct prover *p, struct region *region);
void region_rewrite(struct region *region, struct rewriter *rewriter);
/* Leaves in the formulas' `walk` all that the region's conditions and subject are made of. */
void region_walk(struct formulas *f, const struct region *region);

/* loosen.c */
/* A larger region, in which each part of the subject that has a range of its own is a variable.
 * With `proves_ranges` that includes clamps and the like, whose ranges take a proof. */
struct region region_loosened(struct prover *p, const struct region *region, bool proves_ranges);
/* How fast a term grows with a variable. TERM_NONE unless it is a polynomial in it. */
term_id slope(struct formulas *f, term_id term, term_id variable);

/* `counter >= bound` or `counter < bound`, for a bound that no loop changes. */
bool bounds_counter(struct formulas *f, term_id condition, term_id counter, bool *is_upper,
                    term_id *bound);

#endif
