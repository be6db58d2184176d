/* Guesses inputs near the present ones and at boundary values. The guesses repeat exactly. */
#ifndef TV_CHECK_SEARCH_SAMPLE_H
#define TV_CHECK_SEARCH_SAMPLE_H

#include "check/search/search.h"

struct sampling {
    unsigned first, last; /* which guesses of the sequence to make */
    /* The quick test, made before the conditions are looked at, and then the full one. */
    trial_test *promising, *wanted;
    uint32_t subject; /* what the tests are about, such as a step */
};

/* Changes the inputs in the trial's `walk`, and takes boundaries from the terms there. On success
 * the trial keeps the accepted input that was wanted; else it is unchanged. */
bool sample(struct search *search, struct sampling sampling);
/* The same, with the inputs and terms of the step that is the subject. */
bool sample_step(struct search *search, struct sampling sampling);

/* The next of a sequence that `state` seeds. */
int64_t random_below(uint64_t *state, uint64_t limit);

#endif
