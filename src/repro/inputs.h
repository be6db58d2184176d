/* The arguments of a replayed graph, made from their metadata. */
#ifndef TV_REPRO_INPUTS_H
#define TV_REPRO_INPUTS_H

#include "repro/graph.h"

/* Defines `tensor`, which the functions below call. */
void script_tensor_maker(struct script *script);
/* Where the numbers of an input come from. With neither, they are as traced. */
struct other_input {
    const tv_graph *graph;
    const struct value *counterexample; /* by input of the graph */
    const struct paired_run *run;
};

/* A function that returns the arguments. */
void script_arguments(struct graph_writer *writer, const struct program *program, const char *name,
                      struct other_input other);
/* Whether only torch.compile(dynamic=True) makes the same inputs symbolic. */
bool needs_dynamic(const struct graph_writer *writer, const struct program *program);
/* The `dynamic_shapes` of an export, as a tuple. */
void script_dynamic_shapes(struct graph_writer *writer);

#endif
