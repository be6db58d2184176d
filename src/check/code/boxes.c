#include "check/code/boxes.h"

enum { MAX_LINEAR_SIZE = 4000, MAX_NEIGHBOURS = 32 };

bool box_around(struct formulas *f, const struct region *region, struct box *box) {
    struct substitution origin = {0};
    *box = (struct box){.when = f->truth};
    if (f->graph->terms.extents.items[region->subject].tree_size > MAX_LINEAR_SIZE ||
        (formula_roles(f, region->subject) & (ROLE_DATA | ROLE_BLOCK)))
        return false;
    for (uint32_t i = 0; i < region->axes.count; i++) {
        struct axis axis = region->axes.items[i];
        term_id stride = slope(f, region->subject, axis.variable);
        if (!stride || !formula_is_invariant(f, stride) || !formula_is_invariant(f, axis.count))
            return false;
        VEC_PUSH(f->arena, box->sides, (struct side){stride, axis.count});
        substitution_add(f, &origin, axis.variable, f->zero);
    }
    struct rewriter rewriter = substitution_rewriter(f, &origin);
    box->base = formula_rewrite(&rewriter, region->subject);
    return true;
}

static term_id has_any(struct formulas *f, side_list sides) {
    term_id all = f->truth;
    for (uint32_t i = 0; i < sides.count; i++)
        all = formula(f, OP_AND, all, formula(f, OP_LT, f->zero, sides.items[i].count));
    return all;
}

static side_list without(struct formulas *f, side_list sides, uint32_t left_out) {
    side_list rest = {0};
    for (uint32_t i = 0; i < sides.count; i++)
        if (i != left_out)
            VEC_PUSH(f->arena, rest, sides.items[i]);
    return rest;
}

/* Gives each side a positive stride, and leaves out those of one element. */
static void straighten(struct prover *p, struct box *box) {
    struct formulas *f = p->f;
    side_list sides = {0};
    for (uint32_t i = 0; i < box->sides.count; i++) {
        struct side side = box->sides.items[i];
        if (prover_knows(p, f->truth, OP_EQ, side.count, f->one))
            continue;
        if (prover_knows(p, f->truth, OP_LT, side.stride, f->zero)) {
            box->base =
                formula(f, OP_ADD, box->base,
                        formula(f, OP_MUL, side.stride, formula(f, OP_SUB, side.count, f->one)));
            side.stride = formula(f, OP_SUB, f->zero, side.stride);
        }
        VEC_PUSH(f->arena, sides, side);
    }
    box->sides = sides;
}

/* A side whose stride is another's whole length goes on where that one ends. */
static void join_sides(struct prover *p, struct box *box) {
    struct formulas *f = p->f;
    term_id premise = formula(f, OP_AND, box->when, has_any(f, box->sides));
    for (uint32_t i = 0; i < box->sides.count; i++) {
        for (uint32_t j = 0; j < box->sides.count; j++) {
            struct side inner = box->sides.items[i], outer = box->sides.items[j];
            if (i == j ||
                !prover_knows(p, premise, OP_EQ, outer.stride,
                              formula(f, OP_MUL, inner.stride, inner.count)) ||
                !(prover_knows(p, box->when, OP_LE, f->zero, inner.count) ||
                  prover_knows(p, box->when, OP_LE, f->zero, outer.count)))
                continue;
            box->sides = without(f, box->sides, j);
            box->sides.items[i - (j < i)].count = formula(f, OP_MUL, inner.count, outer.count);
            join_sides(p, box);
            return;
        }
    }
}

bool box_within(struct prover *p, const struct region *region, struct box *box) {
    struct formulas *f = p->f;
    struct box around;
    if (!box_around(f, region, &around))
        return false;
    struct region sure = {0};
    struct substitution unused = {0};
    id_list conditions = {0};
    *box = (struct box){around.base, .when = f->truth};
    for (uint32_t i = 0; i < region->axes.count; i++) {
        struct axis axis = region->axes.items[i];
        axis.count = axis.sure_count;
        if (around.sides.items[i].stride == f->zero) {
            substitution_add(f, &unused, axis.variable, f->zero);
            VEC_PUSH(f->arena, conditions, formula(f, OP_LT, f->zero, axis.count));
        } else {
            VEC_PUSH(f->arena, sure.axes, axis);
            VEC_PUSH(f->arena, box->sides, (struct side){around.sides.items[i].stride, axis.count});
        }
    }
    struct rewriter first_iteration = substitution_rewriter(f, &unused);
    for (uint32_t i = 0; i < region->conditions.count; i++)
        VEC_PUSH(f->arena, conditions,
                 formula_rewrite(&first_iteration, region->conditions.items[i]));
    for (uint32_t i = 0; i < conditions.count; i++) {
        term_id condition = conditions.items[i];
        bool varies =
            region_mentions_axes(f, &sure, condition) || (formula_roles(f, condition) & ROLE_DATA);
        if (prover_shows(p, f->truth, condition, EFFORT_QUICK) ||
            prover_shows(p, varies ? region_premise(f, &sure) : has_any(f, box->sides), condition,
                         EFFORT_QUICK))
            continue;
        if (varies)
            return false;
        box->when = formula(f, OP_AND, box->when, condition);
    }
    straighten(p, box);
    return true;
}

static bool is_equal(struct prover *p, term_id when, term_id a, term_id b) {
    return prover_knows(p, when, OP_EQ, a, b);
}

