/* A call as one graph sees it: a value for each of the graph's inputs. */
#ifndef TV_RECOMPILES_RUN_CALL_H
#define TV_RECOMPILES_RUN_CALL_H

#include "recompiles/run/analysis.h"
#include "recompiles/run/compile.h"

struct call {
    const struct compile *compile;
    struct value *values;
    bool *known; /* false where the call has no such value */
};

struct call call_traced(struct arena *arena, const struct compile *compile);
/* Takes the values by their sources. Any other input stays as traced, or else is unknown. */
struct call call_with(struct arena *arena, const struct compile *compile, const value_list *values,
                      bool others_as_traced);
value_list traced_values(struct arena *arena, const struct compile *compile);
void call_assign(struct call *call, const struct call *from);

bool call_knows(const struct call *call, const id_list *inputs);
bool call_changes(const struct call *call, uint32_t input);
/* Neither holds where the evaluator cannot tell. */
bool call_passes(struct analysis *analysis, const struct call *call, term_id condition);
bool call_fails(struct analysis *analysis, const struct call *call, term_id condition);
/* By every guard of its graph. */
bool call_is_accepted(struct analysis *analysis, const struct call *call);
/* The inputs of `moved` have new values. Changes the others so that the equations among the
 * graph's other guards hold again, as a stride follows a size. */
void call_follow_equations(struct analysis *analysis, struct call *call, const struct guard *moved);

/* Whether a step's sides differ on the call, all of whose inputs it knows. */
bool call_breaks(struct analysis *analysis, const struct call *call, const struct step *step);
/* The next step that the call breaks, from the first if `after` is NULL. NULL if there is none. */
const struct step *call_next_broken(struct analysis *analysis, const struct call *call,
                                    const struct step *after);

#endif
