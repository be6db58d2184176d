#include "check/search/corners.h"

#include "check/search/sample.h"
#include "check/search/traits.h"

#include <math.h>
#include <stdlib.h>

enum { CANDIDATES = 240, SCANNED = 64, LARGEST_BOUNDARY = 1 << 17, WORK_LIMIT = 20000000 };
/* In bits: how many more elements than the traced call a corner may have, or how many in all. */
static const double GROWTH = 2, MODEST = 18;

struct candidate {
    const struct value *values;
    id_list traits;
    double bulk;
};

struct chooser {
    struct integer_store *store;
    struct resizer resizer;
    struct traits traits;
    VEC(struct candidate) candidates;
    id_list boundaries; /* the constants at which something in the graph changes */
};

/* The logarithm of the product of the distinct extents, since most equal ones are one size. */
static double bulk_of(const struct resizer *r) {
    double bulk = 0;
    for (uint32_t i = 0; i < r->extents.count; i++) {
        int64_t extent = resizer_value(r, r->extents.items[i]);
        uint32_t first = 0;
        while (resizer_value(r, r->extents.items[first]) != extent)
            first++;
        bulk += first == i ? log2(1 + fabs((double)extent)) : 0;
    }
    return bulk;
}

static bool is_known(const struct chooser *c) {
    const struct trial *trial = &c->resizer.trial;
    for (uint32_t i = 0; i < c->candidates.count; i++) {
        uint32_t same = 0;
        while (same < trial->graph->inputs.count &&
               !values_differ(c->candidates.items[i].values[same], trial->values[same]))
            same++;
        if (same == trial->graph->inputs.count)
            return true;
    }
    return false;
}

static void add_candidate(struct chooser *c) {
    struct trial *trial = &c->resizer.trial;
    if (is_known(c))
        return;
    struct value *values =
        arena_alloc(trial->arena, (trial->graph->inputs.count + 1) * sizeof *values);
    for (uint32_t i = 0; i < trial->graph->inputs.count; i++)
        values[i] = value_copy(c->store, trial->values[i]);
    VEC_PUSH(trial->arena, c->candidates,
             (struct candidate){values, traits_of_input(&c->traits), bulk_of(&c->resizer)});
}

static void offer(struct chooser *c, int64_t gap) {
    if (resizer_fit_strides(&c->resizer, gap) && trial_is_accepted(&c->resizer.trial))
        add_candidate(c);
}

static bool has_work_left(const struct chooser *c) {
    return c->resizer.trial.evaluator.work < WORK_LIMIT;
}

/* Takes the input to its least value from `floor` up, as far as scanning and halving find it. */
static void lower(struct chooser *c, uint32_t input, int64_t floor) {
    struct resizer *r = &c->resizer;
    if (resizer_value(r, input) <= floor || !has_work_left(c) ||
        resizer_move(r, input, floor, floor + SCANNED))
        return;
    for (int64_t step = INT64_C(1) << 30; step; step /= 2) {
        int64_t smaller = resizer_value(r, input) - step;
        if (smaller >= floor)
            resizer_move(r, input, smaller, smaller);
    }
}

static void offer_least(struct chooser *c, int64_t floor) {
    resizer_return(&c->resizer, c->resizer.traced);
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t i = 0; i < c->resizer.extents.count; i++)
            lower(c, c->resizer.extents.items[i], floor);
    offer(c, 0);
}

static void list_boundaries(struct chooser *c) {
    struct trial *trial = &c->resizer.trial;
    for (uint32_t i = 0; i < c->traits.telling.count; i++) {
        struct node node = term_node(&trial->graph->terms, c->traits.telling.items[i]);
        for (int side = 0; side < 2; side++) {
            if (term_node(&trial->graph->terms, node.arg[side]).op != OP_CONSTANT)
                continue;
            struct value value = term_value(&trial->graph->terms, node.arg[side]);
            int64_t size = value.kind == VALUE_INT && int_is_small(value.num)
                               ? llabs(int_small_value(value.num))
                               : 0;
            if (size > 2 && size <= LARGEST_BOUNDARY)
                VEC_PUSH(trial->arena, c->boundaries, (uint32_t)size);
        }
    }
}

static int64_t guess_extent(const struct chooser *c, uint64_t *state, int64_t traced) {
    static const int64_t around_vectors[] = {8, 9, 15, 16, 17, 19, 32, 33, 35, 67};
    switch (random_below(state, 6)) {
    case 0:
    case 1:
        return around_vectors[random_below(state, COUNT_OF(around_vectors))];
    case 2:
        return traced - 2 + random_below(state, 5);
    case 3:
        if (c->boundaries.count) {
            int64_t boundary = c->boundaries.items[random_below(state, c->boundaries.count)];
            return boundary - 1 + random_below(state, 3);
        }
        return 2 * traced + 1;
    default:
        return random_below(state, 8);
    }
}

