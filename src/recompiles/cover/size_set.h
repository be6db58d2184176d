/* The values of one input at which a formula holds, as ranges and residues. */
#ifndef TV_RECOMPILES_COVER_SIZE_SET_H
#define TV_RECOMPILES_COVER_SIZE_SET_H

#include "recompiles/cover/space.h"

typedef VEC(struct span) span_list;

/* The values in `span` whose remainder is among `residues`. Both ends are such values. */
struct segment {
    struct span span;
    int64_t modulus;    /* 1 for a plain range, which has no residues */
    span_list residues; /* ascending */
};

struct size_set {
    VEC(struct segment) segments; /* ascending; the formula is proved for every value in them */
    bool is_partial;              /* it may hold for others too */
};

/* The formula depends on no other axis. */
struct size_set size_set_of(struct space *space, formula_id formula, uint32_t axis);
bool segment_has(const struct segment *segment, int64_t value);

#endif
