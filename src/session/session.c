/* TV_CHECK for a compiler written in C. */
#include "base/file.h"
#include "report/page.h"

#include <tv/session.h>

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum mode { MODE_RAISE, MODE_STRICT, MODE_WARN, MODE_RECORD, MODE_FALLBACK, MODE_COUNT };

struct tv_session {
    enum mode mode;
    tv_options options;
    char root[PATH_MAX], folder[PATH_MAX];
    pid_t folder_owner; /* a forked child makes a folder of its own */
    unsigned dumps;
    char complaint[200]; /* about a variable; said once */
};

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static void read_timeout(tv_session *session, const char *name, double seconds_per_unit) {
    const char *text = variable(name);
    if (!text)
        return;
    char *end;
    double value = strtod(text, &end);
    if (value > 0 && isfinite(value) && !*end)
        session->options.timeout = value * seconds_per_unit;
    else
        snprintf(session->complaint, sizeof session->complaint,
                 "%s=%.40s is not a positive number, and is ignored", name, text);
}

tv_session *tv_session_from_environment(void) {
    static const char *const modes[MODE_COUNT] = {"1", "strict", "warn", "record", "fallback"};
    const char *mode = variable("TV_CHECK"), *root = variable("TV_CHECK_DIR");
    tv_session *session = mode && strcmp(mode, "0") != 0 ? calloc(1, sizeof *session) : NULL;
    if (!session)
        return NULL;
    while (session->mode < MODE_COUNT && strcmp(mode, modes[session->mode]) != 0)
        session->mode++;
    if (session->mode == MODE_COUNT) {
        session->mode = MODE_RAISE;
        snprintf(session->complaint, sizeof session->complaint,
                 "TV_CHECK=%.40s is not 0, 1, strict, fallback, warn or record; taking it as 1",
                 mode);
    }
    snprintf(session->root, sizeof session->root, "%s", root ? root : "tv-dumps");
    read_timeout(session, "TORCHDYNAMO_TRANSLATION_VALIDATION_TIMEOUT", 1e-3);
    read_timeout(session, "TV_CHECK_TIMEOUT", 1);
    const char *no_bisect = variable("TORCHDYNAMO_TRANSLATION_NO_BISECT");
    session->options.no_bisect = no_bisect && strcmp(no_bisect, "1") == 0;
    return session;
}

void tv_session_destroy(tv_session *session) {
    free(session);
}

static bool fits(int length) {
    errno = ENAMETOOLONG;
    return length < PATH_MAX;
}

static bool make_folder(tv_session *session) {
    char started[32];
    struct tm now;
    strftime(started, sizeof started, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &now));
    const char *rank = variable("RANK");
    if (!fits(snprintf(session->folder, PATH_MAX, "%s/%s-rank%lu-XXXXXX", session->root, started,
                       rank ? strtoul(rank, NULL, 10) : 0)) ||
        !file_make_folders(session->root) || !mkdtemp(session->folder))
        return false;
    session->folder_owner = getpid();
    return true;
}

static bool write_dump(tv_session *session, const tv_graph *graph, char path[PATH_MAX]) {
    return (session->folder_owner == getpid() || make_folder(session)) &&
           fits(snprintf(path, PATH_MAX, "%s/%04u.json", session->folder, session->dumps++)) &&
           tv_graph_write(graph, path) == TV_OK;
}

struct message {
    const char *complaint, *root, *report;
    int write_error;
};

static void write_message(struct page *page, const void *subject) {
    const struct message *message = subject;
    if (*message->complaint)
        say(page, "tv-check: warning: %s\n", message->complaint);
    if (message->write_error)
        say(page, "tv-check: warning: cannot write a dump in %s: %s\n", message->root,
            strerror(message->write_error));
    text_append(&page->text, message->report ? message->report : "");
}

static tv_action action_for(enum mode mode, tv_verdict verdict) {
    if (verdict == TV_VALID)
        return TV_CONTINUE;
    bool stops =
        verdict == TV_UNKNOWN ? mode == MODE_STRICT : verdict != TV_ERROR && mode != MODE_WARN;
    return stops ? TV_STOP : TV_WARN;
}

tv_action tv_session_submit(tv_session *session, const tv_graph *graph, char **text) {
    *text = NULL;
    if (!session)
        return TV_CONTINUE;
    struct message message = {.complaint = session->complaint, .root = session->root};
    char path[PATH_MAX], *report = NULL;
    bool sound = tv_graph_status(graph) == TV_OK;
    bool written = sound && write_dump(session, graph, path);
    message.write_error = sound && !written ? (errno ? errno : ENOMEM) : 0;
    tv_action action = TV_CONTINUE;
    if (session->mode != MODE_RECORD || !sound) {
        tv_result *result = tv_check(graph, &session->options);
        action = action_for(session->mode, tv_result_verdict(result));
        if (action != TV_CONTINUE)
            report = tv_result_text(result, &(tv_report_options){.file = written ? path : NULL});
        tv_result_destroy(result);
    }
    message.report = report;
    if (action == TV_CONTINUE && (message.write_error || *session->complaint))
        action = TV_WARN;
    if (action != TV_CONTINUE)
        *text = page_render(false, write_message, &message);
    *session->complaint = '\0';
    free(report);
    return action;
}
