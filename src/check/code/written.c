#include "check/code/written.h"

#include <stdlib.h>

enum { MAX_TRIED_ITERATIONS = 300000, MAX_TRIED_AXES = 24 };

static bool share_a_loop(const struct effect *a, const struct effect *b) {
    const struct context *at = context_shared(a->context, b->context);
    while (at && !at->loop)
        at = at->outer;
    return at;
}

static void add_store(struct prover *p, box_list *boxes, const struct context *outer,
                      const struct effect *store) {
    struct region region = region_of(p, outer, store->context, false, store->value.ideal);
    struct box box;
    if (box_within(p, &region, &box))
        boxes_add(p, boxes, box);
}

/* A store in a loop that the read is in too counts for the present iteration only. */
static void add_ways(struct prover *p, coverage_list *coverages, const struct effect *read,
                     const struct contents *contents, uint32_t store_count, id_list *ways) {
    struct coverage *ended = VEC_AT(p->arena, *coverages, contents->id);
    ended->is_full |= contents->is_full;
    while (!ended->is_full && ended->stores < store_count &&
           !share_a_loop(contents->stores.items[ended->stores], read)) {
        add_store(p, &ended->boxes, NULL, contents->stores.items[ended->stores++]);
        ended->is_full = ended->boxes.count &&
                         box_fills(p, ended->boxes.items[ended->boxes.count - 1], read->storage);
    }
    if (ended->is_full) {
        VEC_PUSH(p->arena, *ways, p->f->truth);
        return;
    }
    box_list present = {0};
    for (uint32_t i = ended->stores; i < store_count; i++)
        add_store(p, &present, context_shared(contents->stores.items[i]->context, read->context),
                  contents->stores.items[i]);
    for (uint32_t i = present.count; i-- > 0;)
        VEC_PUSH(p->arena, *ways, box_has(p, present.items[i], read->value.ideal));
    for (uint32_t i = ended->boxes.count; i-- > 0;)
        VEC_PUSH(p->arena, *ways, box_has(p, ended->boxes.items[i], read->value.ideal));
}

id_list ways_to_be_written(struct prover *p, coverage_list *coverages, const struct effect *read) {
    id_list ways = {0};
    if (read->inherited)
        add_ways(p, coverages, read, read->inherited, read->inherited->stores.count, &ways);
    if (!ways.count || ways.items[0] != p->f->truth)
        add_ways(p, coverages, read, read->contents, read->earlier_stores, &ways);
    return ways;
}

/* A proof is for the largest blocks, and this for those that `blocks` is made to ask for. */
static struct region as_launched(struct prover *p, const struct effect *store, term_id *blocks) {
    struct formulas *f = p->f;
    const struct context *context = store->context;
    for (const struct context *at = store->context; at; at = at->outer) {
        if (at->loop && (formula_roles(f, at->loop->end.machine) & ROLE_BLOCK)) {
            term_id is_launched = formula(f, OP_LT, at->loop->counter, at->loop->end.machine);
            context = context_with(p->arena, context, CONDITION_MASK,
                                   (struct pair){is_launched, is_launched});
        } else if (!at->loop && formula_roles(f, at->condition.machine) == ROLE_BLOCK) {
            *blocks = formula(f, OP_AND, *blocks, at->condition.machine);
        }
    }
    return region_of(p, NULL, context, false, store->value.ideal);
}

static term_id is_first(struct formulas *f, const struct context *context) {
    term_id all = f->truth;
    for (const struct context *at = context; at; at = at->outer)
        if (at->loop)
            all = formula(f, OP_AND, all,
                          formula(f, OP_EQ, at->loop->counter, at->loop->first.machine));
    return all;
}

writer_list possible_writers(struct prover *p, const struct effect *read, term_id *blocks) {
    writer_list writers = {0};
    const struct contents *both[] = {read->contents, read->inherited};
    for (size_t i = 0; i < COUNT_OF(both) && both[i]; i++) {
        for (uint32_t j = 0; j < both[i]->stores.count; j++) {
            const struct effect *store = both[i]->stores.items[j];
            bool is_earlier = i || j < read->earlier_stores;
            if (is_earlier || share_a_loop(store, read))
                VEC_PUSH(p->arena, writers,
                         (struct earlier_store){
                             as_launched(p, store, blocks),
                             is_earlier
                                 ? p->f->falsity
                                 : is_first(p->f, context_shared(store->context, read->context))});
        }
    }
    return writers;
}

struct attempt {
    struct trial *trial;
    const struct region *writer;
    int64_t element;
    uint32_t count, tried;
    struct tried_axis {
        uint32_t input;
        int64_t count, stride;
        int64_t least, most; /* that this axis and the later ones can add */
    } axes[MAX_TRIED_AXES];
    bool is_linear;
};

