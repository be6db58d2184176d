#include "cli/workers.h"

#include "base/clock.h"
#include "base/file.h"
#include "cli/terminal.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

enum { EXIT_OUT_OF_MEMORY = 12 };

struct job {
    pid_t process;
    int channel;
    double deadline; /* the first reply may bring it forward */
    struct text received;
    bool ended, is_overdue;
    int crash;
};

struct pool {
    const struct workers *workers;
    struct job *jobs;
    size_t *running;
    struct pollfd *polled; /* the running jobs, then the output */
    int output;            /* standard output if it is a pipe, else -1 */
    size_t running_count, started, ended, delivered;
};

void worker_reply(int channel, int status, uint64_t flags, const char *text) {
    struct reply reply;
    memset(&reply, 0, sizeof reply);
    reply.status = status;
    reply.flags = flags;
    reply.length = strlen(text);
    if (!file_write_all(channel, (const char *)&reply, sizeof reply) ||
        !file_write_all(channel, text, reply.length))
        _exit(EXIT_FAILURE);
}

static _Noreturn void be_worker(const struct pool *pool, pid_t parent, int channel) {
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    if (getppid() == parent)
        pool->workers->work(pool->workers->context, pool->started, channel);
    _exit(EXIT_SUCCESS);
}

static bool start(struct pool *pool) {
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    pid_t parent = getpid(), process = fork();
    int error = errno;
    close(ends[process == 0 ? 0 : 1]);
    if (process == 0)
        be_worker(pool, parent, ends[1]);
    if (process < 0) {
        close(ends[0]);
        errno = error;
        return false;
    }
    struct job *job = &pool->jobs[pool->started];
    job->process = process;
    job->channel = ends[0];
    double seconds = pool->workers->seconds_in_all;
    job->deadline = seconds > 0 ? clock_seconds() + seconds : INFINITY;
    pool->running[pool->running_count++] = pool->started++;
    return true;
}

/* The size of the whole reply at this offset, or 0. */
static size_t reply_at(const struct text *received, size_t offset, struct reply *reply) {
    if (received->length - offset < sizeof *reply)
        return 0;
    memcpy(reply, received->bytes + offset, sizeof *reply);
    return received->length - offset - sizeof *reply >= reply->length
               ? sizeof *reply + reply->length
               : 0;
}

/* Keeps the last whole reply at the front. False at the end of the channel. */
static bool receive(const struct pool *pool, struct job *job) {
    char bytes[1 << 16];
    ssize_t got = read(job->channel, bytes, sizeof bytes);
    if (got <= 0)
        return got < 0 && errno == EINTR;
    struct text *received = &job->received;
    text_append_bytes(received, bytes, (size_t)got);
    job->deadline = fmin(job->deadline, clock_seconds() + pool->workers->seconds);
    struct reply reply;
    for (size_t size; (size = reply_at(received, 0, &reply)) && reply_at(received, size, &reply);) {
        memmove(received->bytes, received->bytes + size, received->length - size);
        text_truncate(received, received->length - size);
    }
    return true;
}

static void end(struct pool *pool, struct job *job, bool overdue) {
    if (overdue)
        kill(job->process, SIGKILL);
    while (receive(pool, job)) {
    }
    close(job->channel);
    int status = 0;
    while (waitpid(job->process, &status, 0) < 0 && errno == EINTR) {
    }
    job->crash = overdue ? 0 : WIFSIGNALED(status) ? WTERMSIG(status) : -WEXITSTATUS(status);
    job->ended = true;
    job->is_overdue = overdue;
    pool->ended++;
}

/* Nobody is left to read the answer, as when the compile run that asked for it was killed. */
static _Noreturn void abandon(const struct pool *pool) {
    for (size_t i = 0; i < pool->running_count; i++)
        kill(pool->jobs[pool->running[i]].process, SIGKILL);
    raise(SIGPIPE);
    _exit(2);
}

