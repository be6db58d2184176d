#include "expr/term.h"

#include "expr/ieee.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static term_id add_node(struct term_table *terms, struct node node) {
    size_t depth = 0, size = 1;
    for (int i = 0; i < operators[node.op].arity; i++) {
        struct term_extent operand = terms->extents.items[node.arg[i]];
        depth = operand.depth > depth ? operand.depth : depth;
        size += operand.tree_size;
    }
    if (depth >= TERM_MAX_DEPTH) {
        snprintf(terms->problem, sizeof terms->problem,
                 "the expression is more than %d operations deep", TERM_MAX_DEPTH);
        return TERM_NONE;
    }
    term_id term = intern_node(terms->arena, &terms->nodes, node);
    *VEC_AT(terms->arena, terms->extents, term) = (struct term_extent){
        (uint16_t)(depth + 1), size > UINT16_MAX ? UINT16_MAX : (uint16_t)size};
    return term;
}

void terms_init(struct term_table *terms, struct arena *arena) {
    *terms = (struct term_table){.arena = arena};
    integer_store_init(&terms->integers, arena);
    add_node(terms, (struct node){.op = OP_NONE});
}

void terms_destroy(struct term_table *terms) {
    integer_store_destroy(&terms->integers);
}

term_id term_constant(struct term_table *terms, struct value value) {
    int64_t key[2] = {value.kind};
    if (value.kind == VALUE_FLOAT) {
        value.real = isnan(value.real) ? NAN : value.real;
        memcpy(&key[1], &value.real, sizeof value.real);
    } else {
        value.num = int_intern(terms->arena, &terms->big_integers, value.num);
        key[1] = value.num.bits;
    }
    uint32_t index = intern(terms->arena, &terms->constant_keys, key, sizeof key);
    *VEC_AT(terms->arena, terms->constants, index) = value;
    return add_node(terms, (struct node){OP_CONSTANT, {index}});
}

term_id term_input(struct term_table *terms, uint32_t index, enum value_kind kind) {
    return add_node(terms, (struct node){OP_INPUT, {index, kind}});
}

term_id term_make(struct term_table *terms, enum op op, term_id a, term_id b, term_id c) {
    struct node node = {op, {a, b, c}};
    for (int i = 0; i < (int)COUNT_OF(node.arg); i++)
        if (i < operators[op].arity && node.arg[i] == TERM_NONE)
            return TERM_NONE;
    /* -3 is one constant, so that printing and parsing again gives the same term. Constants have
     * only one NaN, whose negation has another sign. */
    if (op == OP_NEGATE && term_node(terms, a).op == OP_CONSTANT) {
        struct value value = term_value(terms, a);
        if (value.kind != VALUE_FLOAT)
            return term_constant(terms, value_int(int_neg(&terms->integers, value.num)));
        if (!isnan(value.real))
            return term_constant(terms, value_float(-value.real));
    }
    return add_node(terms, node);
}

static term_id fold(struct term_table *terms, enum op op, term_id first, const term_id *rest,
                    size_t count) {
    for (size_t i = 0; i < count; i++)
        first = term_make(terms, op, first, rest[i], TERM_NONE);
    return first;
}

static term_id unknown_call(struct term_table *terms, const char *name, const term_id *arguments,
                            size_t count) {
    term_id list = TERM_NONE;
    for (size_t i = 0; i < count; i++)
        if (!(list = add_node(terms, (struct node){OP_ARGUMENTS, {list, arguments[i]}})))
            return TERM_NONE;
    uint32_t index = intern(terms->arena, &terms->function_names, name, strlen(name) + 1);
    return add_node(terms, (struct node){OP_UNKNOWN, {list, index}});
}

static const char *after(const char *name, const char *prefix) {
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

/* Functions of one argument that go by more than one name. */
static term_id aliased_call(struct term_table *terms, const char *name, term_id argument) {
    static const struct {
        const char *name;
        enum op op;
    } aliases[] = {
        {"torch.sym_int", OP_INT},   {"torch.sym_float", OP_FLOAT}, {"torch.sym_not", OP_NOT},
        {"torch.sym_sqrt", OP_SQRT}, {"torch._sym_sqrt", OP_SQRT},
    };
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (strcmp(name, aliases[i].name) == 0)
            return term_make(terms, aliases[i].op, argument, TERM_NONE, TERM_NONE);
    const char *bare = after(name, "math.");
    bare = bare ? bare : after(name, "torch._sym_");
    for (uint32_t i = 0; bare && libm_functions[i].name; i++)
        if (strcmp(bare, libm_functions[i].name) == 0)
            return add_node(terms, (struct node){OP_LIBM, {argument, i}});
    return unknown_call(terms, name, &argument, 1);
}

term_id term_call(struct term_table *terms, const char *name, const term_id *arguments,
                  size_t count) {
    for (size_t i = 0; i < count; i++)
        if (arguments[i] == TERM_NONE)
            return TERM_NONE;
    if (strcmp(name, "torch.sym_sum") == 0)
        return fold(terms, OP_ADD, term_constant(terms, value_int(int_small(0))), arguments, count);
    enum op named = operator_find(name, NOTATION_CALL, -1);
    if (named == OP_NONE)
        return count == 1 ? aliased_call(terms, name, arguments[0])
                          : unknown_call(terms, name, arguments, count);
    bool variadic =
        named == OP_MIN || named == OP_MAX || named == OP_SYM_MIN || named == OP_SYM_MAX;
    if (variadic && count >= 2)
        return fold(terms, named, arguments[0], arguments + 1, count - 1);
    enum op op = count && count <= 3 ? operator_find(name, NOTATION_CALL, (int)count) : OP_NONE;
    if (op == OP_NONE) {
        snprintf(terms->problem, sizeof terms->problem, "%s() does not take %zu argument%s", name,
                 count, count == 1 ? "" : "s");
        return TERM_NONE;
    }
    return term_make(terms, op, arguments[0], count > 1 ? arguments[1] : TERM_NONE,
                     count > 2 ? arguments[2] : TERM_NONE);
}

void term_walk_reset(struct term_walk *walk) {
    id_set_clear(&walk->seen);
    walk->terms.count = walk->inputs.count = 0;
}

void term_walk_add(struct arena *arena, struct term_walk *walk, const struct term_table *terms,
                   term_id root) {
    uint32_t next = walk->terms.count;
    walk_nodes(arena, &terms->nodes, operator_arity, root, &walk->seen, &walk->terms);
    for (; next < walk->terms.count; next++) {
        struct node node = term_node(terms, walk->terms.items[next]);
        if (node.op == OP_INPUT)
            VEC_PUSH(arena, walk->inputs, node.arg[0]);
    }
}
