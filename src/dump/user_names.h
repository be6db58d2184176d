/* The one parser of what users type: conditions and names, in which `x.size(0)`, `x.shape[-2]` and
 * the like stand for a source such as `L['x'].size()[0]`. */
#ifndef TV_DUMP_USER_NAMES_H
#define TV_DUMP_USER_NAMES_H

#include "record/graph.h"

/* With neither a term nor a problem, the text names something that the graph does not have. */
struct user_term {
    term_id term;
    char problem[330]; /* it is malformed or ambiguous: "column 4: ..." */
};

/* A problem is no error of the graph's. */
struct user_term parse_user_text(tv_graph *graph, const char *text);
/* The same, and the term, if there is one, joins the graph's assumptions. */
struct user_term assume_user_text(tv_graph *graph, const char *text, const char *reason);

#endif
