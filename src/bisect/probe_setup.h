/* The switches of PyTorch's that make a job run as a probe says. */
#ifndef TV_BISECT_PROBE_SETUP_H
#define TV_BISECT_PROBE_SETUP_H

#include "bisect/bisection.h"

struct variable {
    const char *name;
    const char *value; /* NULL to unset it */
};

struct probe_setup {
    VEC(struct variable) variables; /* the same names for every probe */
    /* PyTorch reads a configuration switch only from a file in its cache folder. NULL if none. */
    const char *folder, *file, *setting;
};

/* `log` is where the adapter is to list the subsystem's applications. */
struct probe_setup probe_setup(struct arena *arena, struct probe probe, const char *log);
/* Fills in what such a list tells of a run, and removes the list. */
void read_application_log(struct arena *arena, const char *log, struct probe probe,
                          struct run_record *run);

#endif
