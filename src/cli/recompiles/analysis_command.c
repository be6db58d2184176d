#include "cli/recompiles/analysis_command.h"

#include "cli/dump_paths.h"
#include "cli/terminal.h"
#include "cli/workers.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* What a task gets beyond its time, to finish without the solver and write its answer. */
static const double GRACE_SECONDS = 5;

bool load_run(struct arena *arena, const char *const *operands, uint32_t count, struct run *run,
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

bool read_run(struct arena *arena, const char *const *operands, uint32_t count, struct run *run) {
    bool whole = load_run(arena, operands, count, run, NULL);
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
    struct analysis analysis;
    analysis_init(&analysis, arena, task->seconds);
    task->work(&analysis, &(struct answerer){channel, task->color}, task->context);
    analysis_destroy(&analysis);
}

enum exit_code run_bounded(struct arena *arena, const struct bounded_task *task,
                           const char **text) {
    struct job_end ending = worker_run_one(arena, task->seconds + GRACE_SECONDS, work, task);
    if (ending.crash || !ending.reply)
        complain("the analysis ended early (%s)%s", job_end_cause(ending),
                 ending.reply ? "; this is what it had found" : "");
    *text = ending.reply ? ending.text : NULL;
    return ending.reply ? (enum exit_code)ending.reply->status : EXIT_ERROR;
}

enum exit_code print_bounded(struct arena *arena, struct bounded_task task) {
    const char *text;
    task.color = wants_color(STDOUT_FILENO);
    enum exit_code code = run_bounded(arena, &task, &text);
    fputs(text ? text : "", stdout);
    return code;
}
