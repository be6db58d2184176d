#ifndef TV_FAILURES_PROGRAM_SLICE_H
#define TV_FAILURES_PROGRAM_SLICE_H

#include "dump/dump.h"

/* Cuts the program down to node `last`, what that is computed from, and the earlier nodes that
 * check or change any of those. If `last` is -1 it stays whole. */
void slice_program(struct arena *arena, struct dump *dump, int64_t last);

#endif
