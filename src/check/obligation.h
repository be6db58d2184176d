/* A graph's conditions and steps as formulas. */
#ifndef TV_CHECK_OBLIGATION_H
#define TV_CHECK_OBLIGATION_H

#include "record/graph.h"
#include "solver/solver.h"

struct obligation {
    logic_id premise;         /* its `given` holds and `expr` does not raise */
    logic_id exact;           /* `expr` converts no integer beyond ±2^53 */
    logic_id claim;           /* `compiled` does not raise, and agrees */
    logic_id goes_on;         /* the program gets past the step, exempt or not */
    logic_id loses_exception; /* `expr` ends the run by raising, and `compiled` returns */
};

struct obligation step_obligation(struct meanings *meanings, const struct step *step);
logic_id obligation_divergence(struct logic *logic, struct obligation obligation);
logic_id input_bounds(struct solver *solver, const struct input *input);
/* Assumes that the input is accepted. */
void assume_accepted(struct solver *solver, const tv_graph *graph);
/* Two steps with the same key make the same claim. */
struct node step_key(const struct step *step);

#endif
