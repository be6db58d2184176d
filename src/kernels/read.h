/* Reads a dump's generated code, from its text alone. */
#ifndef TV_KERNELS_READ_H
#define TV_KERNELS_READ_H

#include "kernels/effects.h"

/* Gives the empty graph of `f` the inputs of `graph`, at the same indices, and the conditions under
 * which the code runs. What cannot be read is counted in `effects`. Needs a deep stack. */
void read_generated_code(struct formulas *f, const tv_graph *graph, struct effects *effects);

#endif
