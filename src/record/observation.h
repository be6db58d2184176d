/* What was seen when a graph was run beside eager PyTorch. A sample: it can refute, never prove. */
#ifndef TV_RECORD_OBSERVATION_H
#define TV_RECORD_OBSERVATION_H

#include "base/arena.h"
#include "record/stack.h"

struct skip {
    const char *reason;
    size_t count;
};

/* name, its spelling */
#define ASPECTS(X)                                                                                 \
    X(NOTHING, "nothing")                                                                          \
    X(STRIDES, "strides") /* of equal values, and so no fault */                                   \
    X(VALUES, "values")                                                                            \
    X(SIZES, "sizes")                                                                              \
    X(DTYPE, "dtype")                                                                              \
    X(BOUNDS, "bounds") /* a view that exceeds its storage */                                      \
    X(STRUCTURE, "structure")                                                                      \
    X(RAISES, "raises")                                                                            \
    X(CRASH, "crash")

enum aspect {
#define X(name, spelling) ASPECT_##name,
    ASPECTS(X)
#undef X
        ASPECT_COUNT
};

/* name, its spelling, how a report leads up to its `name` */
#define RUN_PARTS(X)                                                                               \
    X(CALL, "call", "the call")                                                                    \
    X(RESULT, "result", "result ")                                                                 \
    X(INPUT, "input", "the changed input ")                                                        \
    X(GRADIENT, "gradient", "the gradient of ")                                                    \
    X(NODE, "node", "a node's value")

enum run_part {
#define X(name, spelling, lead) OF_##name,
    RUN_PARTS(X)
#undef X
        RUN_PART_COUNT
};

extern const char *const aspect_names[ASPECT_COUNT];
extern const char *const run_part_names[RUN_PART_COUNT];

struct named_number {
    const char *source;
    int64_t value;
};

/* Both sides' answers to one input. Its texts may be NULL, and hold no contents of tensors. */
struct paired_run {
    enum aspect differs;
    enum run_part of;
    const char *name; /* a result's number, or an input's source */
    const char *eager, *compiled;
    int64_t wrong_values; /* how many */
    const char *first_wrong;
    VEC(struct named_number) model;
    bool has_made_up_data;
    bool is_of_rest; /* only the nodes after an accepted difference were compiled and run */

    const char *node, *stage;
    struct stack stack;
    const char *custom_operator; /* whose fake rule is wrong */
    bool is_narrowed;            /* no earlier node shows it */
    int64_t last_node;           /* of `program`, that is needed to show it; or -1 */
};

struct observation {
    size_t calls; /* how many inputs were compared */
    bool has_gradients;
    bool has_rest; /* what comes after the last of the differences was compared too */
    VEC(struct skip) left_out;
    const struct paired_run *difference;     /* or NULL */
    VEC(const struct paired_run *) further;  /* found by looking past an accepted difference */
    const struct paired_run *counterexample; /* a run on a refuted step's model, or NULL */
};

/* NULL unless a run showed the graph to be wrong. */
const struct paired_run *observed_fault(const struct observation *observation);
/* NULL unless all that differed was strides. */
const struct paired_run *observed_layout(const struct observation *observation);
/* NULL if the model does not have it. */
const int64_t *paired_run_number(const struct paired_run *run, const char *source);

#endif
