/* How the inputs that have no range move with those that have. */
#include "recompiles/cover/kinds.h"
#include "recompiles/cover/scenario_builder.h"
#include "recompiles/run/strides.h"

#include <stdlib.h>

static void add_relations(struct scenario_builder *b, term_id equation) {
    struct node node = term_node(b->terms, equation);
    for (int side = 0; side < 2; side++) {
        struct node input = term_node(b->terms, node.arg[side]);
        if (node.op == OP_AND)
            add_relations(b, node.arg[side]);
        else if (node.op == OP_EQ && input.op == OP_INPUT)
            VEC_PUSH(b->analysis->arena, b->relations,
                     (struct relation){input.arg[0], node.arg[!side]});
        else if (node.op != OP_EQ)
            return;
    }
}

static bool moves(const struct scenario_builder *b, uint32_t input) {
    enum input_role role = b->scenario.roles[input];
    return role == INPUT_RANGED || role == INPUT_FOLLOWS || role == INPUT_FREE;
}

static bool may_follow(const struct scenario_builder *b, uint32_t input) {
    return !moves(b, input) && b->scenario.roles[input] != INPUT_ABSENT;
}

static void add_assumed_relations(struct scenario_builder *b, const id_list *assumptions) {
    for (uint32_t i = 0; i < assumptions->count; i++)
        add_relations(b, assumptions->items[i]);
    for (uint32_t i = 0; i < b->relations.count; i++) {
        struct relation relation = b->relations.items[i];
        if (may_follow(b, relation.input) && term_node(b->terms, relation.expr).op == OP_CONSTANT) {
            b->scenario.roles[relation.input] = INPUT_FOLLOWS;
            b->scenario.terms[relation.input] = relation.expr;
        }
    }
}

static void add_stride_relation(struct scenario_builder *b, uint32_t input) {
    const struct value_origin *origin = &b->origins[input];
    struct stride_rule rule;
    if (!origin->member ||
        !stride_rule_of(b->analysis->arena, origin->member->compile, origin->input, &rule))
        return;
    term_id one = term_constant(b->terms, value_int(int_small(1)));
    term_id product = term_constant(b->terms, value_int(int_small(rule.unit)));
    for (uint32_t i = 0; i < rule.sizes.count; i++) {
        uint32_t size = origin->member->inputs[rule.sizes.items[i]];
        term_id factor =
            term_make(b->terms, OP_MAX, one, b->merged->graph->inputs.items[size].term, 0);
        for (uint32_t j = 0; j < b->scenario.axes.count; j++)
            if (b->scenario.axes.items[j].input == size && b->scenario.axes.items[j].span.low > 0)
                factor = b->merged->graph->inputs.items[size].term;
        product = product == one ? factor : term_make(b->terms, OP_MUL, product, factor, 0);
    }
    VEC_PUSH(b->analysis->arena, b->relations, (struct relation){input, product});
}

/* An equation of another graph counts if the traced call meets it, or if the call's own graph
 * lacks one of its inputs, which then comes from there. */
static bool is_traced_relation(struct scenario_builder *b, const struct member_graph *member,
                               const struct guard *guard, term_id equation) {
    for (uint32_t i = 0; i < guard->inputs.count; i++)
        if (member == b->traced ||
            b->origins[member->inputs[guard->inputs.items[i]]].member == member)
            return true;
    term_id traced = term_substitute(b->analysis, b->terms, b->terms, equation, b->traced_terms);
    analysis_focus(b->analysis, b->terms, NULL);
    return traced && outcome_is_true(evaluate(&b->analysis->evaluator, traced));
}

static void add_guard_relations(struct scenario_builder *b, const struct member_graph *member) {
    const struct compile *compile = member->compile;
    const term_id *inputs = member_inputs(b->analysis->arena, b->merged, member, NULL);
    for (uint32_t i = 0; i < compile->guards.count; i++) {
        const struct guard *guard = &compile->guards.items[i];
        if (guard->inputs.count < 2 || term_node(&compile->graph->terms, guard->term).op != OP_EQ)
            continue;
        term_id equation =
            term_substitute(b->analysis, b->terms, &compile->graph->terms, guard->term, inputs);
        if (equation && is_traced_relation(b, member, guard, equation))
            add_relations(b, equation);
    }
}

/* As a mask does with its tokens, though no guard need say so. */
static bool changed_together(struct scenario_builder *b, uint32_t input, uint32_t ranged) {
    int64_t first = -1;
    bool changed = false;
    for (uint32_t i = 0; i < b->merged->members.count; i++) {
        int64_t own = traced_size(b->merged, i, input), other = traced_size(b->merged, i, ranged);
        if (own < 0 || other < 0 ||
            (i != b->traced->index && is_other_kind_of_call(b->merged, i, ranged)))
            continue;
        if (own != other)
            return false;
        first = first < 0 ? own : first;
        changed |= own != first;
    }
    return changed;
}

