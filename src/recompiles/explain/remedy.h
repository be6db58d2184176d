/* What would end a whole run's recompiles, as far as its graphs show. */
#ifndef TV_RECOMPILES_EXPLAIN_REMEDY_H
#define TV_RECOMPILES_EXPLAIN_REMEDY_H

#include "recompiles/cover/space.h"
#include "recompiles/explain/explain.h"

struct seen_range {
    const char *source;
    struct span span;
};

struct remedy {
    /* Graphs whose own call a later graph accepts, with sizes dynamic that were static. */
    uint32_t superseded;
    uint32_t static_by_option; /* recompiles that dynamic=False brought about */
    bool has_coincidences;     /* sizes that were equal in one call and not in another */
    uint32_t by_duck_sizing, by_layout, by_fixed_size;
    const struct cause_group *layout, *fixed_size; /* the costliest of each */
    uint32_t needed;                  /* the other recompiles, which a warm-up can move */
    const struct function *outermost; /* whose inputs the ranges are */
    VEC(struct seen_range) ranges;
    VEC(const struct compile *) breaks; /* one graph for each line that ends in a graph break */
    uint32_t pieces, piece_recompiles;  /* the functions that those breaks made */
};

#endif
