/* Every earlier graph rejected the call. The one that came closest says most about why. */
#include "recompiles/explain/explain.h"

#include <stdlib.h>

enum { MAX_INFERRED_LOOKUPS = 64, MAX_BLAMED = 8 };

struct candidate {
    const struct compile *compile; /* NULL if its dump is missing */
    const struct lookup *lookup;
    uint32_t age;
    struct call call;
    VEC(const struct guard *) failing;
    rejection_list rejections;
};

static bool changed_rank(const struct lookup *lookup, const char *tensor) {
    for (uint32_t i = 0; i < lookup->other_guards.count; i++)
        if (same_text(lookup->other_guards.items[i].about, "rank") &&
            same_text(lookup->other_guards.items[i].source, tensor))
            return true;
    return false;
}

static bool rejects(struct analysis *a, const struct candidate *c, const struct guard *guard) {
    bool lacks_base = false;
    for (uint32_t i = 0; i < guard->inputs.count; i++) {
        struct source source = c->compile->sources[guard->inputs.items[i]];
        if (changed_rank(c->lookup, source.owner))
            return false;
        lacks_base |= source.of_base && !c->call.known[guard->inputs.items[i]];
    }
    /* Any other value that the call lacks is behind a guard that is not about shapes. */
    return call_knows(&c->call, &guard->inputs) ? call_fails(a, &c->call, guard->term) : lacks_base;
}

static void find_failing(struct analysis *a, struct candidate *c, const value_list *values,
                         bool inferred) {
    c->call = call_with(a->arena, c->compile, values, inferred);
    for (uint32_t i = 0; i < c->compile->guards.count; i++) {
        const struct guard *guard = &c->compile->guards.items[i];
        if (guard_is_checked(guard) && rejects(a, c, guard))
            VEC_PUSH(a->arena, c->failing, guard);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < c->failing.count; i++)
        if (!guard_is_consequence(a, &c->call, c->failing.items[i]))
            c->failing.items[kept++] = c->failing.items[i];
    c->failing.count = kept ? kept : c->failing.count;
}

/* Whatever else would let such a call in, a size of 0 or 1 still gets a graph of its own. */
static struct rejection blame(struct analysis *a, const struct call *call,
                              const struct guard *guard, uint32_t *searches) {
    struct rejection r = blame_within(a, call, guard, searches);
    if (r.to_zero_or_one && r.cause >= CAUSE_BACKEND && r.cause != CAUSE_LAYOUT &&
        r.cause != CAUSE_ZERO_ONE) {
        r.cause = CAUSE_ZERO_ONE;
        r.step = NULL;
        r.frame = NULL;
    }
    return r;
}

/* The guards of `next` that are about an input of the rejecting one, in order. */
static id_list guards_sharing_input(struct arena *arena, const struct rejection *r,
                                    const struct compile *next) {
    id_list sharing = {0};
    for (uint32_t i = 0; i < r->guard->inputs.count; i++) {
        const char *name = input_key(compile_input(r->call.compile, r->guard->inputs.items[i]));
        uint32_t input = input_named(next->graph, name);
        for (uint32_t j = 0; input != NO_INPUT && j < next->links[input].guards.count; j++)
            VEC_PUSH(arena, sharing, next->links[input].guards.items[j]);
    }
    id_list_sort(&sharing);
    return sharing;
}

/* Making the size dynamic would not have helped if the graph that did so rejects the earlier call.
 * Then the cause is whatever that graph decided. */
static void look_ahead(struct analysis *a, struct rejection *r, const struct call *back,
                       uint32_t *searches) {
    const struct compile *next = back->compile;
    id_list sharing = guards_sharing_input(a->arena, r, next);
    for (uint32_t i = 0; *searches && i < sharing.count; i++) {
        const struct guard *guard = &next->guards.items[sharing.items[i]];
        if (!guard_is_checked(guard) || !call_knows(back, &guard->inputs) ||
            !call_fails(a, back, guard->term))
            continue;
        struct rejection deeper = blame(a, back, guard, searches);
        if (deeper.cause < r->cause && deeper.cause < CAUSE_ZERO_ONE) {
            r->cause = deeper.cause;
            r->step = deeper.step;
            r->step_of = next;
            r->frame = deeper.frame;
        }
    }
}

/* A branch that compares a dynamic size with a static one guards the first, though the program
 * takes the same side once both are dynamic. */
static void excuse_decisions(struct analysis *a, rejection_list *list, const struct call *back) {
    bool has_static = false;
    for (uint32_t i = 0; i < list->count; i++)
        has_static |= list->items[i].cause == CAUSE_STATIC;
    if (!has_static || !back->compile->record.is_present || !call_is_accepted(a, back))
        return;
    for (uint32_t i = 0; i < list->count; i++) {
        struct rejection *r = &list->items[i];
        if (r->cause == CAUSE_BRANCH || r->cause == CAUSE_BACKEND || r->cause == CAUSE_OPERATOR)
            *r = (struct rejection){CAUSE_STATIC, r->call, r->guard, .step_of = r->step_of};
    }
}