static void offer_guess(struct chooser *c, uint64_t state) {
    struct resizer *r = &c->resizer;
    double limit = fmax(c->candidates.items[0].bulk + GROWTH, MODEST);
    resizer_return(r, c->candidates.items[c->candidates.count > 1].values);
    uint32_t start = (uint32_t)random_below(&state, r->extents.count + 1);
    for (uint32_t i = 0; i < r->extents.count; i++) {
        uint32_t input = r->extents.items[(start + i) % r->extents.count];
        integer traced = r->traced[input].num;
        int64_t before = resizer_value(r, input);
        int64_t wanted =
            guess_extent(c, &state, int_bit_length(traced) < 31 ? int_small_value(traced) : 0);
        if (resizer_move(r, input, wanted, wanted + SCANNED) && bulk_of(r) > limit)
            resizer_move(r, input, before, before);
    }
    for (uint32_t i = 0; i < r->offsets.count; i++) {
        int64_t wanted = random_below(&state, 2) ? 1 + 2 * random_below(&state, 2) : 0;
        resizer_move(r, r->offsets.items[i], wanted, wanted + 2);
    }
    if (bulk_of(r) <= limit)
        offer(c, random_below(&state, 3));
}

/* The traced call is the first candidate, and is never chosen. */
static void begin(struct chooser *c, struct integer_store *store, const tv_graph *graph) {
    *c = (struct chooser){.store = store};
    resizer_init(&c->resizer, store->arena, graph);
    traits_init(&c->traits, &c->resizer);
    add_candidate(c);
    offer_least(c, 0);
}

static uint32_t take_traits(struct arena *arena, struct id_set *seen, const id_list *traits,
                            bool only_counts) {
    uint32_t fresh = 0;
    for (uint32_t i = 0; i < traits->count; i++)
        fresh += only_counts ? !id_set_has(seen, traits->items[i])
                             : id_set_add(arena, seen, traits->items[i]);
    return fresh;
}

/* 0 if none shows anything new. */
static uint32_t most_telling(const struct chooser *c, struct id_set *seen) {
    uint32_t best = 0, most = 0;
    for (uint32_t i = 1; i < c->candidates.count; i++) {
        const struct candidate *each = &c->candidates.items[i];
        uint32_t fresh = take_traits(NULL, seen, &each->traits, true);
        if (fresh > most ||
            (fresh && fresh == most && each->bulk < c->candidates.items[best].bulk)) {
            best = i;
            most = fresh;
        }
    }
    return best;
}

corner_list choose_corners(struct integer_store *store, const tv_graph *graph, uint32_t most) {
    struct chooser c;
    begin(&c, store, graph);
    uint32_t least = c.candidates.count - 1;
    offer_least(&c, 1);
    list_boundaries(&c);
    for (uint64_t i = 0; i < CANDIDATES && has_work_left(&c); i++)
        offer_guess(&c, i);
    corner_list chosen = {0};
    struct id_set seen = {0};
    take_traits(store->arena, &seen, &c.candidates.items[0].traits, false);
    for (uint32_t next = least ? least : most_telling(&c, &seen); next && chosen.count < most;
         next = most_telling(&c, &seen)) {
        take_traits(store->arena, &seen, &c.candidates.items[next].traits, false);
        VEC_PUSH(store->arena, chosen, c.candidates.items[next].values);
    }
    trial_destroy(&c.resizer.trial);
    return chosen;
}

static bool is_smaller(const struct chooser *c, const struct value *values) {
    bool is_less = false;
    for (uint32_t i = 0; i < c->resizer.extents.count; i++) {
        uint32_t input = c->resizer.extents.items[i];
        int order = int_compare(values[input].num, c->resizer.traced[input].num);
        if (order > 0)
            return false;
        is_less |= order < 0;
    }
    return is_less;
}

static int by_bulk(const void *left, const void *right) {
    const struct candidate *a = left, *b = right;
    return (a->bulk > b->bulk) - (a->bulk < b->bulk);
}

corner_list choose_smaller_inputs(struct integer_store *store, const tv_graph *graph,
                                  uint32_t most) {
    struct chooser c;
    struct resizer *r = &c.resizer;
    begin(&c, store, graph);
    offer_least(&c, 1);
    offer_least(&c, 3);
    for (uint32_t i = 0; i < r->extents.count && has_work_left(&c); i++) {
        uint32_t input = r->extents.items[i];
        resizer_return(r, r->traced);
        int64_t traced = resizer_value(r, input);
        /* Taking off a power of two keeps the remainders on which a fault often turns. */
        const int64_t tried[] = {
            0,          1,          3,          4,         5, traced % 16, 16 + traced % 16,
            traced / 2, traced - 8, traced - 2, traced - 1};
        for (size_t j = 0; j < COUNT_OF(tried); j++) {
            resizer_return(r, r->traced);
            if (tried[j] >= 0 && resizer_move(r, input, tried[j], tried[j] + SCANNED))
                offer(&c, 0);
        }
    }
    qsort(c.candidates.items, c.candidates.count, sizeof *c.candidates.items, by_bulk);
    corner_list chosen = {0};
    for (uint32_t i = 0; i < c.candidates.count && chosen.count < most; i++)
        if (is_smaller(&c, c.candidates.items[i].values))
            VEC_PUSH(store->arena, chosen, c.candidates.items[i].values);
    trial_destroy(&r->trial);
    return chosen;
}