/* PyTorch often states an equation as two bounds. Gives the input in the other, or TERM_NONE. */
static term_id bounded_both_ways(struct scenario_builder *b, uint32_t input, uint32_t ranged) {
    const struct compile *traced = b->traced->compile;
    uint32_t own = input_named(traced->graph, graph_input_key(b->merged->graph, input));
    uint32_t other = input_named(traced->graph, graph_input_key(b->merged->graph, ranged));
    int64_t value = traced_size(b->merged, b->traced->index, input);
    int64_t others = traced_size(b->merged, b->traced->index, ranged);
    if (value < 0 || others < 0 || !compile_input(traced, own)->symbol)
        return TERM_NONE;
    struct call call = call_traced(b->analysis->arena, traced);
    for (int64_t offset = -1; offset <= 1; offset += 2) {
        call.values[own] = value_int(int_small(value + offset));
        bool is_bounded = false;
        for (const struct guard *guard = traced->guards.items;
             !is_bounded && guard < traced->guards.items + traced->guards.count; guard++)
            is_bounded = guard->inputs.count == 2 && guard_mentions(guard, own) &&
                         guard_mentions(guard, other) &&
                         term_node(&traced->graph->terms, guard->term).op == OP_LE &&
                         call_fails(b->analysis, &call, guard->term);
        if (!is_bounded)
            return TERM_NONE;
    }
    term_id term = b->merged->graph->inputs.items[ranged].term;
    return value == others ? term
                           : term_make(b->terms, value < others ? OP_SUB : OP_ADD, term,
                                       term_integer(b->terms, llabs(value - others)), 0);
}

static void add_observed_relations(struct scenario_builder *b) {
    for (uint32_t i = 0; i < b->input_count; i++)
        for (uint32_t j = 0; b->scenario.roles[i] == INPUT_KEPT && j < b->scenario.axes.count;
             j++) {
            uint32_t ranged = b->scenario.axes.items[j].input;
            const struct value_origin *origin = &b->origins[i];
            if (origin->member->compile->sources[origin->input].role == SOURCE_STRIDE)
                continue;
            term_id term = changed_together(b, i, ranged)
                               ? b->merged->graph->inputs.items[ranged].term
                               : bounded_both_ways(b, i, ranged);
            if (term)
                VEC_PUSH(b->analysis->arena, b->relations, (struct relation){i, term});
        }
}

/* Gives an input the relation if that reaches a range, through those that have one already. */
static bool adopt(struct scenario_builder *b, struct relation relation, term_id *definitions) {
    if (!may_follow(b, relation.input))
        return false;
    bool reaches_range = false;
    const id_list *inputs = analysis_inputs(b->analysis, b->terms, relation.expr);
    for (uint32_t i = 0; i < inputs->count; i++) {
        if (inputs->items[i] == relation.input)
            return false;
        reaches_range |= moves(b, inputs->items[i]);
    }
    if (reaches_range) {
        b->scenario.roles[relation.input] = INPUT_FOLLOWS;
        definitions[relation.input] = relation.expr;
    }
    return reaches_range;
}

/* Writes an input in the axes. One that is met again on the way keeps its traced value. */
static void resolve(struct scenario_builder *b, uint32_t input, term_id *definitions) {
    term_id definition = definitions[input];
    if (!definition)
        return;
    definitions[input] = TERM_NONE;
    const id_list *found = analysis_inputs(b->analysis, b->terms, definition);
    uint32_t count = found->count;
    const uint32_t *inputs = arena_copy(b->analysis->arena, found->items, count * sizeof *inputs);
    for (uint32_t i = 0; i < count; i++)
        resolve(b, inputs[i], definitions);
    b->scenario.terms[input] =
        term_substitute(b->analysis, b->terms, b->terms, definition, b->scenario.terms);
}

static int64_t bound_or(const tv_graph *graph, term_id bound, int64_t otherwise) {
    integer value = bound ? term_value(&graph->terms, bound).num : int_small(otherwise);
    return int_is_small(value) && llabs(int_small_value(value)) <= OPEN_END ? int_small_value(value)
                                                                            : otherwise;
}

/* Lets loose the first integer that still has no value. */
static bool free_an_input(struct scenario_builder *b) {
    for (int strides = 0; strides < 2; strides++)
        for (uint32_t i = 0; i < b->input_count; i++) {
            const struct value_origin *origin = &b->origins[i];
            if (b->scenario.roles[i] != INPUT_KEPT || b->scenario.terms[i] ||
                b->merged->graph->inputs.items[i].kind != VALUE_INT ||
                (origin->member->compile->sources[origin->input].role == SOURCE_STRIDE) != strides)
                continue;
            const tv_graph *graph = origin->member->compile->graph;
            const struct input *input = &graph->inputs.items[origin->input];
            struct span span = {bound_or(graph, input->min, -OPEN_END),
                                bound_or(graph, input->max, OPEN_END)};
            VEC_PUSH(b->analysis->arena, b->scenario.axes, (struct axis){i, span});
            b->scenario.roles[i] = INPUT_FREE;
            b->scenario.terms[i] = b->merged->graph->inputs.items[i].term;
            return true;
        }
    return false;
}

void follow_relations(struct scenario_builder *b, const id_list *assumptions) {
    add_assumed_relations(b, assumptions);
    for (uint32_t i = 0; i < b->input_count; i++)
        add_stride_relation(b, i);
    add_guard_relations(b, b->traced);
    for (uint32_t i = 0; i < b->scenario.pool.count; i++)
        if (pool_member(b, i) != b->traced)
            add_guard_relations(b, pool_member(b, i));
    add_observed_relations(b);
    term_id *definitions = arena_alloc(b->analysis->arena, (b->input_count + 1) * sizeof(term_id));
    uint32_t first_open = 0;
    for (bool changed = true; changed;) {
        changed = false;
        while (first_open < b->relations.count &&
               !may_follow(b, b->relations.items[first_open].input))
            first_open++;
        for (uint32_t i = first_open; i < b->relations.count && !changed; i++)
            changed = adopt(b, b->relations.items[i], definitions);
        changed = changed || free_an_input(b);
    }
    for (uint32_t i = 0; i < b->input_count; i++)
        resolve(b, i, definitions);
}
