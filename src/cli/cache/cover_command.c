/* tv-check cover DUMP|RUN ... --range NAME=LOW..HIGH ... */
#include "cli/cache/analysis_command.h"
#include "cli/cache/ranges.h"
#include "cli/terminal.h"

struct options {
    string_list ranges, assumptions;
    const char *function;
    bool json, all;
    double timeout;
};

struct job {
    const struct options *options;
    struct run run;
    struct cover_report report;
};

static void answer(struct answerer *answerer, const struct job *job) {
    static const enum exit_code codes[] = {[COVERAGE_VACUOUS] = EXIT_ERROR,
                                           [COVERAGE_COVERED] = EXIT_FINE,
                                           [COVERAGE_UNDECIDED] = EXIT_UNDECIDED,
                                           [COVERAGE_MISSES] = EXIT_FOUND};
    answer_with(answerer, codes[overall_coverage(&job->report)],
                job->options->json ? write_cover_json : write_cover, &job->report);
}

/* An answer is sent whenever the verdict of the whole has changed, or could be lost. */
static void work(struct analysis *analysis, struct answerer *answerer, void *context) {
    struct job *job = context;
    answer(answerer, job);
    for (uint32_t i = 0; i < job->report.functions.count; i++) {
        enum coverage before = overall_coverage(&job->report);
        analysis_allow(analysis, seconds_or_default(job->options->timeout));
        cover_function(analysis, &job->report.functions.items[i]);
        if (overall_coverage(&job->report) != before || i + 1 == job->report.functions.count)
            answer(answerer, job);
    }
}

static bool choose_functions(struct arena *arena, struct job *job, struct wishes *wishes) {
    function_list all = run_pooled_functions(arena, &job->run), named = {0};
    const char *name = job->options->function;
    for (uint32_t i = 0; i < all.count; i++)
        if (!name || same_text(all.items[i]->description->name, name))
            VEC_PUSH(arena, named, all.items[i]);
    if (name && !named.count)
        return complain("--function: no dump is of a function named '%s'", name);
    for (uint32_t i = 0; i < named.count; i++) {
        struct function_cover cover = {named.items[i],
                                       joint_create(arena, &named.items[i]->compiles, false),
                                       .coverage = COVERAGE_UNDECIDED};
        bool applied = wishes_apply(arena, wishes, &cover);
        if (applied && cover.ranges.count) {
            VEC_PUSH(arena, job->report.functions, cover);
            continue;
        }
        joint_destroy(&cover.joint);
        if (!applied)
            return false;
        VEC_PUSH(arena, job->report.passed_over, named.items[i]);
    }
    return wishes_all_fit(arena, wishes, &named);
}

static enum exit_code cover(struct arena *arena, const struct arguments *arguments) {
    const struct options *options = arguments->settings;
    const string_list *operands = &arguments->operands;
    struct job job = {.options = options, .report.all = options->all};
    struct wishes wishes = {0};
    enum exit_code code = EXIT_ERROR;
    if (!operands->count) {
        complain("name a dump or a folder of dumps; --help says more");
    } else if (wishes_parse(arena, &options->ranges, &options->assumptions, &wishes) &&
               read_run(arena, operands->items, operands->count, &job.run, NULL) &&
               choose_functions(arena, &job, &wishes)) {
        job.report.processes = job.run.processes.count;
        double seconds = seconds_or_default(options->timeout) * job.report.functions.count;
        code = print_bounded(arena, (struct bounded_task){work, &job, .seconds = seconds});
    }
    for (uint32_t i = 0; i < job.report.functions.count; i++)
        joint_destroy(&job.report.functions.items[i].joint);
    run_destroy(&job.run);
    return code;
}

static enum exit_code start(struct arena *arena, const struct arguments *arguments) {
    return run_deeply(arena, arguments, cover);
}

#define AT(field) offsetof(struct options, field)

static const struct option table[] = {
    {"range", 0, OPTION_LIST, "NAME=LOW..HIGH", AT(ranges),
     "such as 'x.size(0)=1..8192'; repeat it"},
    {"assume", 0, OPTION_CONDITIONS, "CONDITION", AT(assumptions),
     "only inputs that meet it, such as 'x.size(0) % 8 == 0'"},
    {"function", 0, OPTION_STRING, "NAME", AT(function), "only the functions of this name"},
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
    .run = start,
};
