/* What `tvcheck.warm_up` has seen so far: its calls, and the graphs that each of them entered. */
#ifndef TV_RECOMPILES_PLAN_TRIALS_H
#define TV_RECOMPILES_PLAN_TRIALS_H

#include "recompiles/plan/choice.h"
#include "recompiles/plan/fit.h"
#include "recompiles/run/compile.h"

enum { MAX_SIZES = MAX_AXES - 1, NO_PARENT = INT32_MAX };

/* Of the last axis. No keyword argument has it. */
#define STEP_NAME "(k)"

struct named_size {
    const char *name;
    struct span span;
    int64_t step;
    number_list values; /* if it takes only these */
};

struct observed_value {
    uint32_t source;
    int64_t value;
};

typedef VEC(struct observed_value) observed_row;

/* One entry into a compiled graph. */
struct graph_entry {
    uint32_t trial, call; /* a trial may make its call twice; calls count through all trials */
    uint32_t dump, row;
    uint32_t parent; /* the entry within which it took place, or NO_PARENT */
};

struct trial {
    int64_t point[MAX_AXES];
    uint32_t calls;
};

struct trials {
    VEC(struct named_size) sizes;
    uint32_t recompile_limit;
    VEC(const char *) dumps, sources;
    id_list earlier_dumps; /* of the same functions, from before the warm-up */
    VEC(observed_row) rows;
    VEC(struct trial) list;
    VEC(struct graph_entry) entries; /* in order */
    uint32_t calls;
};

/* Returns NULL, or what is wrong with the file. */
const char *trials_read(struct arena *arena, const char *path, struct trials *trials);
/* Likewise for the trials beside their dumps. */
const char *trials_misfit(struct arena *arena, const struct trials *trials,
                          const compile_list *dumps);

#endif
