/* One compile: a dump's graph, and what its optional `compile` field records. */
#ifndef TV_CACHE_COMPILE_H
#define TV_CACHE_COMPILE_H

#include "cache/source.h"
#include "record/graph.h"

#include <string.h>

/* One conjunct of a condition on which the graph is entered. */
struct guard {
    term_id term;
    id_list inputs;
    const struct condition *condition; /* NULL for an input's bound */
    bool from_constants;               /* no step stands for what the graph did with the value */
};

struct named_value {
    const char *source;
    struct value value;
};

typedef VEC(struct named_value) value_list;

struct named_text {
    const char *source, *text;
};

typedef VEC(struct named_text) text_list;

/* A guard that rejected a call, and that the dump's `guards` cannot express. */
struct other_guard {
    const char *text;
    const char *source, *value, *about; /* may be NULL */
    bool lifted;                        /* the next graph has no such guard */
    tv_frame frame;
};

struct lookup {
    const char *graph; /* its id */
    VEC(struct other_guard) other_guards;
};

/* A call that no earlier graph accepted. */
struct failed_call {
    VEC(struct lookup) lookups;
    value_list values;
};

struct cache_lookup {
    const char *cache, *key;
    bool hit;
};

struct compile {
    const char *path;
    tv_graph *graph;
    const char *label;      /* its id, or else the name of its file */
    struct source *sources; /* by input */
    VEC(struct guard) guards;
    bool is_backward;
    bool never_ran; /* the compile failed, so no call can find this graph */

    bool recorded; /* the rest is zero without it, and may be so anyway */
    const char *process, *code, *dynamism, *fingerprint, *operations;
    int rank;
    bool is_timed;
    double start, seconds, backward_seconds;
    text_list settings, marks;
    VEC(struct cache_lookup) caches;
    struct failed_call failed_call;
    /* A later call that met the recompile limit. */
    const char *limit;
    int limit_value;
    struct failed_call refused;
};

typedef VEC(struct compile *) compile_list;

/* NULL, with `error` set, for a dump that cannot be read. The caller destroys the graph. */
struct compile *compile_read(struct arena *arena, const char *path, const char **error);
/* Lists the guards and parses the sources. `own_conditions` came from the dump's own lists. */
void compile_index(struct arena *arena, struct compile *compile, uint32_t own_conditions);

enum { NO_INPUT = INT32_MAX };

/* By source or symbol. */
uint32_t input_named(const tv_graph *graph, const char *name);
/* The input that the guard sets equal to a constant, or NO_INPUT. */
uint32_t guard_pins(const struct compile *compile, const struct guard *guard);
bool guard_mentions(const struct guard *guard, uint32_t input);
const char *text_for(const text_list *list, const char *source);

static inline const struct input *compile_input(const struct compile *compile, uint32_t input) {
    return &compile->graph->inputs.items[input];
}
static inline bool guard_is_checked(const struct guard *guard) {
    return guard->condition && guard->condition->role == TV_GUARD;
}
static inline double compile_cost(const struct compile *compile) {
    return compile->seconds + compile->backward_seconds;
}
/* Either may be NULL. */
static inline bool same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

#endif
