/* What the analyses of a run share: memory, the exact evaluator, and a time limit for proofs. */
#ifndef TV_RECOMPILES_RUN_ANALYSIS_H
#define TV_RECOMPILES_RUN_ANALYSIS_H

#include "expr/eval.h"
#include "solver/solver.h"

struct analysis {
    struct arena *arena;
    struct evaluator evaluator;
    struct integer_store integers;
    struct term_walk walk;
    VEC(struct value) last_call; /* what the evaluator's results are of, if it is on a call */
    struct interner checked_graphs;
    id_list verdicts; /* by those */
    double deadline;
};

void analysis_init(struct analysis *analysis, struct arena *arena, double seconds);
void analysis_destroy(struct analysis *analysis);
void analysis_allow(struct analysis *analysis, double seconds);
bool analysis_has_time(const struct analysis *analysis);

/* Later evaluations are of these terms, at these values. Call it again when a value changes. */
void analysis_focus(struct analysis *analysis, const struct term_table *terms,
                    const struct value *inputs);
/* The same for a call. Keeps the results so far if it is the last one again, as guards share terms.
 */
void analysis_focus_on_call(struct analysis *analysis, const struct term_table *terms,
                            const struct value *inputs, uint32_t count);
/* Valid until the next call. */
const id_list *analysis_inputs(struct analysis *analysis, const struct term_table *terms,
                               term_id term);
/* Asks Z3, within the time that is left. ANSWER_NONE is a proof. */
enum answer analysis_search(const struct analysis *analysis, struct solver *solver, logic_id goal);
/* By algebra, or else by Z3. False where neither finds a proof. */
bool analysis_prove(const struct analysis *analysis, struct solver *solver, logic_id premise,
                    logic_id claim);

#endif
