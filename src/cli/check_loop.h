/* Checks dumps, each in a worker, and hands their verdicts over in order. */
#ifndef TV_CLI_CHECK_LOOP_H
#define TV_CLI_CHECK_LOOP_H

#include "cli/command.h"
#include "findings/look_past.h"

enum caveat {
    CAVEAT_SKIPS = 1,  /* claims that could not be recorded */
    CAVEAT_LAYOUT = 2, /* a result with other strides than eager's */
};

struct checked {
    tv_verdict verdict;
    const char *text; /* as `render` gave it; NULL if the worker ended without a verdict */
    uint64_t notes;
    const char *cause; /* why there is no text */
    unsigned caveats;
    bool is_overdue; /* the cause is that its time ran out */
};

struct check_loop {
    string_list paths;
    long jobs;          /* 0 for one per core */
    tv_options options; /* without `on_progress` */
    /* In the worker. `render` is called for each result so far, and may leave notes. */
    tv_graph *(*graph_of)(void *context, size_t index);
    char *(*render)(void *context, size_t index, const tv_result *result, uint64_t *notes);
    /* In this process. */
    void (*deliver)(void *context, size_t index, struct checked checked);
    void *context;
    struct leniency leniency;
};

/* The accepted findings of `accepted_path(option)`. False, after a message, if they cannot be read;
 * then there are none. */
bool load_accepted(struct arena *arena, const char *option, struct accepted *accepted);
/* False, after a message, if no process could be started. */
bool check_loop_run(struct arena *arena, const struct check_loop *loop);

#endif
