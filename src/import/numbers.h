/* Turns a log's sources into a graph's inputs, and its expressions into terms. The graph's arena
 * must have an escape. */
#ifndef TV_IMPORT_NUMBERS_H
#define TV_IMPORT_NUMBERS_H

#include "import/gather.h"

/* Declares it if it is new. TERM_NONE if its text cannot be a name. */
term_id input_for(struct logged_compile *compile, tv_graph *graph, const char *source);
/* Python, as in a guard. It declares the sources in it. TERM_NONE if it cannot be read. */
term_id guard_term(struct logged_compile *compile, tv_graph *graph, const char *code);
/* Python or sympy, over the symbols that are declared. TERM_NONE if it cannot be read. */
term_id size_term(struct arena *arena, tv_graph *graph, const char *text);

#endif
