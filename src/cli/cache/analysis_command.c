#include "cli/cache/analysis_command.h"

#include "base/deep_stack.h"
#include "cli/dump_paths.h"
#include "cli/terminal.h"
#include "cli/workers.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* What a task gets beyond its time, to finish without the solver and write its answer. */
static const double GRACE_SECONDS = 5;

bool read_run(struct arena *arena, const char *const *operands, uint32_t count, struct run *run,
              text_list *unread) {
    string_list paths = {0};
    struct interner seen = {0};
    bool whole = true;
    for (uint32_t i = 0; i < count; i++)
        whole &= add_dump_paths(arena, operands[i], &paths);
    for (uint32_t i = 0, distinct = 0; i < paths.count; i++) {
        const char *path = paths.items[i], *error = NULL;
        if (intern(arena, &seen, path, strlen(path)) < distinct)
            continue; /* a dump that is named twice is not a recompile */
        distinct++;
        struct compile *compile = compile_read(arena, path, &error);
        if (compile)
            VEC_PUSH(arena, run->compiles, compile);
        else
            whole = complain("%s: %s", path, error);
        if (!compile && unread)
            VEC_PUSH(arena, *unread, (struct named_text){path, error});
    }
    run_arrange(arena, run);
    return whole;
}

struct deep_call {
    struct arena *arena;
    const struct arguments *arguments;
    enum exit_code (*body)(struct arena *, const struct arguments *);
    enum exit_code code;
    jmp_buf escape;
};

static bool call_body(void *context) {
    struct deep_call *call = context;
    if (setjmp(call->escape))
        return false;
    call->code = call->body(call->arena, call->arguments);
    return true;
}

enum exit_code run_deeply(struct arena *arena, const struct arguments *arguments,
                          enum exit_code (*body)(struct arena *, const struct arguments *)) {
    struct deep_call call = {arena, arguments, body, .code = EXIT_ERROR};
    jmp_buf *outer = arena->escape;
    arena->escape = &call.escape;
    if (!run_on_deep_stack(call_body, &call))
        complain("out of memory");
    arena->escape = outer;
    return call.code;
}

void answer_with(struct answerer *answerer, enum exit_code code, page_writer *write,
                 const void *subject) {
    char *text = page_render(answerer->color, write, subject);
    if (!text)
        _exit(EXIT_FAILURE);
    worker_reply(answerer->channel, (int)code, 0, text);
    free(text);
}

struct bounded_run {
    struct arena *arena;
    const struct bounded_task *task;
    enum exit_code code;
    const char *text;
};

static void work(void *context, size_t job, int channel) {
    (void)job;
    struct bounded_run *run = context;
    if (setjmp(*run->arena->escape)) /* this process has its own copy */
        _exit(EXIT_FAILURE);
    struct analysis analysis;
    analysis_init(&analysis, run->arena, run->task->seconds);
    run->task->work(&analysis, &(struct answerer){channel, run->task->color}, run->task->context);
    analysis_destroy(&analysis);
}

static void finish(void *context, size_t job, struct job_end ending) {
    (void)job;
    struct bounded_run *run = context;
    if (ending.crash || !ending.reply)
        complain("the analysis ended early (%s)%s",
                 ending.crash > 0 ? strsignal(ending.crash) : "it failed",
                 ending.reply ? "; this is what it had found" : "");
    if (ending.reply) {
        run->code = (enum exit_code)ending.reply->status;
        run->text = arena_string(run->arena, ending.text);
    }
}

enum exit_code run_bounded(struct arena *arena, const struct bounded_task *task,
                           const char **text) {
    struct bounded_run run = {arena, task, EXIT_ERROR, NULL};
    workers_run(arena, &(struct workers){1, 1, task->seconds + GRACE_SECONDS, work, finish, &run});
    *text = run.text;
    return run.code;
}

enum exit_code print_bounded(struct arena *arena, struct bounded_task task) {
    const char *text;
    task.color = wants_color(STDOUT_FILENO);
    enum exit_code code = run_bounded(arena, &task, &text);
    fputs(text ? text : "", stdout);
    return code;
}
