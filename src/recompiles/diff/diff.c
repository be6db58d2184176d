#include "recompiles/diff/diff.h"

/* Beyond this distance in order, graphs are paired only if they are left over. */
enum { NEIGHBOURS = 16, UNMATCHED = INT32_MAX };

struct matching {
    struct analysis *analysis;
    const compile_list *sides[2];
    struct graph_difference *found;  /* by A's graphs; without a B until it is paired */
    bool *taken;                     /* by B's graphs */
    struct graph_difference **tried; /* by A's graphs, then by the distance to B's */
};

static const struct graph_difference *try_pair(struct matching *m, uint32_t a, uint32_t b) {
    struct graph_difference **known = &m->tried[a * (2 * NEIGHBOURS + 1) + (b + NEIGHBOURS - a)];
    if (!*known) {
        struct graph_difference made =
            compare_graphs(m->analysis, m->sides[0]->items[a], m->sides[1]->items[b]);
        *known = arena_copy(m->analysis->arena, &made, sizeof made);
    }
    return *known;
}

/* Looks outwards from the same position, so that equal runs take one difference a graph. */
static void pair_if(struct matching *m, uint32_t a, enum likeness likeness) {
    for (int step = 0; step <= 2 * NEIGHBOURS && !m->found[a].graphs[1]; step++) {
        int64_t b = (int64_t)a + (step % 2 ? -(step + 1) / 2 : step / 2);
        if (b < 0 || b >= m->sides[1]->count || m->taken[b] ||
            try_pair(m, a, (uint32_t)b)->likeness != likeness)
            continue;
        m->found[a] = *try_pair(m, a, (uint32_t)b);
        m->taken[b] = true;
    }
}

static void add_unpaired(struct arena *arena, struct process_pair *pair, int side,
                         const struct compile *compile) {
    struct graph_difference alone = {.likeness = LIKENESS_UNPAIRED};
    alone.graphs[side] = compile;
    VEC_PUSH(arena, pair->differences, alone);
}

/* The closest pairs are taken first. */
static void pair_graphs(struct analysis *analysis, const compile_list *a, const compile_list *b,
                        struct process_pair *pair) {
    struct arena *arena = analysis->arena;
    struct matching m = {analysis,
                         {a, b},
                         arena_alloc(arena, (a->count + 1) * sizeof *m.found),
                         arena_alloc(arena, b->count + 1),
                         arena_alloc(arena, (a->count + 1) * sizeof(struct graph_difference *) *
                                                (2 * NEIGHBOURS + 1))};
    for (enum likeness likeness = 0; likeness < LIKENESS_UNPAIRED; likeness++)
        for (uint32_t i = 0; i < a->count; i++)
            pair_if(&m, i, likeness);
    uint32_t spare = 0;
    for (uint32_t i = 0; i < a->count; i++) {
        while (spare < b->count && m.taken[spare])
            spare++;
        if (!m.found[i].graphs[1] && spare < b->count) {
            m.found[i] = compare_graphs(analysis, a->items[i], b->items[spare]);
            m.taken[spare] = true;
        }
        if (m.found[i].graphs[1])
            VEC_PUSH(arena, pair->differences, m.found[i]);
        else
            add_unpaired(arena, pair, 0, a->items[i]);
    }
    for (uint32_t i = 0; i < b->count; i++)
        if (!m.taken[i])
            add_unpaired(arena, pair, 1, b->items[i]);
}

/* From the strictest test down: a function may have been edited, or moved with its file. */
static bool is_same_function(const struct function *a, const struct function *b, int leniency) {
    const tv_description *first = a->description, *second = b->description;
    return same_text(first->name, second->name) &&
           (leniency > 2 || same_text(first->file, second->file)) &&
           (leniency > 1 || first->line == second->line) &&
           (leniency > 0 ||
            same_text(a->compiles.items[0]->record.code, b->compiles.items[0]->record.code));
}

static void add_pair(struct analysis *analysis, struct run_diff *diff, const struct process *a,
                     const struct process *b) {
    enum { MOST_LENIENT = 3 };
    static const compile_list none;
    struct arena *arena = analysis->arena;
    struct process_pair pair = {.processes = {a, b}};
    const struct function **partners =
        arena_alloc(arena, (a->functions.count + 1) * sizeof(struct function *));
    bool *taken = arena_alloc(arena, b->functions.count + 1);
    /* Two lone functions are what the user means to compare, whatever they are called. */
    bool lone = a->functions.count == 1 && b->functions.count == 1;
    for (int leniency = 0; leniency <= MOST_LENIENT; leniency++)
        for (uint32_t i = 0; i < a->functions.count; i++)
            for (uint32_t j = 0; j < b->functions.count && !partners[i]; j++)
                if (!taken[j] && (lone || is_same_function(a->functions.items[i],
                                                           b->functions.items[j], leniency))) {
                    partners[i] = b->functions.items[j];
                    taken[j] = true;
                }
    for (uint32_t i = 0; i < a->functions.count; i++)
        pair_graphs(analysis, &a->functions.items[i]->compiles,
                    partners[i] ? &partners[i]->compiles : &none, &pair);
    for (uint32_t j = 0; j < b->functions.count; j++)
        if (!taken[j])
            pair_graphs(analysis, &none, &b->functions.items[j]->compiles, &pair);
    for (uint32_t i = 0; i < pair.differences.count; i++)
        diff->counts[pair.differences.items[i].likeness]++;
    diff->total += pair.differences.count;
    VEC_PUSH(arena, diff->pairs, pair);
}

/* Ranks start in any order, which must not decide what the others are measured against. */
static uint32_t first_of_lowest_rank(const struct run *run) {
    uint32_t found = 0;
    for (uint32_t i = 1; i < run->processes.count; i++)
        if (run->processes.items[i]->rank < run->processes.items[found]->rank)
            found = i;
    return found;
}

/* The first of that rank that is still free, else the last of that rank, else the lowest. */
static uint32_t counterpart(const struct run *run, int rank, const bool *used) {
    uint32_t found = UNMATCHED;
    for (uint32_t i = 0; i < run->processes.count; i++)
        if (run->processes.items[i]->rank == rank && (found == UNMATCHED || used[found]))
            found = i;
    return found == UNMATCHED ? first_of_lowest_rank(run) : found;
}

struct run_diff diff_runs(struct analysis *analysis, const struct run *a, const struct run *b) {
    struct run_diff diff = {0};
    if (!b) {
        const struct process *base = a->processes.items[first_of_lowest_rank(a)];
        for (uint32_t i = 0; i < a->processes.count; i++)
            if (a->processes.items[i] != base)
                add_pair(analysis, &diff, base, a->processes.items[i]);
        return diff;
    }
    bool *used_a = arena_alloc(analysis->arena, a->processes.count);
    bool *used_b = arena_alloc(analysis->arena, b->processes.count);
    for (uint32_t i = 0; i < b->processes.count; i++) {
        uint32_t partner = counterpart(a, b->processes.items[i]->rank, used_a);
        used_a[partner] = true;
        add_pair(analysis, &diff, a->processes.items[partner], b->processes.items[i]);
    }
    for (uint32_t i = 0; i < a->processes.count; i++)
        if (!used_a[i])
            add_pair(analysis, &diff, a->processes.items[i],
                     b->processes.items[counterpart(b, a->processes.items[i]->rank, used_b)]);
    return diff;
}
