/* tv-check accept RUN ... */
#include "cli/check_loop.h"
#include "cli/commands.h"
#include "cli/dump_paths.h"
#include "cli/findings/occurrences.h"
#include "cli/terminal.h"
#include "report/ci/repository.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct options {
    const char *reason, *accepted;
    bool prunes;
    double timeout;
    long jobs;
};

struct job {
    struct arena *arena;
    const struct options *options;
    struct accepted accepted;
    string_list paths;
    struct ci_run run;
    string_list lines; /* printed once the file is written */
    bool has_error, has_changed;
};

static tv_graph *load(void *context, size_t index) {
    return tv_graph_read(((const struct job *)context)->paths.items[index]);
}

static char *render(void *context, size_t index, const tv_result *result, uint64_t *notes) {
    *notes = 0;
    return tv_result_json(
        result, &(tv_report_options){.file = ((const struct job *)context)->paths.items[index]});
}

static void note_verdict(void *context, size_t index, struct checked checked) {
    struct job *job = context;
    const struct ci_verdict *verdict = checked.text ? ci_run_add(&job->run, checked.text) : NULL;
    if (!verdict)
        complain("%s: the checker ended while reading it: %s", job->paths.items[index],
                 checked.cause);
    else if (checked.verdict == TV_ERROR)
        complain("%s", verdict->report);
    job->has_error |= checked.verdict == TV_ERROR;
}

#define TELL(job, ...) VEC_PUSH((job)->arena, (job)->lines, text_print((job)->arena, __VA_ARGS__))

static void add_finding(struct job *job, const struct ci_verdict *verdict,
                        const struct ci_finding *finding) {
    struct accepted_entry *entry = accepted_find(&job->accepted, finding->id);
    if (!entry) {
        entry = accepted_add(job->arena, &job->accepted, finding->id);
        accepted_set(job->arena, entry, "what", finding->what);
        accepted_set(job->arena, entry, "file", finding->place.file);
        accepted_set(job->arena, entry, "graph", verdict->function);
        accepted_set(job->arena, entry, "code", finding->code);
        TELL(job, "accepted %s", entry_phrase(job->arena, entry));
        job->has_changed = true;
    }
    if (!entry->reason && job->options->reason) {
        accepted_set(job->arena, entry, "reason", job->options->reason);
        job->has_changed = true;
    }
    entry->occurs = true;
}

/* A graph that was not checked to its end may still have the finding. */
static bool may_hide(const struct job *job, const struct accepted_entry *entry) {
    for (uint32_t i = 0; i < job->run.verdicts.count; i++) {
        const struct ci_verdict *verdict = &job->run.verdicts.items[i];
        if (verdict->rule && same_text(verdict->function, entry->graph))
            return true;
    }
    return false;
}

static void list_absent(struct job *job) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < job->accepted.entries.count; i++) {
        struct accepted_entry entry = job->accepted.entries.items[i];
        const char *phrase = entry_phrase(job->arena, &entry);
        if (!entry.occurs && may_hide(job, &entry)) {
            TELL(job, "kept %s: it did not occur, but its graph was not proved", phrase);
        } else if (!entry.occurs && job->options->prunes) {
            TELL(job, "removed %s: it no longer occurs", phrase);
            job->has_changed = true;
            continue;
        } else if (!entry.occurs) {
            TELL(job, "%s no longer occurs; --prune removes it", phrase);
        }
        job->accepted.entries.items[kept++] = entry;
    }
    job->accepted.entries.count = kept;
}

static void take_findings(struct job *job) {
    const struct ci_verdict *first = job->run.verdicts.items;
    for (uint32_t i = 0; i < job->run.verdicts.count; i++)
        for (uint32_t j = 0; j < first[i].accepted.count; j++)
            add_finding(job, &first[i], &first[i].accepted.items[j]);
    for (uint32_t i = 0; i < job->run.verdicts.count; i++)
        if (first[i].finding.id && !accepted_find(&job->accepted, first[i].finding.id))
            TELL(job, "%s has another finding, which is not accepted: %s; tv-check now shows it",
                 first[i].dump, first[i].finding.what);
    list_absent(job);
}

static void write_lines(struct page *page, const void *subject) {
    const struct job *job = subject;
    for (uint32_t i = 0; i < job->lines.count; i++)
        say(page, "%s\n", job->lines.items[i]);
    say(page, "%s %s: ", job->accepted.path, job->has_changed ? "is written" : "is unchanged");
    say_count(page, job->accepted.entries.count, "accepted finding");
    say(page, "\n");
}

static bool open_file(struct job *job) {
    const char *path = accepted_path(job->arena, job->options->accepted);
    if (path && access(path, F_OK) == 0)
        return load_accepted(job->arena, path, &job->accepted);
    job->accepted.path = path ? path : text_print(job->arena, "%s/" ACCEPTED_FILE, job->run.root);
    return !same_text(job->options->accepted ? job->options->accepted : getenv("TV_CHECK_ACCEPTED"),
                      "0") ||
           complain("accepted findings are switched off with 0; --accepted names a file");
}

static enum exit_code accept_findings(struct arena *arena, const struct arguments *arguments) {
    const struct options *options = arguments->settings;
    struct job job = {arena, options, .run = {arena, repository_root(arena), .fail_on = ""}};
    bool fine = (arguments->operands.count ||
                 complain("name a run: a folder of dumps, or a dump; --help says more")) &&
                open_file(&job);
    for (uint32_t i = 0; fine && i < arguments->operands.count; i++)
        fine = add_dump_paths(arena, arguments->operands.items[i], &job.paths);
    struct check_loop loop = {
        job.paths,    options->jobs, {.timeout = options->timeout},      load, render,
        note_verdict, &job,          {&job.accepted, .takes_next = true}};
    if (!fine || !check_loop_run(arena, &loop))
        return EXIT_ERROR;
    if (job.has_error) {
        complain("%s is unchanged", job.accepted.path);
        return EXIT_ERROR;
    }
    take_findings(&job);
    if (job.has_changed && !accepted_write(arena, &job.accepted)) {
        complain("cannot write %s: %s", job.accepted.path, strerror(errno));
        return EXIT_ERROR;
    }
    char *text = page_render(false, write_lines, &job);
    if (!text)
        arena_fail(arena);
    fputs(text, stdout);
    free(text);
    return EXIT_FINE;
}

#define AT(field) offsetof(struct options, field)

static const struct option table[] = {
    {"reason", 0, OPTION_STRING, "TEXT", AT(reason), "why, for the entries that have none yet"},
    {"prune", 0, OPTION_FLAG, NULL, AT(prunes), "remove the entries that no longer occur"},
    {"accepted", 0, OPTION_STRING, "FILE", AT(accepted),
     "the file to change (default: the nearest " ACCEPTED_FILE ")"},
    {"timeout", 0, OPTION_SECONDS, "SECONDS", AT(timeout), "time for one dump (default 10)"},
    {"jobs", 'j', OPTION_COUNT, "N", AT(jobs), "dumps to check at once (default: all cores)"},
    {0},
};

const struct command accept_command = {
    .name = "accept",
    .operands = "RUN ...",
    .summary = "let a run's findings pass from now on",
    .description =
        "Adds the finding that each dump reports to " ACCEPTED_FILE ". Checks then let it\n"
        "pass, and look for the next fault in the same graph.\n"
        "Exit status: 0 done, 2 error; then the file is unchanged.",
    .options = table,
    .settings_size = sizeof(struct options),
    .run = accept_findings,
};
