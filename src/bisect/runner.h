/* Runs the job of an automatic bisection. */
#ifndef TV_BISECT_RUNNER_H
#define TV_BISECT_RUNNER_H

#include "bisect/probe_setup.h"

struct runner {
    struct arena *arena;
    char *const *command; /* ends with NULL */
    double timeout;       /* 0 for none */
    bool shows_output;
    const char *folder; /* temporary: PyTorch's cache, the job's output, the adapter's log */
    const char *log;
    int interruption;    /* the signal that stopped the search, or 0 */
    const char *problem; /* why it could not open, or a job was not run */
};

enum run_end { ENDED_GOOD, ENDED_BAD, ENDED_OVERDUE, ENDED_NOT_RUN };

/* False if it cannot make its folder. */
bool runner_open(struct runner *runner);
enum run_end runner_run(struct runner *runner, struct probe probe);
/* The end of the last run's output, line by line. */
void runner_last_output(const struct runner *runner, void (*show)(const char *line));
/* Removes the folder. After an interruption it does not return. */
void runner_close(struct runner *runner);

#endif
