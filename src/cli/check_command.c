/* tv-check DUMP|FOLDER|- ... */
#include "base/file.h"
#include "cli/check_loop.h"
#include "cli/commands.h"
#include "cli/dump_paths.h"
#include "cli/findings/occurrences.h"
#include "cli/terminal.h"
#include "dump/user_names.h"
#include "dump/vocabulary.h"
#include "report/ci/repository.h"
#include "report/ci/verdicts.h"

#include <tv/check.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_ASSUMPTIONS = 64 };

struct options {
    string_list assumptions;
    bool json, all, stats, no_bisect, no_algebra, audit;
    double timeout, step_timeout;
    long jobs;
    const char *smt2_folder, *fail_on, *format, *accepted;
};

static const struct format {
    const char *name;
    void (*write_run)(struct page *page, const void *run); /* NULL if each dump is printed alone */
} formats[] = {{"text", NULL},
               {"json", NULL},
               {"github", write_github},
               {"junit", write_junit},
               {"sarif", write_sarif}};

struct run {
    struct arena *arena;
    const struct options *options;
    const struct format *format;
    struct accepted accepted;
    struct ci_run ci;
    string_list paths, assumptions;
    uint64_t assumptions_used;
    bool seen[TV_ERROR + 1];
    size_t with_skips, with_other_layout; /* how many dumps */
};

static bool prints(const struct run *run, const char *format) {
    return same_text(run->format->name, format);
}

/* Whether this process needs more of an answer than its text. */
static bool reads_answers(const struct run *run) {
    return run->format->write_run || run->accepted.entries.count;
}

/* The line of --json if that is needed, and then the text if that is. */
static char *render(const struct run *run, const tv_result *result, const char *path) {
    const struct options *options = run->options;
    int descriptor = tv_result_verdict(result) == TV_ERROR ? STDERR_FILENO : STDOUT_FILENO;
    tv_report_options report = {path, options->all, wants_color(descriptor), options->stats};
    if (!prints(run, "text") || !reads_answers(run))
        return (prints(run, "text") ? tv_result_text : tv_result_json)(result, &report);
    char *json = tv_result_json(result, &report), *text = tv_result_text(result, &report);
    size_t size = json && text ? strlen(json) + strlen(text) + 1 : 0;
    char *both = size ? malloc(size) : NULL;
    if (both)
        snprintf(both, size, "%s%s", json, text);
    free(json);
    free(text);
    return both;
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
    int error; /* errno, which the library's thread has its own of */
};

static bool write_smt2(size_t step, const char *script, void *context) {
    struct smt2_files *files = context;
    text_truncate(&files->path, files->prefix_length);
    text_format(&files->path, "-step%zu.smt2", step);
    files->error = file_replace(text_string(&files->path), script, strlen(script)) ? 0 : errno;
    return !files->error;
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
    if (tv_graph_status(graph) != TV_OK)
        return;
    files.error = file_make_folders(folder) ? 0 : errno;
    if (files.error || tv_graph_emit_smt2(graph, write_smt2, &files) != TV_OK)
        graph_fail(graph, TV_IO_ERROR, "cannot write its obligations in %.200s: %s", folder,
                   strerror(files.error ? files.error : ENOMEM));
}

static tv_graph *load(void *context, size_t job) {
    struct run *run = context;
    tv_graph *graph = tv_graph_read(run->paths.items[job]);
    add_assumptions(run, graph);
    if (run->options->smt2_folder)
        emit_smt2(run, graph, job);
    return graph;
}

static void print_reply(struct run *run, tv_verdict verdict, const char *text) {
    run->seen[verdict] = true;
    if (reads_answers(run)) {
        note_occurrences(&run->accepted, ci_run_add(&run->ci, text));
        text = prints(run, "text") ? strchr(text, '\n') + 1 : text;
    }
    if (!run->format->write_run)
        fputs(text, verdict == TV_ERROR && prints(run, "text") ? stderr : stdout);
    fflush(stdout);
}

