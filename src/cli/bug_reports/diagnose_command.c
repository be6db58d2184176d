/* tv-check diagnose DUMP */
#include "cli/bug_reports/commands.h"
#include "cli/bug_reports/dump_job.h"
#include "report/failures/note.h"

#include <stdlib.h>
#include <string.h>

static enum exit_code diagnose(struct dump_job *job) {
    if (!job->dump.failure) {
        text_append(&job->message,
                    "this is not the dump of a failed compile; tv-check DUMP checks it");
        return EXIT_UNDECIDED;
    }
    struct question_answer answer = answer_question(job->arena, job->dump.question, job->seconds);
    struct failure_note note = {&job->dump, &answer,
                                strcmp(job->path, "-") == 0 ? NULL : job->path};
    char *text = page_render(false, write_failure_note, &note);
    question_answer_destroy(&answer);
    if (!text)
        arena_fail(job->arena);
    text_append(&job->output, text);
    free(text);
    return EXIT_FINE;
}

static enum exit_code run(struct arena *arena, const struct arguments *arguments) {
    return run_dump_job(arena, arguments, 1, diagnose);
}

static const struct option table[] = {
    {"timeout", 0, OPTION_SECONDS, "SECONDS", DUMP_JOB_AT(timeout),
     "time for the prover (default 10)"},
    {0},
};

const struct command diagnose_command = {
    .name = "diagnose",
    .operands = "DUMP",
    .summary = "say where a compile failed, and whose error it looks like",
    .description =
        "Prints the note that goes with the exception of a failed compile, from its dump.\n"
        "Exit status: 0 printed, 2 error, 3 the dump is not that of a failed compile.",
    .options = table,
    .settings_size = sizeof(struct dump_job_options),
    .needs_deep_stack = true,
    .run = run,
};
