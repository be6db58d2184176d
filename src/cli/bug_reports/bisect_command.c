/* tv-check bisect -- COMMAND, and tv-check bisect start|good|bad|status|end */
#include "base/file.h"
#include "bisect/bisection_file.h"
#include "bisect/runner.h"
#include "cli/bug_reports/commands.h"
#include "cli/terminal.h"
#include "dump/vocabulary.h"
#include "report/bisect/text.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CONFIRMATIONS = 3, CONFIRMATIONS_BY_HAND = 1, MOST_CONFIRMATIONS = 1000 };

struct options {
    bool json, verbose;
    long confirmations;
    double timeout;
    const char *state;
};

static struct bisect_view view_of(struct arena *arena, const struct bisection *bisection,
                                  const char *log) {
    struct bisect_position position = bisection_position(arena, bisection);
    return (struct bisect_view){position, probe_setup(arena, position.probe, log),
                                bisection->runs.count};
}

static void print(struct arena *arena, FILE *stream, void (*write)(struct page *, const void *),
                  const struct bisect_view *view) {
    char *text = page_render(false, write, view);
    if (!text)
        arena_fail(arena);
    fputs(text, stream);
    free(text);
}

static void record(struct arena *arena, struct bisection *bisection, struct probe probe, bool good,
                   const char *log) {
    struct run_record run = {.probe = probe_key(arena, probe), .good = good};
    read_application_log(arena, log, probe, &run);
    VEC_PUSH(arena, bisection->runs, run);
}

static enum exit_code exit_code_of(enum bisect_status status) {
    bool blames_nothing =
        status == BISECT_ALWAYS_PASSES || status == BISECT_ALWAYS_FAILS || status == BISECT_FLAKY;
    return blames_nothing ? EXIT_UNDECIDED : EXIT_FINE;
}

static void show_line(const char *line) {
    complain("| %.*s", (int)strcspn(line, "\r\n"), line);
}

static enum exit_code search(struct runner *runner, const struct options *options) {
    static const char *const words[] = {
        [ENDED_GOOD] = "passes", [ENDED_BAD] = "fails", [ENDED_OVERDUE] = "fails by timeout"};
    struct arena *arena = runner->arena;
    struct bisection bisection = {.confirmations = options->confirmations ? options->confirmations
                                                                          : CONFIRMATIONS};
    struct bisect_view view;
    while ((view = view_of(arena, &bisection, runner->log)).position.status == BISECT_RUNNING) {
        enum run_end end = runner_run(runner, view.position.probe);
        if (end == ENDED_NOT_RUN)
            return EXIT_ERROR;
        print(arena, stderr, write_bisect_progress, &view);
        fprintf(stderr, ": %s\n", words[end]);
        record(arena, &bisection, view.position.probe, end == ENDED_GOOD, runner->log);
    }
    if (view.position.status == BISECT_ALWAYS_FAILS)
        runner_last_output(runner, show_line);
    print(arena, stdout, options->json ? write_bisect_json : write_bisect_conclusion, &view);
    return exit_code_of(view.position.status);
}

static enum exit_code bisect_automatically(struct arena *arena, const struct arguments *arguments) {
    const struct options *options = arguments->settings;
    VEC(char *) command = {0};
    for (uint32_t i = 0; i < arguments->operands.count; i++)
        VEC_PUSH(arena, command, arena_string(arena, arguments->operands.items[i]));
    VEC_PUSH(arena, command, NULL);
    struct runner runner = {.arena = arena,
                            .command = command.items,
                            .timeout = options->timeout,
                            .shows_output = options->verbose};
    bool is_open = runner_open(&runner);
    enum exit_code code = is_open ? search(&runner, options) : EXIT_ERROR;
    if (runner.problem)
        complain("%s", runner.problem);
    if (is_open)
        runner_close(&runner);
    return code;
}

struct kept_state {
    const char *folder, *file, *log;
};

static struct kept_state state_in(struct arena *arena, const char *folder) {
    char here[PATH_MAX];
    struct text file = {.arena = arena}, log = file;
    text_format(&file, "%s/state.json", folder);
    if (*folder != '/' && getcwd(here, sizeof here)) /* the job may run in another folder */
        text_format(&log, "%s/", here);
    text_format(&log, "%s/applications", folder);
    return (struct kept_state){folder, text_string(&file), text_string(&log)};
}

