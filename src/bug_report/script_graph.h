/* A recorded FX graph as a Python function. */
#ifndef TV_BUG_REPORT_SCRIPT_GRAPH_H
#define TV_BUG_REPORT_SCRIPT_GRAPH_H

#include "bug_report/script.h"

struct graph_writer {
    struct script *script;
    VEC(const cJSON *) inputs; /* the function's parameters: tensors and numbers */
    struct id_set defined;
    bool is_random; /* it calls an operator that draws random numbers */
};

/* Writes `def program(...)` and its body, all but the last `return`. Node n is the variable vn. */
void script_graph_begin(struct graph_writer *writer, const cJSON *nodes);
void script_graph_return(struct graph_writer *writer, const cJSON *nodes);
/* An argument of a node, or a number's value. */
void script_value(struct graph_writer *writer, const cJSON *value);

#endif
