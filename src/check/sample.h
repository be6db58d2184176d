/* Guesses inputs near the present ones and at boundary values. The guesses repeat exactly. */
#ifndef TV_CHECK_SAMPLE_H
#define TV_CHECK_SAMPLE_H

#include "check/trial.h"

struct sampling {
    /* Changes the inputs in the trial's `walk`, and takes boundaries from the terms there. */
    struct trial *trial;
    unsigned first, last; /* which guesses of the sequence to make */
    /* The quick test, made before the conditions are looked at, and then the full one. */
    bool (*promising)(void *context);
    bool (*wanted)(void *context);
    void *context;
};

/* On success the trial keeps the accepted input that was wanted; else it is unchanged. */
bool sample(const struct sampling *sampling);

#endif
