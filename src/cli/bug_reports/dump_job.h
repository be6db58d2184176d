/* A command that makes one text from one dump. The work is done in a process of its own, which is
 * ended if it overruns, and the output is written whole or not at all. */
#ifndef TV_CLI_BUG_REPORTS_DUMP_JOB_H
#define TV_CLI_BUG_REPORTS_DUMP_JOB_H

#include "check/result.h"
#include "cli/command.h"
#include "dump/dump.h"

struct dump_job_options {
    const char *output; /* NULL or "-" for standard output */
    double timeout;
    bool redact, keeps_graph;
};

struct dump_job {
    struct arena *arena;
    const struct dump_job_options *options;
    const char *path;
    double seconds; /* for one check */
    struct dump dump;
    struct text output;  /* used if the status is EXIT_FINE */
    struct text message; /* lines for standard error */
};

typedef enum exit_code dump_work(struct dump_job *job);

/* The arguments' settings are `struct dump_job_options`. `checks` is how many times over the work
 * may use up the timeout. */
enum exit_code run_dump_job(struct arena *arena, const struct arguments *arguments, double checks,
                            dump_work *work);
/* Says that a dump with this result has no fault to work on. */
enum exit_code refuse_faultless(struct dump_job *job, const tv_result *result);

#define DUMP_JOB_AT(field) offsetof(struct dump_job_options, field)

#endif
