/* Writes why a function's earlier graphs rejected a call, as `lookups` and `call`. */
#ifndef TV_IMPORT_REJECTIONS_H
#define TV_IMPORT_REJECTIONS_H

#include "import/dumps.h"
#include "import/guards.h"

/* `graph` and `values` are what the call led to. Both are NULL for a call that was refused. */
void write_failed_call(struct text *out, const struct logged_compile *compile,
                       const struct logged_process *process, const tv_graph *graph,
                       const struct guarded_values *values);

#endif
