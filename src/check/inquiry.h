/* The solver, and the time that one check may spend on it. */
#ifndef TV_CHECK_INQUIRY_H
#define TV_CHECK_INQUIRY_H

#include "solver/solver.h"

struct inquiry {
    struct solver solver;
    double deadline, query_seconds;
    bool out_of_time;
    /* Z3 may not come back, so this is the moment to report progress. */
    void (*before_query)(void *context);
    void *context;
};

bool inquiry_has_time(struct inquiry *inquiry);
/* Asks Z3 within the time that is left. */
enum answer inquiry_ask(struct inquiry *inquiry, struct query query, unsigned effort,
                        unsigned attempt);

#endif
