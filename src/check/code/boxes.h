/* What a store writes, as a box: base + the sum of stride * i, for each i below its count. Boxes
 * that lie side by side are joined, and usually one is left that is the whole buffer. */
#ifndef TV_CHECK_CODE_BOXES_H
#define TV_CHECK_CODE_BOXES_H

#include "check/code/region.h"

struct side {
    term_id stride, count;
};

typedef VEC(struct side) side_list;

struct box {
    term_id base;
    side_list sides;
    term_id when; /* it is written at least where this holds */
};

typedef VEC(struct box) box_list;

/* The subject as a box with one side for each axis, in order, which holds all its values. False
 * if it is not linear. */
bool box_around(struct formulas *f, const struct region *region, struct box *box);
/* A box of values that the subject surely takes. */
bool box_within(struct prover *p, const struct region *region, struct box *box);
void boxes_add(struct prover *p, box_list *boxes, struct box box);
/* A condition that implies that the box has the element. */
term_id box_has(struct prover *p, struct box box, term_id element);
bool box_fills(struct prover *p, struct box box, const struct storage *storage);
/* Whether the subject is another number in each iteration. */
bool region_is_distinct(struct prover *p, const struct region *region);

#endif
