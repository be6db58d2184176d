/* Takes the first input that no graph accepts, and one guard of each graph that rejects it. All
 * inputs that fail those guards are a gap. Then the same again outside the gaps so far. */
#include "recompiles/cover/cover.h"

#include "recompiles/cover/period.h"

enum { MAX_GAPS = 400, MAX_BOXES = 64, NO_AXIS = -1, SEVERAL_AXES = -2 };

struct search {
    struct analysis *analysis;
    struct space space;
    struct scenario_cover *result;
    test_list tests;
    id_list assumed;  /* terms in the axes */
    uint32_t *chosen; /* by test: the guard that is held responsible */
};

static int axis_of(struct search *s, term_id term) {
    const id_list *inputs = term ? analysis_inputs(s->analysis, s->space.terms, term) : NULL;
    if (!inputs || inputs->count != 1)
        return inputs && inputs->count ? SEVERAL_AXES : NO_AXIS;
    int axis = 0;
    while (s->space.axes.items[axis].input != inputs->items[0])
        axis++;
    return axis;
}

/* The lower, the larger and the simpler the gap that the guard makes. */
static int guard_rank(struct search *s, const struct entry_test *test, uint32_t index,
                      const bool *axes_in_use) {
    const struct compile *compile = test->member->compile;
    const struct guard *guard = &compile->guards.items[index];
    int axis = axis_of(s, test->terms[index]);
    bool on_strides = false;
    for (uint32_t i = 0; i < guard->inputs.count; i++)
        on_strides |= compile->sources[guard->inputs.items[i]].role == SOURCE_STRIDE;
    int reach = axis == NO_AXIS ? 0 : axis == SEVERAL_AXES ? 3 : axes_in_use[axis] ? 1 : 2;
    return 2 * reach + on_strides;
}

/* Returns how many of the graph's guards fail at the point. */
static uint32_t choose_guard(struct search *s, uint32_t index, const bool *axes_in_use) {
    const struct entry_test *test = &s->tests.items[index];
    uint32_t failing = 0;
    int best = INT32_MAX;
    for (uint32_t i = 0; i < test->member->compile->guards.count; i++) {
        if (space_evaluate(&s->space, test->guards[i]) != TRUTH_FALSE)
            continue;
        failing++;
        int rank = guard_rank(s, test, i, axes_in_use);
        if (rank < best) {
            best = rank;
            s->chosen[index] = i;
        }
    }
    return failing;
}

/* Graphs with no choice go first, so that the others can name guards on the same axes. */
static formula_id choose_guards(struct search *s, const int64_t *point) {
    bool *axes_in_use = arena_alloc(s->analysis->arena, s->space.axes.count + 1);
    formula_id all_fail = FORMULA_TRUE;
    space_move_to(&s->space, point);
    for (int with_choice = 0; with_choice < 2; with_choice++)
        for (uint32_t i = 0; i < s->tests.count; i++) {
            const struct entry_test *test = &s->tests.items[i];
            if (choose_guard(s, i, axes_in_use) > 1 && !with_choice)
                continue;
            int axis = axis_of(s, test->terms[s->chosen[i]]);
            if (axis >= 0)
                axes_in_use[axis] = true;
            if (with_choice)
                all_fail = formula_and(&s->space, all_fail,
                                       formula_not(&s->space, test->guards[s->chosen[i]]));
        }
    return all_fail;
}

/* A graph that was compiled for other values altogether says least about a gap. */
static bool says_little(const struct search *s, uint32_t index) {
    const struct entry_test *test = &s->tests.items[index];
    const struct compile *compile = test->member->compile;
    return test->guards[s->chosen[index]] == FORMULA_FALSE ||
           guard_pins(compile, &compile->guards.items[s->chosen[index]]) != NO_INPUT;
}

