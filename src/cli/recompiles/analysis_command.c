#include "cli/recompiles/analysis_command.h"

#include "cli/dump_paths.h"
#include "cli/terminal.h"
#include "cli/workers.h"

#include <sha2.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

/* What a task gets beyond its time, to finish without the solver and write its answer. */
static const double GRACE_SECONDS = 2;

enum { NO_ANSWER_YET = 1 }; /* a reply's flag */

/* No process compiles twice at one instant. Without such a record only the contents can tell, and
 * dumps of two folders may well be equal. */
static const char *key_of(struct arena *arena, const struct compile *compile) {
    const struct compile_record *record = &compile->record;
    if (record->process && record->start > 0)
        return text_print(arena, "%s %s %a", record->process, compile->label, record->start);
    char digest[SHA256_DIGEST_STRING_LENGTH];
    struct stat file;
    if (stat(compile->path, &file) != 0 || !S_ISREG(file.st_mode) ||
        !compile->graph->description.id || !SHA256File(compile->path, digest))
        return compile->path;
    const char *slash = strrchr(compile->path, '/');
    return text_print(arena, "%.*s %s", slash ? (int)(slash - compile->path) : 0, compile->path,
                      digest);
}

static void end_overdue_reading(int signal_number) {
    static const char message[] =
        "tv-check: time ran out while the dumps were read; --timeout gives it more\n";
    (void)signal_number;
    ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    (void)written;
    _exit(EXIT_ERROR);
}

void limit_reading(double deadline) {
    double seconds = fmax(deadline + GRACE_SECONDS - clock_seconds(), 0.001);
    struct itimerval timer = {0};
    if (seconds < INT32_MAX)
        timer.it_value = (struct timeval){(time_t)seconds, (suseconds_t)(fmod(seconds, 1) * 1e6)};
    signal(SIGALRM, end_overdue_reading);
    setitimer(ITIMER_REAL, &timer, NULL);
}

bool load_run(struct arena *arena, const char *const *operands, uint32_t count, double deadline,
              struct run *run, text_list *unread) {
    limit_reading(deadline);
    string_list paths = {0};
    struct interner named = {0}, seen = {0};
    bool whole = true;
    for (uint32_t i = 0; i < count; i++)
        whole &= add_dump_paths(arena, operands[i], &paths);
    for (uint32_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i], *error = NULL;
        if (!intern_text_is_new(arena, &named, path))
            continue;
        struct compile *compile = compile_read(arena, path, &error);
        if (compile && !intern_text_is_new(arena, &seen, key_of(arena, compile)))
            tv_graph_destroy(compile->graph); /* A copy is no recompile. */
        else if (compile)
            VEC_PUSH(arena, run->compiles, compile);
        else
            whole = complain("%s: %s", path, error);
        if (!compile && unread)
            VEC_PUSH(arena, *unread, (struct named_text){path, error});
    }
    if (whole && count && !paths.count)
        whole = complain("no dump was kept, and this command needs them all");
    run_arrange(arena, run);
    limit_reading(INFINITY);
    return whole;
}

bool read_run(struct arena *arena, const char *const *operands, uint32_t count, double deadline,
              struct run *run) {
    bool whole = load_run(arena, operands, count, deadline, run, NULL);
    run_index(arena, run);
    return whole;
}

void answer_with(struct answerer *answerer, enum exit_code code, page_writer *write,
                 const void *subject) {
    char *text = page_render(answerer->color, write, subject);
    if (!text)
        _exit(EXIT_FAILURE);
    worker_reply(answerer->channel, (int)code, 0, text);
    free(text);
}

static void work(struct arena *arena, int channel, const void *context) {
    const struct bounded_task *task = context;
    worker_reply(channel, EXIT_ERROR, NO_ANSWER_YET, ""); /* starts the clock */
    struct analysis analysis;
    analysis_init(&analysis, arena, task->seconds);
    task->work(&analysis, &(struct answerer){channel, task->color}, task->context);
    analysis_destroy(&analysis);
}

enum exit_code run_bounded(struct arena *arena, const struct bounded_task *task,
                           const char **text) {
    struct job_end ending = worker_run_one(arena, task->seconds + GRACE_SECONDS, work, task);
    bool has_answer = ending.reply && ending.reply->flags != NO_ANSWER_YET;
    if (ending.crash || !ending.reply)
        complain("the analysis ended early (%s)%s", job_end_cause(ending),
                 has_answer ? "; this is what it had found" : "");
    else if (!has_answer)
        complain("time ran out before there was an answer; --timeout gives it more");
    *text = has_answer ? ending.text : NULL;
    return has_answer ? (enum exit_code)ending.reply->status : EXIT_ERROR;
}

enum exit_code print_bounded(struct arena *arena, struct bounded_task task) {
    const char *text;
    task.color = wants_color(STDOUT_FILENO);
    enum exit_code code = run_bounded(arena, &task, &text);
    fputs(text ? text : "", stdout);
    return code;
}
