/* Whether a guard asks for more than the graph's recorded steps need. */
#ifndef TV_RECOMPILES_EXPLAIN_WEAKEN_H
#define TV_RECOMPILES_EXPLAIN_WEAKEN_H

#include "recompiles/explain/blame.h"

struct weakening {
    /* Either the guard's own graph, whose steps are proved under the weaker guard, or the next
     * one, which serves both calls with it. */
    const struct compile *shown_by;
    id_list conditions; /* terms of that graph; none if the guard can go altogether */
    bool accepts_call;
};

/* Each gives NULL unless it shows that a weaker guard would do. */
const struct weakening *weaken_by_proof(struct analysis *analysis,
                                        const struct rejection *rejection);
const struct weakening *weaken_by_next_graph(struct analysis *analysis,
                                             const struct rejection *rejection,
                                             const struct compile *next);

#endif
