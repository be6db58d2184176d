#include "recompiles/plan/next_calls.h"

enum { MOST_CALLS = 64 };

struct planner {
    struct function_plan plan;
    uint32_t limit;
    struct scenario scenario;
    struct demand demand;
};

static bool keeps_its_value(const struct demand *demand, const struct entry_test *test,
                            uint32_t guard, const int64_t *point) {
    if (!pinned_term(demand, test, guard))
        return false;
    if (same_text(test->member->compile->record.dynamism, "static") ||
        is_pinned_again(demand, test, guard))
        return true;
    space_move_to(demand->space, point);
    return space_evaluate(demand->space, test->guards[guard]) == TRUTH_FALSE &&
           demand_blame(demand, test, guard, point).cause == CAUSE_FIXED;
}

/* The new graph is taken to ask the nearest one's questions, and to have its own answers. */
static formula_id foretold_graph(const struct demand *demand, const struct entry_test *nearest,
                                 const int64_t *point) {
    struct space *space = demand->space;
    formula_id accepts = FORMULA_TRUE;
    for (uint32_t axis = 0; axis < space->axes.count; axis++) {
        term_id size = space_axis_term(space, axis);
        accepts =
            formula_and(space, accepts,
                        point[axis] == 0 || point[axis] == 1
                            ? same_value_as(space, size, point)
                            : same_truth_as(space, formula_compare(space, size, OP_GE, 2), point));
    }
    for (uint32_t i = 0; nearest && i < nearest->member->compile->guards.count; i++) {
        if (keeps_its_value(demand, nearest, i, point))
            accepts = formula_and(space, accepts,
                                  same_value_as(space, pinned_term(demand, nearest, i), point));
        else if (!is_static_size(nearest->member->compile,
                                 &nearest->member->compile->guards.items[i]))
            accepts = formula_and(space, accepts, same_truth_as(space, nearest->guards[i], point));
    }
    return accepts;
}

/* Two traced calls that the same graph serves need the same new one. */
static bool is_planned(const struct function_plan *plan, const struct next_call *call) {
    for (uint32_t i = 0; i < plan->calls.count; i++) {
        const struct next_call *known = &plan->calls.items[i];
        if (known->rejection.call.compile == call->rejection.call.compile &&
            memcmp(known->point, call->point, plan->asked->ranges.count * sizeof *call->point) == 0)
            return true;
    }
    return false;
}

static void add_call(struct planner *p, const struct entry_test *nearest, const int64_t *point) {
    struct next_call call = {p->scenario, .point = point};
    if (nearest)
        call.rejection =
            demand_blame(&p->demand, nearest, first_failing(&p->demand, nearest, point), point);
    if (is_planned(&p->plan, &call))
        return;
    struct graph_budget budget = {p->limit, p->plan.calls.count, .per_call = 1};
    const compile_list *compiles = &p->plan.asked->function->compiles;
    const char *process = p->scenario.traced.items[0]->record.process;
    for (uint32_t i = 0; i < compiles->count; i++)
        budget.used += !compiles->items[i]->never_ran &&
                       same_text(compiles->items[i]->record.process, process);
    p->plan.obstacle = obstacle_at(&p->demand, point, p->plan.asked->ranges.count, budget);
    VEC_PUSH(p->demand.space->analysis->arena, p->plan.calls, call);
}

static enum coverage plan_scenario(struct planner *p) {
    struct demand *demand = &p->demand;
    struct space *space = demand->space;
    formula_id left = demand_misses(demand);
    for (uint32_t count = 0; !p->plan.obstacle.kind; count++) {
        struct choice choice = {space, demand->box, p->plan.asked->ranges.count, .allowed = left};
        enum answer answer = choice_begin(&choice);
        if (!count && answer == ANSWER_NONE)
            return coverage_without_misses(space, demand->domain);
        if (answer != ANSWER_FOUND || count == MOST_CALLS) {
            p->plan.is_partial |= answer != ANSWER_NONE;
            return count ? COVERAGE_MISSES : COVERAGE_UNDECIDED;
        }
        choice_for_later_call(&choice, &(point_list){0}, &(number_list){0});
        const struct entry_test *nearest = demand_nearest(demand, choice.point);
        add_call(p, nearest, choice.point);
        left = formula_and(space, left,
                           formula_not(space, foretold_graph(demand, nearest, choice.point)));
    }
    return COVERAGE_MISSES;
}

struct function_plan plan_next_calls(struct analysis *a, const struct function_cover *asked,
                                     uint32_t recompile_limit) {
    struct planner p = {{.asked = asked}, .limit = recompile_limit};
    tv_graph *merged = asked->merged.graph;
    scenario_list scenarios = scenarios_of(a, &asked->merged, &asked->ranges, &asked->assumptions);
    for (uint32_t i = 0; i < scenarios.count && !p.plan.obstacle.kind; i++) {
        struct space space;
        id_list assumed = {0};
        p.scenario = scenarios.items[i];
        space_init(&space, a, &merged->terms, merged->inputs.count, p.scenario.axes);
        p.demand =
            (struct demand){&space, space_whole_box(&space),
                            scenario_domain(&space, &p.scenario, &asked->assumptions, &assumed),
                            scenario_tests(&space, &asked->merged, &p.scenario)};
        enum coverage coverage = plan_scenario(&p);
        p.plan.coverage = coverage > p.plan.coverage ? coverage : p.plan.coverage;
        space_destroy(&space);
    }
    return p.plan;
}
