/* A dump's `compile` field: when and why the graph was compiled. */
#ifndef TV_DUMP_COMPILE_RECORD_H
#define TV_DUMP_COMPILE_RECORD_H

#include "record/graph.h"
#include "json/reader.h"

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

struct compile_record {
    bool is_present; /* the rest is zero without it, and may be so anyway */
    const char *process, *code, *dynamism, *fingerprint, *operations;
    int rank;
    bool is_timed, is_backward;
    double start, seconds;
    text_list settings, marks;
    value_list constants; /* specialised integers; each is in the graph, or can be an input of it */
    VEC(struct cache_lookup) caches;
    struct failed_call failed_call;
    /* A later call that met the recompile limit. */
    const char *limit;
    int limit_value;
    struct failed_call refused;
};

/* Its large integers live in the graph, and all else in the arena. */
struct compile_record compile_record_read(struct arena *arena, struct json_reader *json,
                                          tv_graph *graph);

#endif
