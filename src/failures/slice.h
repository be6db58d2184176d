/* The part of a graph that some of its steps or conditions are connected to.
 *
 * It shares no input with the rest. So its inputs can take any values that it accepts while the
 * others keep theirs, and the whole graph then runs as the slice does. */
#ifndef TV_FAILURES_SLICE_H
#define TV_FAILURES_SLICE_H

#include "check/result.h"

/* Indices into the graph, ascending. */
struct slice {
    id_list inputs, conditions, steps;
};

/* For a result with a model: the failing step comes last, after those that may end the run. For a
 * dead graph: the conditions that make it so. `seconds` are for proving that steps can go. */
struct slice slice_of_fault(struct arena *arena, const tv_result *result, double seconds);
struct slice slice_of_all_steps(struct arena *arena, const tv_graph *graph);

#endif
