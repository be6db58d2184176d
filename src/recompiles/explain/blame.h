/* From a guard that rejects a call to the step that brought the guard in, and so to a cause. */
#ifndef TV_RECOMPILES_EXPLAIN_BLAME_H
#define TV_RECOMPILES_EXPLAIN_BLAME_H

#include "recompiles/explain/cause.h"
#include "recompiles/run/call.h"

struct rejection {
    enum cause cause;
    struct call call; /* as the graph that rejects it sees it */
    /* One of these two: */
    const struct guard *guard;
    const struct other_guard *other;
    const struct step *step;       /* that needs the guard, or NULL */
    const struct compile *step_of; /* the next graph, where only that shows the need */
    const tv_frame *frame;         /* the user's line, or NULL */
    const struct weakening *weakening;
    double distance;     /* from the call to the nearest values that pass the guard, roughly */
    bool to_zero_or_one; /* a size in the guard changes to 0 or 1, or from it */
};

typedef VEC(struct rejection) rejection_list;

/* `guard` is false of the call, or has an input that the call lacks. The search for its step goes
 * through the whole graph, and takes one of `searches`. With none left, the guard's own note has
 * to do. */
struct rejection blame_within(struct analysis *analysis, const struct call *call,
                              const struct guard *guard, uint32_t *searches);
struct rejection blame_guard(struct analysis *analysis, const struct call *call,
                             const struct guard *guard);
/* Whether the guard fails only because another does, as a static stride does with its size. */
bool guard_is_consequence(struct analysis *analysis, const struct call *call,
                          const struct guard *guard);

#endif
