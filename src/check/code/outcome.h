/* What the check of a dump's generated code found. */
#ifndef TV_CHECK_CODE_OUTCOME_H
#define TV_CHECK_CODE_OUTCOME_H

#include "record/graph.h"

/* name, what --json calls it, what was to be proved */
#define CODE_CLAIMS(X)                                                                             \
    X(LOAD, "load", "that a load stays inside its buffer")                                         \
    X(STORE, "store", "that a store stays inside its buffer")                                      \
    X(VIEW, "view", "that a view stays inside its buffer")                                         \
    X(DISCARDED, "overread", "that the discarded lanes of a load lie inside its buffer")           \
    X(WRITTEN, "unwritten", "that what is read has been written")                                  \
    X(DISTINCT, "overlap", "that no two iterations of a store write one element")                  \
    X(FITS, "overflow", "that an integer fits its type")                                           \
    X(SIGNS, "truncation", "that a division has no negative operand")                              \
    X(PRECISION, "narrowing", "that an integer does not depend on a narrowed float")               \
    X(SYMBOL, "symbol", "that the wrapper computes a size rightly")                                \
    X(DIVISIBLE, "divisibility", "that an argument is a multiple of what Triton is told")          \
    X(ALIGNED, "alignment", "that a pointer is aligned as Triton is told")                         \
    X(CONSTANT, "constant", "that an argument is the constant that Triton is told")                \
    X(GRID, "grid", "that a grid is within its limit")

enum code_claim {
#define X(name, spelling, wording) CODE_##name,
    CODE_CLAIMS(X)
#undef X
        CODE_CLAIM_COUNT
};

struct code_place {
    enum code_claim claim;
    const char *stage;
    const char *kernel;               /* NULL in the wrapper */
    uint32_t line;                    /* in the module's text */
    const char *text;                 /* of that line */
    const char *name;                 /* of the buffer, argument, symbol or type; or NULL */
    const struct code_buffer *origin; /* or NULL */
};

struct counter_value {
    const char *name;
    struct value value;
};

/* An accepted input and an iteration, replayed on the code's own arithmetic. */
struct code_fault {
    const struct code_module *module;
    struct code_place place;
    struct value *model; /* by input */
    id_list relevant;    /* the inputs that it depends on */
    VEC(struct counter_value)
    counters;           /* of loops and lanes, with block sizes and loaded indices */
    struct value value; /* the element, or the integer as the code has it */
    struct value limit; /* the extent, or what the integer should be */
    bool is_external;   /* a whole tensor is returned or handed on */
};

struct code_outcome {
    bool is_pending, is_out_of_time;
    size_t accesses; /* loads and stores that were checked */
    VEC(struct skip) skipped;
    VEC(struct code_place) undecided;
    const struct code_fault *fault;
    const struct code_fault *far_off; /* it needs a tensor of 2^30 elements or more */
    const char *remedy;   /* a condition that is proved to rule out all that is far off, or NULL */
    tv_graph *arithmetic; /* what was read; with a fault, that is its one step */
    /* Masked vectors that may be read past their buffer, in lanes that are then discarded. */
    size_t overreads;
    const struct code_fault *overread;
    bool trusts_layouts;
    double seconds;
};

enum { FAR_OFF_BITS = 30 };

#endif
