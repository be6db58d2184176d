/* tv-check DUMP|FOLDER|- ... */
#include "base/file.h"
#include "cli/check_loop.h"
#include "cli/commands.h"
#include "cli/dump_paths.h"
#include "cli/terminal.h"
#include "dump/user_names.h"
#include "dump/vocabulary.h"

#include <tv/check.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_ASSUMPTIONS = 64 };

struct options {
    string_list assumptions;
    bool json, all, stats, no_bisect, no_algebra;
    double timeout, step_timeout;
    long jobs;
    const char *smt2_folder, *fail_on;
};

struct run {
    struct arena *arena;
    const struct options *options;
    string_list paths, assumptions;
    uint64_t assumptions_used;
    bool seen[TV_ERROR + 1];
    size_t with_skips, with_other_layout; /* how many dumps */
};

static char *render(const struct run *run, const tv_result *result, const char *path) {
    const struct options *options = run->options;
    int descriptor = tv_result_verdict(result) == TV_ERROR ? STDERR_FILENO : STDOUT_FILENO;
    tv_report_options report = {path, options->all, wants_color(descriptor), options->stats};
    return (options->json ? tv_result_json : tv_result_text)(result, &report);
}

/* The notes say which assumptions fit the dump. */
static char *render_in_worker(void *context, size_t job, const tv_result *result, uint64_t *notes) {
    const struct run *run = context;
    *notes = run->assumptions_used;
    return render(run, result, run->paths.items[job]);
}

static void add_assumptions(struct run *run, tv_graph *graph) {
    run->assumptions_used = 0;
    for (uint32_t i = 0; i < run->assumptions.count; i++) {
        const char *text = run->assumptions.items[i];
        struct user_term parsed = assume_user_text(graph, text, "--assume");
        if (parsed.term && tv_graph_status(graph) == TV_OK)
            graph->conditions.items[graph->conditions.count - 1].what_if = true;
        if (*parsed.problem)
            graph_fail(graph, TV_INVALID, "--assume '%.100s', %s", text, parsed.problem);
        run->assumptions_used |= (uint64_t)(parsed.term || tv_graph_status(graph) != TV_OK) << i;
    }
}

struct smt2_files {
    struct text path;
    size_t prefix_length;
};

static bool write_smt2(size_t step, const char *script, void *context) {
    struct smt2_files *files = context;
    text_truncate(&files->path, files->prefix_length);
    text_format(&files->path, "-step%zu.smt2", step);
    return file_replace(text_string(&files->path), script, strlen(script));
}

static void emit_smt2(const struct run *run, tv_graph *graph, size_t job) {
    const char *path = run->paths.items[job];
    const char *folder = run->options->smt2_folder, *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : strcmp(path, "-") == 0 ? "stdin" : path;
    struct smt2_files files = {.path.arena = run->arena};
    text_format(&files.path, "%s/", folder);
    if (run->paths.count > 1) /* dumps of different folders may share a name */
        text_format(&files.path, "%zu-", job);
    text_format(&files.path, "%.*s", (int)strcspn(name, "."), name);
    files.prefix_length = files.path.length;
    if (tv_graph_status(graph) == TV_OK &&
        (!file_make_folders(folder) || tv_graph_emit_smt2(graph, write_smt2, &files) != TV_OK))
        graph_fail(graph, TV_IO_ERROR, "cannot write its obligations in %.200s: %s", folder,
                   strerror(errno));
}

static const tv_graph *load(void *context, size_t job) {
    struct run *run = context;
    tv_graph *graph = tv_graph_read(run->paths.items[job]);
    add_assumptions(run, graph);
    if (run->options->smt2_folder)
        emit_smt2(run, graph, job);
    return graph;
}

static void print_reply(struct run *run, tv_verdict verdict, const char *text) {
    run->seen[verdict] = true;
    fputs(text, verdict == TV_ERROR && !run->options->json ? stderr : stdout);
    fflush(stdout);
}

static void print_crash(struct run *run, const char *path, const char *cause) {
    tv_graph *graph = tv_graph_create();
    if (graph)
        graph_fail(graph, TV_INVALID, "the checker ended while reading it: %s", cause);
    tv_result *result = tv_check(graph, NULL);
    char *text = render(run, result, path);
    print_reply(run, TV_ERROR, text ? text : "");
    free(text);
    tv_result_destroy(result);
    tv_graph_destroy(graph);
}

static void print_verdict(void *context, size_t job, struct checked checked) {
    struct run *run = context;
    run->assumptions_used |= checked.notes;
    run->with_skips += (checked.caveats & CAVEAT_SKIPS) != 0;
    run->with_other_layout += (checked.caveats & CAVEAT_LAYOUT) != 0;
    if (checked.text)
        print_reply(run, checked.verdict, checked.text);
    else
        print_crash(run, run->paths.items[job], checked.cause);
}

