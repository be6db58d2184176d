/* A smaller dump with the same fault. */
#ifndef TV_FAILURES_REDUCE_H
#define TV_FAILURES_REDUCE_H

#include "check/result.h"
#include "dump/dump.h"
#include "failures/redaction.h"

/* For a result that has a model or is dead. The new graph is checked, and its counterexample
 * replayed on the old one; NULL if that could not be done in time. `redaction` may be NULL. */
tv_graph *reduce_fault(struct arena *arena, const tv_result *result, struct redaction *redaction,
                       double seconds);

/* For a failed compile: leaves its `failure`, its question, and the nodes that lead up to it. */
void reduce_failure(struct arena *arena, struct dump *dump, struct redaction *redaction);

/* For a dump whose comparison found a difference: leaves that, and the nodes that lead up to it. */
void reduce_difference(struct arena *arena, struct dump *dump, struct redaction *redaction);
/* A dump with only the module that has the fault. Redacted, it has no text: its one step is the
 * arithmetic of the access. NULL as for `reduce_fault`. */
tv_graph *reduce_code_fault(struct arena *arena, const tv_result *result,
                            struct redaction *redaction, double seconds);

#endif
