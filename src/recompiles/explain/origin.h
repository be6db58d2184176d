/* The step that brought a guard in. */
#ifndef TV_RECOMPILES_EXPLAIN_ORIGIN_H
#define TV_RECOMPILES_EXPLAIN_ORIGIN_H

#include "recompiles/run/call.h"

struct origin {
    const struct step *step; /* NULL if no step needs the guard, but for the binding of an input */
    bool is_users_branch;
    bool is_shared;  /* the step needs other guards too */
    double distance; /* from the call to the nearest values that pass the guard, roughly */
};

/* The call knows the guard's inputs, and fails it. */
struct origin origin_of_guard(struct analysis *analysis, const struct call *call,
                              const struct guard *guard);

bool step_is_decision(const tv_graph *graph, const struct step *step);
bool step_is_branch(const tv_graph *graph, const struct step *step);
bool guard_note_says(const struct guard *guard, const char *words);

#endif