static void print_unread(struct run *run, const char *path, struct checked checked) {
    tv_graph *graph = tv_graph_create();
    if (graph && checked.is_overdue) {
        graph_mark_unchecked(graph, "time ran out while it was read; --timeout gives it more");
        run->assumptions_used = UINT64_MAX; /* Any of them may fit it. */
    } else if (graph) {
        graph_fail(graph, TV_INVALID, "the checker ended while reading it: %s", checked.cause);
    }
    tv_result *result = tv_check(graph, NULL);
    char *text = render(run, result, path);
    if (!text)
        arena_fail(run->arena);
    print_reply(run, tv_result_verdict(result), text);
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
        print_unread(run, run->paths.items[job], checked);
}

/* An unknown or unchecked graph gives status 3 anyway. */
static bool read_fail_on(struct run *run, unsigned *caveats) {
    const char *list = run->options->fail_on;
    char *rest = NULL, *words = arena_string(run->arena, list ? list : "");
    for (char *word = strtok_r(words, ", ", &rest); word; word = strtok_r(NULL, ", ", &rest)) {
        if (!is_among(word, "unknown unchecked skipped layout"))
            return complain("--fail-on takes unknown, unchecked, skipped and layout, not '%s'",
                            word);
        run->ci.fail_on = text_print(run->arena, "%s %s", word, run->ci.fail_on);
        *caveats |= is_among(word, "skipped")  ? CAVEAT_SKIPS
                    : is_among(word, "layout") ? CAVEAT_LAYOUT
                                               : 0;
    }
    return true;
}

static bool choose_format(struct run *run) {
    const struct options *options = run->options;
    const char *name = options->format ? options->format : options->json ? "json" : "text";
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (same_text(formats[i].name, name))
            run->format = &formats[i];
    if (!run->format)
        return complain("--format takes text, json, github, junit or sarif, not '%s'", name);
    return !options->json || prints(run, "json") ||
           complain("--json and --format %s contradict each other", name);
}

/* One dump says nothing of the entries that are about other graphs. */
static void sum_up(const struct run *run, const string_list *operands) {
    if (run->format->write_run) {
        char *text = page_render(false, run->format->write_run, &run->ci);
        if (!text)
            arena_fail(run->arena);
        fputs(text, stdout);
        free(text);
    }
    bool is_whole_run = false;
    for (uint32_t i = 0; i < operands->count; i++)
        is_whole_run |= is_folder(operands->items[i]);
    if (is_whole_run)
        tell_occurrences(run->arena, &run->accepted);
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
    unsigned failing = 0;
    run.ci = (struct ci_run){arena, repository_root(arena), .fail_on = ""};
    if (!read_fail_on(&run, &failing) || !choose_format(&run))
        return EXIT_ERROR;
    bool fine = load_accepted(arena, options->accepted, &run.accepted);
    for (uint32_t i = 0; i < arguments->operands.count; i++)
        fine &= add_dump_paths(arena, arguments->operands.items[i], &run.paths);
    tv_options checking = {.timeout = options->timeout,
                           .step_timeout = options->step_timeout,
                           .no_bisect = options->no_bisect,
                           .no_algebra = options->no_algebra,
                           .audit = options->audit};
    fine &= check_loop_run(arena, &(struct check_loop){run.paths,
                                                       options->jobs,
                                                       checking,
                                                       load,
                                                       render_in_worker,
                                                       print_verdict,
                                                       &run,
                                                       {&run.accepted, false}});
    sum_up(&run, &arguments->operands);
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
    {"format", 0, OPTION_STRING, "FORMAT", AT(format), "text, json, github, junit or sarif"},
    {"accepted", 0, OPTION_STRING, "FILE", AT(accepted),
     "findings that pass (default: the nearest " ACCEPTED_FILE ")"},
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
    {"audit", 0, OPTION_FLAG, NULL, AT(audit), "have Z3 confirm each use of the algebra"},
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
        "Exit status: 0 valid or accepted, 1 diverges or dead, 2 error, 3 unknown.",
    .options = table,
    .settings_size = sizeof(struct options),
    .run = check_dumps,
};
