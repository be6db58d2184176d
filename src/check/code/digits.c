/* Kernels take one flat index apart: `x % n`, `x // n % m`. With each such digit as a variable of
 * its own, an address is a polynomial again. */
#include "check/code/region.h"

enum { MAX_AXES = 40 };

static void rewrite_all(id_list *terms, struct rewriter *rewriter) {
    id_list rewritten = {0};
    for (uint32_t i = 0; i < terms->count; i++)
        formula_conjuncts(rewriter->f, formula_rewrite(rewriter, terms->items[i]), &rewritten);
    *terms = rewritten;
}

void region_rewrite(struct region *region, struct rewriter *rewriter) {
    rewrite_all(&region->conditions, rewriter);
    rewrite_all(&region->asserts, rewriter);
    region->subject = formula_rewrite(rewriter, region->subject);
}

void region_walk(struct formulas *f, const struct region *region) {
    formula_walk(f, region->subject);
    for (uint32_t i = 0; i < region->conditions.count; i++)
        term_walk_add(f->arena, &f->walk, &f->graph->terms, region->conditions.items[i]);
    for (uint32_t i = 0; i < region->asserts.count; i++)
        term_walk_add(f->arena, &f->walk, &f->graph->terms, region->asserts.items[i]);
}

/* The quotients and remainders, by sizes, of what varies. */
static id_list list_divisions(struct formulas *f, const struct region *region) {
    id_list divisions = {0};
    region_walk(f, region);
    for (uint32_t i = 0; i < f->walk.terms.count; i++) {
        struct node node = formula_node(f, f->walk.terms.items[i]);
        if ((node.op == OP_FLOORDIV || node.op == OP_MOD) &&
            !formula_is_invariant(f, node.arg[0]) && formula_is_invariant(f, node.arg[1]))
            VEC_PUSH(f->arena, divisions, f->walk.terms.items[i]);
    }
    id_list_sort(&divisions);
    return divisions;
}

/* whole = radix * high + low */
struct split {
    struct prover *p;
    term_id sizes; /* what is known of them */
    term_id whole, radix, high, low;
};

static bool divides(const struct split *s, term_id divisor, term_id multiple) {
    struct formulas *f = s->p->f;
    return prover_knows(s->p, s->sizes, OP_EQ, formula(f, OP_MOD, multiple, divisor), f->zero);
}

static term_id joined(const struct split *s, term_id high) {
    return formula(s->p->f, OP_ADD, formula(s->p->f, OP_MUL, s->radix, high), s->low);
}

static term_id in_digits(void *split, term_id term) {
    const struct split *s = split;
    struct formulas *f = s->p->f;
    struct node node = formula_node(f, term);
    if (term == s->whole)
        return joined(s, s->high);
    if ((node.op != OP_FLOORDIV && node.op != OP_MOD) || node.arg[0] != s->whole ||
        !formula_is_invariant(f, node.arg[1]))
        return TERM_NONE;
    if (prover_knows(s->p, s->sizes, OP_EQ, node.arg[1], s->radix))
        return node.op == OP_MOD ? s->low : s->high;
    if (!divides(s, s->radix, node.arg[1]) ||
        !prover_knows(s->p, s->sizes, OP_LT, f->zero, node.arg[1]))
        return TERM_NONE;
    term_id rest = formula(f, node.op, s->high, formula(f, OP_FLOORDIV, node.arg[1], s->radix));
    return node.op == OP_MOD ? joined(s, rest) : rest;
}

/* The lowest digit comes off first. */
static void choose_radix(struct split *s, id_list divisions) {
    struct formulas *f = s->p->f;
    for (uint32_t i = 0; i < divisions.count; i++) {
        struct node node = formula_node(f, divisions.items[i]);
        if (node.arg[0] == s->whole && node.arg[1] != s->radix &&
            prover_knows(s->p, s->sizes, OP_LT, f->zero, node.arg[1]) &&
            (!s->radix || divides(s, node.arg[1], s->radix)))
            s->radix = node.arg[1];
    }
}

static term_id digit_of(struct formulas *f, term_id whole, const char *which) {
    return formula_variable(f,
                            text_print(f->arena, "%s %s", formula_variable_name(f, whole), which),
                            ROLE_LOOP, VALUE_INT);
}

static bool split_axis(struct prover *p, struct region *region, uint32_t index, id_list divisions) {
    struct formulas *f = p->f;
    struct axis axis = region->axes.items[index];
    term_id has_any = formula(f, OP_LT, f->zero, axis.count);
    struct split s = {p, formula(f, OP_AND, region_sizes(f, region), has_any),
                      .whole = axis.variable};
    if (formula_is_invariant(f, axis.count))
        choose_radix(&s, divisions);
    for (uint32_t i = 0; i < region->axes.count && s.radix; i++)
        if (formula_mentions(f, region->axes.items[i].count, s.whole))
            return false;
    if (!s.radix)
        return false;
    s.high = digit_of(f, s.whole, "high");
    s.low = digit_of(f, s.whole, "low");
    region_rewrite(region, &(struct rewriter){f, ROLE_LOOP, in_digits, .context = &s});
    bool is_whole = divides(&s, s.radix, axis.count);
    /* The radix is known to be positive only where the axis has any iteration. */
    if (!prover_knows(p, region_sizes(f, region), OP_LT, f->zero, axis.count))
        VEC_PUSH(f->arena, region->conditions, has_any);
    if (!is_whole)
        VEC_PUSH(f->arena, region->conditions, formula(f, OP_LT, joined(&s, s.high), axis.count));
    region->axes.items[index] =
        (struct axis){s.high,
                      is_whole ? formula(f, OP_FLOORDIV, axis.count, s.radix)
                               : formula_ceiling(f, axis.count, s.radix),
                      formula(f, OP_FLOORDIV, axis.sure_count, s.radix), false};
    VEC_PUSH(f->arena, region->axes, (struct axis){s.low, s.radix, s.radix, false});
    return true;
}

void region_split_digits(struct prover *p, struct region *region) {
    id_list divisions = list_divisions(p->f, region);
    for (uint32_t i = 0; i < region->axes.count && divisions.count; i++)
        while (region->axes.count < MAX_AXES && split_axis(p, region, i, divisions))
            divisions = list_divisions(p->f, region);
}
