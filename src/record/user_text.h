/* Conditions that users type, in which `x.size(0)` and `x.shape[0]` stand for `L['x'].size()[0]`.
 */
#ifndef TV_RECORD_USER_TEXT_H
#define TV_RECORD_USER_TEXT_H

#include "record/graph.h"

/* Leaves the graph without an error. TERM_NONE if the text names something that the graph does not
 * have; then `problem` is empty. Also TERM_NONE if it is malformed; then `problem` says how. */
term_id graph_parse_user_text(tv_graph *graph, const char *text, char *problem,
                              size_t problem_size);

#endif
