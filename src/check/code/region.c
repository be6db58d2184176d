#include "check/code/region.h"

struct builder {
    struct prover *p;
    struct region region;
    struct substitution counters;
    struct substitution known; /* what holds here, to simplify the asserts with */
};

bool bounds_counter(struct formulas *f, term_id condition, term_id counter, bool *is_upper,
                    term_id *bound) {
    struct node node = formula_node(f, condition);
    if ((node.op != OP_LT && node.op != OP_LE) ||
        (node.arg[0] != counter && node.arg[1] != counter))
        return false;
    *is_upper = node.arg[0] == counter;
    *bound = node.arg[*is_upper];
    if ((node.op == OP_LE) == *is_upper)
        *bound = formula(f, OP_ADD, *bound, f->one);
    return formula_is_invariant(f, *bound);
}

term_id region_sizes(struct formulas *f, const struct region *region) {
    term_id sizes = f->truth;
    for (uint32_t i = 0; i < region->conditions.count; i++)
        if (formula_is_invariant(f, region->conditions.items[i]))
            sizes = formula(f, OP_AND, sizes, region->conditions.items[i]);
    return sizes;
}

/* `op` is OP_MIN or OP_MAX. */
static term_id tighter(struct builder *b, enum op op, term_id old, term_id new) {
    struct formulas *f = b->p->f;
    enum op is_tighter = op == OP_MIN ? OP_LE : OP_GE;
    term_id sizes = region_sizes(f, &b->region);
    return prover_knows(b->p, sizes, is_tighter, new, old)   ? new
           : prover_knows(b->p, sizes, is_tighter, old, new) ? old
                                                             : formula(f, op, old, new);
}

struct bounds {
    term_id first, end, sure_end;
};

/* Takes the conditions that only narrow the loop out of the list. */
static struct bounds narrowed(struct builder *b, const struct loop *loop, bool is_real) {
    struct formulas *f = b->p->f;
    id_list *conditions = &b->region.conditions;
    struct bounds bounds = {loop->first.ideal, is_real ? loop->real_end : loop->end.ideal,
                            is_real ? loop->real_end : loop->sure_end};
    for (uint32_t i = 0; i < conditions->count; i++) {
        bool is_upper;
        term_id bound;
        if (!bounds_counter(f, conditions->items[i], loop->counter, &is_upper, &bound))
            continue;
        conditions->items[i] = f->truth;
        if (!is_upper) {
            bounds.first = tighter(b, OP_MAX, bounds.first, bound);
            continue;
        }
        term_id sure_end = tighter(b, OP_MIN, bounds.sure_end, bound);
        bounds.end = sure_end == bound || bounds.end == bounds.sure_end
                         ? sure_end
                         : tighter(b, OP_MIN, bounds.end, bound);
        bounds.sure_end = sure_end;
    }
    return bounds;
}

static bool is_multiple(struct builder *b, term_id length, term_id step) {
    struct formulas *f = b->p->f;
    return prover_knows(b->p, f->truth, OP_EQ, formula(f, OP_MOD, length, step), f->zero);
}

static term_id steps_in(struct builder *b, term_id first, term_id end, term_id step) {
    struct formulas *f = b->p->f;
    term_id length = formula(f, OP_SUB, end, first);
    return is_multiple(b, length, step) ? formula(f, OP_FLOORDIV, length, step)
                                        : formula_ceiling(f, length, step);
}

static void add_axis(struct builder *b, const struct loop *loop, bool is_real) {
    struct formulas *f = b->p->f;
    struct bounds bounds = narrowed(b, loop, is_real);
    term_id step = loop->step, start = loop->first.ideal;
    if (!is_multiple(b, formula(f, OP_SUB, bounds.first, start), step))
        bounds.first = formula(f, OP_ADD, start,
                               formula(f, OP_MUL, step, steps_in(b, start, bounds.first, step)));
    /* A vector's tail is one iteration, or none. */
    if (bounds.end == bounds.sure_end && formula_is_invariant(f, bounds.first) &&
        (step != f->one || !formula_roles(f, bounds.end)) &&
        prover_knows(b->p, f->truth, OP_LE, formula(f, OP_SUB, bounds.end, bounds.first), step)) {
        substitution_add(f, &b->counters, loop->counter, bounds.first);
        VEC_PUSH(f->arena, b->region.conditions, formula(f, OP_LT, bounds.first, bounds.end));
        return;
    }
    struct rewriter outer = substitution_rewriter(f, &b->counters);
    term_id first = formula_rewrite(&outer, bounds.first);
    struct axis axis = {
        loop->counter, steps_in(b, first, formula_rewrite(&outer, bounds.end), step),
        steps_in(b, first, formula_rewrite(&outer, bounds.sure_end), step), loop->may_be_unused};
    VEC_PUSH(f->arena, b->region.axes, axis);
    term_id counter = formula(f, OP_ADD, first, formula(f, OP_MUL, step, loop->counter));
    if (counter != loop->counter)
        substitution_add(f, &b->counters, loop->counter, counter);
}

