#include "recompiles/plan/warm_up.h"

enum {
    /* Each size is tried this far above its least, where padding to 256 no longer hides it. */
    FAR_ENOUGH = 257,
    MOST_IDLE_TRIALS = 16,
    MOST_STEPS = INT32_MAX,
};

struct round {
    struct warm_up *result;
    struct site_map *map;
    double seconds;
    point_list earlier;
    number_list taken;
};

static formula_id values_of(struct space *space, uint32_t axis, const struct named_size *size) {
    formula_id any = FORMULA_FALSE;
    for (uint32_t i = 0; i < size->values.count; i++)
        any = formula_or(
            space, any,
            formula_compare(space, space_axis_term(space, axis), OP_EQ, size->values.items[i]));
    return size->values.count ? any : formula_remainder(space, axis, size->step, size->span.low);
}

void warm_up_init(struct warm_up *w, struct analysis *a, const struct trials *trials,
                  const struct run *run) {
    struct site_map *map = &w->map;
    *map = (struct site_map){a, trials, run_pooled_functions(a->arena, run),
                             merge_graphs(a->arena, &run->compiles, false), .asked = FORMULA_TRUE};
    tv_graph *graph = map->merged.graph;
    axis_list axes = {0};
    for (uint32_t i = 0; i <= trials->sizes.count; i++) {
        struct named_size size = i < trials->sizes.count
                                     ? trials->sizes.items[i]
                                     : (struct named_size){STEP_NAME, .span = {0, MOST_STEPS}};
        VEC_PUSH(a->arena, axes, (struct axis){graph->inputs.count, size.span});
        if (!tv_input_named(graph, size.name, NULL, TV_INT))
            arena_fail(a->arena);
        map->may_be_empty |= i < trials->sizes.count && size.span.low < 1;
    }
    space_init(&map->space, a, &graph->terms, graph->inputs.count, axes);
    struct span *box = space_whole_box(&map->space);
    box[trials->sizes.count].high = 0;
    map->sizes_box = box;
    for (uint32_t i = 0; i < trials->sizes.count; i++)
        map->asked = formula_and(&map->space, map->asked,
                                 values_of(&map->space, i, &trials->sizes.items[i]));
}

void warm_up_destroy(struct warm_up *w) {
    space_destroy(&w->map.space);
    merged_graphs_destroy(&w->map.merged);
}

static struct choice choice_within(struct round *r, const struct span *box, formula_id allowed) {
    analysis_allow(r->map->analysis, r->seconds);
    return (struct choice){&r->map->space, box, r->map->trials->sizes.count, .allowed = allowed};
}

static bool go_on(struct round *r, struct choice *choice) {
    choice_for_later_call(choice, &r->earlier, &r->taken);
    r->result->next = choice->point;
    return true;
}

static void list_taken_sizes(struct round *r) {
    struct arena *arena = r->map->analysis->arena;
    const tv_graph *merged = r->map->merged.graph;
    struct id_set seen = {0};
    for (const struct site *site = r->map->sites.items;
         site < r->map->sites.items + r->map->sites.count; site++)
        for (uint32_t i = 0; i < site->inputs.count; i++) {
            term_id term = site->terms[i];
            if (term_node(&merged->terms, term).op == OP_CONSTANT && !id_set_has(&seen, term) &&
                source_parse(arena, graph_input_key(merged, site->inputs.items[i])).role ==
                    SOURCE_SIZE &&
                id_set_add(arena, &seen, term))
                VEC_PUSH(arena, r->taken, int_small_value(term_value(&merged->terms, term).num));
        }
}

/* Takes the miss that is nearest to the calls that reached the site. If that one does not reach it,
 * those further off are ruled out with it. */
static void approach_hull(struct choice *choice, const struct site *site) {
    for (uint32_t axis = 0; site->is_conditional && axis < choice->sizes; axis++) {
        term_id size = space_axis_term(choice->space, axis);
        for (int64_t most = site->hull[axis].low; choice->point[axis] < most;) {
            int64_t middle = most - (most - choice->point[axis]) / 2;
            if (!choice_prefer(choice, formula_compare(choice->space, size, OP_GE, middle)))
                most = middle - 1;
        }
    }
}

static bool misses_at(const struct site *site, const int64_t *point, uint32_t step_axis) {
    struct space *space = site->demand.space;
    int64_t *at = arena_copy(space->analysis->arena, point, space->axes.count * sizeof *at);
    at[step_axis] = site->demand.box[step_axis].low;
    formula_id misses = demand_misses(&site->demand);
    space_move_to(space, at);
    return space_evaluate(space, misses) == TRUTH_TRUE;
}

