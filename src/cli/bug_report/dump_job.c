#include "cli/bug_report/dump_job.h"

#include "base/deep_stack.h"
#include "base/file.h"
#include "cli/terminal.h"
#include "cli/workers.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const double GRACE_SECONDS = 2;

struct run {
    struct dump_job job;
    dump_work *work;
    int channel;
    enum exit_code code;
};

static bool work_in_thread(void *context) {
    struct run *run = context;
    struct dump_job *job = &run->job;
    jmp_buf escape;
    struct arena arena = {.escape = &escape};
    if (setjmp(escape))
        return false;
    job->arena = job->output.arena = job->message.arena = &arena;
    enum exit_code code = EXIT_ERROR;
    if (evidence_read(&arena, job->path, &job->evidence)) {
        static const char overdue[] = "time ran out; --timeout gives it more";
        worker_reply(run->channel, EXIT_UNDECIDED, strlen(overdue), overdue);
        code = run->work(job);
    } else {
        text_append(&job->message, job->evidence.error);
    }
    size_t message_length = job->message.length;
    text_append(&job->message, code == EXIT_FINE ? text_string(&job->output) : "");
    worker_reply(run->channel, code, message_length, text_string(&job->message));
    evidence_destroy(&job->evidence);
    arena_clear(&arena);
    job->arena = job->output.arena = job->message.arena = NULL;
    return true;
}

static void work_in_process(void *context, size_t index, int channel) {
    (void)index;
    struct run *run = context;
    run->channel = channel;
    if (!run_on_deep_stack(work_in_thread, run))
        worker_reply(channel, EXIT_ERROR, strlen("out of memory"), "out of memory");
}

static bool is_standard_output(const char *path) {
    return !path || strcmp(path, "-") == 0;
}

static void finish(void *context, size_t index, struct job_end ending) {
    (void)index;
    struct run *run = context;
    const char *output = run->job.options->output, *text = ending.text;
    if (!ending.reply || ending.crash) {
        complain("%s: the work ended early (%s)", run->job.path,
                 ending.crash > 0 ? strsignal(ending.crash) : "it failed");
        return;
    }
    const char *content = text + ending.reply->flags;
    size_t size = ending.reply->length - ending.reply->flags;
    run->code = (enum exit_code)ending.reply->status;
    if (run->code == EXIT_FINE && is_standard_output(output)) {
        fwrite(content, 1, size, stdout);
    } else if (run->code == EXIT_FINE && !file_replace(output, content, size)) {
        complain("cannot write %s: %s", output, strerror(errno));
        run->code = EXIT_ERROR;
        return;
    }
    while (text < content) {
        const char *end = memchr(text, '\n', (size_t)(content - text));
        end = end ? end : content;
        complain("%s: %.*s", run->job.path, (int)(end - text), text);
        text = end + 1;
    }
}

static bool are_usable(const char *path, const char *output) {
    struct stat dump, written;
    if (strcmp(path, "-") == 0 ? fstat(0, &dump) != 0 : stat(path, &dump) != 0)
        return true; /* reading it will say why */
    if (S_ISDIR(dump.st_mode))
        return complain("%s is a folder; name one of the dumps in it", path);
    if (!is_standard_output(output) && stat(output, &written) == 0 &&
        written.st_dev == dump.st_dev && written.st_ino == dump.st_ino)
        return complain("%s is the dump itself; name another file for the output", output);
    return true;
}

enum exit_code run_dump_job(struct arena *arena, const struct arguments *arguments, double checks,
                            dump_work *work) {
    const struct dump_job_options *options = arguments->settings;
    if (arguments->operands.count != 1) {
        complain("name one dump, or - for standard input; --help says more");
        return EXIT_ERROR;
    }
    struct run run = {.job = {.options = options, .path = arguments->operands.items[0]},
                      .work = work,
                      .code = EXIT_ERROR};
    run.job.seconds = options->timeout > 0 ? options->timeout : TV_DEFAULT_TIMEOUT;
    if (are_usable(run.job.path, options->output))
        workers_run(arena, &(struct workers){1, 1, checks * run.job.seconds + GRACE_SECONDS,
                                             work_in_process, finish, &run});
    return run.code;
}

enum exit_code refuse_faultless(struct dump_job *job, const tv_result *result) {
    tv_verdict verdict = tv_result_verdict(result);
    if (verdict == TV_ERROR) {
        text_append(&job->message, "out of memory");
        return EXIT_ERROR;
    }
    text_format(&job->message, "nothing was written: the dump is %s, %s", tv_verdict_name(verdict),
                verdict == TV_VALID ? "and has no fault to show" : "and no step was found to fail");
    return EXIT_UNDECIDED;
}
