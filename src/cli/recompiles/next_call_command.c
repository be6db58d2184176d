/* tv-check next-call TRIALS */
#include "cli/recompiles/analysis_command.h"
#include "cli/terminal.h"

/* A round has a search for each site, and each search has the whole timeout. */
enum { SEARCHES = 50 };

struct options {
    double timeout;
};

struct job {
    struct trials trials;
    struct run run;
    double seconds;
};

static void work(struct analysis *analysis, struct answerer *answerer, void *context) {
    const struct job *job = context;
    struct warm_up warm_up = {.state = WARM_UP_NO_ANSWER};
    warm_up_init(&warm_up, analysis, &job->trials, &job->run);
    answer_with(answerer, EXIT_FINE, write_warm_up, &warm_up);
    warm_up_decide(&warm_up, job->seconds);
    answer_with(answerer, EXIT_FINE, write_warm_up, &warm_up);
    warm_up_destroy(&warm_up);
}

static bool read_job(struct arena *arena, const char *path, struct job *job) {
    const char *problem = trials_read(arena, path, &job->trials);
    for (uint32_t i = 0; !problem && i < job->trials.dumps.count; i++) {
        path = job->trials.dumps.items[i];
        struct compile *compile = compile_read(arena, path, &problem);
        if (compile)
            VEC_PUSH(arena, job->run.compiles, compile);
    }
    if (problem)
        return complain("%s: %s", path, problem);
    run_arrange(arena, &job->run);
    run_index(arena, &job->run);
    problem = trials_misfit(arena, &job->trials, &job->run.compiles);
    return !problem || complain("%s", problem);
}

static enum exit_code next_call(struct arena *arena, const struct arguments *arguments) {
    const struct options *options = arguments->settings;
    struct job job = {.seconds = seconds_or_default(options->timeout)};
    enum exit_code code = EXIT_ERROR;
    limit_reading(deadline_for_reading(SEARCHES * options->timeout));
    bool is_read =
        arguments->operands.count == 1
            ? read_job(arena, arguments->operands.items[0], &job)
            : complain("name one file of trials, or - for standard input; --help says more");
    limit_reading(INFINITY);
    if (is_read)
        code = print_bounded(arena,
                             (struct bounded_task){work, &job, .seconds = SEARCHES * job.seconds});
    run_destroy(&job.run);
    return code;
}

static const struct option table[] = {
    {"timeout", 0, OPTION_SECONDS, "SECONDS", offsetof(struct options, timeout),
     "time for one search (default 10)"},
    {0},
};

const struct command next_call_command = {
    .name = "next-call",
    .operands = "TRIALS",
    .summary = "one round of tvcheck.warm_up, which runs this command",
    .description =
        "Reads the calls made so far and the graphs that they entered, and prints a JSON "
        "object with\nthe next call, or with the outcome.\n"
        "Exit status: 0 printed, 2 error.",
    .options = table,
    .settings_size = sizeof(struct options),
    .needs_deep_stack = true,
    .run = next_call,
};
