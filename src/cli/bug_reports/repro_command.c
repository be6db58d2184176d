/* tv-check repro DUMP -o SCRIPT */
#include "base/file.h"
#include "cli/bug_reports/commands.h"
#include "cli/bug_reports/dump_job.h"
#include "repro/script.h"

static enum exit_code write_script(struct dump_job *job, const tv_result *result) {
    struct script script = script_begin(job->arena);
    if (!script_for_fault(&script, &job->dump, result))
        return refuse_faultless(job, result);
    if (script.obstacle) {
        text_format(&job->message, "cannot build a program that shows it: %s", script.obstacle);
        return EXIT_UNDECIDED;
    }
    job->output = script.text;
    text_append(&job->message,
                "the script is written; run it to see whether your PyTorch has the fault");
    if (script.caveat)
        text_format(&job->message, "\nit may not show it: %s", script.caveat);
    return EXIT_FINE;
}

static enum exit_code repro(struct dump_job *job) {
    tv_result *result = tv_check(job->dump.graph, &(tv_options){.timeout = job->seconds});
    enum exit_code code = write_script(job, result);
    tv_result_destroy(result);
    const char *output = job->options->output;
    if (code != EXIT_FINE || !output || file_is_standard_output(output) ||
        file_is_empty_or_has(output, "Written by tv-check."))
        return code;
    text_truncate(&job->message, 0);
    text_format(&job->message,
                "-o %s: it exists and tv-check did not write it, so it is left alone", output);
    return EXIT_ERROR;
}

static enum exit_code run(struct arena *arena, const struct arguments *arguments) {
    return run_dump_job(arena, arguments, 1, repro);
}

static const struct option table[] = {
    {"output", 'o', OPTION_STRING, "FILE", DUMP_JOB_AT(output),
     "where the script goes (default: standard output)"},
    {"timeout", 0, OPTION_SECONDS, "SECONDS", DUMP_JOB_AT(timeout),
     "time for the check (default 10)"},
    {0},
};

const struct command repro_command = {
    .name = "repro",
    .operands = "DUMP",
    .summary = "write a script that shows a dump's fault with PyTorch alone",
    .description =
        "For a divergence, the script compiles with the traced sizes and calls with those of the\n"
        "counterexample. For a failed compile, it replays the graph on made-up inputs.\n"
        "Exit status: 0 written, 2 error, 3 no such program can be built.",
    .options = table,
    .settings_size = sizeof(struct dump_job_options),
    .needs_deep_stack = true,
    .run = run,
};
