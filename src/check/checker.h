/* The state of one check, and the stages that may change what it concludes. Nothing in search/
 * sees this. */
#ifndef TV_CHECK_CHECKER_H
#define TV_CHECK_CHECKER_H

#include "check/code/examine.h"
#include "check/inquiry.h"
#include "check/search/search.h"

struct checker {
    struct arena arena;
    const tv_graph *graph;
    tv_options options;
    tv_result *result;
    double start;
    struct inquiry inquiry;
    struct trial trial; /* an accepted input, once one is known */
    struct search search;
    struct examiner *code; /* if the graph has any */
    struct step_record *steps;
    id_list open; /* steps that algebra and sampling left undecided */
    id_list may_lose_exception;
    const struct value *reported_model; /* as of the last progress report */
    enum acceptance reported_acceptance;
    double next_report;
};

/* traced_call.c: runs while the trial still holds the hints */
void examine_traced_call(struct checker *checker);

/* accept.c: whether any input is accepted. Runs before any fact is assumed. */
void examine_acceptance(struct checker *checker);

/* scan.c: each step in order, by algebra and sampling */
void scan_steps(struct checker *checker);

/* enumerate.c: true if the step is proved; a divergence on the way is recorded */
bool settle_by_enumeration(struct checker *checker, uint32_t step, logic_id premise);

/* halving.c: the open steps, by Z3 */
void decide_open_steps(struct checker *checker);

/* exemption.c: whether the proofs that needed the 2^53 rule cover any input */
void examine_exemptions(struct checker *checker);

/* replay.c: what a search left in the trial counts only once one of these has run it */
/* An earlier divergence than the known one becomes the result. */
bool record_divergence(struct checker *checker, uint32_t last_step);
/* Fills `lost` if the program raises at this step and the compiled form returns. */
bool replay_lost_exception(struct checker *checker, uint32_t step, struct lost_exception *lost);
struct failure describe_failure(struct checker *checker, uint32_t step);

#endif
