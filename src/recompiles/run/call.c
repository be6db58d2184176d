#include "recompiles/run/call.h"

enum { MAX_EQUATION_CHAIN = 4 };

struct call call_traced(struct arena *arena, const struct compile *compile) {
    const tv_graph *graph = compile->graph;
    size_t count = graph->inputs.count;
    struct call call = {compile, arena_alloc(arena, (count + 1) * sizeof *call.values),
                        arena_alloc(arena, (count + 1) * sizeof *call.known)};
    for (uint32_t i = 0; i < count; i++) {
        term_id hint = graph->inputs.items[i].hint;
        call.known[i] = hint != TERM_NONE;
        call.values[i] = hint ? term_value(&graph->terms, hint) : value_int(int_small(0));
    }
    return call;
}

struct call call_with(struct arena *arena, const struct compile *compile, const value_list *values,
                      bool others_as_traced) {
    struct call call = call_traced(arena, compile);
    if (!others_as_traced)
        memset(call.known, 0, compile->graph->inputs.count * sizeof *call.known);
    for (uint32_t i = 0; i < values->count; i++) {
        uint32_t input = input_named(compile->graph, values->items[i].source);
        struct value value = values->items[i].value;
        if (input == NO_INPUT)
            continue;
        /* JSON does not tell 2.0 from 2. */
        if (compile_input(compile, input)->kind == VALUE_FLOAT && value.kind == VALUE_INT &&
            int_is_small(value.num))
            value = value_float((double)int_small_value(value.num));
        call.values[input] = value;
        call.known[input] = true;
    }
    return call;
}

value_list traced_values(struct arena *arena, const struct compile *compile) {
    const tv_graph *graph = compile->graph;
    value_list values = {0};
    for (uint32_t i = 0; i < graph->inputs.count; i++) {
        const struct input *input = &graph->inputs.items[i];
        if (input->hint)
            VEC_PUSH(
                arena, values,
                (struct named_value){input_key(input), term_value(&graph->terms, input->hint)});
    }
    return values;
}

void call_assign(struct call *call, const struct call *from) {
    size_t count = call->compile->graph->inputs.count;
    memcpy(call->values, from->values, count * sizeof *call->values);
    memcpy(call->known, from->known, count * sizeof *call->known);
}

bool call_knows(const struct call *call, const id_list *inputs) {
    for (uint32_t i = 0; i < inputs->count; i++)
        if (!call->known[inputs->items[i]])
            return false;
    return true;
}

bool call_changes(const struct call *call, uint32_t input) {
    term_id hint = compile_input(call->compile, input)->hint;
    return !hint || !call->known[input] ||
           values_differ(call->values[input], term_value(&call->compile->graph->terms, hint));
}

static void focus(struct analysis *a, const struct call *call) {
    const tv_graph *graph = call->compile->graph;
    analysis_focus_on_call(a, &graph->terms, call->values, graph->inputs.count);
}

static struct outcome evaluate_on(struct analysis *a, const struct call *call, term_id term) {
    focus(a, call);
    return evaluate(&a->evaluator, term);
}

bool call_passes(struct analysis *a, const struct call *call, term_id condition) {
    return outcome_is_true(evaluate_on(a, call, condition));
}

bool call_fails(struct analysis *a, const struct call *call, term_id condition) {
    return outcome_is_false(evaluate_on(a, call, condition));
}

bool call_is_accepted(struct analysis *a, const struct call *call) {
    for (uint32_t i = 0; i < call->compile->guards.count; i++) {
        const struct guard *guard = &call->compile->guards.items[i];
        if (!call_knows(call, &guard->inputs) || !call_passes(a, call, guard->term))
            return false;
    }
    return !call->compile->never_ran;
}

/* Solves a failing equation for a side that is an input which has not moved yet. */
static bool restore(struct analysis *a, struct call *call, const struct guard *equation,
                    const struct guard *moved) {
    const struct term_table *terms = &call->compile->graph->terms;
    struct node node = term_node(terms, equation->term);
    if (node.op != OP_EQ || equation->inputs.count < 2 || !call_fails(a, call, equation->term))
        return false;
    for (int side = 0; side < 2; side++) {
        struct node free = term_node(terms, node.arg[side]);
        if (free.op != OP_INPUT || guard_mentions(moved, free.arg[0]) ||
            call_changes(call, free.arg[0]))
            continue;
        struct outcome other = evaluate_on(a, call, node.arg[!side]);
        if (other.status != OUTCOME_EXACT || other.value.kind != call->values[free.arg[0]].kind)
            return false;
        call->values[free.arg[0]] = value_copy(&a->integers, other.value);
        return true;
    }
    return false;
}

void call_follow_equations(struct analysis *a, struct call *call, const struct guard *moved) {
    bool changed = true;
    for (int pass = 0; changed && pass < MAX_EQUATION_CHAIN; pass++) {
        changed = false;
        for (uint32_t i = 0; i < call->compile->guards.count; i++)
            if (&call->compile->guards.items[i] != moved)
                changed |= restore(a, call, &call->compile->guards.items[i], moved);
    }
}

static bool breaks_in_focus(struct analysis *a, const struct call *call, const struct step *step) {
    for (uint32_t i = 0; i < step->given_count; i++)
        if (!outcome_is_true(evaluate(&a->evaluator, step->given[i])))
            return false;
    struct outcome expr = evaluate(&a->evaluator, step->expr);
    struct outcome compiled = evaluate(&a->evaluator, step->compiled);
    if (expr.status != OUTCOME_EXACT ||
        (compiled.status != OUTCOME_EXACT && compiled.status != OUTCOME_RAISES))
        return false;
    if (compiled.status == OUTCOME_EXACT &&
        (step->check ? value_truth(expr.value) == value_truth(compiled.value)
                     : !values_differ(expr.value, compiled.value)))
        return false;
    term_walk_reset(&a->walk);
    graph_walk_step(a->arena, &a->walk, call->compile->graph, step);
    return call_knows(call, &a->walk.inputs);
}

bool call_breaks(struct analysis *a, const struct call *call, const struct step *step) {
    focus(a, call);
    return breaks_in_focus(a, call, step);
}

const struct step *call_next_broken(struct analysis *a, const struct call *call,
                                    const struct step *after) {
    const tv_graph *graph = call->compile->graph;
    focus(a, call);
    for (size_t i = after ? (size_t)(after - graph->steps.items) + 1 : 0; i < graph->steps.count;
         i++)
        if (breaks_in_focus(a, call, &graph->steps.items[i]))
            return &graph->steps.items[i];
    return NULL;
}
