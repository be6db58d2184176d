/* The arguments of a replayed graph, made from their metadata. */
#ifndef TV_BUG_REPORT_SCRIPT_INPUTS_H
#define TV_BUG_REPORT_SCRIPT_INPUTS_H

#include "bug_report/script_graph.h"

/* Defines `tensor`, which the functions below call. */
void script_tensor_maker(struct script *script);
/* A function that returns the arguments: as traced, or with the values of `counterexample`. */
void script_arguments(struct graph_writer *writer, const cJSON *program, const char *name,
                      const tv_result *counterexample);
/* Whether only torch.compile(dynamic=True) makes the same inputs symbolic. */
bool needs_dynamic(const struct graph_writer *writer, const cJSON *program);
/* The `dynamic_shapes` of an export, as a tuple. */
void script_dynamic_shapes(struct graph_writer *writer);

#endif