static rejection_list rejections_at(struct search *s, const int64_t *point) {
    rejection_list list = {0};
    for (int late = 0; late < 2; late++)
        for (uint32_t i = 0, first = list.count; i < s->tests.count; i++) {
            if (says_little(s, i) != late)
                continue;
            struct call call = entry_test_call(&s->space, &s->tests.items[i], point);
            struct rejection r =
                blame_guard(s->analysis, &call, &call.compile->guards.items[s->chosen[i]]);
            uint32_t at = list.count;
            VEC_PUSH(s->analysis->arena, list, r);
            for (; at > first && list.items[at - 1].distance > r.distance; at--)
                list.items[at] = list.items[at - 1];
            list.items[at] = r;
        }
    return list;
}

static void add_gap(struct search *s, struct gap gap) {
    gap.rejections = rejections_at(s, gap.example);
    for (uint32_t i = 0; i < s->space.axes.count; i++)
        s->result->is_partial |= gap.sizes[i].is_partial;
    VEC_PUSH(s->analysis->arena, s->result->gaps, gap);
    struct gap *gaps = s->result->gaps.items;
    for (uint32_t at = s->result->gaps.count - 1; s->space.axes.count == 1 && at > 0; at--) {
        if (gaps[at - 1].example[0] < gap.example[0])
            break;
        gaps[at] = gaps[at - 1];
        gaps[at - 1] = gap;
    }
}

/* On one axis, each segment is a gap of its own, and gaps do not overlap. */
static void add_segments(struct search *s, formula_id in_gap) {
    struct arena *arena = s->analysis->arena;
    struct size_set set = size_set_of(&s->space, in_gap, 0);
    s->result->is_partial |= set.is_partial;
    for (uint32_t i = 0; i < set.segments.count; i++) {
        struct gap gap = {space_new_point(&s->space), .sizes = arena_alloc(arena, sizeof set)};
        gap.example[0] = set.segments.items[i].span.low;
        VEC_PUSH(arena, gap.sizes->segments, set.segments.items[i]);
        add_gap(s, gap);
    }
}

static void add_box(struct search *s, int64_t *point) {
    struct space *space = &s->space;
    struct arena *arena = s->analysis->arena;
    struct gap gap = {point, .sizes = arena_alloc(arena, space->axes.count * sizeof *gap.sizes)};
    for (uint32_t axis = 0; axis < space->axes.count; axis++) {
        formula_id along = FORMULA_TRUE;
        for (uint32_t i = 0; i < s->assumed.count; i++)
            if (axis_of(s, s->assumed.items[i]) == (int)axis)
                along = formula_and(space, along, formula_holds(space, s->assumed.items[i]));
        for (uint32_t i = 0; i < s->tests.count; i++)
            if (axis_of(s, s->tests.items[i].terms[s->chosen[i]]) == (int)axis)
                along = formula_and(space, along,
                                    formula_not(space, s->tests.items[i].guards[s->chosen[i]]));
        gap.sizes[axis] = size_set_of(space, along, axis);
    }
    struct id_set listed = {0};
    for (uint32_t i = 0; i < s->tests.count; i++) {
        term_id term = s->tests.items[i].terms[s->chosen[i]];
        if (axis_of(s, term) == SEVERAL_AXES && id_set_add(arena, &listed, term))
            VEC_PUSH(arena, gap.unless, term);
    }
    add_gap(s, gap);
}

static void find_doubt(struct search *s) {
    int64_t *point = space_new_point(&s->space);
    for (int inside = 0; inside < 2; inside++) {
        for (uint32_t i = 0; i < s->space.axes.count; i++) {
            struct span span = s->space.axes.items[i].span;
            point[i] = span.low + inside * ((span.high - span.low) / 3);
        }
        space_move_to(&s->space, point);
        for (uint32_t i = 0; i < s->tests.count; i++) {
            const struct compile *compile = s->tests.items[i].member->compile;
            for (uint32_t j = 0; j < compile->guards.count; j++)
                if (space_evaluate(&s->space, s->tests.items[i].guards[j]) == TRUTH_UNKNOWN) {
                    s->result->doubtful_graph = compile;
                    s->result->doubtful_guard = &compile->guards.items[j];
                    return;
                }
        }
    }
}

