/* tv-check plan DUMP|RUN ... --range NAME=LOW..HIGH ... */
#include "cli/recompiles/range_options.h"

enum { PYTORCHS_RECOMPILE_LIMIT = 8 };

struct options {
    struct range_options asked;
    long limit;
    bool json;
    double timeout;
};

struct job {
    const struct options *options;
    struct run run;
    struct plan_report report;
};

static void work(struct analysis *analysis, struct answerer *answerer, void *context) {
    const struct job *job = context;
    const struct plan_report *report = &job->report;
    for (uint32_t i = 0; i <= report->asked.functions.count; i++) {
        answer_with(answerer, coverage_status(overall_plan(report)),
                    job->options->json ? write_plan_json : write_plan, report);
        analysis_allow(analysis, seconds_or_default(job->options->timeout));
        if (i < report->asked.functions.count)
            report->functions[i] = plan_next_calls(analysis, &report->asked.functions.items[i],
                                                   report->recompile_limit);
    }
}

static enum exit_code plan(struct arena *arena, const struct arguments *arguments) {
    const struct options *options = arguments->settings;
    struct job job = {.options = options};
    struct plan_report *report = &job.report;
    report->recompile_limit = !options->limit              ? PYTORCHS_RECOMPILE_LIMIT
                              : options->limit < INT32_MAX ? (uint32_t)options->limit
                                                           : INT32_MAX;
    enum exit_code code = EXIT_ERROR;
    if (read_ranged_run(arena, &arguments->operands, &options->asked, options->timeout, &job.run,
                        &report->asked)) {
        uint32_t count = report->asked.functions.count;
        report->functions = arena_alloc(arena, (count + 1) * sizeof *report->functions);
        for (uint32_t i = 0; i < count; i++)
            report->functions[i] = (struct function_plan){&report->asked.functions.items[i],
                                                          .coverage = COVERAGE_UNDECIDED};
        double seconds = seconds_or_default(options->timeout) * count;
        code = print_bounded(arena, (struct bounded_task){work, &job, .seconds = seconds});
    }
    cover_plan_destroy(&report->asked);
    run_destroy(&job.run);
    return code;
}

#define AT(field) offsetof(struct options, field)

static const struct option table[] = {
    RANGE_OPTIONS,
    {"limit", 0, OPTION_COUNT, "N", AT(limit), "the job's recompile_limit (default 8)"},
    {"json", 0, OPTION_FLAG, NULL, AT(json), "print one JSON object"},
    {"timeout", 0, OPTION_SECONDS, "SECONDS", AT(timeout), "time for one function (default 10)"},
    {0},
};

const struct command plan_command = {
    .name = "plan",
    .operands = "DUMP|RUN ...",
    .summary = "the next calls to make, so that no size in a range recompiles",
    .description =
        "Lists small calls that no graph accepts yet, one for each graph that seems to be "
        "missing.\n"
        "Make them, and ask again with their dumps. Where the graphs would be too many, it names\n"
        "the line and what to pad to.\n"
        "Exit status: 0 no call is needed, 1 some are, 2 error, 3 undecided.",
    .options = table,
    .settings_size = sizeof(struct options),
    .needs_deep_stack = true,
    .run = plan,
};
