/* Both graphs are written in their inputs' sources, so the names of symbols play no part. */
#include "recompiles/diff/compare.h"

#include "recompiles/run/merged_graphs.h"

struct side {
    const struct compile *compile;
    const struct member_graph *member;
    struct term_copier *copier; /* keeps its copies, since steps share their terms */
    id_list guards;             /* merged terms, by the compile's guards */
    /* By merged input: */
    uint32_t *own;
    const struct guard **pin;
    bool *used; /* by a guard or a step */
};

struct pair {
    struct analysis *analysis;
    struct merged_graphs merged;
    struct side sides[2];
    struct graph_difference result;
    bool other_shapes; /* static sizes differ, or which sizes are one and the same */
};

static struct side read_side(struct pair *p, const struct member_graph *member) {
    struct analysis *a = p->analysis;
    const struct compile *compile = member->compile;
    size_t count = p->merged.graph->inputs.count;
    struct term_copier copier =
        substitution(a->arena, &p->merged.graph->terms, &compile->graph->terms,
                     member_inputs(a->arena, &p->merged, member, NULL));
    struct side side = {compile, member, .copier = arena_copy(a->arena, &copier, sizeof copier)};
    side.own = arena_alloc(a->arena, (count + 1) * sizeof *side.own);
    side.pin = arena_alloc(a->arena, (count + 1) * sizeof(struct guard *));
    side.used = arena_alloc(a->arena, count + 1);
    for (uint32_t i = 0; i < count; i++)
        side.own[i] = NO_INPUT;
    for (uint32_t i = 0; i < compile->graph->inputs.count; i++)
        side.own[member->inputs[i]] = i;
    for (uint32_t i = 0; i < compile->guards.count; i++) {
        const struct guard *guard = &compile->guards.items[i];
        VEC_PUSH(a->arena, side.guards, term_copy(side.copier, guard->term));
        if (guard_pins(compile, guard) != NO_INPUT)
            side.pin[member->inputs[guard->inputs.items[0]]] = guard;
        for (uint32_t j = 0; guard->condition && j < guard->inputs.count; j++)
            side.used[member->inputs[guard->inputs.items[j]]] = true;
    }
    term_walk_reset(&a->walk);
    for (uint32_t i = 0; p->result.by_steps && i < compile->graph->steps.count; i++)
        graph_walk_step(a->arena, &a->walk, compile->graph, &compile->graph->steps.items[i]);
    for (uint32_t i = 0; i < a->walk.inputs.count; i++)
        side.used[member->inputs[a->walk.inputs.items[i]]] = true;
    return side;
}

static const char *symbol_of(const struct side *side, uint32_t input) {
    return side->own[input] == NO_INPUT ? NULL
                                        : compile_input(side->compile, side->own[input])->symbol;
}

static const char *name_of(const struct side *side, uint32_t input) {
    return input_key(compile_input(side->compile, side->own[input]));
}

/* A stride with no symbol of its own only follows the sizes. */
static bool is_dynamic(const struct pair *p, int index, uint32_t input) {
    const struct side *side = &p->sides[index];
    if (side->own[input] == NO_INPUT || side->pin[input])
        return false;
    const struct input *own = compile_input(side->compile, side->own[input]);
    struct source source = side->compile->sources[side->own[input]];
    bool is_passed = own->source || (p->result.by_steps && own->hint);
    bool matters =
        side->used[input] || !p->result.by_steps || p->sides[!index].own[input] != NO_INPUT;
    return is_passed && matters && !source.of_base &&
           (own->symbol || source.role == SOURCE_SIZE || source.role == SOURCE_SCALAR);
}

/* The line behind a guard, found with a call that fails it. */
static const tv_frame *origin_of(struct analysis *a, const struct compile *compile,
                                 const struct guard *guard, const struct compile *other) {
    value_list values = traced_values(a->arena, other);
    struct call call = call_with(a->arena, compile, &values, true);
    if (!call_knows(&call, &guard->inputs))
        return NULL;
    struct value *first = guard->inputs.count ? &call.values[guard->inputs.items[0]] : NULL;
    if (first && first->kind == VALUE_INT && !call_fails(a, &call, guard->term))
        first->num = int_add(&a->integers, first->num, int_small(1));
    return call_fails(a, &call, guard->term) ? blame_guard(a, &call, guard).frame : NULL;
}