/* An unknown or unchecked graph gives status 3 anyway. */
static bool read_fail_on(struct arena *arena, const char *list, unsigned *caveats) {
    char *rest = NULL, *words = arena_string(arena, list ? list : "");
    for (char *word = strtok_r(words, ", ", &rest); word; word = strtok_r(NULL, ", ", &rest)) {
        if (!is_among(word, "unknown unchecked skipped layout"))
            return complain("--fail-on takes unknown, unchecked, skipped and layout, not '%s'",
                            word);
        *caveats |= is_among(word, "skipped")  ? CAVEAT_SKIPS
                    : is_among(word, "layout") ? CAVEAT_LAYOUT
                                               : 0;
    }
    return true;
}

static enum exit_code check_dumps(struct arena *arena, const struct arguments *arguments) {
    const struct options *options = arguments->settings;
    if (!arguments->operands.count) {
        complain("name a dump, a folder of dumps, or - for standard input; --help says more");
        return EXIT_ERROR;
    }
    struct run run = {.arena = arena, .options = options, .assumptions = options->assumptions};
    if (run.assumptions.count > MAX_ASSUMPTIONS) {
        complain("there are more than %d assumptions; join some with `and`", MAX_ASSUMPTIONS);
        return EXIT_ERROR;
    }
    bool fine = true;
    unsigned failing = 0;
    if (!read_fail_on(arena, options->fail_on, &failing))
        return EXIT_ERROR;
    for (uint32_t i = 0; i < arguments->operands.count; i++)
        fine &= add_dump_paths(arena, arguments->operands.items[i], &run.paths);
    tv_options checking = {.timeout = options->timeout,
                           .step_timeout = options->step_timeout,
                           .no_bisect = options->no_bisect,
                           .no_algebra = options->no_algebra};
    fine &= check_loop_run(arena, &(struct check_loop){run.paths, options->jobs, checking, load,
                                                       render_in_worker, print_verdict, &run});
    for (uint32_t i = 0; i < run.assumptions.count; i++)
        if (!(run.assumptions_used >> i & 1))
            fine = complain("--assume '%s' fits no dump: it has a name that is not an input",
                            run.assumptions.items[i]);
    if (!fine || run.seen[TV_ERROR])
        return EXIT_ERROR;
    bool has_failing_skips = (failing & CAVEAT_SKIPS) && run.with_skips;
    if (has_failing_skips)
        complain("--fail-on skipped: claims were skipped in %zu of the dumps", run.with_skips);
    bool has_failing_layout = (failing & CAVEAT_LAYOUT) && run.with_other_layout;
    if (has_failing_layout)
        complain("--fail-on layout: a result has other strides than eager's in %zu of the dumps",
                 run.with_other_layout);
    return run.seen[TV_DIVERGES] || run.seen[TV_DEAD]                        ? EXIT_FOUND
           : run.seen[TV_UNKNOWN] || has_failing_skips || has_failing_layout ? EXIT_UNDECIDED
                                                                             : EXIT_FINE;
}

#define AT(field) offsetof(struct options, field)

static const struct option table[] = {
    {"json", 0, OPTION_FLAG, NULL, AT(json), "print one JSON object per dump, one per line"},
    {"all", 0, OPTION_FLAG, NULL, AT(all), "list every input and condition in a report"},
    {"assume", 0, OPTION_CONDITIONS, "CONDITION", AT(assumptions),
     "take it on trust, such as 'x.size(0) <= 4096'"},
    {"fail-on", 0, OPTION_STRING, "LIST", AT(fail_on),
     "status 3 for these: unknown, unchecked, skipped, layout"},
    {"timeout", 0, OPTION_SECONDS, "SECONDS", AT(timeout), "time for one dump (default 10)"},
    {"step-timeout", 0, OPTION_SECONDS, "SECONDS", AT(step_timeout),
     "time for one Z3 query (default 2)"},
    {"jobs", 'j', OPTION_COUNT, "N", AT(jobs), "dumps to check at once (default: all cores)"},
    {"no-bisect", 0, OPTION_FLAG, NULL, AT(no_bisect),
     "list the steps that fail under the first model found"},
    {"no-algebra", 0, OPTION_FLAG, NULL, AT(no_algebra), "send everything to Z3"},
    {"emit-smt2", 0, OPTION_STRING, "DIR", AT(smt2_folder),
     "also write each obligation as SMT-LIB 2"},
    {"stats", 0, OPTION_FLAG, NULL, AT(stats),
     "say how steps were settled and where the time went"},
    {0},
};

const struct command check_command = {
    .operands = "DUMP|FOLDER|- ...",
    .description =
        "Proves that a compiled graph's size arithmetic is right for every input that its guards\n"
        "accept, or shows an input for which it is not. TV_CHECK=1 python train.py writes dumps.\n"
        "Exit status: 0 valid, 1 diverges or dead, 2 error, 3 unknown.",
    .options = table,
    .settings_size = sizeof(struct options),
    .run = check_dumps,
};
