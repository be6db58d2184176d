/* Runs jobs in processes of their own. Z3 can overrun its timeout and GMP aborts when memory runs
 * out; ending a process is the one limit that always holds. */
#ifndef TV_CLI_WORKERS_H
#define TV_CLI_WORKERS_H

#include "base/arena.h"

#include <stdbool.h>

/* A worker sends what it would answer so far, as often as it likes. The last reply counts. */
struct reply {
    int status;
    uint64_t flags;
    size_t length;
};

struct job_end {
    const struct reply *reply; /* NULL if it sent none */
    const char *text;
    int crash; /* the signal that ended it other than by our timeout, or -1 for a failed exit */
};

/* What a check gets beyond its timeout, to shrink a model and write its report. */
static const double CHECK_GRACE_SECONDS = 0.5;

struct workers {
    size_t job_count;
    size_t parallel; /* 0 for one per core */
    double seconds;  /* from a job's first reply until it is ended */
    void (*work)(void *context, size_t job, int channel);             /* in the worker */
    void (*finish)(void *context, size_t job, struct job_end ending); /* in order of jobs */
    void *context;
};

/* False, after a message, if no process could be started. */
bool workers_run(struct arena *arena, const struct workers *workers);
void worker_reply(int channel, int status, uint64_t flags, const char *text);

#endif