/* Sites that have shared a graph will share the new one. */
static struct graph_budget budget_of(const struct site_map *map, const struct site *site,
                                     const int64_t *point) {
    struct graph_budget budget = {.limit = map->trials->recompile_limit};
    struct id_set shared = {0};
    for (uint32_t i = 0; i < site->function->compiles.count; i++)
        budget.used += !site->function->compiles.items[i]->never_ran;
    for (const struct site *each = map->sites.items; each < map->sites.items + map->sites.count;
         each++) {
        if (each != site &&
            (each->function != site->function || !misses_at(each, point, map->trials->sizes.count)))
            continue;
        bool is_new = true;
        for (uint32_t i = 0; i < each->pool.count; i++)
            is_new &= id_set_add(map->analysis->arena, &shared, each->pool.items[i]);
        budget.per_call += is_new;
    }
    return budget;
}

static bool aim_at_miss(struct round *r) {
    struct warm_up *w = r->result;
    struct id_set searched = {0};
    for (const struct site *site = r->map->sites.items;
         site < r->map->sites.items + r->map->sites.count; site++) {
        struct choice choice = choice_within(r, site->demand.box, demand_misses(&site->demand));
        if (!site->has_step_axis && !id_set_add(r->map->analysis->arena, &searched, choice.allowed))
            continue;
        enum answer answer = choice_begin(&choice);
        if (answer == ANSWER_UNKNOWN) {
            w->state = WARM_UP_NO_ANSWER;
            w->function = site->function;
        }
        if (answer != ANSWER_FOUND)
            continue;
        approach_hull(&choice, site);
        go_on(r, &choice);
        w->function = site->function;
        w->obstacle =
            obstacle_at(&site->demand, w->next, choice.sizes, budget_of(r->map, site, w->next));
        w->state = w->obstacle.kind ? WARM_UP_STOPPED : WARM_UP_GOES_ON;
        return true;
    }
    return false;
}

static formula_id is_untried(struct round *r) {
    struct space *space = &r->map->space;
    formula_id untried = FORMULA_TRUE;
    for (uint32_t i = 0; i < r->earlier.count; i++) {
        formula_id same = FORMULA_TRUE;
        for (uint32_t axis = 0; axis < r->map->trials->sizes.count; axis++)
            same = formula_and(
                space, same,
                same_value_as(space, space_axis_term(space, axis), r->earlier.items[i]));
        untried = formula_and(space, untried, formula_not(space, same));
    }
    return untried;
}

static bool try_any(struct round *r, const struct span *box, formula_id allowed) {
    struct choice choice = choice_within(r, box, allowed);
    return choice_begin(&choice) == ANSWER_FOUND && go_on(r, &choice);
}

/* One size at a time, since all of them large at once may be more than the machine holds. */
static bool try_far(struct round *r) {
    struct space *space = &r->map->space;
    for (uint32_t axis = 0; axis < r->map->trials->sizes.count; axis++) {
        struct span span = space->axes.items[axis].span;
        int64_t far = span.high - span.low < FAR_ENOUGH ? span.high : span.low + FAR_ENOUGH;
        bool is_tried = false;
        for (uint32_t i = 0; i < r->earlier.count; i++)
            is_tried |= r->earlier.items[i][axis] >= far;
        formula_id is_far = formula_compare(space, space_axis_term(space, axis), OP_GE, far);
        if (!is_tried && try_any(r, r->map->sizes_box, formula_and(space, r->map->asked, is_far)))
            return true;
    }
    return false;
}

static bool try_unconfirmed(struct round *r) {
    struct space *space = &r->map->space;
    formula_id untried = is_untried(r);
    for (const struct site *site = r->map->sites.items;
         site < r->map->sites.items + r->map->sites.count; site++) {
        struct choice choice =
            choice_within(r, site->demand.box, formula_and(space, untried, site->demand.domain));
        if (site->is_confirmed || choice_begin(&choice) != ANSWER_FOUND)
            continue;
        for (uint32_t axis = 0; site->is_conditional && axis < choice.sizes; axis++)
            choice_prefer(&choice, formula_compare(space, space_axis_term(space, axis), OP_GE,
                                                   site->hull[axis].low));
        r->result->function = site->function;
        return go_on(r, &choice);
    }
    return false;
}

static bool is_met_earlier(struct round *r, formula_id formula) {
    for (uint32_t i = 0; i < r->earlier.count; i++) {
        space_move_to(&r->map->space, r->earlier.items[i]);
        if (space_evaluate(&r->map->space, formula) == TRUTH_TRUE)
            return true;
    }
    return false;
}