static void note_known(struct builder *b, term_id condition) {
    struct formulas *f = b->p->f;
    substitution_add(f, &b->known, condition, f->truth);
    substitution_add(f, &b->known, formula_unary(f, OP_NOT, condition), f->falsity);
}

/* One about other data than the subject's says nothing of it. */
static bool bears_on(struct formulas *f, term_id assert, term_id subject) {
    if (!(formula_roles(f, assert) & ROLE_DATA))
        return true;
    if (!(formula_roles(f, subject) & ROLE_DATA))
        return false;
    struct term_walk walk = {0};
    term_walk_add(f->arena, &walk, &f->graph->terms, assert);
    for (uint32_t i = 0; i < walk.inputs.count; i++)
        if (f->input_roles.items[walk.inputs.items[i]] == ROLE_DATA &&
            formula_mentions(f, subject, f->graph->inputs.items[walk.inputs.items[i]].term))
            return true;
    return false;
}

static void add_asserts(struct builder *b, context_list path) {
    struct formulas *f = b->p->f;
    struct rewriter known = substitution_rewriter(f, &b->known);
    for (uint32_t i = 0; i < path.count; i++) {
        const struct context *at = path.items[i];
        if (!at->loop && at->kind == CONDITION_ASSERT &&
            bears_on(f, at->condition.ideal, b->region.subject))
            formula_conjuncts(f, formula_rewrite(&known, at->condition.ideal), &b->region.asserts);
    }
}

struct region region_of(struct prover *p, const struct context *outer,
                        const struct context *context, bool is_real, term_id subject) {
    struct formulas *f = p->f;
    struct builder b = {p, .region.subject = subject};
    context_list path = context_path(p->arena, outer, context);
    bool has_asserts = false;
    for (uint32_t i = 0; i < path.count; i++) {
        has_asserts |= path.items[i]->kind == CONDITION_ASSERT;
        if (!path.items[i]->loop && path.items[i]->kind != CONDITION_ASSERT)
            formula_conjuncts(f, path.items[i]->condition.ideal, &b.region.conditions);
    }
    for (uint32_t i = 0; i < b.region.conditions.count && has_asserts; i++)
        note_known(&b, b.region.conditions.items[i]);
    for (uint32_t i = 0; i < path.count; i++) {
        const struct loop *loop = path.items[i]->loop;
        if (loop && has_asserts)
            note_known(
                &b, formula(f, OP_LT, loop->counter, is_real ? loop->real_end : loop->end.ideal));
        if (loop)
            add_axis(&b, loop, is_real);
    }
    add_asserts(&b, path);
    struct rewriter counters = substitution_rewriter(f, &b.counters);
    region_rewrite(&b.region, &counters);
    region_split_digits(p, &b.region);
    return b.region;
}

term_id region_premise(struct formulas *f, const struct region *region) {
    term_id premise = f->truth;
    for (uint32_t i = 0; i < region->axes.count; i++)
        premise = formula(f, OP_AND, premise,
                          formula_within(f, region->axes.items[i].variable, f->zero,
                                         region->axes.items[i].count));
    for (uint32_t i = 0; i < region->conditions.count; i++)
        premise = formula(f, OP_AND, premise, region->conditions.items[i]);
    for (uint32_t i = 0; i < region->asserts.count; i++)
        premise = formula(f, OP_AND, premise, region->asserts.items[i]);
    return premise;
}

bool region_mentions_axes(struct formulas *f, const struct region *region, term_id term) {
    if (!(formula_roles(f, term) & ROLE_LOOP))
        return false;
    formula_walk(f, term);
    for (uint32_t i = 0; i < region->axes.count; i++)
        if (id_set_has(&f->walk.seen, region->axes.items[i].variable))
            return true;
    return false;
}

bool region_proves(struct prover *p, const struct region *region, enum effort effort) {
    struct region loose = region_loosened(p, region, effort >= EFFORT_THOROUGH);
    term_id premise = region_premise(p->f, &loose);
    return prover_shows(p, premise, loose.subject, EFFORT_QUICK) ||
           prover_shows(p, region_premise(p->f, region), region->subject, EFFORT_QUICK) ||
           prover_shows(p, premise, loose.subject, effort) ||
           prover_shows(p, region_premise(p->f, region), region->subject, effort);
}
