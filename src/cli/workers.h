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
    int crash; /* the signal that ended it other than by our timeout, or minus its exit status */
    bool is_overdue;
};

/* Why it crashed, or sent no reply. */
const char *job_end_cause(struct job_end ending);

struct workers {
    size_t job_count;
    size_t parallel; /* 0 for one per core */
    double seconds;  /* from a job's first reply until it is ended */
    void (*work)(void *context, size_t job, int channel);             /* in the worker */
    void (*finish)(void *context, size_t job, struct job_end ending); /* in order of jobs */
    void *context;
    double seconds_in_all; /* from a job's start until it is ended; 0 for no limit */
};

/* False, after a message, if no process could be started. */
bool workers_run(struct arena *arena, const struct workers *workers);
/* A single job, whose last reply lives in the arena. The worker has its own copy of the arena. */
struct job_end worker_run_one(struct arena *arena, double seconds,
                              void (*work)(struct arena *arena, int channel, const void *context),
                              const void *context);
void worker_reply(int channel, int status, uint64_t flags, const char *text);

#endif