static bool small_value(struct trial *trial, term_id term, int64_t limit, int64_t *value) {
    struct outcome outcome = trial_evaluate(trial, term);
    if (outcome.status != OUTCOME_EXACT || !value_is_integer(outcome.value) ||
        !int_is_small(outcome.value.num))
        return false;
    *value = int_small_value(outcome.value.num);
    return llabs(*value) <= limit;
}

static bool writes_here(struct attempt *a) {
    int64_t element;
    evaluator_reset(&a->trial->evaluator, a->trial->values);
    for (uint32_t i = 0; i < a->writer->conditions.count; i++)
        if (outcome_is_false(trial_evaluate(a->trial, a->writer->conditions.items[i])))
            return false;
    return !small_value(a->trial, a->writer->subject, INT64_MAX, &element) || element == a->element;
}

/* Where the element is linear in the axes, only the iterations that can still reach it are run. */
static bool writes_from(struct attempt *a, uint32_t depth, int64_t missing) {
    if (depth == a->count)
        return (!a->is_linear || !missing) && writes_here(a);
    const struct tried_axis *axis = &a->axes[depth];
    int64_t least = depth + 1 < a->count ? axis[1].least : 0,
            most = depth + 1 < a->count ? axis[1].most : 0;
    int64_t first = 0, last = axis->count - 1;
    if (a->is_linear && (missing < axis->least || missing > axis->most))
        return false;
    if (a->is_linear && axis->stride > 0) {
        first = missing > most ? (missing - most) / axis->stride : 0;
        last = (missing - least) / axis->stride < last ? (missing - least) / axis->stride : last;
    }
    for (int64_t i = first; i <= last; i++) {
        a->trial->values[axis->input] = value_int(int_small(i));
        if (++a->tried > MAX_TRIED_ITERATIONS ||
            writes_from(a, depth + 1, missing - i * axis->stride))
            return true;
    }
    return false;
}

static int by_falling_stride(const void *a, const void *b) {
    int64_t first = llabs(((const struct tried_axis *)a)->stride),
            second = llabs(((const struct tried_axis *)b)->stride);
    return (first < second) - (first > second);
}

static bool measure(struct formulas *f, struct attempt *a, int64_t *base) {
    static const int64_t LIMIT = INT64_C(1) << 30;
    struct box box;
    a->is_linear = box_around(f, a->writer, &box);
    if (a->count > MAX_TRIED_AXES ||
        (a->is_linear && !small_value(a->trial, box.base, LIMIT, base)))
        return false;
    for (uint32_t i = 0; i < a->count; i++) {
        struct axis axis = a->writer->axes.items[i];
        a->axes[i].input = formula_node(f, axis.variable).arg[0];
        if (!formula_is_invariant(f, axis.count) ||
            !small_value(a->trial, axis.count, LIMIT, &a->axes[i].count) ||
            (a->is_linear && !small_value(a->trial, box.sides.items[i].stride,
                                          LIMIT / MAX_TRIED_AXES * 4, &a->axes[i].stride)))
            return false;
    }
    qsort(a->axes, a->count, sizeof *a->axes, by_falling_stride);
    for (uint32_t i = a->count; i-- > 0;) {
        struct tried_axis *axis = &a->axes[i];
        int64_t reach = axis->count > 0 ? axis->stride * (axis->count - 1) : 0;
        axis->least = (reach < 0 ? reach : 0) + (i + 1 < a->count ? axis[1].least : 0);
        axis->most = (reach > 0 ? reach : 0) + (i + 1 < a->count ? axis[1].most : 0);
    }
    return true;
}

/* Its conditions and its element depend on nothing but sizes, blocks and its own axes. */
static bool is_closed(struct formulas *f, const struct region *writer) {
    struct region unasserted = {.conditions = writer->conditions, .subject = writer->subject};
    region_walk(f, &unasserted);
    uint32_t varying = 0;
    for (uint32_t i = 0; i < f->walk.inputs.count; i++)
        varying += (f->input_roles.items[f->walk.inputs.items[i]] & (ROLE_LOOP | ROLE_DATA)) != 0;
    for (uint32_t i = 0; i < writer->axes.count; i++)
        varying -= id_set_has(&f->walk.seen, writer->axes.items[i].variable);
    return !varying;
}

bool may_write(struct formulas *f, struct trial *trial, const struct region *writer,
               integer element) {
    struct attempt a = {trial, writer, int_small_value(element), .count = writer->axes.count};
    struct value before[MAX_TRIED_AXES];
    int64_t base = 0;
    if (!int_is_small(element) || !is_closed(f, writer) || !measure(f, &a, &base))
        return true;
    for (uint32_t i = 0; i < a.count; i++)
        before[i] = trial->values[a.axes[i].input];
    bool writes = writes_from(&a, 0, a.element - base);
    for (uint32_t i = 0; i < a.count; i++)
        trial->values[a.axes[i].input] = before[i];
    evaluator_reset(&trial->evaluator, trial->values);
    return writes;
}
