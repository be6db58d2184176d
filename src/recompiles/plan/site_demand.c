/* Which calls reach a site, and what its graphs ask of them, both in the named sizes. */
#include "recompiles/plan/sites.h"

static term_id *inputs_at(struct site_map *map, const struct site *site,
                          const struct member_graph *member) {
    struct arena *arena = map->analysis->arena;
    struct arena scratch = {.escape = arena->escape};
    const tv_graph *graph = member->compile->graph;
    term_id *related =
        arena_alloc(&scratch, (map->merged.graph->inputs.count + 1) * sizeof *related);
    for (uint32_t i = 0; i < site->inputs.count; i++)
        related[site->inputs.items[i]] = site->terms[i];
    term_id *inputs = member_inputs(arena, &map->merged, member, related);
    arena_clear(&scratch);
    for (uint32_t i = 0; i < graph->inputs.count; i++) {
        const struct input *input = &graph->inputs.items[i];
        if (input->kind != VALUE_INT && input->hint)
            inputs[i] = term_constant(map->space.terms, term_value(&graph->terms, input->hint));
    }
    return inputs;
}

/* A graph for one value of an input that follows no size cannot be counted on. */
static formula_id guard_on_unrelated(struct site_map *map, struct site *site,
                                     const struct entry_test *test, const struct guard *guard,
                                     struct id_set *noted) {
    const struct compile *compile = test->member->compile;
    for (uint32_t i = 0; i < guard->inputs.count; i++) {
        uint32_t input = guard->inputs.items[i], merged = test->member->inputs[input];
        if (!test->inputs[input] && id_set_add(map->analysis->arena, noted, merged))
            VEC_PUSH(map->analysis->arena, site->unproved, merged);
    }
    uint32_t pinned = guard_pins(compile, guard);
    return pinned == NO_INPUT || source_is_layout(compile->sources[pinned]) ? FORMULA_TRUE
                                                                            : FORMULA_FALSE;
}

static void add_test(struct site_map *map, struct site *site, uint32_t dump, struct id_set *noted) {
    struct arena *arena = map->analysis->arena;
    struct space *space = &map->space;
    struct entry_test test = {&map->merged.members.items[dump], .accepts = FORMULA_TRUE};
    const struct compile *compile = test.member->compile;
    test.inputs = inputs_at(map, site, test.member);
    test.terms = arena_alloc(arena, (compile->guards.count + 1) * sizeof *test.terms);
    test.guards = arena_alloc(arena, (compile->guards.count + 1) * sizeof *test.guards);
    struct arena scratch = {.escape = arena->escape};
    struct id_set added = {0};
    for (uint32_t i = 0; i < compile->guards.count; i++) {
        const struct guard *guard = &compile->guards.items[i];
        test.guards[i] = FORMULA_TRUE;
        if (!guard_is_checked(guard)) /* a call that breaks it raises, and compiles nothing */
            continue;
        test.terms[i] = term_substitute(map->analysis, space->terms, &compile->graph->terms,
                                        guard->term, test.inputs);
        test.guards[i] = test.terms[i] ? formula_holds(space, test.terms[i])
                                       : guard_on_unrelated(map, site, &test, guard, noted);
        if (id_set_add(&scratch, &added, test.guards[i]))
            test.accepts = formula_and(space, test.accepts, test.guards[i]);
    }
    arena_clear(&scratch);
    VEC_PUSH(arena, site->demand.tests, test);
}

/* What follows a graph break runs after the graphs under which it was seen. */
static formula_id reach_of_parents(struct site_map *map, const struct site *site) {
    const struct graph_entry *entries = map->trials->entries.items;
    struct space *space = &map->space;
    struct id_set added = {0};
    formula_id any = FORMULA_FALSE;
    for (uint32_t i = 0; i < site->entries.count; i++) {
        uint32_t parent = entries[site->entries.items[i]].parent;
        const struct site *outer =
            parent == NO_PARENT ? NULL : &map->sites.items[map->places[parent].site];
        if (!outer || (site->is_steps && outer->has_step_axis))
            return map->asked;
        const struct entry_test *test = outer->demand.tests.items;
        while (test->member->index != entries[parent].dump)
            test++;
        formula_id served = formula_and(space, outer->demand.domain, test->accepts);
        if (id_set_add(map->analysis->arena, &added, served))
            any = formula_or(space, any, served);
    }
    return any;
}

static void measure_hull(struct site_map *map, struct site *site) {
    for (uint32_t i = 0; i < site->entries.count; i++) {
        struct sample sample = entry_sample(map, site->entries.items[i]);
        for (uint32_t axis = 0; axis < map->space.axes.count; axis++) {
            if (!i)
                site->hull[axis] = (struct span){INT64_MAX, INT64_MIN};
            span_include(&site->hull[axis], sample.point[axis]);
        }
    }
}

