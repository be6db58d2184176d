#include "cli/bug_reports/dump_job.h"

#include "base/file.h"
#include "cli/check_loop.h"
#include "cli/terminal.h"
#include "cli/workers.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const double GRACE_SECONDS = 2;

struct assignment {
    struct dump_job job;
    dump_work *work;
    struct accepted accepted;
};

/* The work is on the finding that a check reports. If all are accepted, it is on the first. */
static void pass_accepted(struct dump_job *job, const struct accepted *accepted) {
    if (!accepted->entries.count)
        return;
    tv_graph *graph = job->dump.graph, before = graph_before_setting_aside(job->arena, graph);
    tv_result *rest = check_past_accepted(job->arena, graph, (tv_options){.timeout = job->seconds},
                                          (struct leniency){accepted, false});
    if (tv_result_verdict(rest) != TV_DIVERGES) {
        graph->steps = before.steps;
        graph->observation = before.observation;
        graph->set_aside = before.set_aside;
    }
    tv_result_destroy(rest);
}

/* A reply is the message and then the output; its flags are the message's length. */
static void work_on_dump(struct arena *arena, int channel, const void *context) {
    static const char overdue[] = "time ran out; --timeout gives it more";
    const struct assignment *assignment = context;
    struct dump_job job = assignment->job;
    job.arena = job.output.arena = job.message.arena = arena;
    if (job.options->timeout > 0) /* The first reply starts the clock. */
        worker_reply(channel, EXIT_UNDECIDED, strlen(overdue), overdue);
    const char *error = dump_read(arena, job.path, DUMP_EVIDENCE, &job.dump);
    if (error) {
        worker_reply(channel, EXIT_ERROR, strlen(error), error);
        return;
    }
    worker_reply(channel, EXIT_UNDECIDED, strlen(overdue), overdue);
    pass_accepted(&job, &assignment->accepted);
    enum exit_code code = assignment->work(&job);
    size_t message_length = job.message.length;
    text_append(&job.message, code == EXIT_FINE ? text_string(&job.output) : "");
    worker_reply(channel, code, message_length, text_string(&job.message));
    dump_destroy(&job.dump);
}

static bool is_standard_output(const char *path) {
    return !path || file_is_standard_output(path);
}

static enum exit_code deliver(const char *path, const char *output, struct job_end ending) {
    if (!ending.reply || ending.crash) {
        complain("%s: the work ended early (%s)", path, job_end_cause(ending));
        return EXIT_ERROR;
    }
    const char *text = ending.text, *content = text + ending.reply->flags;
    size_t size = ending.reply->length - ending.reply->flags;
    enum exit_code code = (enum exit_code)ending.reply->status;
    if (code == EXIT_FINE && is_standard_output(output)) {
        fwrite(content, 1, size, stdout);
    } else if (code == EXIT_FINE && !file_replace(output, content, size)) {
        complain("cannot write %s: %s", output, strerror(errno));
        return EXIT_ERROR;
    }
    while (text < content) {
        const char *end = memchr(text, '\n', (size_t)(content - text));
        end = end ? end : content;
        complain("%s: %.*s", path, (int)(end - text), text);
        text = end + 1;
    }
    return code;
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
    struct dump_job job = {.options = options,
                           .path = arguments->operands.items[0],
                           .seconds = seconds_or_default(options->timeout)};
    struct assignment assignment = {job, .work = work};
    if (!are_usable(job.path, options->output))
        return EXIT_ERROR;
    load_accepted(arena, NULL, &assignment.accepted);
    checks += assignment.accepted.entries.count > 0;
    return deliver(
        job.path, options->output,
        worker_run_one(arena, checks * job.seconds + GRACE_SECONDS, work_on_dump, &assignment));
}

enum exit_code refuse_faultless(struct dump_job *job, const tv_result *result) {
    tv_verdict verdict = tv_result_verdict(result);
    if (verdict == TV_ERROR) {
        text_append(&job->message, "out of memory");
        return EXIT_ERROR;
    }
    text_format(&job->message, "nothing was written: the dump is %s, %s", tv_verdict_name(verdict),
                verdict == TV_VALID    ? "and has no fault to show"
                : result->code.far_off ? "and its only fault is far off"
                                       : "and no step was found to fail");
    return EXIT_UNDECIDED;
}
