/* Pairs the graphs of two runs. */
#ifndef TV_RECOMPILES_DIFF_DIFF_H
#define TV_RECOMPILES_DIFF_DIFF_H

#include "recompiles/diff/compare.h"
#include "recompiles/run/run.h"

struct process_pair {
    const struct process *processes[2];
    VEC(struct graph_difference) differences;
};

struct run_diff {
    VEC(struct process_pair) pairs;
    uint32_t counts[LIKENESS_COUNT], total;
};

/* Each process is compared with one on the other side, of its own rank if there is one. With no
 * `b`, the first process of the lowest rank in `a` is compared with each of the others. */
struct run_diff diff_runs(struct analysis *analysis, const struct run *a, const struct run *b);

#endif
