/* tv-check diff RUN_A RUN_B */
#include "cli/recompiles/analysis_command.h"
#include "cli/terminal.h"

struct options {
    bool json;
    double timeout;
};

struct job {
    const struct options *options;
    struct run runs[2];
};

static void answer(struct analysis *analysis, struct answerer *answerer, const struct job *job) {
    const struct run *second = job->runs[1].compiles.count ? &job->runs[1] : NULL;
    struct run_diff diff = diff_runs(analysis, &job->runs[0], second);
    answer_with(answerer, diff.counts[LIKENESS_IDENTICAL] == diff.total ? EXIT_FINE : EXIT_FOUND,
                job->options->json ? write_diff_json : write_diff, &diff);
}

/* First with no time for Z3, so that there is an answer if it overruns. */
static void work(struct analysis *analysis, struct answerer *answerer, void *context) {
    const struct job *job = context;
    double deadline = analysis->deadline;
    analysis_allow(analysis, 0);
    answer(analysis, answerer, job);
    analysis->deadline = deadline;
    answer(analysis, answerer, job);
}

static bool has_forward_graph(const struct run *run, const char *operand) {
    for (uint32_t i = 0; i < run->compiles.count; i++)
        if (!run->compiles.items[i]->is_late_part)
            return true;
    return complain("%s: it has only backward graphs; compare their forward graphs", operand);
}

static enum exit_code diff(struct arena *arena, const struct arguments *arguments) {
    const string_list *operands = &arguments->operands;
    if (operands->count < 1 || operands->count > 2) {
        complain("name two runs, or one folder that holds several; --help says more");
        return EXIT_ERROR;
    }
    struct job job = {.options = arguments->settings};
    double deadline = deadline_for_reading(job.options->timeout);
    bool ready = true;
    for (uint32_t i = 0; i < operands->count; i++)
        ready &= read_run(arena, &operands->items[i], 1, deadline, &job.runs[i]) &&
                 has_forward_graph(&job.runs[i], operands->items[i]);
    if (ready && operands->count == 1 && job.runs[0].processes.count < 2)
        ready = complain("%s holds one run; name another to compare it with", operands->items[0]);
    enum exit_code code = EXIT_ERROR;
    if (ready)
        code = print_bounded(
            arena, (struct bounded_task){work, &job, .seconds = seconds_after_reading(deadline)});
    run_destroy(&job.runs[0]);
    run_destroy(&job.runs[1]);
    return code;
}

#define AT(field) offsetof(struct options, field)

static const struct option table[] = {
    {"json", 0, OPTION_FLAG, NULL, AT(json), "print one JSON object"},
    {"timeout", 0, OPTION_SECONDS, "SECONDS", AT(timeout), "time for the comparison (default 10)"},
    {0},
};

const struct command diff_command = {
    .name = "diff",
    .operands = "RUN_A RUN_B",
    .summary = "why a warm start missed the cache, or two ranks compiled differently",
    .description =
        "Pairs the graphs of two runs and tells apart: identical, the same up to symbol names,\n"
        "other guards, other dynamic dimensions, a different graph. Given one folder, it compares\n"
        "the first process of the lowest rank in it with each other one.\n"
        "Exit status: 0 all are identical, 1 some are not, 2 error.",
    .options = table,
    .settings_size = sizeof(struct options),
    .needs_deep_stack = true,
    .run = diff,
};