static bool end_by_hand(struct arena *arena, struct kept_state state, bool quietly) {
    if (remove(state.file) != 0)
        return complain("cannot remove %s: %s", state.file, strerror(errno));
    remove(state.log);
    rmdir(state.folder);
    struct bisect_view ended = {
        .setup = probe_setup(arena, (struct probe){.kind = PROBE_UNTOUCHED}, NULL)};
    if (!quietly)
        print(arena, stdout, write_bisect_end, &ended);
    return true;
}

static bool advance(struct arena *arena, struct kept_state state, const char *verb,
                    struct bisection *bisection) {
    if (strcmp(verb, "start") == 0) {
        remove(state.log);
    } else {
        const char *problem = bisection_read(arena, state.file, bisection);
        if (problem)
            return complain("%s: %s; `tv-check bisect end` discards it", state.file, problem);
        struct bisect_position position = bisection_position(arena, bisection);
        if (strcmp(verb, "status") == 0)
            return true;
        if (position.status != BISECT_RUNNING)
            return complain("the bisection is finished; `tv-check bisect status` gives its result");
        record(arena, bisection, position.probe, strcmp(verb, "good") == 0, state.log);
    }
    return (file_make_folders(state.folder) && bisection_write(arena, state.file, bisection)) ||
           complain("cannot write %s: %s", state.file, strerror(errno));
}

static enum exit_code bisect_by_hand(struct arena *arena, const struct options *options,
                                     const char *verb) {
    struct kept_state state = state_in(arena, options->state ? options->state : "tv-bisect");
    bool starts = strcmp(verb, "start") == 0, exists = access(state.file, F_OK) == 0;
    if (starts == exists) {
        complain(starts ? "a bisection is under way in %s; `tv-check bisect status` shows it, and "
                          "`tv-check bisect end` discards it"
                        : "no bisection is under way in %s; `tv-check bisect start` begins one",
                 state.folder);
        return EXIT_ERROR;
    }
    if (strcmp(verb, "end") == 0)
        return end_by_hand(arena, state, options->json) ? EXIT_FINE : EXIT_ERROR;
    struct bisection bisection = {.confirmations = options->confirmations ? options->confirmations
                                                                          : CONFIRMATIONS_BY_HAND};
    if (!advance(arena, state, verb, &bisection))
        return EXIT_ERROR;
    struct bisect_view view = view_of(arena, &bisection, state.log);
    print(arena, stdout, options->json ? write_bisect_json : write_bisect_script, &view);
    return exit_code_of(view.position.status);
}

static enum exit_code run(struct arena *arena, const struct arguments *arguments) {
    const struct options *options = arguments->settings;
    const string_list *operands = &arguments->operands;
    if (options->confirmations > MOST_CONFIRMATIONS)
        complain("--confirm takes at most %d", MOST_CONFIRMATIONS);
    else if (operands->count && !arguments->before_dashes)
        return bisect_automatically(arena, arguments);
    else if (operands->count == 1 && is_among(operands->items[0], "start good bad status end"))
        return bisect_by_hand(arena, options, operands->items[0]);
    else
        complain("give -- and then a command, or one of start, good, bad, status and end");
    return EXIT_ERROR;
}

#define AT(field) offsetof(struct options, field)

static const struct option table[] = {
    {"confirm", 0, OPTION_COUNT, "N", AT(confirmations),
     "repeats of the runs that decide (default 3; by hand 1)"},
    {"timeout", 0, OPTION_SECONDS, "SECONDS", AT(timeout), "a run that takes longer fails"},
    {"verbose", 'v', OPTION_FLAG, NULL, AT(verbose), "show the command's output"},
    {"state", 0, OPTION_STRING, "DIR", AT(state),
     "where a bisection by hand is kept (default tv-bisect)"},
    {"json", 0, OPTION_FLAG, NULL, AT(json), "print the result, or the next run, as JSON"},
    {0},
};

const struct command bisect_command = {
    .name = "bisect",
    .operands = "-- COMMAND... | start | good | bad | status | end",
    .summary = "find the part of the compiler that makes a command fail",
    .description =
        "Runs a command that uses torch.compile under one backend after another, then without\n"
        "each subsystem, and finds the first bad lowering, decomposition or pass. The command\n"
        "passes by exiting with 0. By hand, each step prints shell lines that set up the next "
        "run.\n"
        "Exit status: 0 found or under way, 2 error, 3 it always passes, always fails or is flaky.",
    .options = table,
    .settings_size = sizeof(struct options),
    .run = run,
};