/* Where the number of steps follows the sizes, as far as they say; else as far as was seen. */
static void bound_steps(struct site_map *map, struct fitter *fitter, struct site *site,
                        struct span *box) {
    struct space *space = &map->space;
    uint32_t axis = map->trials->sizes.count;
    box[axis] = site->hull[axis];
    if (!site->is_steps) {
        uint32_t parent = map->trials->entries.items[site->entries.items[0]].parent;
        if (site->has_step_axis)
            box[axis] = map->sites.items[map->places[parent].site].demand.box[axis];
        return;
    }
    sample_set counts = {0};
    for (uint32_t i = 0; i < site->entries.count; i++) {
        struct sample sample = entry_sample(map, site->entries.items[i]);
        sample.point[axis] = 0;
        sample.value = map->places[site->entries.items[i]].siblings;
        VEC_PUSH(map->analysis->arena, counts, sample);
    }
    term_id count = fit_relation(fitter, &counts);
    if (!count)
        return;
    box[axis].high = space->axes.items[axis].span.high;
    term_id within = term_make(space->terms, OP_LE, space_axis_term(space, axis), count, 0);
    site->demand.domain = formula_and(space, site->demand.domain, formula_holds(space, within));
}

/* The calls that lie at the point, or further from the hull on each side that it is outside of. */
static formula_id beyond(struct site_map *map, const struct site *site, const int64_t *point) {
    struct space *space = &map->space;
    formula_id outside = FORMULA_TRUE, same = FORMULA_TRUE;
    for (uint32_t axis = 0; axis < map->trials->sizes.count; axis++) {
        term_id size = space_axis_term(space, axis);
        same = formula_and(space, same, formula_compare(space, size, OP_EQ, point[axis]));
        bool is_below = point[axis] < site->hull[axis].low;
        if (is_below || point[axis] > site->hull[axis].high)
            outside =
                formula_and(space, outside,
                            formula_compare(space, size, is_below ? OP_LE : OP_GE, point[axis]));
    }
    return outside == FORMULA_TRUE ? same : outside;
}

static bool would_reach(struct site_map *map, const struct site *site, uint32_t trial) {
    struct trial at = map->trials->list.items[trial];
    if (map->keeps_state && at.calls < 2)
        return false;
    at.point[map->trials->sizes.count] = site->demand.box[map->trials->sizes.count].low;
    space_move_to(&map->space, at.point);
    return space_evaluate(&map->space, site->demand.domain) == TRUTH_TRUE;
}

/* What only the first call reached is a one-time set-up, or else is there for its sizes of 1. */
static formula_id like_first_call(struct site_map *map) {
    formula_id ones = FORMULA_TRUE;
    for (uint32_t axis = 0; axis < map->trials->sizes.count; axis++)
        if (map->trials->list.items[0].point[axis] == 1)
            ones = formula_and(
                &map->space, ones,
                formula_compare(&map->space, space_axis_term(&map->space, axis), OP_EQ, 1));
    return ones;
}

/* Code that is not compiled has branches too, of which only the calls tell. */
static void leave_out_unreached(struct site_map *map, struct site *site) {
    struct space *space = &map->space;
    const struct trials *trials = map->trials;
    formula_id *domain = &site->demand.domain;
    bool *reached = arena_alloc(map->analysis->arena, trials->list.count);
    for (uint32_t i = 0; i < site->entries.count; i++)
        reached[trials->entries.items[site->entries.items[i]].trial] = true;
    bool is_first_only = !trials->entries.items[site->entries.items[site->entries.count - 1]].trial;
    for (uint32_t i = 0; i < trials->list.count; i++) {
        if (reached[i] || !would_reach(map, site, i))
            continue;
        site->is_conditional = true;
        if (is_first_only) {
            *domain = formula_and(space, *domain, like_first_call(map));
            *domain = would_reach(map, site, i) ? FORMULA_FALSE : *domain;
        } else {
            formula_id unreached = beyond(map, site, trials->list.items[i].point);
            *domain = formula_and(space, *domain, formula_not(space, unreached));
        }
    }
}

void build_demand(struct site_map *map, struct fitter *fitter, struct site *site) {
    struct span *box = space_whole_box(&map->space);
    struct id_set noted = {0};
    site->demand = (struct demand){&map->space, box, .domain = reach_of_parents(map, site)};
    for (uint32_t i = site->pool.count; i-- > 0;)
        add_test(map, site, site->pool.items[i], &noted);
    measure_hull(map, site);
    bound_steps(map, fitter, site, box);
    leave_out_unreached(map, site);
}
