#include "failures/early_exits.h"

#include "base/clock.h"
#include "check/result.h"
#include "failures/graph_copy.h"

static bool is_constant_of_sign(const struct term_table *terms, term_id term, bool negative_too) {
    if (term_node(terms, term).op != OP_CONSTANT || !value_is_integer(term_value(terms, term)))
        return false;
    int sign = int_sign(term_value(terms, term).num);
    return sign > 0 || (negative_too && sign < 0);
}

static bool is_float_leaf(const struct term_table *terms, term_id term) {
    struct node node = term_node(terms, term);
    return (node.op == OP_INPUT && node.arg[1] == VALUE_FLOAT) ||
           (node.op == OP_CONSTANT && term_value(terms, term).kind == VALUE_FLOAT);
}

/* An integer too large for a float does not count: a slice that needs it fails its replay. */
static bool may_raise(const struct term_table *terms, struct node node, bool has_floats) {
    switch (node.op) {
    case OP_DIV:
    case OP_FLOORDIV:
    case OP_MOD:
        return !is_constant_of_sign(terms, node.arg[1], true);
    case OP_INT:
    case OP_ROUND:
    case OP_FLOOR:
    case OP_CEIL:
    case OP_TRUNC:
        return has_floats;
    case OP_CONSTANT:
    case OP_INPUT:
    case OP_IF:
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_NEGATE:
    case OP_PLUS:
    case OP_MIN:
    case OP_MAX:
    case OP_SYM_MIN:
    case OP_SYM_MAX:
    case OP_ABS:
    case OP_FLOAT:
    case OP_BOOL:
        return false;
    default:
        return operators[node.op].precedence > PREC_COMPARE;
    }
}

bool step_may_end_run(struct arena *arena, const tv_graph *graph, const struct step *step) {
    if (step->check || step->internal)
        return step->check;
    struct arena scratch = {.escape = arena->escape};
    struct term_walk walk = {0};
    term_walk_add(&scratch, &walk, &graph->terms, step->expr);
    bool has_floats = false, raises = false;
    for (uint32_t i = 0; i < walk.terms.count; i++)
        has_floats |= is_float_leaf(&graph->terms, walk.terms.items[i]);
    for (uint32_t i = 0; i < walk.terms.count; i++)
        raises |=
            may_raise(&graph->terms, term_node(&graph->terms, walk.terms.items[i]), has_floats);
    arena_clear(&scratch);
    return raises;
}

/* `bool(expr) or True` differs from True just where `expr` raises. */
static bool never_raises(struct arena *arena, const tv_graph *graph, term_id expr, double seconds) {
    struct arena scratch = {.escape = arena->escape};
    struct graph_copy copy = graph_copy_begin(&scratch, graph, NULL);
    graph_copy_facts(&copy);
    tv_expr value = graph_copy_term(&copy, expr), yes = tv_expr_bool(copy.to, true);
    tv_expr probe = tv_expr_binary(copy.to, tv_expr_call(copy.to, "bool", &value, 1), "or", yes);
    tv_graph_step(copy.to, &(tv_step){.expr = yes, .compiled = probe, .internal = true});
    tv_result *result = tv_check(copy.to, &(tv_options){.timeout = seconds});
    bool proved = tv_result_verdict(result) != TV_ERROR && !result->model &&
                  !result->undecided.count && result->acceptance == ACCEPTS_SOME;
    tv_result_destroy(result);
    tv_graph_destroy(copy.to);
    arena_clear(&scratch);
    return proved;
}

id_list keep_early_exits(struct arena *arena, const tv_graph *graph, const id_list *steps,
                         double seconds) {
    id_list kept = {0};
    double deadline = clock_seconds() + seconds;
    for (uint32_t i = 0; i < steps->count; i++) {
        const struct step *step = &graph->steps.items[steps->items[i]];
        double left = deadline - clock_seconds();
        if (step->check || left <= 0 || !never_raises(arena, graph, step->expr, left / 2))
            VEC_PUSH(arena, kept, steps->items[i]);
    }
    return kept;
}
