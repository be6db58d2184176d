/* An address is mostly a sum of parts, each within one size of its tensor: a masked coordinate, a
 * remainder, a clamp, an asserted index. Forgetting all but each part's range is sound for a proof,
 * and leaves a plain polynomial. */
#include "check/code/region.h"

enum { MAX_SLOPED_SIZE = 4000, SAMPLES = 6 };

term_id slope(struct formulas *f, term_id term, term_id variable) {
    struct node node = formula_node(f, term);
    if (term == variable)
        return f->one;
    if (!(formula_roles(f, term) & ROLE_LOOP))
        return f->zero;
    if (node.op != OP_ADD && node.op != OP_SUB && node.op != OP_MUL)
        return formula_mentions(f, term, variable) ? TERM_NONE : f->zero;
    term_id a = slope(f, node.arg[0], variable), b = slope(f, node.arg[1], variable);
    if (!a || !b)
        return TERM_NONE;
    if (node.op != OP_MUL)
        return formula(f, node.op, a, b);
    return formula(f, OP_ADD, formula(f, OP_MUL, a, node.arg[1]),
                   formula(f, OP_MUL, node.arg[0], b));
}

struct loosening {
    struct prover *p;
    const struct region *exact;
    struct substitution parts;
    id_list ranges;
    uint32_t variables;
};

static term_id new_variable(struct loosening *l) {
    struct formulas *f = l->p->f;
    return formula_variable(f, text_print(f->arena, "part %u", l->variables++), ROLE_LOOP,
                            VALUE_INT);
}

static void loosen_part(struct loosening *l, term_id part, term_id end) {
    struct formulas *f = l->p->f;
    term_id variable = new_variable(l);
    substitution_add(f, &l->parts, part, variable);
    if (end)
        VEC_PUSH(f->arena, l->ranges, formula_within(f, variable, f->zero, end));
}

/* The least of the tensor's sizes that the part stays below in a few iterations of the traced call.
 */
static term_id likely_end(struct loosening *l, term_id part) {
    const struct region *region = l->exact;
    int64_t most = 0, least_end = INT64_MAX;
    term_id end = TERM_NONE;
    for (int64_t sample = 0; sample < SAMPLES; sample++) {
        for (uint32_t i = 0; i < region->axes.count; i++) {
            int64_t last = prover_sample(l->p, region->axes.items[i].count, 1) - 1;
            prover_try(l->p, region->axes.items[i].variable,
                       last > 0 ? last / (SAMPLES - 1) * sample +
                                      last % (SAMPLES - 1) * sample / (SAMPLES - 1)
                                : 0);
        }
        int64_t value = prover_sample(l->p, part, 0);
        most =
            value > most && prover_sample(l->p, region_premise(l->p->f, region), 1) ? value : most;
    }
    for (uint32_t i = 0; i < region->likely_bounds.count; i++) {
        int64_t size = prover_sample(l->p, region->likely_bounds.items[i], 0);
        if (size > most && size < least_end) {
            least_end = size;
            end = region->likely_bounds.items[i];
        }
    }
    return end;
}

/* Only what bears on the part, so that the cases are few. */
static bool proves_range(struct loosening *l, term_id part, term_id end) {
    struct formulas *f = l->p->f;
    struct region small = {.subject = formula_within(f, part, f->zero, end)};
    for (uint32_t i = 0; i < l->exact->axes.count; i++)
        if (formula_mentions(f, part, l->exact->axes.items[i].variable))
            VEC_PUSH(f->arena, small.axes, l->exact->axes.items[i]);
    for (uint32_t i = 0; i < l->exact->conditions.count; i++) {
        term_id condition = l->exact->conditions.items[i];
        if (formula_is_invariant(f, condition) || region_mentions_axes(f, &small, condition))
            VEC_PUSH(f->arena, small.conditions, condition);
    }
    return prover_shows(l->p, region_premise(f, &small), small.subject, EFFORT_THOROUGH);
}

/* The largest parts of a sum of products that are neither. */
static void loosen_clamps(struct loosening *l, term_id term, struct id_set *seen) {
    struct formulas *f = l->p->f;
    struct node node = formula_node(f, term);
    if (formula_is_invariant(f, term) || node.op == OP_INPUT || node.op == OP_MOD ||
        !id_set_add(f->arena, seen, term))
        return;
    if (node.op == OP_ADD || node.op == OP_SUB || node.op == OP_MUL || node.op == OP_AND ||
        node.op == OP_LT || node.op == OP_LE) {
        loosen_clamps(l, node.arg[0], seen);
        loosen_clamps(l, node.arg[1], seen);
        return;
    }
    term_id end = likely_end(l, term);
    if (end && proves_range(l, term, end))
        loosen_part(l, term, end);
}

