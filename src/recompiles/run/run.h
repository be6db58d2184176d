/* The dumps of a run, by process and by function. */
#ifndef TV_RECOMPILES_RUN_RUN_H
#define TV_RECOMPILES_RUN_RUN_H

#include "recompiles/run/compile.h"

struct function {
    const tv_description *description;
    const struct process *process; /* NULL where several are taken together */
    compile_list compiles;         /* in order; never empty; no backward graphs */
};

typedef VEC(struct function *) function_list;

struct process {
    const char *folder;
    int rank;
    compile_list compiles; /* backward graphs too */
    function_list functions;
};

struct run {
    compile_list compiles;
    VEC(struct process *) processes;
};

/* Sorts `compiles` into processes and functions. */
void run_arrange(struct arena *arena, struct run *run);
/* compile_index() for each compile, which every analysis needs. */
void run_index(struct arena *arena, const struct run *run);
/* Each function once, with its graphs from all processes. */
function_list run_pooled_functions(struct arena *arena, const struct run *run);
void run_destroy(struct run *run);

bool function_has(const struct function *function, const struct compile *compile);
/* The last of the first `count` compiles that has this id, or NULL. */
const struct compile *compile_with_id(const compile_list *compiles, uint32_t count, const char *id);

#endif
