/* The calls that would close a function's gaps, as far as its graphs so far foretell new ones. */
#ifndef TV_RECOMPILES_PLAN_NEXT_CALLS_H
#define TV_RECOMPILES_PLAN_NEXT_CALLS_H

#include "recompiles/cover/cover.h"
#include "recompiles/plan/obstacle.h"

struct next_call {
    struct scenario scenario;
    const int64_t *point;       /* by the scenario's axes */
    struct rejection rejection; /* by the nearest graph; has no guard if there is none */
};

struct function_plan {
    const struct function_cover *asked;
    enum coverage coverage;
    VEC(struct next_call) calls;
    struct obstacle obstacle; /* if there is one, it stopped the last of the calls */
    bool is_partial;          /* more calls may be needed */
};

struct function_plan plan_next_calls(struct analysis *analysis, const struct function_cover *asked,
                                     uint32_t recompile_limit);

#endif
