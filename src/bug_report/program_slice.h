#ifndef TV_BUG_REPORT_PROGRAM_SLICE_H
#define TV_BUG_REPORT_PROGRAM_SLICE_H

#include "bug_report/evidence.h"

/* Cuts the program of a failed compile down to the failing node, what that is computed from, and
 * the earlier nodes that check or change any of those. Without a failing node it stays whole. */
void slice_program(struct arena *arena, struct evidence *evidence);

#endif
