/* Chooses accepted inputs on which to run a graph. They repeat exactly, and prove nothing. */
#ifndef TV_CHECK_SEARCH_CORNERS_H
#define TV_CHECK_SEARCH_CORNERS_H

#include "record/graph.h"

/* Each item has a value for every input of the graph. */
typedef VEC(const struct value *) corner_list;

/* An integer that the caller passes, and that the traced call gives a value. */
bool is_corner_input(const struct input *input);

/* Small inputs that behave in as many ways as possible, the most telling first. The values live as
 * long as `store`. Dropped guards are kept to, since the graph was made for no other input. */
corner_list choose_corners(struct integer_store *store, const tv_graph *graph, uint32_t most);
/* Inputs that are nowhere larger than the traced call, the smallest first. */
corner_list choose_smaller_inputs(struct integer_store *store, const tv_graph *graph,
                                  uint32_t most);

#endif
