/* tv-check report RUN ... -o report.html */
#include "base/file.h"
#include "check/result.h"
#include "cli/check_loop.h"
#include "cli/recompiles/analysis_command.h"
#include "cli/terminal.h"

#include <errno.h>
#include <stdio.h>

struct options {
    const char *output;
    bool json;
    double timeout;
    long jobs;
};

struct job {
    struct arena *arena;
    const struct options *options;
    struct run run;
    struct run_report report;
};

static tv_graph *graph_of(void *context, size_t index) {
    return ((const struct job *)context)->run.compiles.items[index]->graph;
}

/* The places of a graph are its steps, and then the buffers of its code. NULL past the last. */
static const struct stack *place_numbered(const tv_graph *graph, uint32_t number) {
    if (number < graph->steps.count)
        return &graph->steps.items[number].stack;
    number -= graph->steps.count;
    for (uint32_t i = 0; i < graph->code.count; number -= graph->code.items[i++].buffers.count)
        if (number < graph->code.items[i].buffers.count)
            return &graph->code.items[i].buffers.items[number].stack;
    return NULL;
}

static uint32_t faulty_place(const tv_result *result) {
    const struct code_fault *fault = result_code_fault(result);
    const struct stack *stack;
    if (fault && fault->place.origin)
        for (uint32_t i = 0; (stack = place_numbered(result->graph, i)); i++)
            if (stack == &fault->place.origin->stack)
                return i;
    return (uint32_t)tv_result_step(result);
}

/* The notes are the count of skips, and in their lower half the place that diverges. */
static char *render(void *context, size_t index, const tv_result *result, uint64_t *notes) {
    const struct job *job = context;
    size_t skipped = result_skipped_count(result);
    *notes = (uint64_t)(skipped < UINT32_MAX ? skipped : UINT32_MAX) << 32 | faulty_place(result);
    return tv_result_text(result,
                          &(tv_report_options){.file = job->run.compiles.items[index]->path});
}

static void note_verdict(void *context, size_t index, struct checked checked) {
    struct job *job = context;
    const struct compile *compile = job->run.compiles.items[index];
    struct checked_dump dump = {compile->path, compile, checked.verdict,
                                .report = "the checker ended without a verdict"};
    if (checked.text)
        dump.report = arena_string(job->arena, checked.text);
    const struct stack *place =
        checked.text ? place_numbered(compile->graph, (uint32_t)checked.notes) : NULL;
    dump.skipped = checked.text ? checked.notes >> 32 : graph_skipped_count(compile->graph);
    if (place)
        dump.stack = *place;
    else if (observed_fault(&compile->graph->observation))
        dump.stack = compile->graph->observation.difference->stack;
    VEC_PUSH(job->arena, job->report.dumps, dump);
}

static bool check_all(struct job *job) {
    struct check_loop loop = {.jobs = job->options->jobs,
                              .options.timeout = job->options->timeout,
                              .graph_of = graph_of,
                              .render = render,
                              .deliver = note_verdict,
                              .context = job};
    for (uint32_t i = 0; i < job->run.compiles.count; i++)
        VEC_PUSH(job->arena, loop.paths, job->run.compiles.items[i]->path);
    return check_loop_run(job->arena, &loop);
}

/* One line for the terminal, then the page. */
static void write_answer(struct page *page, const void *subject) {
    const struct job *job = subject;
    (job->options->json ? write_run_json : write_run_summary)(page, &job->report);
    write_run_page(page, &job->report);
}

static void work(struct analysis *analysis, struct answerer *answerer, void *context) {
    struct job *job = context;
    analysis_allow(analysis, seconds_or_default(job->options->timeout));
    struct explanation explanation = explain_run(analysis, &job->run);
    explain_remedy(analysis, &explanation);
    uint32_t count = explanation.functions.count;
    struct function_charts *charts = arena_alloc(analysis->arena, (count + 1) * sizeof *charts);
    for (uint32_t i = 0; i < count; i++)
        charts[i].left_out = 1;
    job->report.explanation = &explanation;
    job->report.charts = charts;
    answer_with(answerer, EXIT_FINE, write_answer, job);
    explain_weaker_guards(analysis, &explanation);
    analysis_allow(analysis, seconds_or_default(job->options->timeout));
    for (uint32_t i = 0; i < count; i++)
        charts[i].charts =
            charts_of(analysis, explanation.functions.items[i].function, &charts[i].left_out);
    answer_with(answerer, EXIT_FINE, write_answer, job);
    job->report.explanation = NULL;
}

