/* The search for the part of PyTorch's compiler that makes a job fail.
 *
 * Its whole state is the list of runs so far. From that list alone it works out the next run, or
 * the conclusion, so a search can be taken up again by any process. */
#ifndef TV_BISECT_BISECTION_H
#define TV_BISECT_BISECTION_H

#include "base/arena.h"

#include <stdbool.h>

struct subsystem {
    const char *backend, *name;
    /* For a configuration switch, the line that PyTorch reads; NULL where applications count. */
    const char *setting;
};

enum probe_kind {
    PROBE_BACKEND,     /* with `backend` in place of the job's own */
    PROBE_UNCOMPILED,  /* with the compiler off */
    PROBE_OWN_BACKEND, /* with only the caches off */
    PROBE_UNTOUCHED,
};

/* How to run the job once. */
struct probe {
    enum probe_kind kind;
    const char *backend;
    const struct subsystem *subsystem; /* or NULL */
    long last; /* the subsystem is applied up to this application, from 0; -1 for never */
};

struct run_record {
    const char *probe; /* as probe_key() gives it */
    bool good;
    /* Where the adapter was there to tell: */
    long applications;        /* how often the subsystem was consulted; else 0 */
    const char *name, *place; /* of the application `last`; else NULL */
};

struct bisection {
    long confirmations; /* how often each run that the conclusion rests on is repeated */
    VEC(struct run_record) runs;
};

/* name, what --json calls it */
#define BISECT_STATUSES(X)                                                                         \
    X(RUNNING, "running")                                                                          \
    X(FOUND, "found")                                                                              \
    X(ALWAYS_PASSES, "always passes")                                                              \
    X(ALWAYS_FAILS, "always fails")                                                                \
    X(FLAKY, "flaky")                                                                              \
    X(OWN_BACKEND, "own backend")                                                                  \
    X(CACHES, "caches")

enum bisect_status {
#define X(name, spelling) BISECT_##name,
    BISECT_STATUSES(X)
#undef X
};

struct bisect_position {
    enum bisect_status status;
    /* The next run; the last that fails; or for a flaky job, the one that went both ways. */
    struct probe probe;
    const char *name, *place; /* of the first bad application, if known */
    bool is_consistent;       /* false if the runs are not those that this search asks for */
};

struct bisect_position bisection_position(struct arena *arena, const struct bisection *bisection);
/* "inductor lowerings 3" */
const char *probe_key(struct arena *arena, struct probe probe);

#endif
