/* tv-check explain RUN ... */
#include "cli/recompiles/analysis_command.h"
#include "cli/terminal.h"

struct options {
    bool json, all, brief;
    double timeout;
};

struct job {
    const struct options *options;
    struct run run;
};

static void work(struct analysis *analysis, struct answerer *answerer, void *context) {
    const struct job *job = context;
    const struct options *options = job->options;

    page_writer *write = options->json    ? write_explanation_json
                         : options->brief ? write_brief_explanation
                                          : write_explanation;
    struct explanation explanation = explain_run(analysis, &job->run);
    struct explain_report report = {&explanation, options->all};
    explanation.out_of_time = true;
    if (write != write_brief_explanation)
        explain_remedy(analysis, &explanation);
    answer_with(answerer, EXIT_FINE, write, &report);
    if (write == write_brief_explanation)
        return;
    explain_weaker_guards(analysis, &explanation);
    answer_with(answerer, EXIT_FINE, write, &report);
}

static enum exit_code explain(struct arena *arena, const struct arguments *arguments) {
    const struct options *options = arguments->settings;
    if (!arguments->operands.count) {
        complain("name a run: the folder of dumps that TV_CHECK=1 wrote, tv-dumps by default");
        return EXIT_ERROR;
    }
    struct job job = {.options = options};
    double deadline = deadline_for_reading(options->timeout);
    bool whole =
        read_run(arena, arguments->operands.items, arguments->operands.count, deadline, &job.run);
    enum exit_code code = EXIT_ERROR;
    if (job.run.compiles.count)
        code = print_bounded(
            arena, (struct bounded_task){work, &job, .seconds = seconds_after_reading(deadline)});
    run_destroy(&job.run);
    return whole ? code : EXIT_ERROR;
}

#define AT(field) offsetof(struct options, field)

static const struct option table[] = {
    {"json", 0, OPTION_FLAG, NULL, AT(json), "print one JSON object"},
    {"all", 0, OPTION_FLAG, NULL, AT(all), "list every recompile and guard"},
    {"brief", 0, OPTION_FLAG, NULL, AT(brief), "only name the costliest avoidable causes"},
    {"timeout", 0, OPTION_SECONDS, "SECONDS", AT(timeout), "time for the explanation (default 10)"},
    {0},
};

const struct command explain_command = {
    .name = "explain",
    .operands = "RUN ...",
    .summary = "why each function was compiled again, and what ends it",
    .description =
        "Groups each function's recompiles by cause, the costliest first, with the guards that\n"
        "rejected the call, the line that brought them in, and the change that ends them.\n"
        "A RUN is a folder of dumps, or TV_CHECK_DIR itself. Exit status: 0, or 2 on an error.",
    .options = table,
    .settings_size = sizeof(struct options),
    .needs_deep_stack = true,
    .run = explain,
};
