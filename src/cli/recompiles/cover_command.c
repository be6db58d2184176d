/* tv-check cover DUMP|RUN ... --range NAME=LOW..HIGH ... */
#include "cli/recompiles/range_options.h"

struct options {
    struct range_options asked;
    bool json, all;
    double timeout;
};

struct job {
    const struct options *options;
    struct run run;
    struct cover_report report;
};

static void answer(struct answerer *answerer, const struct job *job) {
    answer_with(answerer, coverage_status(overall_coverage(&job->report)),
                job->options->json ? write_cover_json : write_cover, &job->report);
}

/* An answer is sent whenever the verdict of the whole has changed, or could be lost. */
static void work(struct analysis *analysis, struct answerer *answerer, void *context) {
    struct job *job = context;
    answer(answerer, job);
    for (uint32_t i = 0; i < job->report.plan.functions.count; i++) {
        enum coverage before = overall_coverage(&job->report);
        analysis_allow(analysis, seconds_or_default(job->options->timeout));
        cover_function(analysis, &job->report.plan.functions.items[i]);
        if (overall_coverage(&job->report) != before || i + 1 == job->report.plan.functions.count)
            answer(answerer, job);
    }
}

static enum exit_code cover(struct arena *arena, const struct arguments *arguments) {
    const struct options *options = arguments->settings;
    struct job job = {.options = options, .report.all = options->all};
    enum exit_code code = EXIT_ERROR;
    if (read_ranged_run(arena, &arguments->operands, &options->asked, options->timeout, &job.run,
                        &job.report.plan)) {
        job.report.processes = job.run.processes.count;
        double seconds = seconds_or_default(options->timeout) * job.report.plan.functions.count;
        code = print_bounded(arena, (struct bounded_task){work, &job, .seconds = seconds});
    }
    cover_plan_destroy(&job.report.plan);
    run_destroy(&job.run);
    return code;
}

#define AT(field) offsetof(struct options, field)

static const struct option table[] = {
    RANGE_OPTIONS,
    {"json", 0, OPTION_FLAG, NULL, AT(json), "print one JSON object"},
    {"all", 0, OPTION_FLAG, NULL, AT(all), "list every gap, graph and input"},
    {"timeout", 0, OPTION_SECONDS, "SECONDS", AT(timeout), "time for one function (default 10)"},
    {0},
};

const struct command cover_command = {
    .name = "cover",
    .operands = "DUMP|RUN ...",
    .summary = "prove that some graph accepts every size in a range, or list the misses",
    .description =
        "Proves that every input in the ranges is accepted by some graph of its function, or "
        "prints\n"
        "the sizes that will miss, smallest first, with the guard responsible. Inputs without a\n"
        "range keep their traced value, or their traced relation to the others.\n"
        "Exit status: 0 covered, 1 some will miss, 2 error, 3 undecided.",
    .options = table,
    .settings_size = sizeof(struct options),
    .needs_deep_stack = true,
    .run = cover,
};
