/* What stays of a term when its symbols are renamed and it is traced with other sizes. */
#ifndef TV_FINDINGS_FORM_H
#define TV_FINDINGS_FORM_H

#include "record/graph.h"

/* With the source `line` to tell faults apart, this is only the nesting of operators other than
 * `+`, `-` and `*`, which come and go as sizes turn dynamic, and the operands that the line spells
 * out. With NULL it is the whole term but for its inputs' names. */
uint64_t term_form(struct arena *arena, const tv_graph *graph, term_id term, const char *line);

#endif
