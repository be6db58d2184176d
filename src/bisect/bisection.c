#include "bisect/bisection.h"

#include "base/text.h"

#include <string.h>

/* No compile applies a subsystem this often. */
enum { MOST_APPLICATIONS = 1 << 22 };

static const char *const backends[] = {"eager", "aot_eager", "aot_eager_decomp_partition",
                                       "inductor"};

/* PyTorch's names. One that a version lacks changes nothing there, and is passed over. */
static const struct subsystem subsystems[] = {
    {"aot_eager_decomp_partition", "aot_eager_decomp_partition_cse", "cse=False"},
    {"aot_eager_decomp_partition", "decomposition", NULL},
    {"inductor", "pre_grad_passes", NULL},
    {"inductor", "joint_graph_passes", NULL},
    {"inductor", "post_grad_passes", NULL},
    {"inductor", "inductor_fallback_random", "fallback_random=True"},
    {"inductor", "inductor_emulate_precision_casts", "emulate_precision_casts=True"},
    {"inductor", "inductor_layout_optimization", "layout_optimization=False"},
    {"inductor", "inductor_comprehensive_padding", "comprehensive_padding=False"},
    {"inductor", "cudagraphs", NULL},
    {"inductor", "lowerings", NULL},
};

/* The search is written as if it ran the job itself. Each run is answered from the record, and
 * the first that the record lacks stops it. */
struct search {
    struct arena *arena;
    const struct bisection *bisection;
    uint32_t next;
    const struct run_record *latest;
    bool stopped;
    struct bisect_position position;
};

const char *probe_key(struct arena *arena, struct probe probe) {
    static const char *const kinds[] = {[PROBE_UNCOMPILED] = "uncompiled",
                                        [PROBE_OWN_BACKEND] = "own backend",
                                        [PROBE_UNTOUCHED] = "untouched"};
    struct text key = {.arena = arena};
    text_append(&key, probe.kind == PROBE_BACKEND ? probe.backend : kinds[probe.kind]);
    if (probe.subsystem)
        text_format(&key, " %s %ld", probe.subsystem->name, probe.last);
    return text_string(&key);
}

static void stop(struct search *s, enum bisect_status status, struct probe probe) {
    if (!s->stopped) {
        s->position.status = status;
        s->position.probe = probe;
    }
    s->stopped = true;
}

static bool passes(struct search *s, struct probe probe) {
    if (s->next == s->bisection->runs.count)
        stop(s, BISECT_RUNNING, probe);
    if (s->stopped)
        return false;
    s->latest = &s->bisection->runs.items[s->next++];
    s->position.is_consistent &= strcmp(s->latest->probe, probe_key(s->arena, probe)) == 0;
    return s->latest->good;
}

/* The repeats are made in a row, so that a job which fails every other time is caught too. */
static void confirm(struct search *s, struct probe probe, bool good, long times) {
    for (long i = 0; i < times && !s->stopped; i++)
        if (passes(s, probe) != good)
            stop(s, BISECT_FLAKY, probe);
}

static void conclude(struct search *s, enum bisect_status status, struct probe good,
                     struct probe bad) {
    confirm(s, good, true, s->bisection->confirmations);
    confirm(s, bad, false, s->bisection->confirmations);
    if (!s->stopped) {
        s->position.name = s->latest->name;
        s->position.place = s->latest->place;
    }
    stop(s, status, bad);
}

/* The job passes with the subsystem off, and fails with all of it. */
static void search_applications(struct search *s, struct probe off) {
    struct probe good = off, bad = off;
    /* Only a guess: one decomposition may lead to others. */
    bad.last = s->latest->applications ? s->latest->applications - 1 : 0;
    while (passes(s, bad)) {
        long applications = s->latest->applications;
        if ((applications && applications <= bad.last + 1) || bad.last > MOST_APPLICATIONS)
            stop(s, BISECT_FLAKY, (struct probe){.backend = off.backend}); /* none was left out */
        good = bad;
        bad.last = 4 * bad.last + 3;
    }
    while (bad.last - good.last > 1 && !s->stopped) {
        struct probe middle = good;
        middle.last += (bad.last - good.last) / 2;
        *(passes(s, middle) ? &good : &bad) = middle;
    }
    conclude(s, BISECT_FOUND, good, bad);
}

static void search_backend(struct search *s, struct probe good, struct probe bad) {
    confirm(s, bad, false, 1);
    for (size_t i = 0; i < COUNT_OF(subsystems) && !s->stopped; i++) {
        struct probe off = {.backend = bad.backend, .subsystem = &subsystems[i], .last = -1};
        if (strcmp(subsystems[i].backend, bad.backend) != 0 || !passes(s, off))
            continue;
        if (!subsystems[i].setting) {
            search_applications(s, off);
            return;
        }
        conclude(s, BISECT_FOUND, off, bad);
        if (s->position.status == BISECT_FOUND)
            s->position.probe = off;
    }
    conclude(s, BISECT_FOUND, good, bad);
}

static void search_backends(struct search *s) {
    struct probe good = {.kind = PROBE_UNCOMPILED};
    for (size_t i = 0; i < COUNT_OF(backends); i++) {
        struct probe probe = {.backend = backends[i]};
        if (passes(s, probe)) {
            good = probe;
        } else if (i > 0 || passes(s, good)) {
            search_backend(s, good, probe);
        } else {
            confirm(s, probe, false, s->bisection->confirmations);
            confirm(s, good, false, s->bisection->confirmations);
            stop(s, BISECT_ALWAYS_FAILS, good);
        }
    }
    struct probe own = {.kind = PROBE_OWN_BACKEND}, untouched = {.kind = PROBE_UNTOUCHED};
    if (!passes(s, own))
        conclude(s, BISECT_OWN_BACKEND, good, own);
    if (!passes(s, untouched))
        conclude(s, BISECT_CACHES, own, untouched);
    confirm(s, untouched, true, s->bisection->confirmations);
    stop(s, BISECT_ALWAYS_PASSES, untouched);
}

struct bisect_position bisection_position(struct arena *arena, const struct bisection *bisection) {
    static const struct run_record none;
    struct search s = {
        .arena = arena, .bisection = bisection, .latest = &none, .position.is_consistent = true};
    search_backends(&s);
    s.position.is_consistent &= s.next == bisection->runs.count;
    return s.position;
}
