#include "recompiles/plan/choice.h"

enum { LEAST_DYNAMIC = 2, MOST_AVOIDED = 64, LITTLE_MORE = 32 };

enum answer choice_begin(struct choice *c) {
    c->point = space_new_point(c->space);
    return space_find_first(c->space, c->allowed, c->box, c->point);
}

bool choice_prefer(struct choice *c, formula_id wish) {
    formula_id narrower = formula_and(c->space, wish, c->allowed);
    space_move_to(c->space, c->point);
    if (space_evaluate(c->space, wish) != TRUTH_TRUE) {
        int64_t *point = space_new_point(c->space);
        if (space_find_first(c->space, narrower, c->box, point) != ANSWER_FOUND)
            return false;
        c->point = point;
    }
    c->allowed = narrower;
    return true;
}

static formula_id size_is(struct choice *c, uint32_t axis, enum op op, int64_t number) {
    return formula_compare(c->space, space_axis_term(c->space, axis), op, number);
}

/* Duck sizing takes equal sizes for one, and a length often meets a cache that is one longer. */
static void prefer_apart(struct choice *c) {
    struct space *space = c->space;
    for (uint32_t i = 1; i < c->sizes; i++)
        for (uint32_t j = 0; j < i; j++) {
            term_id gap = term_make(space->terms, OP_SUB, space_axis_term(space, i),
                                    space_axis_term(space, j), 0);
            choice_prefer(c, formula_and(space, formula_compare(space, gap, OP_NE, 0),
                                         formula_compare(space, gap, OP_NE, -1)));
        }
}

void choice_for_first_call(struct choice *c) {
    for (uint32_t i = 0; i < c->sizes; i++) {
        if (choice_prefer(c, size_is(c, i, OP_EQ, 1)))
            continue;
        /* A model's own widths are seldom such numbers. */
        choice_prefer(c, size_is(c, i, OP_GE, LEAST_DYNAMIC));
        for (int64_t factor = 2; factor <= 3; factor++)
            choice_prefer(c, formula_not(c->space, formula_remainder(c->space, i, factor, 0)));
    }
    prefer_apart(c);
}

static formula_id is_none_of(struct choice *c, uint32_t axis, const point_list *points,
                             uint32_t first) {
    formula_id none = FORMULA_TRUE;
    for (uint32_t i = first; i < points->count; i++)
        none = formula_and(c->space, none, size_is(c, axis, OP_NE, points->items[i][axis]));
    return none;
}

void choice_for_later_call(struct choice *c, const point_list *earlier, const number_list *taken) {
    for (uint32_t i = 0; i < c->sizes; i++)
        choice_prefer(c, size_is(c, i, OP_GE, LEAST_DYNAMIC));
    /* Only the second call, which makes the sizes dynamic, is worth a much larger one. */
    for (uint32_t i = 0; i < c->sizes && earlier->count != 1; i++)
        choice_prefer(c, size_is(c, i, OP_LE, c->point[i] + LITTLE_MORE));
    for (uint32_t i = 0; i < c->sizes && earlier->count; i++)
        if (!choice_prefer(c, is_none_of(c, i, earlier, 0)))
            choice_prefer(c, is_none_of(c, i, earlier, earlier->count - 1));
    for (uint32_t i = 0; i < c->sizes; i++) {
        formula_id unlike = FORMULA_TRUE;
        for (uint32_t j = 0; j < taken->count && j < MOST_AVOIDED; j++)
            for (int64_t less = 0; less < 2; less++)
                unlike =
                    formula_and(c->space, unlike, size_is(c, i, OP_NE, taken->items[j] - less));
        choice_prefer(c, unlike);
        /* The first call may not have reached the tensors that have such a size. */
        if (earlier->count == 1)
            choice_prefer(c, formula_remainder(c->space, i, 2, 1));
    }
    prefer_apart(c);
}