static void find_over_marking(struct pair *p, int index, uint32_t input) {
    const struct side *side = &p->sides[index], *other = &p->sides[!index];
    const char *symbol = symbol_of(side, input);
    if (!symbol || symbol_of(other, input) || is_dynamic(p, index, input) ||
        !compile_input(side->compile, side->own[input])->source)
        return;
    struct over_marking found = {index, name_of(side, input), symbol, .fixed = side->pin[input]};
    for (uint32_t i = 0; i < p->result.renamings.count; i++) {
        const struct renaming *renaming = &p->result.renamings.items[i];
        if (same_text(renaming->symbols[!index], symbol) || same_text(renaming->wanted, symbol))
            found.displaced = renaming->input;
    }
    if (found.fixed)
        found.frame = origin_of(p->analysis, side->compile, found.fixed, other->compile);
    if (found.displaced)
        VEC_PUSH(p->analysis->arena, p->result.over_markings, found);
}

static void compare_inputs(struct pair *p) {
    struct arena *arena = p->analysis->arena;
    uint32_t count = p->merged.graph->inputs.count;
    for (uint32_t i = 0; i < count; i++) {
        bool dynamic[] = {is_dynamic(p, 0, i), is_dynamic(p, 1, i)};
        const char *symbols[] = {symbol_of(&p->sides[0], i), symbol_of(&p->sides[1], i)};
        const char *source = p->merged.graph->inputs.items[i].source;
        if (dynamic[0] != dynamic[1]) {
            VEC_PUSH(arena, p->result.dynamic_inputs,
                     (struct dynamic_input){dynamic[1], name_of(&p->sides[dynamic[1]], i)});
        } else if ((dynamic[0] || (!source && p->result.by_steps)) && symbols[0] && symbols[1] &&
                   !same_text(symbols[0], symbols[1])) {
            char wanted[SYMBOL_SIZE];
            if (source)
                symbol_preferred(source, wanted);
            VEC_PUSH(arena, p->result.renamings,
                     (struct renaming){name_of(&p->sides[0], i),
                                       {symbols[0], symbols[1]},
                                       source ? arena_string(arena, wanted) : NULL});
        }
    }
    for (uint32_t i = 0; i < 2 * count; i++)
        find_over_marking(p, (int)(i % 2), i / 2);
}

/* A dump need not list a static input, so a guard that undoes an over-marking may stand alone. */
static bool only_undoes_marking(const struct pair *p, int index, const struct guard *guard) {
    const struct side *side = &p->sides[index];
    for (uint32_t i = 0; i < p->result.over_markings.count && guard->inputs.count == 1; i++) {
        uint32_t input = side->member->inputs[guard->inputs.items[0]];
        if (same_text(p->result.over_markings.items[i].input, name_of(side, input)))
            return p->sides[!index].own[input] == NO_INPUT;
    }
    return false;
}

static logic_id all_guards(struct solver *solver, const struct side *side) {
    logic_id all = LOGIC_TRUE;
    for (uint32_t i = 0; i < side->guards.count; i++)
        if (side->guards.items[i])
            all = logic_and(&solver->logic, all,
                            meaning_holds(&solver->meanings, side->guards.items[i]));
    return all;
}

static bool shapes_inputs(const struct side *side, const struct guard *guard) {
    return term_node(&side->compile->graph->terms, guard->term).op == OP_EQ &&
           (guard_pins(side->compile, guard) != NO_INPUT || guard->inputs.count > 1);
}

static void find_extra_guards(struct pair *p, struct solver *solver, int index) {
    struct analysis *a = p->analysis;
    const struct side *side = &p->sides[index], *other = &p->sides[!index];
    struct id_set shared = {0};
    for (uint32_t i = 0; i < other->guards.count; i++)
        id_set_add(a->arena, &shared, other->guards.items[i]);
    value_list values = traced_values(a->arena, other->compile);
    struct call others_call = call_with(a->arena, side->compile, &values, false);
    for (uint32_t i = 0; i < side->guards.count; i++) {
        const struct guard *guard = &side->compile->guards.items[i];
        term_id term = side->guards.items[i];
        if (!guard_is_checked(guard) || (term && id_set_has(&shared, term)) ||
            only_undoes_marking(p, index, guard))
            continue;
        bool refuted =
            call_knows(&others_call, &guard->inputs) && call_fails(a, &others_call, guard->term);
        if (!refuted && term &&
            analysis_prove(a, solver, all_guards(solver, other),
                           meaning_holds(&solver->meanings, term)))
            continue;
        p->other_shapes |= shapes_inputs(side, guard);
        VEC_PUSH(
            a->arena, p->result.extra_guards,
            (struct extra_guard){index, guard, origin_of(a, side->compile, guard, other->compile)});
    }
}

/* For an input itself or `input == constant`; else NO_INPUT. */
static uint32_t input_fixed_by(const tv_graph *graph, term_id term) {
    const struct input *input = graph_input(graph, term);
    return input ? (uint32_t)(input - graph->inputs.items) : term_pins(&graph->terms, term);
}

