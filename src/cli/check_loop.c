#include "cli/check_loop.h"

#include "check/result.h"
#include "cli/terminal.h"
#include "cli/workers.h"

#include <float.h>
#include <stdlib.h>
#include <unistd.h>

/* What a check gets beyond its timeout, to shrink a model and write its report. */
static const double GRACE_SECONDS = 0.5;
/* The same with the reading of its dump, so that a tiny limit still gives a report. */
static const double GRACE_SECONDS_IN_ALL = 2;

/* The caveats lie above the verdict in a reply's status. */
enum { VERDICT_BITS = 8 };

struct turn {
    struct arena *arena;
    const struct check_loop *loop;
    /* In a worker: */
    size_t index;
    int channel;
};

static void reply(const tv_result *result, void *context) {
    const struct turn *turn = context;
    uint64_t notes = 0;
    char *text = turn->loop->render(turn->loop->context, turn->index, result, &notes);
    if (!text)
        _exit(EXIT_FAILURE);
    tv_verdict verdict = tv_result_verdict(result);
    unsigned caveats = verdict == TV_ERROR
                           ? 0
                           : (result_skipped_count(result) ? CAVEAT_SKIPS : 0) |
                                 (observed_layout(&result->graph->observation) ? CAVEAT_LAYOUT : 0);
    worker_reply(turn->channel, (int)(verdict | caveats << VERDICT_BITS), notes, text);
    free(text);
}

static void work(void *context, size_t index, int channel) {
    struct turn *turn = context;
    const struct check_loop *loop = turn->loop;
    turn->index = index;
    turn->channel = channel;
    tv_options options = loop->options;
    options.on_progress = reply;
    options.context = turn;
    double deadline = deadline_for_reading(options.timeout);
    tv_graph *graph = loop->graph_of(loop->context, index);
    options.timeout = fmax(seconds_after_reading(deadline), DBL_MIN);
    reply(check_past_accepted(turn->arena, graph, options, loop->leniency), turn);
}

static void finish(void *context, size_t index, struct job_end ending) {
    const struct check_loop *loop = ((const struct turn *)context)->loop;
    struct checked checked = {TV_ERROR, .cause = job_end_cause(ending),
                              .is_overdue = ending.is_overdue};
    if (ending.reply && ending.crash)
        complain("%s: the checker ended early (%s); this is what it had found",
                 loop->paths.items[index], checked.cause);
    if (ending.reply)
        checked = (struct checked){(tv_verdict)(ending.reply->status % (1 << VERDICT_BITS)),
                                   ending.text, ending.reply->flags,
                                   .caveats = (unsigned)ending.reply->status >> VERDICT_BITS};
    loop->deliver(loop->context, index, checked);
}

bool load_accepted(struct arena *arena, const char *option, struct accepted *accepted) {
    *accepted = (struct accepted){.path = accepted_path(arena, option)};
    const char *error = accepted->path ? accepted_read(arena, accepted) : NULL;
    return !error || complain("%s: %s; no finding is accepted", accepted->path, error);
}

bool check_loop_run(struct arena *arena, const struct check_loop *loop) {
    double timeout = loop->options.timeout, seconds = seconds_or_default(timeout) + GRACE_SECONDS;
    return workers_run(arena,
                       &(struct workers){loop->paths.count, (size_t)loop->jobs, seconds, work,
                                         finish, &(struct turn){.arena = arena, .loop = loop},
                                         timeout > 0 ? timeout + GRACE_SECONDS_IN_ALL : 0});
}
