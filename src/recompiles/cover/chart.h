/* Which values of each changing size a function's graphs accept, for a picture. */
#ifndef TV_RECOMPILES_COVER_CHART_H
#define TV_RECOMPILES_COVER_CHART_H

#include "recompiles/cover/scenario.h"
#include "recompiles/cover/size_set.h"
#include "recompiles/run/run.h"

struct chart_row {
    const struct compile *compile;
    struct size_set accepted;
};

/* One input varies, and the others are as in a traced call. */
struct chart {
    const char *input;
    VEC(const char *) followers; /* sizes that move with it, and so have no chart of their own */
    struct span span;
    const struct compile *traced;
    const enum input_role *roles; /* of the merged inputs */
    VEC(struct chart_row) rows;   /* the graphs that accept some value, in order */
    struct size_set gaps;
};

typedef VEC(struct chart) chart_list;

/* `left_out` counts the charts beyond those that a page has room for. */
chart_list charts_of(struct analysis *analysis, const struct function *function,
                     uint32_t *left_out);

#endif