/* The address in a subject that ends with `address < extent`; or TERM_NONE. */
static term_id address_in(struct formulas *f, term_id subject) {
    struct node node = formula_node(f, subject);
    while (node.op == OP_AND)
        node = formula_node(f, node.arg[1]);
    bool is_address = node.op == OP_LT && !formula_is_invariant(f, node.arg[0]) &&
                      f->graph->terms.extents.items[node.arg[0]].tree_size < MAX_SLOPED_SIZE;
    return is_address ? node.arg[0] : TERM_NONE;
}

/* What a mask compares with a size; or TERM_NONE. */
static term_id masked_coordinate(struct formulas *f, term_id condition) {
    struct node node = formula_node(f, condition);
    if (node.op != OP_LT && node.op != OP_LE)
        return TERM_NONE;
    bool is_left = formula_is_invariant(f, node.arg[1]);
    term_id coordinate = node.arg[!is_left];
    return is_left != formula_is_invariant(f, node.arg[0]) &&
                   formula_node(f, coordinate).op != OP_INPUT &&
                   f->graph->terms.extents.items[coordinate].tree_size < MAX_SLOPED_SIZE
               ? coordinate
               : TERM_NONE;
}

static bool has_both_bounds(struct formulas *f, id_list conditions, term_id coordinate) {
    bool sides[2] = {false, false};
    for (uint32_t i = 0; i < conditions.count; i++)
        if (masked_coordinate(f, conditions.items[i]) == coordinate)
            sides[formula_node(f, conditions.items[i]).arg[0] == coordinate] = true;
    return sides[0] && sides[1];
}

/* An address has a masked coordinate c multiplied out. With a variable v for it, it is the same as
 * address + m * (v - c), and for the right m the loop's own variable drops out of that. */
static void loosen_masks(struct loosening *l, struct region *loose) {
    struct formulas *f = l->p->f;
    term_id address = address_in(f, loose->subject), rewritten = address;
    struct id_set taken = {0};
    struct substitution coordinates = {0};
    for (uint32_t i = 0; address && i < loose->conditions.count; i++) {
        term_id coordinate = masked_coordinate(f, loose->conditions.items[i]);
        for (uint32_t j = loose->axes.count; coordinate && j-- > 0;) {
            term_id axis = loose->axes.items[j].variable, own = slope(f, coordinate, axis);
            if (own == f->zero)
                continue;
            term_id whole = slope(f, address, axis);
            if (!own || !whole || whole == f->zero || formula_roles(f, own) ||
                !formula_is_invariant(f, whole) ||
                !has_both_bounds(f, loose->conditions, coordinate) ||
                !id_set_add(f->arena, &taken, formula_node(f, axis).arg[0]))
                break;
            term_id variable = new_variable(l);
            substitution_add(f, &coordinates, coordinate, variable);
            rewritten = formula(f, OP_ADD, rewritten,
                                formula(f, OP_MUL, formula(f, OP_FLOORDIV, whole, own),
                                        formula(f, OP_SUB, variable, coordinate)));
            break;
        }
    }
    if (!coordinates.from.count)
        return;
    term_id subject = formula_substitute(f, loose->subject, address, rewritten);
    struct rewriter rewriter = substitution_rewriter(f, &coordinates);
    region_rewrite(loose, &rewriter);
    loose->subject = subject;
}

struct region region_loosened(struct prover *p, const struct region *region, bool proves_ranges) {
    struct formulas *f = p->f;
    struct region loose = *region;
    struct loosening l = {.p = p, .exact = region};
    id_list remainders = {0};
    for (uint32_t i = 0; i < region->asserts.count; i++) {
        struct node node = formula_node(f, region->asserts.items[i]);
        if (node.op == OP_LT && !formula_is_invariant(f, node.arg[0]) &&
            formula_node(f, node.arg[0]).op != OP_INPUT)
            loosen_part(&l, node.arg[0], TERM_NONE);
    }
    region_walk(f, region);
    for (uint32_t i = 0; i < f->walk.terms.count; i++) {
        struct node node = formula_node(f, f->walk.terms.items[i]);
        if (node.op == OP_MOD && !formula_is_invariant(f, node.arg[0]) &&
            formula_is_invariant(f, node.arg[1]))
            VEC_PUSH(f->arena, remainders, f->walk.terms.items[i]);
    }
    for (uint32_t i = 0; i < remainders.count; i++) {
        term_id modulus = formula_node(f, remainders.items[i]).arg[1];
        if (prover_knows(p, region_sizes(f, region), OP_LT, f->zero, modulus))
            loosen_part(&l, remainders.items[i], modulus);
    }
    if (proves_ranges && region->likely_bounds.count)
        loosen_clamps(&l, region->subject, &(struct id_set){0});
    if (l.parts.from.count) {
        struct rewriter rewriter = substitution_rewriter(f, &l.parts);
        region_rewrite(&loose, &rewriter);
    }
    for (uint32_t i = 0; i < l.ranges.count; i++)
        formula_conjuncts(f, l.ranges.items[i], &loose.conditions);
    loosen_masks(&l, &loose);
    return loose;
}
