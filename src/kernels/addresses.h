/* Runs what was read of the kernels on the traced call, so that it can be set against what they
 * really touch. */
#ifndef TV_KERNELS_ADDRESSES_H
#define TV_KERNELS_ADDRESSES_H

#include "kernels/effects.h"

/* One load or store of one launch. */
struct touched {
    const struct effect *access;
    bool is_listed; /* not if it depends on data, or on a size with no hint, or is too long */
    int64_t extent;
    VEC(int64_t) elements; /* each once, rising */
};

/* `block` is the size of each of Triton's. Needs a deep stack. */
void list_addresses(struct arena *arena, const tv_graph *graph, int64_t block,
                    void (*receive)(const struct touched *touched, void *context), void *context);

#endif
