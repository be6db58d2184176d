#include "record/term_copy.h"

static void copy_arguments(struct term_copier *c, term_id list, id_list *arguments) {
    if (!list)
        return;
    struct node node = term_node(c->from, list);
    copy_arguments(c, node.arg[0], arguments);
    VEC_PUSH(c->arena, *arguments, term_copy(c, node.arg[1]));
}

static bool is_integer(const struct term_table *terms, term_id term) {
    return term_node(terms, term).op == OP_CONSTANT && term_value(terms, term).kind == VALUE_INT;
}

static term_id rebuild(struct term_copier *c, term_id term) {
    struct node node = term_node(c->from, term);
    if (node.op == OP_INPUT)
        return c->input(c->context, node.arg[0]);
    if (node.op == OP_CONSTANT)
        return term_constant(c->to, term_value(c->from, term));
    if (node.op == OP_UNKNOWN) {
        id_list arguments = {0};
        copy_arguments(c, node.arg[0], &arguments);
        const char *name = term_function_name(c->from, term);
        return term_call(c->to, c->rename_function ? c->rename_function(c->context, name) : name,
                         arguments.items, arguments.count);
    }
    for (int i = 0; i < operators[node.op].arity; i++)
        node.arg[i] = term_copy(c, node.arg[i]);
    if (c->folds_maxima && node.op == OP_MAX && is_integer(c->to, node.arg[0]) &&
        is_integer(c->to, node.arg[1]))
        return node.arg[int_compare(term_value(c->to, node.arg[0]).num,
                                    term_value(c->to, node.arg[1]).num) < 0];
    return term_make(c->to, node.op, node.arg[0], node.arg[1], node.arg[2]);
}

term_id term_copy(struct term_copier *c, term_id term) {
    if (!term)
        return TERM_NONE;
    uint32_t index = intern(c->arena, &c->copied, &term, sizeof term);
    if (index == c->copies.count) {
        VEC_PUSH(c->arena, c->copies, TERM_NONE);
        term_id rebuilt = rebuild(c, term);
        c->copies.items[index] = rebuilt;
    }
    return c->copies.items[index];
}
