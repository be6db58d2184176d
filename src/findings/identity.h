/* A finding's identity: the same for one fault, wherever its line moves and whatever sizes it was
 * traced with. It is made from the dump alone. */
#ifndef TV_FINDINGS_IDENTITY_H
#define TV_FINDINGS_IDENTITY_H

#include "check/result.h"

/* What makes the graph diverge or dead. Its `id` is NULL for any other verdict. */
struct finding finding_of(struct arena *arena, const tv_result *result);
struct finding finding_in_step(struct arena *arena, const tv_graph *graph, const struct step *step);
struct finding finding_in_code(struct arena *arena, const tv_graph *graph,
                               const struct code_place *place);
struct finding finding_in_run(struct arena *arena, const tv_graph *graph,
                              const struct paired_run *run);
/* The user's line. Any of its fields may be missing. */
const tv_frame *finding_frame(const struct finding *finding);
/* Tells most steps of other identities apart, at little cost. */
bool steps_may_be_alike(const struct step *a, const struct step *b);

#endif
