/* Heuristic searches for inputs. A search reads the facts and changes only the trial: on success
 * that holds the input which it proposes, and the checker replays it. Failure shows nothing. */
#ifndef TV_CHECK_SEARCH_SEARCH_H
#define TV_CHECK_SEARCH_SEARCH_H

#include "check/obligation.h"
#include "check/step_record.h"
#include "check/trial.h"

struct inquiry; /* closed to the searches, which could otherwise assume facts in it */

struct search {
    const tv_graph *graph;
    const tv_options *options;
    const struct step_record *steps;
    const enum acceptance *acceptance;

    struct arena *arena;
    struct trial *trial;
    struct meanings *meanings; /* to write formulas with */
    struct inquiry *inquiry;
    double sampling_seconds;
};

/* Z3's rlimit for a guess, for a question that is worth a try, and for one that decides a step. */
enum { GLANCING_EFFORT = 20000, BRIEF_EFFORT = 150000, FULL_EFFORT = 2000000 };

/* Something that the trial does at a step, or on the way to it. */
typedef bool trial_test(struct search *search, uint32_t step);

/* search.c: what the searches share */
/* Whether the budget for guessing and enumerating has something left. */
bool search_may_evaluate(struct search *search);
/* Whether Z3 has a model to suggest. That there is none is not told apart from a timeout. */
bool search_ask(struct search *search, struct query query, unsigned effort);
/* Puts Z3's last model into the trial, and tells whether that is accepted. */
bool search_load_model(struct search *search);
const binding_list *search_model(const struct search *search);
/* As trial_run(), but quicker: it leaves out the steps that are proved to pass. */
uint32_t search_run(struct search *search, uint32_t last_step, enum step_run *how);
/* The trial is accepted, and its run diverges at that step or before. */
bool search_diverges(struct search *search, uint32_t last_step);

/* complete.c: extends Z3's model of a slice to the whole graph, until `wanted` holds of it */
bool complete_model(struct search *search, struct query query, uint32_t last_step,
                    trial_test *wanted);

/* divergence.c: makes the guesses from `first` up to `last` */
bool sample_divergence(struct search *search, uint32_t step, unsigned first, unsigned last);

/* flip.c: guesses by Z3 at a divergence of a step that it cannot decide */
bool flip_to_divergence(struct search *search, uint32_t step);

/* exception.c: an input on which the program raises at this step and the compiled form returns */
bool find_lost_exception(struct search *search, uint32_t step);

/* unexempt.c: an input that gets to the step, and of which the step claims something */
bool find_unexempt_input(struct search *search, uint32_t step);

/* shrink.c: makes the trial's values small while the run still stops at `step` in this way */
void shrink(struct search *search, uint32_t step, enum step_run how);

#endif
