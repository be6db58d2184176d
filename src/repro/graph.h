/* A recorded FX graph as a Python function. */
#ifndef TV_REPRO_GRAPH_H
#define TV_REPRO_GRAPH_H

#include "repro/script.h"

struct graph_writer {
    struct script *script;
    VEC(const struct program_node *) inputs; /* the function's parameters: tensors and numbers */
    struct id_set defined;
    bool is_random; /* it calls an operator that draws random numbers */
};

/* Writes `def program(...)` and its body, all but the last `return`. Node n is the variable vn. */
void script_graph_begin(struct graph_writer *writer, const node_list *nodes);
void script_graph_return(struct graph_writer *writer, const node_list *nodes);
/* An argument of a node, or a number's value. */
void script_value(struct graph_writer *writer, const struct argument *value);

#endif
