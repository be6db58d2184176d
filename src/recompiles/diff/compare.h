/* How two graphs of one function differ. */
#ifndef TV_RECOMPILES_DIFF_COMPARE_H
#define TV_RECOMPILES_DIFF_COMPARE_H

#include "recompiles/explain/blame.h"

/* name, its spelling in JSON. From the closest to the farthest. */
#define LIKENESSES(X)                                                                              \
    X(IDENTICAL, "identical")                                                                      \
    X(RENAMED, "same_up_to_symbol_names")                                                          \
    X(OTHER_GUARDS, "other_guards")                                                                \
    X(OTHER_DYNAMIC, "other_dynamic_dimensions")                                                   \
    X(DIFFERENT, "different_graph")                                                                \
    X(UNPAIRED, "unpaired")

enum likeness {
#define X(name, spelling) LIKENESS_##name,
    LIKENESSES(X)
#undef X
        LIKENESS_COUNT
};

/* Sides are numbered 0 for A and 1 for B. */
struct renaming {
    const char *input;
    const char *symbols[2];
    const char *wanted; /* the symbol that its source hashes to */
};

/* An input that has a symbol on one side alone, where the graph makes no use of that. */
struct over_marking {
    int side;
    const char *input, *symbol;
    const char *displaced;     /* the input that would have had the symbol, or NULL */
    const struct guard *fixed; /* the guard that specialises it again, or NULL */
    const tv_frame *frame;     /* where that comes from */
};

struct dynamic_input {
    int side; /* on which it is dynamic */
    const char *input;
};

/* A guard that the other side's guards are not proved to imply. */
struct extra_guard {
    int side;
    const struct guard *guard;
    const tv_frame *frame;
};

struct setting_difference {
    const char *source;
    const char *values[2];
};

struct graph_difference {
    const struct compile *graphs[2]; /* one is NULL if it is unpaired */
    enum likeness likeness;
    bool by_steps;        /* there are no fingerprints, so the steps stand for the graph */
    bool by_guards_alone; /* one was imported from a log and the other not */
    bool other_code, other_operations, other_constants;
    VEC(struct renaming) renamings;
    VEC(struct over_marking) over_markings;
    VEC(struct dynamic_input) dynamic_inputs;
    VEC(struct extra_guard) extra_guards;
    VEC(struct setting_difference) settings;
};

struct graph_difference compare_graphs(struct analysis *analysis, struct compile *a,
                                       struct compile *b);

#endif
