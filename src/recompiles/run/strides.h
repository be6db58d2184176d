/* How a tensor's traced strides follow from its sizes. */
#ifndef TV_RECOMPILES_RUN_STRIDES_H
#define TV_RECOMPILES_RUN_STRIDES_H

#include "recompiles/run/call.h"

/* The stride is `unit` times each of these sizes, a size of 0 counting as 1. */
struct stride_rule {
    int64_t unit;
    id_list sizes;
};

/* False if the stride's dimension is not packed around others in the traced call. */
bool stride_rule_of(struct arena *arena, const struct compile *compile, uint32_t stride,
                    struct stride_rule *rule);
/* Whether the call's stride is what the traced layout makes of the call's sizes. */
bool stride_follows_sizes(struct analysis *analysis, const struct call *call, uint32_t stride);

#endif
