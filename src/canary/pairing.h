/* Reads measurements, and pairs each with its baseline. */
#ifndef TV_CANARY_PAIRING_H
#define TV_CANARY_PAIRING_H

#include "canary/measurement.h"

/* At least one side is there. */
struct canary_row {
    const struct measurement *eager, *compiled;
};

typedef VEC(struct canary_row) canary_rows;

struct canary_table {
    struct arena *arena;
    canary_rows rows;           /* by machine, function, inputs and backend */
    VEC(const char *) problems; /* of the files that could not be used */
};

struct canary_table canary_table_read(struct arena *arena, const char *const *paths,
                                      uint32_t count);

#endif
