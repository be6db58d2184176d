/* What a check found. The reports are written from this alone. */
#ifndef TV_CHECK_RESULT_H
#define TV_CHECK_RESULT_H

#include "check/code/outcome.h"
#include "expr/outcome.h"
#include "record/graph.h"
#include "solver/solver.h"

#include <tv/check.h>

enum { NO_STEP = INT32_MAX };

/* name, what --stats calls it */
#define STEP_STATES(X)                                                                             \
    X(OPEN, "undecided")                                                                           \
    X(IDENTICAL, "identical")                                                                      \
    X(REPEATED, "repeated")                                                                        \
    X(ALGEBRA, "algebra")                                                                          \
    X(CASES, "cases")                                                                              \
    X(ENUMERATED, "enumerated")                                                                    \
    X(Z3, "z3")                                                                                    \
    X(REFUTED, "refuted")                                                                          \
    X(UNEXAMINED, "unexamined") /* it comes after the divergence */

enum step_state {
#define X(name, spelling) STEP_##name,
    STEP_STATES(X)
#undef X
        STEP_STATE_COUNT
};

/* A step's two sides on some input. */
struct failure {
    uint32_t step;
    struct outcome expr, compiled;
};

/* An accepted input on which the program raises and the compiled form does not. */
struct lost_exception {
    struct failure failure;
    struct value *model;
};

struct broken_assumption {
    const struct condition *condition;
    term_id part; /* of the condition; false of the traced call */
};

enum acceptance {
    ACCEPTS_UNKNOWN, /* no accepted input was found */
    ACCEPTS_SOME,
    ACCEPTS_NONE,
};

struct tv_result {
    struct arena arena;
    jmp_buf escape;
    struct integer_store integers;
    const tv_graph *graph;
    tv_verdict verdict;

    struct value *model;                  /* by input; NULL unless a divergence was replayed */
    VEC(struct failure) failures;         /* the first; unless `seeks_first`, all under the model */
    bool seeks_first;                     /* the steps before a divergence are still decided */
    const struct condition *missed_guard; /* dropped by the user, and false of the model */

    enum acceptance acceptance;
    id_list contradictory;                 /* with ACCEPTS_NONE: the conditions involved */
    const struct condition *rejects_hints; /* a guard or assumption; false of the traced call */
    VEC(struct broken_assumption) broken_assumptions;
    struct failure traced_failure; /* where the traced call raises; else NO_STEP */
    id_list undecided;
    struct id_set exempt; /* undecided steps that were exempt on every input found */
    bool out_of_time, is_audited;
    bool algebra_failed;       /* it found a contradiction in conditions that an input meets */
    bool assumes_exact_floats; /* a proof left out integers beyond ±2^53 */
    VEC(struct lost_exception) lost_exceptions;
    struct code_outcome code;

    struct audit_tally audit;

    size_t settled[STEP_STATE_COUNT];
    size_t sent_to_z3;
    struct solver_stats solver;
    double sampling_seconds, total_seconds;
};

static inline uint32_t result_step(const tv_result *result) {
    return result->failures.count ? result->failures.items[0].step : NO_STEP;
}

/* The fault in generated code, unless a step refutes the graph too. */
static inline const struct code_fault *result_code_fault(const tv_result *result) {
    return result->model ? NULL : result->code.fault;
}

/* The run that refutes the graph, unless a proof does so too. */
static inline const struct paired_run *result_wrong_run(const tv_result *result) {
    return result->model || result->code.fault ? NULL : observed_fault(&result->graph->observation);
}

/* Of steps and of accesses. */
size_t result_skipped_count(const tv_result *result);

#endif
