#include "recompiles/plan/obstacle.h"

#include "recompiles/cover/period.h"

struct survey {
    const struct demand *demand;
    struct space *space;
    const struct entry_test *test;
    const int64_t *point;
    uint32_t sizes;
};

static bool fails(const struct survey *s, uint32_t guard) {
    space_move_to(s->space, s->point);
    return space_evaluate(s->space, s->test->guards[guard]) == TRUTH_FALSE;
}

/* Whether the misses fall into more than `most` classes, by these values and conditions. */
static bool has_more_classes(const struct survey *s, term_id value, const id_list *conditions,
                             uint32_t most) {
    struct space *space = s->space;
    formula_id left = demand_misses(s->demand);
    int64_t *point = space_new_point(space);
    for (uint32_t found = 0; found <= most; found++) {
        if (space_find_first(space, left, s->demand->box, point) != ANSWER_FOUND)
            return false;
        formula_id alike = value ? same_value_as(space, value, point) : FORMULA_TRUE;
        for (uint32_t i = 0; i < conditions->count; i++)
            alike = formula_and(space, alike, same_truth_as(space, conditions->items[i], point));
        left = formula_and(space, left, formula_not(space, alike));
    }
    return true;
}

static bool has_graph_per_value(const struct survey *s, uint32_t room, uint32_t *guard) {
    for (*guard = 0; *guard < s->test->member->compile->guards.count; ++*guard) {
        if (!fails(s, *guard) || !is_pinned_again(s->demand, s->test, *guard))
            continue;
        enum cause cause = demand_blame(s->demand, s->test, *guard, s->point).cause;
        if ((cause == CAUSE_FIXED || cause == CAUSE_STATIC) &&
            has_more_classes(s, pinned_term(s->demand, s->test, *guard), &(id_list){0}, room))
            return true;
    }
    return false;
}

static bool is_periodic(const struct survey *s, uint32_t guard) {
    for (uint32_t axis = 0; axis < s->sizes; axis++)
        if (settling_multiple(s->space, s->test->terms[guard], axis) > 1)
            return true;
    return false;
}

/* `a and b` does not ask for b where a fails, so classes may be twice as many as graphs. */
static bool has_too_many_remainders(const struct survey *s, uint32_t room, uint32_t *guard) {
    id_list periodic = {0};
    bool one_fails = false;
    for (uint32_t i = s->test->member->compile->guards.count; i-- > 0;) {
        if (!is_periodic(s, i))
            continue;
        VEC_PUSH(s->space->analysis->arena, periodic, s->test->guards[i]);
        if (fails(s, i)) {
            one_fails = true;
            *guard = i;
        }
    }
    return one_fails && has_more_classes(s, TERM_NONE, &periodic, 2 * room);
}

static uint32_t widest_axis_in(const struct survey *s, term_id term) {
    analysis_inputs(s->space->analysis, s->space->terms, term);
    uint32_t widest = 0;
    int64_t most = -1;
    for (uint32_t i = 0; i < s->sizes; i++) {
        int64_t width = s->demand->box[i].high - s->demand->box[i].low;
        if (id_set_has(&s->space->analysis->walk.seen, space_axis_term(s->space, i)) &&
            width > most) {
            most = width;
            widest = i;
        }
    }
    return widest;
}

/* Each is the next one divided by the least factor with which `count` of them span the range. */
static number_list buckets_for(struct arena *arena, struct span span, uint32_t count) {
    enum { LARGEST_FACTOR = 4 };
    number_list descending = {0}, buckets = {0};
    for (int64_t factor = 2, size = span.high; factor <= LARGEST_FACTOR && size >= span.low;
         factor *= 2) {
        descending.count = 0;
        for (size = span.high; size >= span.low && size > 0 && descending.count < count;
             size /= factor)
            VEC_PUSH(arena, descending, size);
    }
    while (descending.count)
        VEC_PUSH(arena, buckets, descending.items[--descending.count]);
    return buckets;
}

static void propose(const struct survey *s, struct obstacle *obstacle, uint32_t guard,
                    struct graph_budget budget) {
    obstacle->rejection = demand_blame(s->demand, s->test, guard, s->point);
    if (obstacle->kind != OBSTACLE_EACH_VALUE || is_periodic(s, guard))
        obstacle->multiples = settling_multiples(s->space, &s->demand->tests, s->sizes);
    if (obstacle->multiples || obstacle->rejection.to_zero_or_one ||
        obstacle->rejection.cause == CAUSE_ZERO_ONE)
        return;
    uint32_t count = budget.limit / budget.per_call;
    obstacle->bucketed_axis = widest_axis_in(s, s->test->terms[guard]);
    obstacle->buckets = buckets_for(s->space->analysis->arena,
                                    s->demand->box[obstacle->bucketed_axis], count ? count : 1);
}

struct obstacle obstacle_at(const struct demand *demand, const int64_t *point, uint32_t sizes,
                            struct graph_budget budget) {
    uint32_t room = budget.limit > budget.used ? budget.limit - budget.used : 0, guard = 0;
    struct survey s = {demand, demand->space, .point = point, .sizes = sizes};
    struct obstacle obstacle = {.kind = OBSTACLE_NONE};
    for (uint32_t i = 0; i < demand->tests.count && !obstacle.kind; i++) {
        s.test = &demand->tests.items[i];
        if (has_graph_per_value(&s, room / budget.per_call, &guard))
            obstacle.kind = OBSTACLE_EACH_VALUE;
        else if (i == 0 && has_too_many_remainders(&s, room, &guard))
            obstacle.kind = OBSTACLE_REMAINDERS;
    }
    if (!obstacle.kind && room < budget.per_call) {
        obstacle.kind = OBSTACLE_LIMIT;
        if (!(s.test = demand_nearest(demand, point)))
            return obstacle;
        guard = first_failing(demand, s.test, point);
    }
    if (obstacle.kind)
        propose(&s, &obstacle, guard, budget);
    return obstacle;
}
