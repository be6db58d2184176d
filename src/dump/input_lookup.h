/* Finds the input that one name stands for. */
#ifndef TV_DUMP_INPUT_LOOKUP_H
#define TV_DUMP_INPUT_LOOKUP_H

#include "record/graph.h"

struct input_match {
    term_id term;                 /* TERM_NONE unless exactly one input is meant */
    VEC(const char *) candidates; /* the tensors or scalars that the name fits */
};

/* `name` has single quotes, and no spaces outside them. */
struct input_match input_lookup(struct arena *arena, const tv_graph *graph, const char *name);

#endif