/* The side of that stride, which has one element if the box lacks it; and the other sides. */
static term_id count_along(struct prover *p, struct box box, term_id stride, side_list *others) {
    *others = box.sides;
    for (uint32_t i = 0; i < box.sides.count; i++) {
        if (is_equal(p, box.when, box.sides.items[i].stride, stride)) {
            *others = without(p->f, box.sides, i);
            return box.sides.items[i].count;
        }
    }
    return p->f->one;
}

static bool are_alike(struct prover *p, term_id when, side_list a, side_list b) {
    for (uint32_t i = 0; i < a.count && a.count == b.count + i; i++) {
        for (uint32_t j = 0; j < b.count; j++) {
            if (is_equal(p, when, a.items[i].stride, b.items[j].stride) &&
                is_equal(p, when, a.items[i].count, b.items[j].count)) {
                b = without(p->f, b, j);
                break;
            }
        }
        if (i + 1 == a.count)
            return !b.count;
    }
    return !a.count && !b.count;
}

/* Whether `second` goes on where `first` ends, along one side. */
static bool continues(struct prover *p, struct box first, struct box second, struct box *both) {
    struct formulas *f = p->f;
    for (uint32_t i = 0; i <= first.sides.count + second.sides.count; i++) {
        uint32_t j = i - first.sides.count;
        term_id stride = i < first.sides.count    ? first.sides.items[i].stride
                         : j < second.sides.count ? second.sides.items[j].stride
                                                  : f->one;
        side_list kept, others;
        term_id count = count_along(p, first, stride, &kept);
        if (!is_equal(p, first.when, second.base,
                      formula(f, OP_ADD, first.base, formula(f, OP_MUL, stride, count))))
            continue;
        count = formula(f, OP_ADD, count, count_along(p, second, stride, &others));
        if (!are_alike(p, first.when, kept, others))
            continue;
        *both = (struct box){first.base, without(f, kept, UINT32_MAX), first.when};
        VEC_PUSH(f->arena, both->sides, (struct side){stride, count});
        return true;
    }
    return false;
}

void boxes_add(struct prover *p, box_list *boxes, struct box box) {
    join_sides(p, &box);
    for (uint32_t i = boxes->count; i-- > 0 && i + MAX_NEIGHBOURS >= boxes->count;) {
        struct box other = boxes->items[i], both;
        if (other.when != box.when ||
            !(continues(p, other, box, &both) || continues(p, box, other, &both)))
            continue;
        for (boxes->count--; i < boxes->count; i++)
            boxes->items[i] = boxes->items[i + 1];
        boxes_add(p, boxes, both);
        return;
    }
    VEC_PUSH(p->arena, *boxes, box);
}

/* By their strides, the least first, as far as that is known. */
static side_list sorted(struct prover *p, term_id premise, side_list sides) {
    sides = without(p->f, sides, UINT32_MAX);
    for (uint32_t i = 1; i < sides.count; i++) {
        struct side moving = sides.items[i];
        uint32_t at = i;
        for (;
             at > 0 && !prover_knows(p, premise, OP_LE, sides.items[at - 1].stride, moving.stride);
             at--)
            sides.items[at] = sides.items[at - 1];
        sides.items[at] = moving;
    }
    return sides;
}

term_id box_has(struct prover *p, struct box box, term_id element) {
    struct formulas *f = p->f;
    side_list sides = sorted(p, has_any(f, box.sides), box.sides);
    term_id rest = formula(f, OP_SUB, element, box.base), has = box.when;
    for (uint32_t i = sides.count; i-- > 0;) {
        has = formula(f, OP_AND, has,
                      formula_within(f, formula(f, OP_FLOORDIV, rest, sides.items[i].stride),
                                     f->zero, sides.items[i].count));
        rest = formula(f, OP_MOD, rest, sides.items[i].stride);
    }
    return formula(f, OP_AND, has, formula(f, OP_EQ, rest, f->zero));
}

bool box_fills(struct prover *p, struct box box, const struct storage *storage) {
    struct formulas *f = p->f;
    struct side side = box.sides.count ? box.sides.items[0] : (struct side){f->one, f->one};
    return box.sides.count <= 1 && box.when == f->truth &&
           is_equal(p, storage->has_any, box.base, f->zero) &&
           is_equal(p, storage->has_any, side.stride, f->one) &&
           prover_knows(p, storage->has_any, OP_LE, storage->extent, side.count);
}

bool region_is_distinct(struct prover *p, const struct region *region) {
    struct formulas *f = p->f;
    struct box around, box = {f->zero, .when = f->truth};
    if (!box_around(f, region, &around))
        return false;
    for (uint32_t i = 0; i < region->axes.count; i++)
        if (around.sides.items[i].stride != f->zero || !region->axes.items[i].may_be_unused)
            VEC_PUSH(f->arena, box.sides, around.sides.items[i]);
    straighten(p, &box);
    term_id premise = formula(f, OP_AND, region_sizes(f, region), has_any(f, box.sides)),
            reach = f->zero;
    side_list sides = sorted(p, premise, box.sides);
    /* Each stride steps over all that the lesser ones can reach. */
    for (uint32_t i = 0; i < sides.count; i++) {
        struct side side = sides.items[i];
        if (!prover_knows(p, formula(f, OP_AND, premise, formula(f, OP_LT, f->one, side.count)),
                          OP_LT, reach, side.stride))
            return false;
        reach = formula(f, OP_ADD, reach,
                        formula(f, OP_MUL, side.stride, formula(f, OP_SUB, side.count, f->one)));
    }
    return true;
}
