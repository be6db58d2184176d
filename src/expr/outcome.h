/* What comes of evaluating something. */
#ifndef TV_EXPR_OUTCOME_H
#define TV_EXPR_OUTCOME_H

#include "expr/value.h"

/* Ordered by how little is known of the value. */
enum outcome_status {
    OUTCOME_EXACT,
    OUTCOME_APPROXIMATE, /* it returns; the value is this machine's libm's, and proves nothing */
    OUTCOME_OPAQUE,      /* it returns what an unknown function makes of it */
    OUTCOME_UNDECIDED,   /* it may raise: that rests on such a value, or a number got too large */
    OUTCOME_RAISES,
};

struct outcome {
    enum outcome_status status;
    bool widens; /* on the way, an integer beyond ±2^53 was converted to a float */
    union {
        struct value value;
        const char *exception; /* Python's name for it */
    };
};

static inline struct outcome outcome_of(struct value value) {
    return (struct outcome){.value = value};
}
static inline struct outcome outcome_raising(const char *exception) {
    return (struct outcome){.status = OUTCOME_RAISES, .exception = exception};
}
static inline struct outcome outcome_undecided(void) {
    return (struct outcome){.status = OUTCOME_UNDECIDED};
}
static inline bool outcome_is_true(struct outcome outcome) {
    return outcome.status == OUTCOME_EXACT && value_truth(outcome.value);
}
/* As a condition: one that raises does not hold. */
static inline bool outcome_is_false(struct outcome outcome) {
    return outcome.status == OUTCOME_RAISES ||
           (outcome.status == OUTCOME_EXACT && !value_truth(outcome.value));
}

#endif
