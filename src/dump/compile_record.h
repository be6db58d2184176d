/* A dump's `compile` field: when and why the graph was compiled. */
#ifndef TV_DUMP_COMPILE_RECORD_H
#define TV_DUMP_COMPILE_RECORD_H

#include "record/graph.h"
#include "json/reader.h"

/* How a fingerprint starts that was made from a log. It compares only with another such. */
#define LOG_FINGERPRINT "log-"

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

enum caller_kind {
    CALLED_BY_PROGRAM, /* also where it is not recorded */
    CALLED_BY_LIBRARY, /* so its arguments are not the user's to touch */
    CALLED_BY_GRAPH,   /* it is a piece after, or under, a graph break */
};

struct compile_record {
    bool is_present; /* the rest is zero without it, and may be so anyway */
    const char *process, *code, *dynamism, *fingerprint, *operations;
    int rank;
    bool is_timed, is_backward;
    double start, seconds;
    const char *title; /* where the function's own name would tell its user nothing */
    enum caller_kind called_by;
    tv_frame caller;          /* the user's line, if it has a file */
    const char *break_reason; /* if the graph ends in a graph break */
    tv_frame break_frame;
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
