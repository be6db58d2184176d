/* The state of one check, and its stages. */
#ifndef TV_CHECK_CHECKER_H
#define TV_CHECK_CHECKER_H

#include "check/obligation.h"
#include "check/result.h"
#include "check/sample.h"

struct step_record {
    enum step_state state;
    uint32_t original;   /* the first step that makes the same claim */
    uint32_t fact_count; /* of the solver, when the step is reached */
    bool never_ends_run; /* proved so */
    bool sent_to_z3;
};

struct checker {
    struct arena arena;
    const tv_graph *graph;
    tv_options options;
    tv_result *result;
    double start, deadline;
    struct solver solver;
    struct trial trial; /* an accepted input, once one is known */
    struct step_record *steps;
    id_list open; /* steps that algebra and sampling left undecided */
    id_list may_lose_exception;
    const struct value *reported_model; /* as of the last progress report */
    enum acceptance reported_acceptance;
    double next_report;
};

/* Z3's rlimit for a guess, for a question that is worth a try, and for one that decides a step. */
enum { GLANCING_EFFORT = 20000, BRIEF_EFFORT = 150000, FULL_EFFORT = 2000000 };

/* check.c */
bool checker_has_time(struct checker *checker);
/* Reports progress, then asks Z3 within the time that is left. */
enum answer checker_ask(struct checker *checker, struct query query, unsigned effort,
                        unsigned attempt);
/* Puts Z3's last model into the trial, and tells whether that is accepted. */
bool checker_load_model(struct checker *checker);
/* Whether the budget for guessing and enumerating has something left. */
bool checker_may_evaluate(struct checker *checker);
bool checker_sample(struct checker *checker, const struct sampling *sampling);

/* accept.c: the traced call, and whether any input is accepted. Runs before any fact is assumed. */
void examine_acceptance(struct checker *checker);

/* scan.c: each step in order, by algebra and sampling */
void scan_steps(struct checker *checker);

/* enumerate.c: true if the step is proved; a divergence on the way is recorded */
bool settle_by_enumeration(struct checker *checker, uint32_t step, logic_id premise);

/* bisect.c: the open steps, by Z3 */
void bisect_open_steps(struct checker *checker);
/* Completes Z3's model of a slice to the whole graph and tells whether `wanted` holds of it, which
 * the trial then keeps. */
bool complete_model(struct checker *checker, struct query query, uint32_t last_step,
                    bool (*wanted)(struct checker *, uint32_t last_step));

/* flip.c: guesses by Z3 at a step that it cannot decide; true if one is recorded as diverging */
bool refute_by_flipping(struct checker *checker, uint32_t step);

/* replay.c */
/* The first step up to `last` that does not pass on the trial, or NO_STEP. */
uint32_t replay(struct checker *checker, uint32_t last, enum step_run *how);
/* Replays everything on the trial; an earlier divergence than the known one becomes the result. */
bool record_divergence(struct checker *checker, uint32_t last_step);
struct failure describe_failure(struct checker *checker, uint32_t step);
struct value *copy_model(struct checker *checker);

/* shrink.c: makes the trial's values small while the run still stops at `step` in this way */
void shrink(struct checker *checker, uint32_t step, enum step_run how);

/* exceptions.c */
void find_lost_exceptions(struct checker *checker);

#endif
