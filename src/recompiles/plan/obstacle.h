/* What keeps a function from having a graph for every call, and the padding that would help. */
#ifndef TV_RECOMPILES_PLAN_OBSTACLE_H
#define TV_RECOMPILES_PLAN_OBSTACLE_H

#include "recompiles/plan/choice.h"
#include "recompiles/plan/demand.h"

enum obstacle_kind {
    OBSTACLE_NONE,
    OBSTACLE_EACH_VALUE, /* gets a graph of its own */
    OBSTACLE_REMAINDERS, /* each mix of them does */
    OBSTACLE_LIMIT,      /* the next graph would be one too many */
};

struct obstacle {
    enum obstacle_kind kind;
    struct rejection rejection; /* has no guard if no graph comes near */
    int64_t *multiples;         /* by axis, or NULL */
    uint32_t bucketed_axis;
    number_list buckets; /* ascending; none where there are multiples */
};

struct graph_budget {
    uint32_t limit, used;
    uint32_t per_call; /* how many graphs the missing call would add */
};

/* `point` misses. The first `sizes` axes are the ones that a caller can pad. */
struct obstacle obstacle_at(const struct demand *demand, const int64_t *point, uint32_t sizes,
                            struct graph_budget budget);

#endif
