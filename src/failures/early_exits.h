/* An earlier step that can end the run, by raising or by a failed check, keeps some inputs from
 * reaching a later one. To that step it is one more condition. */
#ifndef TV_FAILURES_EARLY_EXITS_H
#define TV_FAILURES_EARLY_EXITS_H

#include "record/graph.h"

/* By its operators alone. */
bool step_may_end_run(struct arena *arena, const tv_graph *graph, const struct step *step);
/* Those of `steps` that could not be proved, in the time given, never to end it. */
id_list keep_early_exits(struct arena *arena, const tv_graph *graph, const id_list *steps,
                         double seconds);

#endif