/* The steps and asserts, but for the steps that only say that an input is fixed, which a static one
 * has no need of. */
static id_list steps_of(struct pair *p, const struct side *side) {
    const tv_graph *graph = side->compile->graph;
    id_list terms = {0};
    for (uint32_t i = 0; i < graph->steps.count; i++) {
        const struct step *step = &graph->steps.items[i];
        uint32_t input = input_fixed_by(graph, step->expr);
        if (input != NO_INPUT && side->pin[side->member->inputs[input]])
            continue;
        VEC_PUSH(p->analysis->arena, terms, term_copy(side->copier, step->expr));
        VEC_PUSH(p->analysis->arena, terms, term_copy(side->copier, step->compiled));
        for (uint32_t j = 0; j < step->given_count; j++)
            VEC_PUSH(p->analysis->arena, terms, term_copy(side->copier, step->given[j]));
        VEC_PUSH(p->analysis->arena, terms, UINT32_MAX - step->check);
    }
    for (uint32_t i = 0; i < graph->conditions.count; i++)
        if (graph->conditions.items[i].role == TV_ASSERT)
            VEC_PUSH(p->analysis->arena, terms,
                     term_copy(side->copier, graph->conditions.items[i].term));
    return terms;
}

static void compare_contents(struct pair *p) {
    const struct compile *a = p->sides[0].compile, *b = p->sides[1].compile;
    struct graph_difference *c = &p->result;
    c->other_code = a->record.code && b->record.code && !same_text(a->record.code, b->record.code);
    for (uint32_t i = 0; i < a->record.settings.count; i++) {
        struct named_text own = a->record.settings.items[i];
        const char *other = text_for(&b->record.settings, own.source);
        if (other && !same_text(own.text, other))
            VEC_PUSH(p->analysis->arena, c->settings,
                     (struct setting_difference){own.source, {own.text, other}});
    }
    if (c->by_guards_alone)
        return;
    if (!c->by_steps) {
        c->other_operations = !same_text(a->record.operations, b->record.operations);
        c->other_constants = !same_text(a->record.fingerprint, b->record.fingerprint);
        return;
    }
    id_list first = steps_of(p, &p->sides[0]), second = steps_of(p, &p->sides[1]);
    c->other_operations =
        first.count != second.count ||
        (first.count && memcmp(first.items, second.items, first.count * sizeof(term_id)) != 0);
}

static enum likeness classify(const struct pair *p) {
    const struct graph_difference *c = &p->result;
    /* Which sizes are dynamic decides which operations and steps there are. */
    if (c->dynamic_inputs.count && !(c->other_operations && (c->other_code || c->settings.count)))
        return LIKENESS_OTHER_DYNAMIC;
    if (c->other_operations || (c->other_constants && (c->other_code || !p->other_shapes)) ||
        c->graphs[0]->never_ran != c->graphs[1]->never_ran)
        return LIKENESS_DIFFERENT;
    if (c->extra_guards.count || c->settings.count)
        return LIKENESS_OTHER_GUARDS;
    return c->renamings.count ? LIKENESS_RENAMED : LIKENESS_IDENTICAL;
}

/* A frame with no tensor operations has its code recorded, and no graph to fingerprint. */
static bool has_fingerprint(const struct compile *compile) {
    return compile->record.fingerprint || compile->record.code;
}

static bool is_from_log(const struct compile *compile) {
    return compile->record.fingerprint && starts_with(compile->record.fingerprint, LOG_FINGERPRINT);
}

struct graph_difference compare_graphs(struct analysis *analysis, struct compile *a,
                                       struct compile *b) {
    struct compile *both[] = {a, b};
    struct pair p = {
        analysis, merge_graphs(analysis->arena, &(compile_list){both, 2, 2}, true),
        .result = {.graphs = {a, b}, .by_steps = !has_fingerprint(a) || !has_fingerprint(b)}};
    p.result.by_guards_alone = is_from_log(a) != is_from_log(b);
    p.result.by_steps &= !p.result.by_guards_alone;
    struct solver solver;
    solver_init(&solver, analysis->arena->escape, &p.merged.graph->terms);
    for (int i = 0; i < 2; i++)
        p.sides[i] = read_side(&p, &p.merged.members.items[i]);
    compare_inputs(&p);
    for (int i = 0; i < 2; i++)
        find_extra_guards(&p, &solver, i);
    compare_contents(&p);
    p.result.likeness = classify(&p);
    solver_destroy(&solver);
    merged_graphs_destroy(&p.merged);
    return p.result;
}
