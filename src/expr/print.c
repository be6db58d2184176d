#include "expr/print.h"

#include "expr/ieee.h"

#include <math.h>
#include <stdio.h>

/* CPython itself refuses more than 200 nested brackets. */
enum { MAX_PRINTED_DEPTH = 100 };

static const char *name_of(const struct printer *printer, term_id term) {
    return term < printer->names.count ? printer->names.items[term] : NULL;
}

void printer_name(struct printer *printer, term_id term, const char *name) {
    if (name_of(printer, term))
        return;
    *VEC_AT(printer->arena, printer->names, term) = name;
    VEC_PUSH(printer->arena, printer->named, term);
}

static const char *fresh_name(struct printer *printer) {
    char name[16];
    do
        snprintf(name, sizeof name, "t%u", printer->next_number++);
    while (names_find(printer->taken, name));
    return arena_string(printer->arena, name);
}

void printer_abbreviate(struct printer *printer, const id_list *roots, unsigned inline_size) {
    struct arena *arena = printer->arena;
    struct term_walk walk = {0};
    struct use {
        uint32_t count, printed_depth;
    } *uses = arena_alloc(arena, terms_count(printer->terms) * sizeof *uses);
    for (uint32_t i = 0; i < roots->count; i++) {
        term_walk_add(arena, &walk, printer->terms, roots->items[i]);
        uses[roots->items[i]].count++;
    }
    id_list_sort(&walk.terms);
    for (uint32_t i = walk.terms.count; i-- > 0;) {
        struct node node = term_node(printer->terms, walk.terms.items[i]);
        /* An argument list cannot be named, so its uses count as uses of the arguments. */
        uint32_t times = node.op == OP_ARGUMENTS && uses[walk.terms.items[i]].count > 1 ? 2 : 1;
        for (int j = 0; j < operators[node.op].arity; j++)
            uses[node.arg[j]].count += times;
    }
    for (uint32_t i = 0; i < walk.terms.count; i++) {
        term_id term = walk.terms.items[i];
        struct node node = term_node(printer->terms, term);
        uint32_t depth = 0;
        for (int j = 0; j < operators[node.op].arity; j++)
            if (uses[node.arg[j]].printed_depth > depth)
                depth = uses[node.arg[j]].printed_depth;
        bool shared =
            uses[term].count > 1 && printer->terms->extents.items[term].tree_size > inline_size;
        if ((shared || depth >= MAX_PRINTED_DEPTH) && node.op != OP_ARGUMENTS &&
            !name_of(printer, term))
            printer_name(printer, term, fresh_name(printer));
        uses[term].printed_depth = name_of(printer, term) ? 0 : depth + 1;
    }
    id_list_sort(&printer->named);
}

static enum precedence precedence_of(const struct printer *printer, term_id term) {
    enum op op = term_node(printer->terms, term).op;
    if (name_of(printer, term))
        return PREC_ATOM;
    if (op != OP_CONSTANT)
        return operators[op].precedence;
    struct value value = term_value(printer->terms, term);
    bool negative = value.kind == VALUE_FLOAT ? signbit(value.real) : int_sign(value.num) < 0;
    return negative ? PREC_UNARY : PREC_ATOM;
}

static void print_operand(const struct printer *printer, struct text *out, term_id term,
                          enum precedence lowest) {
    bool brackets = precedence_of(printer, term) < lowest;
    text_append(out, brackets ? "(" : "");
    print_term(printer, out, term);
    text_append(out, brackets ? ")" : "");
}

static bool is_comparison(const struct printer *printer, term_id term) {
    return precedence_of(printer, term) == PREC_COMPARE;
}

static void print_infix(const struct printer *printer, struct text *out, struct node node) {
    if (node.op == OP_AND && is_comparison(printer, node.arg[0]) &&
        is_comparison(printer, node.arg[1]) &&
        term_node(printer->terms, node.arg[0]).arg[1] ==
            term_node(printer->terms, node.arg[1]).arg[0]) {
        struct node second = term_node(printer->terms, node.arg[1]); /* 0 <= i < n */
        print_term(printer, out, node.arg[0]);
        text_format(out, " %s ", operators[second.op].spelling);
        print_operand(printer, out, second.arg[1], PREC_COMPARE + 1);
        return;
    }
    enum precedence level = operators[node.op].precedence;
    enum op left = term_node(printer->terms, node.arg[0]).op;
    /* `a * b // c` is right without brackets, but few would bet on it. */
    bool chains = level == PREC_PRODUCT ? node.op == OP_MUL && left == OP_MUL
                                        : level != PREC_COMPARE && level != PREC_POWER;
    print_operand(printer, out, node.arg[0], chains ? level : level + 1);
    text_format(out, " %s ", operators[node.op].spelling);
    print_operand(printer, out, node.arg[1], node.op == OP_POW ? PREC_UNARY : level + 1);
}

static void print_call(const struct printer *printer, struct text *out, term_id term) {
    struct node node = term_node(printer->terms, term);
    if (node.op == OP_LIBM)
        text_format(out, "math.%s(", libm_functions[node.arg[1]].name);
    else
        text_format(out, "%s(",
                    node.op == OP_UNKNOWN ? term_function_name(printer->terms, term)
                                          : operators[node.op].spelling);
    for (int i = 0; i < operators[node.op].arity; i++) {
        text_append(out, i ? ", " : "");
        print_term(printer, out, node.arg[i]);
    }
    text_append(out, ")");
}

void print_definition(const struct printer *printer, struct text *out, term_id term) {
    struct node node = term_node(printer->terms, term);
    if (node.op == OP_CONSTANT) {
        value_print(out, term_value(printer->terms, term));
    } else if (node.op == OP_INPUT) {
        text_append(out, printer->input_name(printer->context, node.arg[0]));
    } else if (node.op == OP_ARGUMENTS) {
        print_term(printer, out, node.arg[0]);
        text_append(out, node.arg[0] ? ", " : "");
        print_term(printer, out, node.arg[1]);
    } else if (node.op == OP_IF) {
        print_operand(printer, out, node.arg[1], PREC_OR);
        text_append(out, " if ");
        print_operand(printer, out, node.arg[0], PREC_OR);
        text_append(out, " else ");
        print_term(printer, out, node.arg[2]);
    } else if (operators[node.op].notation == NOTATION_PREFIX) {
        text_append(out, node.op == OP_NOT ? "not " : operators[node.op].spelling);
        print_operand(printer, out, node.arg[0], operators[node.op].precedence);
    } else if (operators[node.op].notation == NOTATION_INFIX) {
        print_infix(printer, out, node);
    } else if (node.op != OP_NONE) {
        print_call(printer, out, term);
    }
}

void print_term(const struct printer *printer, struct text *out, term_id term) {
    if (name_of(printer, term))
        text_append(out, name_of(printer, term));
    else
        print_definition(printer, out, term);
}
