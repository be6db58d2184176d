/* Whether every input in some ranges is accepted by a graph of a function. */
#ifndef TV_RECOMPILES_COVER_COVER_H
#define TV_RECOMPILES_COVER_COVER_H

#include "recompiles/cover/scenario.h"
#include "recompiles/cover/size_set.h"
#include "recompiles/explain/blame.h"
#include "recompiles/run/run.h"

/* From best to worst. */
enum coverage { COVERAGE_VACUOUS, COVERAGE_COVERED, COVERAGE_UNDECIDED, COVERAGE_MISSES };

/* Inputs that all graphs reject, each graph by one and the same guard. */
struct gap {
    int64_t *example;          /* the first of them, replayed by the exact evaluator */
    struct size_set *sizes;    /* by axis */
    id_list unless;            /* terms in several axes; an input is in the gap if none holds */
    rejection_list rejections; /* of the example, by the most telling graph first */
};

struct scenario_cover {
    struct scenario scenario;
    enum coverage coverage;
    VEC(struct gap) gaps; /* smallest first */
    bool is_partial;      /* there may be more of them */
    /* Where it is undecided, a guard that the evaluator cannot decide, if there is one. */
    const struct compile *doubtful_graph;
    const struct guard *doubtful_guard;
    /* Where guards turn on remainders: what to pad each axis to, and the answer for those sizes. */
    const int64_t *multiples;
    const struct scenario_cover *padded;
};

struct function_cover {
    const struct function *function;
    struct merged_graphs merged;
    axis_list ranges;
    id_list assumptions; /* merged terms */
    enum coverage coverage;
    bool out_of_time;
    VEC(struct scenario_cover) scenarios;
};

/* Fills in the answer, given the merged graphs, the ranges and the assumptions. */
void cover_function(struct analysis *analysis, struct function_cover *cover);
/* Covered, unless no call is in the domain. */
enum coverage coverage_without_misses(struct space *space, formula_id domain);

#endif
