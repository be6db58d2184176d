/* Graphs that were compiled for another dtype, flag or module do not serve the same calls. */
#ifndef TV_RECOMPILES_RUN_OTHER_GUARDS_H
#define TV_RECOMPILES_RUN_OTHER_GUARDS_H

#include "recompiles/run/compile.h"

/* Whether the traced call of `caller` passes those guards of `graph` that are not on numbers. Both
 * index compiles of one function, in the order in which they were made. */
bool passes_other_guards(const compile_list *compiles, uint32_t caller, uint32_t graph);

#endif
