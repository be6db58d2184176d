/* A concrete input to a graph, changed a little at a time and run by the exact evaluator. */
#ifndef TV_CHECK_TRIAL_H
#define TV_CHECK_TRIAL_H

#include "base/links.h"
#include "expr/eval.h"
#include "record/graph.h"

struct change {
    uint32_t input;
    struct value before;
};

struct trial {
    struct arena *arena;
    const tv_graph *graph;
    struct integer_store integers;
    struct evaluator evaluator;
    struct value *values;
    VEC(struct change) changes; /* since the last trial_keep() or trial_undo() */
    struct id_set chosen;       /* set by the caller, and so not to be adjusted */
    struct id_set checked;
    struct links links; /* of the graph's conditions; a dropped guard mentions nothing */
    struct term_walk walk;
};

/* How one step goes, by the rules in docs/dump-format.md. */
enum step_run {
    RUN_PASSES, /* or is skipped or exempt, or cannot be judged but does not end the run */
    RUN_DIVERGES,
    RUN_RAISES,
    RUN_FAILS_CHECK,
    RUN_MAY_END,
};

/* Starts at the hints, and near 0 where there are none. */
void trial_init(struct trial *trial, struct arena *arena, const tv_graph *graph);
/* Accepts a zeroed trial. */
void trial_destroy(struct trial *trial);

void trial_set(struct trial *trial, uint32_t input, struct value value);
/* Adjusts the inputs that equations tie to the changed ones, as a stride is tied to a size. Then
 * tells whether the bounds and conditions that the changes touch are all true. */
bool trial_settle(struct trial *trial);
void trial_keep(struct trial *trial);
void trial_undo(struct trial *trial);

/* Takes this machine's libm as exact, or stops doing so. Never for a counterexample. */
void trial_trust_libm(struct trial *trial, bool trusts);
static inline struct outcome trial_evaluate(struct trial *trial, term_id term) {
    return evaluate(&trial->evaluator, term);
}
bool trial_within_bounds(struct trial *trial, uint32_t input);
/* Evaluates every bound and condition afresh. */
bool trial_is_accepted(struct trial *trial);
enum step_run trial_run_step(struct trial *trial, const struct step *step);
/* Runs the steps up to `last`, and returns the first that does not pass, or the one after them. */
uint32_t trial_run(struct trial *trial, uint32_t last, enum step_run *how);
/* The first step from `first` on that surely ends the run, or `end` if none before it does. */
uint32_t trial_first_end(struct trial *trial, uint32_t first, uint32_t end);
/* Whether the step is surely neither skipped nor exempt here, and `expr` returns. */
bool trial_is_claimed(struct trial *trial, const struct step *step);

/* The inputs of a step; valid until `walk` is used again. */
const id_list *trial_step_inputs(struct trial *trial, const struct step *step);
bool all_have_hints(const tv_graph *graph, const id_list *inputs);

#endif
