/* What a check of a graph passes over, because its team has accepted it. No part of the dump. */
#ifndef TV_RECORD_SET_ASIDE_H
#define TV_RECORD_SET_ASIDE_H

#include "record/code.h"

struct finding {
    const char *id;
    const char *evidence; /* "claim", "kernel", "comparison" or "conditions" */
    const char *what;
    struct stack stack; /* never empty; it may be the compiled function alone */
    const char *line;   /* equal for findings on one source line, wherever that is; or NULL */
    const char *reason; /* why it is accepted, or NULL */
};

struct waived_claim {
    unsigned kind;                    /* an enum code_claim */
    const struct code_buffer *origin; /* or NULL, and then: */
    const char *kernel;
};

struct set_aside {
    VEC(struct finding) findings;
    uint32_t steps; /* how many now claim nothing */
    VEC(struct waived_claim) claims;
    bool is_dead, has_difference;
};

#endif