enum coverage coverage_without_misses(struct space *space, formula_id domain) {
    enum answer answer =
        space_find_first(space, domain, space_whole_box(space), space_new_point(space));
    return answer == ANSWER_FOUND  ? COVERAGE_COVERED
           : answer == ANSWER_NONE ? COVERAGE_VACUOUS
                                   : COVERAGE_UNDECIDED;
}

static enum coverage find_gaps(struct search *s, formula_id domain) {
    struct space *space = &s->space;
    struct span *box = space_whole_box(space);
    formula_id unexplained = domain;
    for (uint32_t i = 0; i < s->tests.count; i++)
        unexplained =
            formula_and(space, unexplained, formula_not(space, s->tests.items[i].accepts));
    for (bool found = false;; found = true) {
        int64_t *point = space_new_point(space);
        enum answer answer = space_find_first(space, unexplained, box, point);
        if (!found && answer == ANSWER_UNKNOWN)
            return COVERAGE_UNDECIDED;
        if (!found && answer == ANSWER_NONE)
            return coverage_without_misses(space, domain);
        if (answer != ANSWER_FOUND ||
            s->result->gaps.count >= (space->axes.count == 1 ? MAX_GAPS : MAX_BOXES) ||
            (found && !analysis_has_time(s->analysis))) {
            s->result->is_partial |= answer != ANSWER_NONE;
            return COVERAGE_MISSES;
        }
        formula_id all_fail = choose_guards(s, point);
        if (space->axes.count == 1) {
            add_segments(s, formula_and(space, all_fail, unexplained));
            /* With time left the point is the first, unless the solver gave up on some below it. */
            box->low = space->has_given_up ? box->low : point[0];
        } else {
            add_box(s, point);
        }
        unexplained = formula_and(space, unexplained, formula_not(space, all_fail));
    }
}

/* Where guards come and go with remainders, asks again of the multiples on which they do not. */
static void try_padding(struct search *s, formula_id domain, uint32_t ranges) {
    struct space *space = &s->space;
    struct scenario_cover *result = s->result;
    int64_t *multiples = settling_multiples(space, &s->tests, ranges);
    if (!multiples)
        return;
    formula_id padded = domain;
    for (uint32_t axis = 0; axis < space->axes.count; axis++)
        padded = formula_and(space, padded, formula_remainder(space, axis, multiples[axis], 0));
    s->result = arena_alloc(s->analysis->arena, sizeof *result);
    s->result->scenario = result->scenario;
    s->result->coverage = find_gaps(s, padded);
    if (s->result->coverage == COVERAGE_COVERED || s->result->coverage == COVERAGE_MISSES) {
        result->multiples = multiples;
        result->padded = s->result;
    }
}

static void cover_scenario(struct analysis *a, const struct function_cover *cover,
                           struct scenario_cover *result) {
    const struct scenario *scenario = &result->scenario;
    tv_graph *merged = cover->merged.graph;
    struct search s = {.analysis = a, .result = result};
    space_init(&s.space, a, &merged->terms, merged->inputs.count, scenario->axes);
    s.chosen = arena_alloc(a->arena, (scenario->pool.count + 1) * sizeof *s.chosen);
    s.tests = scenario_tests(&s.space, &cover->merged, scenario);
    formula_id domain = scenario_domain(&s.space, scenario, &cover->assumptions, &s.assumed);
    result->coverage = find_gaps(&s, domain);
    if (result->coverage == COVERAGE_UNDECIDED)
        find_doubt(&s);
    if (result->coverage == COVERAGE_MISSES)
        try_padding(&s, domain, cover->ranges.count);
    space_destroy(&s.space);
}

void cover_function(struct analysis *a, struct function_cover *cover) {
    scenario_list scenarios = scenarios_of(a, &cover->merged, &cover->ranges, &cover->assumptions);
    cover->coverage = COVERAGE_VACUOUS;
    for (uint32_t i = 0; i < scenarios.count; i++) {
        struct scenario_cover result = {.scenario = scenarios.items[i]};
        cover_scenario(a, cover, &result);
        VEC_PUSH(a->arena, cover->scenarios, result);
        cover->coverage = result.coverage > cover->coverage ? result.coverage : cover->coverage;
    }
    cover->out_of_time = !analysis_has_time(a);
}
