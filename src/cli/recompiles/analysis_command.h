/* What the commands that analyse a run have in common: reading it, and a hard time limit. */
#ifndef TV_CLI_RECOMPILES_ANALYSIS_COMMAND_H
#define TV_CLI_RECOMPILES_ANALYSIS_COMMAND_H

#include "cli/command.h"
#include "report/recompiles/reports.h"

extern const struct command explain_command, cover_command, plan_command, diff_command,
    report_command, next_call_command;

typedef void page_writer(struct page *page, const void *subject);

/* A run is read in this process, before anything is written. Soon after the deadline, this ends the
 * command with a message; an infinite one lifts the limit. */
void limit_reading(double deadline);
/* Reads the dumps that the operands name, under that limit. False, after a message for each, if
 * some cannot be read; the run then has the others. Their paths go to `unread` unless that is NULL.
 */
bool load_run(struct arena *arena, const char *const *operands, uint32_t count, double deadline,
              struct run *run, text_list *unread);
/* The same, and then run_index(). */
bool read_run(struct arena *arena, const char *const *operands, uint32_t count, double deadline,
              struct run *run);

struct answerer {
    int channel;
    bool color;
};

/* Replaces the answer so far. */
void answer_with(struct answerer *answerer, enum exit_code code, page_writer *write,
                 const void *subject);

struct bounded_task {
    void (*work)(struct analysis *analysis, struct answerer *answerer, void *context);
    void *context;
    double seconds; /* for the analysis; its process is ended soon after */
    bool color;
};

/* Runs the task in a process of its own, as Z3 can overrun its timeout. `text` gets the last
 * answer, or NULL after a message. */
enum exit_code run_bounded(struct arena *arena, const struct bounded_task *task, const char **text);
/* The same, to standard output. */
enum exit_code print_bounded(struct arena *arena, struct bounded_task task);

#endif
