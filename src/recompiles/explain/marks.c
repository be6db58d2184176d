#include "recompiles/explain/marks.h"

#include "dump/claims.h"
#include "recompiles/explain/origin.h"

bool is_in_users_hands(const struct function *function, const char *source) {
    for (uint32_t i = 0; i < function->compiles.count; i++) {
        const struct compile *compile = function->compiles.items[i];
        if (compile->record.called_by != CALLED_BY_PROGRAM ||
            (!compile->never_ran && input_named(compile->graph, source) == NO_INPUT))
            return false;
    }
    return true;
}

static bool is_pinned(const struct compile *compile, uint32_t input) {
    for (uint32_t i = 0; i < compile->guards.count; i++)
        if (guard_pins(compile, &compile->guards.items[i]) == input)
            return true;
    return false;
}

bool is_shown_dynamic(const struct function *function, const char *source) {
    bool is_shown = false;
    for (uint32_t i = 0; i < function->compiles.count; i++) {
        const struct compile *compile = function->compiles.items[i];
        uint32_t input = input_named(compile->graph, source);
        if (input == NO_INPUT || !compile_input(compile, input)->symbol)
            continue;
        if (compile->never_ran || is_pinned(compile, input))
            return false;
        is_shown = true;
    }
    return is_shown;
}

static bool is_on_layout(const struct compile *compile, const struct guard *guard) {
    for (uint32_t i = 0; i < guard->inputs.count; i++)
        if (source_is_layout(compile->sources[guard->inputs.items[i]]))
            return true;
    return false;
}

/* As `n == 1` or `2 <= n`, which every size has. */
static bool is_about_zero_or_one(const struct term_table *terms, term_id condition) {
    struct node node = term_node(terms, condition);
    for (int side = 0; side < 2 && operators[node.op].precedence == PREC_COMPARE; side++) {
        if (term_node(terms, node.arg[side]).op != OP_CONSTANT ||
            term_node(terms, node.arg[!side]).op != OP_INPUT)
            continue;
        struct value bound = term_value(terms, node.arg[side]);
        return bound.kind == VALUE_INT && (int_is(bound.num, 0) || int_is(bound.num, 1) ||
                                           (int_is(bound.num, 2) && node.op != OP_EQ));
    }
    return false;
}

static bool graph_asks_about(struct arena *arena, const struct compile *compile, uint32_t input) {
    const tv_graph *graph = compile->graph;
    struct term_walk by_program = {0}, by_backend = {0};
    for (const struct step *step = graph->steps.items;
         step && step < graph->steps.items + graph->steps.count; step++) {
        bool in_backend = step->stage && stage_part(step->stage) != PART_TRACER;
        if (step_is_decision(graph, step) && (in_backend || !step->internal))
            term_walk_add(arena, in_backend ? &by_backend : &by_program, &graph->terms, step->expr);
    }
    term_id size = graph->inputs.items[input].term;
    if (id_set_has(&by_program.seen, size))
        return true;
    for (uint32_t i = 0; graph->inputs.items[input].symbol && i < compile->guards.count; i++) {
        const struct guard *guard = &compile->guards.items[i];
        bool is_backends = guard->inputs.count == 1 && id_set_has(&by_backend.seen, size);
        if (guard_is_checked(guard) && guard_mentions(guard, input) && !is_backends &&
            !is_on_layout(compile, guard) && !is_about_zero_or_one(&graph->terms, guard->term))
            return true;
    }
    return false;
}

bool is_asked_about(struct arena *arena, const struct function *function, const char *source) {
    for (uint32_t i = 0; i < function->compiles.count; i++) {
        const struct compile *compile = function->compiles.items[i];
        uint32_t input = input_named(compile->graph, source);
        if (input != NO_INPUT && graph_asks_about(arena, compile, input))
            return true;
    }
    return false;
}