/* Only a page replaces a file, so a slip cannot cost a dump or a program. */
static bool may_write(const char *path) {
    const char *ending = strrchr(path, '.');
    if (same_text(ending, ".json"))
        return complain("-o %s: only dumps end in .json; the report is an HTML page", path);
    return same_text(ending, ".html") || same_text(ending, ".htm") ||
           file_is_standard_output(path) || file_is_empty_or_has(path, "<!doctype html>") ||
           complain("-o %s: it exists and is no HTML page, so it is left alone", path);
}

static enum exit_code write_page(struct job *job) {
    const char *text, *output = job->report.output;
    struct bounded_task task = {work, job,
                                .seconds = 2 * seconds_or_default(job->options->timeout)};
    if (!check_all(job))
        return EXIT_ERROR;
    run_index(job->arena, &job->run);
    if (run_bounded(job->arena, &task, &text) != EXIT_FINE)
        return EXIT_ERROR;
    const char *page = strchr(text, '\n') + 1;
    bool is_printed = file_is_standard_output(output);
    if (is_printed) {
        fputs(page, stdout);
    } else if (!file_replace(output, page, strlen(page))) {
        complain("cannot write %s: %s", output, strerror(errno));
        return EXIT_ERROR;
    }
    fwrite(text, 1, (size_t)(page - text), is_printed ? stderr : stdout);
    return EXIT_FINE;
}

static enum exit_code report(struct arena *arena, const struct arguments *arguments) {
    const struct options *options = arguments->settings;
    const string_list *operands = &arguments->operands;
    struct job job = {arena, options,
                      .report.output = options->output ? options->output : "report.html"};
    struct text title = {.arena = arena};
    bool usable = operands->count || complain("name a run: a folder of dumps; --help says more");
    for (uint32_t i = 0; i < operands->count; i++) {
        text_format(&title, "%s%s", i ? ", " : "", operands->items[i]);
        if (same_text(operands->items[i], "-"))
            usable = complain("a report is made from files, not from standard input");
    }
    if (!usable || !may_write(job.report.output))
        return EXIT_ERROR;
    job.report.title = text_string(&title);
    text_list unread = {0};
    bool whole = load_run(arena, operands->items, operands->count,
                          deadline_for_reading(options->timeout), &job.run, &unread);
    for (uint32_t i = 0; i < unread.count; i++)
        VEC_PUSH(arena, job.report.dumps,
                 (struct checked_dump){unread.items[i].source, .verdict = TV_ERROR,
                                       .report = unread.items[i].text});
    enum exit_code code = job.run.compiles.count ? write_page(&job) : EXIT_ERROR;
    run_destroy(&job.run);
    return whole ? code : EXIT_ERROR;
}

#define AT(field) offsetof(struct options, field)

static const struct option table[] = {
    {"output", 'o', OPTION_STRING, "FILE", AT(output), "where the page goes (default report.html)"},
    {"json", 0, OPTION_FLAG, NULL, AT(json), "also print the verdicts and causes as JSON"},
    {"timeout", 0, OPTION_SECONDS, "SECONDS", AT(timeout),
     "for each dump, the causes, and the charts (default 10)"},
    {"jobs", 'j', OPTION_COUNT, "N", AT(jobs), "dumps to check at once (default: all cores)"},
    {0},
};

const struct command report_command = {
    .name = "report",
    .operands = "RUN ...",
    .summary = "one HTML page for a whole run",
    .description = "Checks every dump of a run and writes one self-contained page: the verdicts, "
                   "each failure\n"
                   "beside its source line, a timeline of compiles by cause, and the sizes each "
                   "graph accepts.\n"
                   "Exit status: 0 the page is written, whatever the verdicts; 2 error.",
    .options = table,
    .settings_size = sizeof(struct options),
    .needs_deep_stack = true,
    .run = report,
};
