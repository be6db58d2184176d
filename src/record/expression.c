/* The public expression builders. */
#include "record/graph.h"

static tv_expr built(tv_graph *graph, term_id term) {
    if (!term)
        graph_fail(graph, TV_INVALID, "%s", graph->terms.problem);
    return term;
}

static tv_expr build(tv_graph *graph, enum op op, tv_expr a, tv_expr b, tv_expr c) {
    const tv_expr operands[] = {a, b, c};
    for (size_t i = 0; i < COUNT_OF(operands) && i < (size_t)operators[op].arity; i++)
        if (!graph_owns(graph, operands[i]))
            return TERM_NONE;
    return built(graph, term_make(&graph->terms, op, a, b, c));
}

static tv_expr build_spelled(tv_graph *graph, const char *spelling, enum notation notation,
                             tv_expr a, tv_expr b) {
    enum op op = operator_find(spelling, notation, -1);
    if (op != OP_NONE)
        return build(graph, op, a, b, TERM_NONE);
    graph_fail(graph, TV_INVALID, "\"%.40s\" is not a %s operator", spelling,
               notation == NOTATION_INFIX ? "binary" : "unary");
    return TERM_NONE;
}

tv_expr tv_expr_int(tv_graph *graph, int64_t value) {
    GRAPH_ENTER(graph, TERM_NONE);
    return term_constant(&graph->terms, value_int(int_from(&graph->terms.integers, value)));
}

tv_expr tv_expr_float(tv_graph *graph, double value) {
    GRAPH_ENTER(graph, TERM_NONE);
    return term_constant(&graph->terms, value_float(value));
}

tv_expr tv_expr_bool(tv_graph *graph, bool value) {
    GRAPH_ENTER(graph, TERM_NONE);
    return term_constant(&graph->terms, value_bool(value));
}

tv_expr tv_expr_unary(tv_graph *graph, const char *op, tv_expr operand) {
    GRAPH_ENTER(graph, TERM_NONE);
    return build_spelled(graph, op, NOTATION_PREFIX, operand, TERM_NONE);
}

tv_expr tv_expr_binary(tv_graph *graph, tv_expr left, const char *op, tv_expr right) {
    GRAPH_ENTER(graph, TERM_NONE);
    return build_spelled(graph, op, NOTATION_INFIX, left, right);
}

tv_expr tv_expr_if(tv_graph *graph, tv_expr condition, tv_expr then, tv_expr otherwise) {
    GRAPH_ENTER(graph, TERM_NONE);
    return build(graph, OP_IF, condition, then, otherwise);
}

tv_expr tv_expr_call(tv_graph *graph, const char *function, const tv_expr *arguments,
                     size_t count) {
    GRAPH_ENTER(graph, TERM_NONE);
    if (!is_function_name(function)) {
        graph_fail(graph, TV_INVALID, "\"%.100s\" cannot name a function", function);
        return TERM_NONE;
    }
    for (size_t i = 0; i < count; i++)
        if (!graph_owns(graph, arguments[i]))
            return TERM_NONE;
    return built(graph, term_call(&graph->terms, function, arguments, count));
}

tv_expr tv_expr_parse(tv_graph *graph, const char *text) {
    GRAPH_ENTER(graph, TERM_NONE);
    term_id term = parse_expression(&graph->parser, text);
    if (!term)
        graph_fail(graph, TV_INVALID, "column %zu: %s", graph->parser.column,
                   graph->parser.problem);
    return term;
}