/* Where a relation rounds is known only from a call on each side of one of its jumps. */
static bool try_jumps(struct round *r) {
    struct space *space = &r->map->space;
    struct term_walk walk = {0};
    for (const struct site *site = r->map->sites.items;
         site < r->map->sites.items + r->map->sites.count; site++)
        for (uint32_t i = 0; i < site->inputs.count && !site->has_step_axis; i++)
            if (site->terms[i])
                term_walk_add(r->map->analysis->arena, &walk, space->terms, site->terms[i]);
    struct choice choice = choice_within(r, r->map->sizes_box, r->map->asked);
    bool has_aim = false;
    for (uint32_t i = 0; i < 2 * walk.terms.count; i++) {
        struct node node = term_node(space->terms, walk.terms.items[i / 2]);
        if (node.op != OP_FLOORDIV)
            continue;
        int64_t last = int_small_value(term_value(space->terms, node.arg[1]).num) - 1;
        term_id rest = term_make(space->terms, OP_MOD, node.arg[0], node.arg[1], 0);
        formula_id at_jump = formula_compare(space, rest, OP_EQ, i % 2 ? last : 0);
        if (!is_met_earlier(r, at_jump) && (choice.point || choice_begin(&choice) == ANSWER_FOUND))
            has_aim |= choice_prefer(&choice, at_jump);
    }
    return has_aim && go_on(r, &choice);
}

/* How many trials have passed since one first entered a graph. */
static uint32_t idle_trials(const struct site_map *map, struct id_set *entered) {
    uint32_t latest = 0;
    for (uint32_t i = 0; i < map->trials->entries.count; i++)
        if (id_set_add(map->analysis->arena, entered, map->trials->entries.items[i].dump))
            latest = map->trials->entries.items[i].trial;
    return map->trials->list.count - 1 - latest;
}

/* What ends the warm-up whatever the guards say. */
static bool is_cut_short(struct warm_up *w, const struct id_set *entered) {
    for (uint32_t i = 0; i < w->map.functions.count; i++) {
        const struct function *function = w->map.functions.items[i];
        for (uint32_t j = 0; j < w->map.merged.members.count; j++) {
            const struct compile *compile = w->map.merged.compiles.items[j];
            if (!function_has(function, compile) ||
                (!compile->record.limit && (compile->never_ran || id_set_has(entered, j))))
                continue;
            w->function = function;
            w->state = compile->record.limit ? WARM_UP_STOPPED : WARM_UP_UNWATCHED;
            w->obstacle.kind = compile->record.limit ? OBSTACLE_LIMIT : OBSTACLE_NONE;
            return true;
        }
    }
    return false;
}

static void begin(struct round *r) {
    struct choice choice = choice_within(r, r->map->sizes_box, r->map->asked);
    if (choice_begin(&choice) != ANSWER_FOUND) {
        r->result->state = WARM_UP_NO_ANSWER;
        return;
    }
    choice_for_first_call(&choice);
    r->result->next = choice.point;
}

static bool learn(struct round *r) {
    struct site_map *map = r->map;
    struct fitter fitter = {.space = &map->space};
    bool has_unproved = false;
    find_sites(map);
    for (uint32_t i = 0; i < map->sites.count; i++) {
        relate_inputs(map, &fitter, &map->sites.items[i]);
        build_demand(map, &fitter, &map->sites.items[i]);
        has_unproved |= map->sites.items[i].unproved.count > 0;
    }
    list_taken_sizes(r);
    return has_unproved;
}

void warm_up_decide(struct warm_up *w, double seconds) {
    const struct trials *trials = w->map.trials;
    struct round r = {w, &w->map, .seconds = seconds};
    w->state = WARM_UP_GOES_ON;
    for (uint32_t i = 0; i < trials->list.count; i++)
        VEC_PUSH(w->map.analysis->arena, r.earlier, trials->list.items[i].point);
    if (!trials->list.count) {
        begin(&r);
        return;
    }
    struct id_set entered = {0};
    bool is_idle = idle_trials(&w->map, &entered) >= MOST_IDLE_TRIALS;
    for (uint32_t i = 0; i < trials->earlier_dumps.count; i++)
        id_set_add(w->map.analysis->arena, &entered, trials->earlier_dumps.items[i]);
    if (!trials->entries.count) {
        w->state = WARM_UP_NO_GRAPH;
        is_cut_short(w, &entered);
        return;
    }
    bool has_unproved = learn(&r), is_second = trials->list.count == 1;
    w->twice = is_second || w->map.keeps_state;
    if (is_cut_short(w, &entered))
        return;
    if (aim_at_miss(&r) || w->state == WARM_UP_NO_ANSWER || (is_second && try_unconfirmed(&r)) ||
        try_far(&r) || try_unconfirmed(&r) || try_jumps(&r) ||
        (is_second && try_any(&r, w->map.sizes_box, w->map.asked))) {
        w->state = is_idle && w->state == WARM_UP_GOES_ON ? WARM_UP_NO_PROGRESS : w->state;
        return;
    }
    w->state = has_unproved ? WARM_UP_UNPROVED : WARM_UP_COVERED;
}
