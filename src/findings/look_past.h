/* Checks a graph again and again, each time with one more accepted finding set aside. */
#ifndef TV_FINDINGS_LOOK_PAST_H
#define TV_FINDINGS_LOOK_PAST_H

#include "check/result.h"
#include "findings/accepted.h"

struct leniency {
    const struct accepted *accepted; /* or NULL */
    /* Also take the finding that would be reported, and its echoes in later stages. */
    bool takes_next;
};

/* As tv_check(), whose timeout is for all rounds. The verdict is that of the rest of the graph;
 * `graph->set_aside`, which lives in the arena, says what was passed over. */
tv_result *check_past_accepted(struct arena *arena, tv_graph *graph, tv_options options,
                               struct leniency leniency);
/* A shallow copy with steps of its own, which that check leaves as they are. */
tv_graph graph_before_setting_aside(struct arena *arena, const tv_graph *graph);

#endif
