/* One round of `tvcheck.warm_up`: from what its calls have shown, the next call or the outcome. */
#ifndef TV_RECOMPILES_PLAN_WARM_UP_H
#define TV_RECOMPILES_PLAN_WARM_UP_H

#include "recompiles/plan/obstacle.h"
#include "recompiles/plan/sites.h"

enum warm_up_state {
    WARM_UP_GOES_ON,
    WARM_UP_COVERED,
    WARM_UP_UNPROVED, /* covered, if the guards hold on inputs that follow no size */
    WARM_UP_STOPPED,  /* by an obstacle */
    /* Undecided: */
    WARM_UP_NO_GRAPH,
    WARM_UP_UNWATCHED,   /* a graph was compiled, and no entry into it was seen */
    WARM_UP_NO_ANSWER,   /* from the prover */
    WARM_UP_NO_PROGRESS, /* the calls keep missing their aim */
};

struct warm_up {
    struct site_map map;
    enum warm_up_state state;
    const int64_t *next; /* also the call that an obstacle stopped */
    bool twice;          /* the call is to be made again at once */
    /* What the next call is for, or the trouble is in. NULL for a call that only tests relations.
     */
    const struct function *function;
    struct obstacle obstacle;
};

/* `run` has the trials' dumps, in their order, and trials_misfit() has no objection. */
void warm_up_init(struct warm_up *warm_up, struct analysis *analysis, const struct trials *trials,
                  const struct run *run);
/* `seconds` is for each search. */
void warm_up_decide(struct warm_up *warm_up, double seconds);
void warm_up_destroy(struct warm_up *warm_up);

#endif