static void attend(struct pool *pool) {
    double wait = 1;
    for (size_t i = 0; i < pool->running_count; i++) {
        const struct job *job = &pool->jobs[pool->running[i]];
        pool->polled[i] = (struct pollfd){.fd = job->channel, .events = POLLIN};
        wait = fmin(wait, fmax(job->deadline - clock_seconds(), 0));
    }
    pool->polled[pool->running_count] = (struct pollfd){.fd = pool->output};
    poll(pool->polled, pool->running_count + 1, (int)ceil(wait * 1000));
    if (pool->polled[pool->running_count].revents)
        abandon(pool);
    for (size_t i = pool->running_count; i-- > 0;) {
        struct job *job = &pool->jobs[pool->running[i]];
        bool open = !pool->polled[i].revents || receive(pool, job);
        if (open && (pool->polled[i].revents || clock_seconds() < job->deadline))
            continue;
        end(pool, job, open);
        pool->running[i] = pool->running[--pool->running_count];
    }
}

static void deliver(struct pool *pool) {
    const struct workers *workers = pool->workers;
    for (; pool->delivered < pool->started && pool->jobs[pool->delivered].ended;
         pool->delivered++) {
        struct job *job = &pool->jobs[pool->delivered];
        struct reply reply;
        size_t size = reply_at(&job->received, 0, &reply);
        text_truncate(&job->received, size);
        progress_clear(workers->job_count);
        workers->finish(workers->context, pool->delivered,
                        (struct job_end){size ? &reply : NULL,
                                         size ? job->received.bytes + sizeof reply : "", job->crash,
                                         job->is_overdue});
        if (job->received.bytes)
            arena_resize(job->received.arena, job->received.bytes, 0);
    }
}

bool workers_run(struct arena *arena, const struct workers *workers) {
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    size_t parallel = workers->parallel ? workers->parallel : cores > 0 ? (size_t)cores : 1;
    parallel = parallel < workers->job_count ? parallel : workers->job_count;
    struct pool pool = {.workers = workers,
                        .jobs = arena_alloc(arena, workers->job_count * sizeof *pool.jobs),
                        .running = arena_alloc(arena, parallel * sizeof *pool.running),
                        .polled = arena_alloc(arena, (parallel + 1) * sizeof *pool.polled)};
    struct stat output;
    pool.output = !fstat(STDOUT_FILENO, &output) && S_ISFIFO(output.st_mode) ? STDOUT_FILENO : -1;
    for (size_t i = 0; i < workers->job_count; i++)
        pool.jobs[i].received.arena = arena;
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, a crash would go unseen */
    while (pool.delivered < workers->job_count) {
        while (pool.running_count < parallel && pool.started < workers->job_count && start(&pool)) {
        }
        if (!pool.running_count)
            return complain("cannot start a worker process: %s", strerror(errno));
        progress_show(pool.ended, workers->job_count);
        attend(&pool);
        deliver(&pool);
    }
    return true;
}

const char *job_end_cause(struct job_end ending) {
    return ending.crash > 0                      ? strsignal(ending.crash)
           : ending.crash == -EXIT_OUT_OF_MEMORY ? "out of memory"
           : ending.is_overdue                   ? "time ran out; --timeout gives it more"
                                                 : "it failed";
}

struct single_job {
    struct arena *arena;
    void (*work)(struct arena *arena, int channel, const void *context);
    const void *context;
    struct job_end ending;
};

static void work_alone(void *context, size_t index, int channel) {
    (void)index;
    struct single_job *job = context;
    if (setjmp(*job->arena->escape))
        _exit(EXIT_OUT_OF_MEMORY);
    job->work(job->arena, channel, job->context);
}

static void keep_ending(void *context, size_t index, struct job_end ending) {
    (void)index;
    struct single_job *job = context;
    if (ending.reply)
        ending.reply = arena_copy(job->arena, ending.reply, sizeof *ending.reply);
    ending.text = arena_string(job->arena, ending.text);
    job->ending = ending;
}

struct job_end worker_run_one(struct arena *arena, double seconds,
                              void (*work)(struct arena *arena, int channel, const void *context),
                              const void *context) {
    struct single_job job = {arena, work, context, .ending.text = ""};
    workers_run(arena, &(struct workers){1, 1, seconds, work_alone, keep_ending, &job, 0});
    return job.ending;
}
