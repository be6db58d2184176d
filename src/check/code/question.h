/* One claim about generated code, with what would refute it. */
#ifndef TV_CHECK_CODE_QUESTION_H
#define TV_CHECK_CODE_QUESTION_H

#include "check/code/outcome.h"
#include "check/code/written.h"

struct question {
    enum code_claim kind;
    const struct effect *effect;
    const struct need *need; /* or NULL */
    const struct context *context;
    bool is_real;        /* only of the lanes that do not merely fill a block */
    term_id claim;       /* in ideal terms */
    term_id fails;       /* in the machine's */
    bool is_far_off;     /* it is proved while no tensor has 2^30 elements */
    writer_list writers; /* an unwritten element is one that none of these has */
};

/* What a search for a counterexample works on. */
struct hunt {
    struct formulas *f;
    const struct question *question;
    term_id wanted; /* the iteration takes place, and the claim fails */
    term_id scope;  /* of the sizes to look among */
    struct search *search;
    uint32_t fact_count; /* of its solver */
};

/* question.c */
/* That an iteration of the question's context takes place, by the machine's arithmetic. */
term_id question_is_reached(struct formulas *f, const struct question *question);
/* Whether the trial's iteration refutes the claim. It does not look at the graph's conditions. */
bool hunt_has_found(const struct hunt *hunt);

#endif
