/* What a user asks `cover`: ranges and assumptions as typed, read against each function's inputs.
 */
#ifndef TV_RECOMPILES_COVER_REQUEST_H
#define TV_RECOMPILES_COVER_REQUEST_H

#include "recompiles/cover/cover.h"

struct typed_limit {
    const char *text; /* of a range, the name alone */
    struct span span;
    bool fits; /* some function */
};

struct cover_request {
    struct arena *arena;
    const char *function; /* only the functions of this name, unless it is NULL */
    VEC(struct typed_limit) ranges, assumptions;
    const char *problem; /* after a function below gave false */
};

struct cover_plan {
    VEC(struct function_cover) functions; /* each ready for cover_function() */
    function_list passed_over;            /* they have none of the inputs that were given ranges */
};

/* NAME=LOW..HIGH */
bool cover_request_range(struct cover_request *request, const char *text);
void cover_request_assumption(struct cover_request *request, const char *text);
/* Each range and assumption must fit some function. Destroy the plan either way. */
bool cover_plan_for(struct cover_request *request, const struct run *run, struct cover_plan *plan);
void cover_plan_destroy(struct cover_plan *plan);

#endif
