/* Declaring a graph's inputs. */
#include "record/graph.h"

#include <math.h>

struct input *graph_input(const tv_graph *graph, tv_expr expr) {
    if (!graph || expr >= terms_count(&graph->terms))
        return NULL;
    struct node node = term_node(&graph->terms, expr);
    return node.op == OP_INPUT && node.arg[0] < graph->inputs.count
               ? &graph->inputs.items[node.arg[0]]
               : NULL;
}

const char *graph_input_key(const void *graph, uint32_t input) {
    return input_key(&((const tv_graph *)graph)->inputs.items[input]);
}

const char *graph_input_short_name(const void *graph, uint32_t input) {
    return input_short_name(&((const tv_graph *)graph)->inputs.items[input]);
}

/* Whatever holds the symbol that `source` hashes to, if that is not the input itself. */
static const char *collision_of(tv_graph *graph, const char *source, term_id self) {
    char wanted[SYMBOL_SIZE];
    symbol_preferred(source, wanted);
    term_id holder = names_find(&graph->names, wanted);
    if (!holder || holder == self)
        return NULL;
    const struct input *other = graph_input(graph, holder);
    return other ? input_key(other) : graph_string(graph, wanted);
}

static tv_expr declare(tv_graph *graph, const char *source, const char *symbol, tv_type type) {
    static const enum value_kind kinds[] = {
        [TV_INT] = VALUE_INT, [TV_FLOAT] = VALUE_FLOAT, [TV_BOOL] = VALUE_BOOL};
    if (!source && !symbol)
        graph_fail(graph, TV_INVALID, "an input needs a source or a symbol");
    if ((unsigned)type >= COUNT_OF(kinds))
        graph_fail(graph, TV_INVALID, "%d is not a type", (int)type);
    if (graph->status != TV_OK)
        return TERM_NONE;
    struct input input = {.kind = kinds[type]};
    input.term = term_input(&graph->terms, graph->inputs.count, input.kind);
    input.source = source ? graph_add_name(graph, source, input.term) : NULL;
    input.symbol = symbol ? graph_add_name(graph, symbol, input.term) : NULL;
    input.collision = source && symbol ? collision_of(graph, source, input.term) : NULL;
    VEC_PUSH(&graph->arena, graph->inputs, input);
    return graph->status == TV_OK ? input.term : TERM_NONE;
}

tv_expr tv_input(tv_graph *graph, const char *source, tv_type type) {
    GRAPH_ENTER(graph, TERM_NONE);
    char symbol[SYMBOL_SIZE];
    if (source)
        symbol_assign(&graph->symbols, &graph->names, source, symbol);
    return declare(graph, source, source ? symbol : NULL, type);
}

tv_expr tv_input_named(tv_graph *graph, const char *source, const char *symbol, tv_type type) {
    GRAPH_ENTER(graph, TERM_NONE);
    return declare(graph, source, symbol, type);
}

const char *tv_input_symbol(const tv_graph *graph, tv_expr input) {
    const struct input *found = graph_input(graph, input);
    return found ? found->symbol : NULL;
}

const char *tv_input_collision(const tv_graph *graph, tv_expr input) {
    const struct input *found = graph_input(graph, input);
    return found ? found->collision : NULL;
}

/* The constant in the input's own type, or TERM_NONE. */
static term_id of_kind(tv_graph *graph, enum value_kind kind, term_id constant) {
    struct value value = term_value(&graph->terms, constant);
    if (kind == VALUE_FLOAT && value.kind != VALUE_FLOAT)
        value = value_float(ratio_to_double(&graph->terms.integers, value.num, value.den));
    else if (kind != VALUE_FLOAT && value.kind == VALUE_FLOAT)
        return TERM_NONE;
    if (kind == VALUE_BOOL && !int_is(value.num, 0) && !int_is(value.num, 1))
        return TERM_NONE;
    value.kind = kind;
    return term_constant(&graph->terms, value);
}

enum attribute { HINT, MIN, MAX };

static tv_status set(tv_graph *graph, tv_expr expr, enum attribute attribute, tv_expr value) {
    GRAPH_ENTER(graph, tv_graph_status(graph));
    struct input *input = graph_input(graph, expr);
    if (!input)
        return graph_fail(graph, TV_INVALID, "%u is not an input of this graph", expr);
    if (!graph_owns(graph, value))
        return graph->status;
    if (term_node(&graph->terms, value).op != OP_CONSTANT)
        return graph_fail(graph, TV_INVALID, "a hint or a bound must be a constant");
    term_id constant = of_kind(graph, input->kind, value);
    if (!constant)
        return graph_fail(graph, TV_INVALID, "%.200s is %s, and this value is not",
                          input_key(input), input->kind == VALUE_BOOL ? "a bool" : "an int");
    if (attribute != HINT && input->kind == VALUE_FLOAT &&
        isnan(term_value(&graph->terms, constant).real))
        return graph_fail(graph, TV_INVALID, "a bound cannot be NaN");
    *(attribute == HINT ? &input->hint : attribute == MIN ? &input->min : &input->max) = constant;
    return TV_OK;
}

tv_status tv_input_set_hint(tv_graph *graph, tv_expr input, tv_expr value) {
    return set(graph, input, HINT, value);
}

tv_status tv_input_set_min(tv_graph *graph, tv_expr input, tv_expr value) {
    return set(graph, input, MIN, value);
}

tv_status tv_input_set_max(tv_graph *graph, tv_expr input, tv_expr value) {
    return set(graph, input, MAX, value);
}