static void insert_by_cause(struct arena *arena, rejection_list *list, struct rejection r) {
    VEC_PUSH(arena, *list, r);
    uint32_t at = list->count - 1;
    for (; at > 0 && list->items[at - 1].cause > r.cause; at--)
        list->items[at] = list->items[at - 1];
    list->items[at] = r;
}

static void blame_candidate(struct analysis *a, struct candidate *c, const struct compile *next) {
    for (uint32_t i = 0; i < c->lookup->other_guards.count; i++) {
        const struct other_guard *other = &c->lookup->other_guards.items[i];
        enum cause cause = same_text(other->about, "rank")        ? CAUSE_RANK
                           : same_text(other->about, "parameter") ? CAUSE_STATIC
                                                                  : CAUSE_NOT_SHAPES;
        insert_by_cause(a->arena, &c->rejections,
                        (struct rejection){cause, c->call, .other = other,
                                           .frame = other->frame.file ? &other->frame : NULL});
    }
    rejection_list found = {0};
    struct call back = {0}; /* the earlier graph's traced call, as the next graph sees it */
    if (next && c->compile) {
        value_list earlier = traced_values(a->arena, c->compile);
        back = call_with(a->arena, next, &earlier, false);
    }
    /* Static sizes may fail by the thousand, and must not use up the searches of the others. */
    uint32_t searches[2] = {MOST_EXAMINED_GUARDS, MOST_EXAMINED_GUARDS},
             ahead = MOST_EXAMINED_GUARDS;
    for (uint32_t i = 0; i < c->failing.count; i++) {
        const struct guard *guard = c->failing.items[i];
        struct rejection r =
            blame(a, &c->call, guard, &searches[is_static_size(c->compile, guard)]);
        if (back.compile &&
            (r.cause == CAUSE_STATIC || r.cause == CAUSE_DUCK || r.cause == CAUSE_ZERO_ONE))
            look_ahead(a, &r, &back, &ahead);
        VEC_PUSH(a->arena, found, r);
    }
    if (back.compile)
        excuse_decisions(a, &found, &back);
    for (uint32_t i = 0; i < found.count; i++)
        insert_by_cause(a->arena, &c->rejections, found.items[i]);
}

static int compare(uint32_t a, uint32_t b) {
    return (a > b) - (a < b);
}

/* With no dump and no failure noted, a graph says nothing. */
static uint32_t distance(const struct candidate *c) {
    return c->compile || c->lookup->other_guards.count ? c->lookup->other_guards.count : UINT32_MAX;
}

static uint32_t unavoidable(const struct candidate *c) {
    return c->rejections.count && !cause_is_avoidable(c->rejections.items[0].cause);
}

static int by_closeness(const void *first, const void *second) {
    const struct candidate *a = first, *b = second;
    const int orders[] = {compare(distance(a), distance(b)), compare(!a->compile, !b->compile),
                          compare(unavoidable(a), unavoidable(b)),
                          compare(a->failing.count, b->failing.count), compare(a->age, b->age)};
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

struct recompile explain_call(struct analysis *a, const struct function *function, uint32_t earlier,
                              const struct failed_call *failed, const struct compile *next) {
    static const struct lookup no_lookup;
    struct recompile result = {.compile = next, .inferred = !failed->lookups.count};
    value_list values = result.inferred && next ? traced_values(a->arena, next) : failed->values;
    VEC(struct candidate) candidates = {0};
    for (uint32_t i = 0; i < failed->lookups.count; i++) {
        const struct lookup *lookup = &failed->lookups.items[i];
        const struct compile *tried = compile_with_id(&function->compiles, earlier, lookup->graph);
        uint32_t age = 0;
        while (age < earlier && function->compiles.items[earlier - 1 - age] != tried)
            age++;
        VEC_PUSH(a->arena, candidates, (struct candidate){tried, lookup, .age = age});
    }
    for (uint32_t age = 0; result.inferred && age < earlier && age < MAX_INFERRED_LOOKUPS; age++) {
        const struct compile *tried = function->compiles.items[earlier - 1 - age];
        if (!tried->never_ran)
            VEC_PUSH(a->arena, candidates, (struct candidate){tried, &no_lookup, .age = age});
    }
    if (!(result.graphs_tried = candidates.count))
        return result;
    for (uint32_t i = 0; i < candidates.count; i++)
        if (candidates.items[i].compile)
            find_failing(a, &candidates.items[i], &values, result.inferred);
    qsort(candidates.items, candidates.count, sizeof *candidates.items, by_closeness);
    uint32_t blamed = candidates.count < MAX_BLAMED ? candidates.count : MAX_BLAMED;
    for (uint32_t i = 0; i < blamed; i++)
        blame_candidate(a, &candidates.items[i], next);
    qsort(candidates.items, blamed, sizeof *candidates.items, by_closeness);
    const struct candidate *nearest = &candidates.items[0];
    result.nearest = nearest->compile ? nearest->compile->label : nearest->lookup->graph;
    result.rejections = nearest->rejections;
    return result;
}
