#include "recompiles/cover/period.h"

/* A threshold changes once, and a window or a single value twice. */
enum { MOST_CHANGES = 4, SAMPLES = 4096, LARGEST_MULTIPLE = 4096 };

static bool may_repeat(struct space *space, term_id condition, uint32_t axis) {
    const struct term_walk *walk = &space->analysis->walk;
    analysis_inputs(space->analysis, space->terms, condition);
    bool divides = false;
    for (uint32_t i = 0; i < walk->terms.count; i++) {
        enum op op = term_node(space->terms, walk->terms.items[i]).op;
        divides |= op == OP_MOD || op == OP_FLOORDIV || op == OP_DIV || op == OP_BIT_AND ||
                   op == OP_SHIFT_RIGHT;
    }
    return divides && id_set_has(&walk->seen, space_axis_term(space, axis));
}

static bool settles(struct space *space, formula_id formula, int64_t *point, uint32_t axis,
                    int64_t multiple) {
    int64_t first = space->axes.items[axis].span.low / multiple + 1;
    enum truth last = TRUTH_UNKNOWN;
    for (int i = 0, changes = 0; i < SAMPLES; i++) {
        point[axis] = (first + i) * multiple;
        space_move_to(space, point);
        enum truth truth = space_evaluate(space, formula);
        if (i && truth != last && ++changes > MOST_CHANGES)
            return false;
        last = truth;
    }
    return true;
}

int64_t settling_multiple(struct space *space, term_id condition, uint32_t axis) {
    if (!condition || !may_repeat(space, condition, axis) ||
        space->axes.items[axis].span.low > OPEN_END)
        return 1;
    int64_t *point = space_new_point(space);
    for (uint32_t i = 0; i < space->axes.count; i++) /* an odd factor hides no remainder of two */
        point[i] = (space->axes.items[i].span.low + SAMPLES) | 1;
    formula_id formula = formula_holds(space, condition);
    for (int64_t multiple = 1; multiple <= LARGEST_MULTIPLE; multiple++) {
        if (settles(space, formula, point, axis, multiple))
            return multiple;
        if (!analysis_has_time(space->analysis))
            break;
    }
    return 0;
}

static int64_t common_multiple(int64_t a, int64_t b) {
    int64_t multiple = a;
    while (multiple % b)
        multiple += a;
    return multiple;
}

int64_t *settling_multiples(struct space *space, const test_list *tests, uint32_t sizes) {
    int64_t *multiples = space_new_point(space);
    bool any = false;
    for (uint32_t axis = 0; axis < space->axes.count; axis++) {
        struct id_set seen = {0};
        multiples[axis] = 1;
        if (axis >= sizes)
            continue;
        for (const struct entry_test *test = tests->items;
             test && test < tests->items + tests->count; test++)
            for (uint32_t i = 0; i < test->member->compile->guards.count; i++) {
                if (!id_set_add(space->analysis->arena, &seen, test->terms[i]))
                    continue;
                int64_t own = settling_multiple(space, test->terms[i], axis);
                multiples[axis] = common_multiple(multiples[axis], own ? own : 1);
                if (multiples[axis] > LARGEST_MULTIPLE)
                    return NULL;
            }
        if (multiples[axis] > space->axes.items[axis].span.high)
            multiples[axis] = 1;
        any |= multiples[axis] > 1;
    }
    return any ? multiples : NULL;
}
