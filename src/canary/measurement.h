/* Measurements of a function, and whether the compiled one is worse than the eager one. */
#ifndef TV_CANARY_MEASUREMENT_H
#define TV_CANARY_MEASUREMENT_H

#include "base/arena.h"

#include <stdbool.h>

typedef VEC(double) sample_list; /* ascending */

struct measurement {
    const char *function, *inputs, *machine;
    const char *code;    /* a hash, which changes when the function is edited */
    const char *backend; /* NULL for the baseline */
    sample_list seconds, bytes;
};

/* NULL, or what is wrong with the file. */
const char *measurement_read(struct arena *arena, const char *path, struct measurement *out);

enum cost_verdict { TOO_FEW_CALLS, NO_WORSE, WORSE };

enum cost_verdict compare_time(const struct measurement *eager, const struct measurement *compiled);
enum cost_verdict compare_memory(const struct measurement *eager,
                                 const struct measurement *compiled);

/* What the table shows; negative without samples. */
double typical_seconds(const struct measurement *measurement);
double typical_bytes(const struct measurement *measurement);

#endif
