#define _XOPEN_SOURCE 700 /* NOLINT(bugprone-reserved-identifier,cert-*): for nftw */
#include "bisect/runner.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

extern char **environ;

enum { SHOWN_BYTES = 2000, OPEN_FOLDERS = 16 };

static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
static volatile sig_atomic_t received;

static void note_signal(int number) {
    received = number;
}

static char *path_in(const struct runner *runner, const char *name) {
    struct text path = {.arena = runner->arena};
    text_format(&path, "%s/%s", runner->folder, name);
    return path.bytes;
}

static void fail(struct runner *runner, const char *action, const char *object, int error) {
    runner->problem =
        text_print(runner->arena, "cannot %s %s: %s", action, object, strerror(error));
}

bool runner_open(struct runner *runner) {
    const char *temporary = getenv("TMPDIR");
    runner->folder = temporary && *temporary == '/' ? temporary : "/tmp";
    const char *made = mkdtemp(path_in(runner, "tv-bisect-XXXXXX"));
    if (!made) {
        fail(runner, "make a folder in", runner->folder, errno);
        return false;
    }
    runner->folder = made;
    runner->log = path_in(runner, "applications");
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (signal(endings[i], SIG_IGN) != SIG_IGN) /* as under nohup, it stays ignored */
            sigaction(endings[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
    signal(SIGCHLD, SIG_DFL);
    return true;
}

static bool is_set_by(const struct probe_setup *setup, const char *entry, bool untouched) {
    size_t length = strcspn(entry, "=");
    for (uint32_t i = 0; i < setup->variables.count && !untouched; i++)
        if (strncmp(setup->variables.items[i].name, entry, length) == 0 &&
            !setup->variables.items[i].name[length])
            return true;
    return false;
}

static char **environment_for(struct runner *runner, struct probe_setup setup, bool untouched) {
    VEC(char *) entries = {0};
    if (!untouched)
        VEC_PUSH(runner->arena, setup.variables,
                 (struct variable){"TORCHINDUCTOR_CACHE_DIR", runner->folder});
    for (char **entry = environ; *entry; entry++)
        if (!is_set_by(&setup, *entry, untouched))
            VEC_PUSH(runner->arena, entries, *entry);
    for (uint32_t i = 0; i < setup.variables.count; i++) {
        struct text entry = {.arena = runner->arena};
        if (!setup.variables.items[i].value)
            continue;
        text_format(&entry, "%s=%s", setup.variables.items[i].name, setup.variables.items[i].value);
        VEC_PUSH(runner->arena, entries, entry.bytes);
    }
    VEC_PUSH(runner->arena, entries, NULL);
    return entries.items;
}

/* In a process group of its own, so that all of it can be ended. Returns an errno value. */
static int start(struct runner *runner, char **environment, pid_t *process) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
    if (!runner->shows_output)
        posix_spawn_file_actions_addopen(&actions, 2, path_in(runner, "output"),
                                         O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&actions, 2, 1);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int error = posix_spawnp(process, runner->command[0], &actions, &attributes, runner->command,
                             environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static enum run_end await(struct runner *runner, pid_t process) {
    double deadline = clock_seconds() + runner->timeout;
    int status = 0;
    for (long pause = 1000000; waitpid(process, &status, WNOHANG) == 0;) {
        if (received || (runner->timeout > 0 && clock_seconds() > deadline)) {
            kill(-process, SIGKILL);
            waitpid(process, NULL, 0);
            return ENDED_OVERDUE;
        }
        nanosleep(&(struct timespec){.tv_nsec = pause}, NULL);
        pause = pause < 50000000 ? 2 * pause : pause;
    }
    return WIFEXITED(status) && WEXITSTATUS(status) == 0 ? ENDED_GOOD : ENDED_BAD;
}

enum run_end runner_run(struct runner *runner, struct probe probe) {
    struct probe_setup setup = probe_setup(runner->arena, probe, runner->log);
    if (setup.setting &&
        !(file_make_folders(path_in(runner, setup.folder)) &&
          file_replace(path_in(runner, setup.file), setup.setting, strlen(setup.setting)))) {
        fail(runner, "write in", runner->folder, errno);
        return ENDED_NOT_RUN;
    }
    pid_t process;
    int error =
        start(runner, environment_for(runner, setup, probe.kind == PROBE_UNTOUCHED), &process);
    if (error) {
        fail(runner, "run", runner->command[0], error);
        return ENDED_NOT_RUN;
    }
    enum run_end end = await(runner, process);
    runner->interruption = received;
    return received ? ENDED_NOT_RUN : end;
}

void runner_last_output(const struct runner *runner, void (*show)(const char *line)) {
    FILE *file = fopen(path_in(runner, "output"), "r");
    if (!file)
        return;
    char line[SHOWN_BYTES];
    if (fseek(file, -SHOWN_BYTES, SEEK_END) == 0 && !fgets(line, sizeof line, file))
        clearerr(file); /* past a line that is cut short */
    while (fgets(line, sizeof line, file))
        show(line);
    fclose(file);
}

static int remove_entry(const char *path, const struct stat *entry, int kind, struct FTW *place) {
    (void)entry, (void)kind, (void)place;
    remove(path);
    return 0;
}

void runner_close(struct runner *runner) {
    nftw(runner->folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    if (runner->interruption) {
        signal(runner->interruption, SIG_DFL);
        raise(runner->interruption);
    }
}
