/* A graph to JSON. */
#ifndef TV_DUMP_WRITE_H
#define TV_DUMP_WRITE_H

#include "record/graph.h"

/* As members of an open object. The graph has no error. */
void dump_write_graph(struct text *out, const tv_graph *graph);

#endif
