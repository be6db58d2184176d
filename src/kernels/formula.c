#include "kernels/formula.h"

#include "expr/apply.h"

#include <string.h>

void formulas_init(struct formulas *f, struct arena *arena, tv_graph *graph) {
    *f = (struct formulas){.arena = arena, .graph = graph};
    f->zero = formula_integer(f, 0);
    f->one = formula_integer(f, 1);
    f->truth = term_constant(&graph->terms, value_bool(true));
    f->falsity = term_constant(&graph->terms, value_bool(false));
}

term_id formula_input(struct formulas *f, struct input model, enum role role) {
    model.term = term_input(&f->graph->terms, f->graph->inputs.count, model.kind);
    VEC_PUSH(&f->graph->arena, f->graph->inputs, model);
    VEC_PUSH(f->arena, f->input_roles, (uint8_t)role);
    return model.term;
}

term_id formula_variable(struct formulas *f, const char *name, enum role role,
                         enum value_kind kind) {
    uint32_t id = intern(f->arena, &f->variable_names, name, strlen(name) + 1);
    if (id == f->variables.count) {
        struct input input = {.symbol = graph_string(f->graph, name), .kind = kind};
        VEC_PUSH(f->arena, f->variables, formula_input(f, input, role));
    }
    return f->variables.items[id];
}

const char *formula_variable_name(const struct formulas *f, term_id variable) {
    return input_short_name(&f->graph->inputs.items[formula_node(f, variable).arg[0]]);
}

enum { IS_WIDE = 128, WIDE_BITS = 30 };

static bool is_wide_itself(const struct formulas *f, term_id term) {
    struct node node = formula_node(f, term);
    if (node.op != OP_CONSTANT)
        return node.op == OP_FLOAT || node.op == OP_DIV;
    struct value value = term_value(&f->graph->terms, term);
    return !value_is_integer(value) || int_bit_length(value.num) > WIDE_BITS;
}

static unsigned traits_of(struct formulas *f, term_id term) {
    while (f->term_roles.count <= term) {
        struct node node = formula_node(f, f->term_roles.count);
        uint8_t roles = node.op == OP_INPUT ? f->input_roles.items[node.arg[0]] : 0;
        roles |= is_wide_itself(f, f->term_roles.count) ? IS_WIDE : 0;
        for (int i = 0; i < operators[node.op].arity; i++)
            roles |= f->term_roles.items[node.arg[i]];
        VEC_PUSH(f->arena, f->term_roles, roles);
    }
    return f->term_roles.items[term];
}

unsigned formula_roles(struct formulas *f, term_id term) {
    return traits_of(f, term) & ~(unsigned)IS_WIDE;
}

bool formula_is_wide(struct formulas *f, term_id term) {
    return traits_of(f, term) & IS_WIDE;
}

void formula_walk(struct formulas *f, term_id term) {
    term_walk_reset(&f->walk);
    term_walk_add(f->arena, &f->walk, &f->graph->terms, term);
}

bool formula_mentions(struct formulas *f, term_id term, term_id part) {
    formula_walk(f, term);
    return id_set_has(&f->walk.seen, part);
}

id_list formula_inputs(struct formulas *f, term_id term, unsigned roles) {
    id_list inputs = {0};
    formula_walk(f, term);
    for (uint32_t i = 0; i < f->walk.inputs.count; i++)
        if (f->input_roles.items[f->walk.inputs.items[i]] & roles)
            VEC_PUSH(f->arena, inputs, f->walk.inputs.items[i]);
    id_list_sort(&inputs);
    return inputs;
}

term_id formula_integer(struct formulas *f, int64_t value) {
    return term_constant(&f->graph->terms, value_int(int_from(&f->graph->terms.integers, value)));
}

term_id formula_power_of_two(struct formulas *f, unsigned exponent) {
    struct term_table *terms = &f->graph->terms;
    return term_constant(terms, value_int(int_power_of_two(&terms->integers, exponent)));
}

bool formula_is_small(const struct formulas *f, term_id term, int64_t *value) {
    if (formula_node(f, term).op != OP_CONSTANT)
        return false;
    struct value constant = term_value(&f->graph->terms, term);
    if (!value_is_integer(constant) || !int_is_small(constant.num))
        return false;
    *value = int_small_value(constant.num);
    return true;
}

static term_id made(struct formulas *f, enum op op, term_id a, term_id b, term_id c) {
    term_id term = term_make(&f->graph->terms, op, a, b, c);
    f->is_too_deep |= !term;
    return term ? term : f->zero;
}

/* Only small operands, so that no text can make a huge number of itself. */
static term_id folded(struct formulas *f, enum op op, term_id a, term_id b) {
    struct term_table *terms = &f->graph->terms;
    int64_t first, second = 0;
    if (!formula_is_small(f, a, &first) || (b && !formula_is_small(f, b, &second)) ||
        ((op == OP_POW || op == OP_SHIFT_LEFT) && second > DOUBLE_BITS * 2))
        return TERM_NONE;
    struct outcome outcome =
        apply_operator(&terms->integers, (struct node){.op = op},
                       (struct value[]){term_value(terms, a), term_value(terms, b ? b : a)});
    return outcome.status == OUTCOME_EXACT && outcome.value.kind != VALUE_FRACTION
               ? term_constant(terms, outcome.value)
               : TERM_NONE;
}

term_id formula_unary(struct formulas *f, enum op op, term_id a) {
    struct node node = formula_node(f, a);
    if (op == OP_NOT && (a == f->truth || a == f->falsity))
        return a == f->truth ? f->falsity : f->truth;
    if (op == OP_NOT && (node.op == OP_LT || node.op == OP_LE))
        return formula(f, node.op == OP_LT ? OP_LE : OP_LT, node.arg[1], node.arg[0]);
    /* A float that was made from a rounded float is whole, and exactly that. */
    enum op inner = node.op == OP_FLOAT ? formula_node(f, node.arg[0]).op : OP_NONE;
    if (op == OP_TRUNC &&
        (inner == OP_FLOOR || inner == OP_CEIL || inner == OP_TRUNC || inner == OP_ROUND))
        return node.arg[0];
    term_id constant = op == OP_NOT ? TERM_NONE : folded(f, op, a, TERM_NONE);
    return constant ? constant : made(f, op, a, TERM_NONE, TERM_NONE);
}

/* (a // b) * b + a % b is a. It joins a block's number and a lane into one index. */
static term_id rejoined(struct formulas *f, term_id blocks, term_id lane) {
    struct node product = formula_node(f, blocks), remainder = formula_node(f, lane);
    if (product.op != OP_MUL || remainder.op != OP_MOD || product.arg[1] != remainder.arg[1])
        return TERM_NONE;
    struct node quotient = formula_node(f, product.arg[0]);
    bool matches = quotient.op == OP_FLOORDIV && quotient.arg[0] == remainder.arg[0] &&
                   quotient.arg[1] == remainder.arg[1];
    return matches ? remainder.arg[0] : TERM_NONE;
}

static term_id simplified(struct formulas *f, enum op op, term_id a, term_id b) {
    switch (op) {
    case OP_AND:
    case OP_OR: {
        term_id neutral = op == OP_AND ? f->truth : f->falsity;
        term_id deciding = op == OP_AND ? f->falsity : f->truth;
        return a == deciding || b == deciding ? deciding
               : a == neutral                 ? b
               : b == neutral || a == b       ? a
                                              : TERM_NONE;
    }
    case OP_ADD:
        return a == f->zero        ? b
               : b == f->zero      ? a
               : rejoined(f, a, b) ? rejoined(f, a, b)
                                   : rejoined(f, b, a);
    case OP_SUB:
        return b == f->zero ? a : a == b ? f->zero : TERM_NONE;
    case OP_MUL:
        return a == f->zero || b == f->zero ? f->zero
               : a == f->one                ? b
               : b == f->one                ? a
                                            : TERM_NONE;
    case OP_FLOORDIV:
        return b == f->one ? a : TERM_NONE;
    case OP_MOD:
        return b == f->one ? f->zero : TERM_NONE;
    case OP_MIN:
    case OP_MAX:
        return a == b ? a : TERM_NONE;
    case OP_EQ:
    case OP_LE:
        return a == b ? f->truth : TERM_NONE;
    default:
        return TERM_NONE;
    }
}

term_id formula(struct formulas *f, enum op op, term_id a, term_id b) {
    if (op == OP_GT || op == OP_GE)
        return formula(f, op == OP_GT ? OP_LT : OP_LE, b, a);
    term_id result = simplified(f, op, a, b);
    if (!result && op != OP_AND && op != OP_OR)
        result = folded(f, op, a, b);
    return result ? result : made(f, op, a, b, TERM_NONE);
}

term_id formula_if(struct formulas *f, term_id condition, term_id then, term_id otherwise) {
    return condition == f->truth || then == otherwise ? then
           : condition == f->falsity                  ? otherwise
                                                      : made(f, OP_IF, condition, then, otherwise);
}

term_id formula_ceiling(struct formulas *f, term_id a, term_id b) {
    return formula(f, OP_FLOORDIV, formula(f, OP_ADD, a, formula(f, OP_SUB, b, f->one)), b);
}

term_id formula_within(struct formulas *f, term_id value, term_id first, term_id end) {
    return formula(f, OP_AND, formula(f, OP_LE, first, value), formula(f, OP_LT, value, end));
}

static void add_conjuncts(struct formulas *f, term_id condition, id_list *parts) {
    struct node node = formula_node(f, condition);
    if (condition == f->truth || !id_set_add(f->arena, &f->seen, condition))
        return;
    if (node.op != OP_AND) {
        VEC_PUSH(f->arena, *parts, condition);
        return;
    }
    add_conjuncts(f, node.arg[0], parts);
    add_conjuncts(f, node.arg[1], parts);
}

void formula_conjuncts(struct formulas *f, term_id condition, id_list *parts) {
    id_set_clear(&f->seen);
    add_conjuncts(f, condition, parts);
}

static term_id rebuilt(struct rewriter *r, term_id term) {
    struct node node = formula_node(r->f, term), changed = node;
    int arity = operators[node.op].arity;
    for (int i = 0; i < arity; i++)
        changed.arg[i] = formula_rewrite(r, node.arg[i]);
    if (memcmp(&node, &changed, sizeof node) == 0)
        return term;
    return arity == 1   ? formula_unary(r->f, node.op, changed.arg[0])
           : arity == 2 ? formula(r->f, node.op, changed.arg[0], changed.arg[1])
                        : formula_if(r->f, changed.arg[0], changed.arg[1], changed.arg[2]);
}

term_id formula_rewrite(struct rewriter *r, term_id term) {
    if (!(formula_roles(r->f, term) & r->roles))
        return term;
    uint32_t id = intern_node(r->f->arena, &r->visited, (struct node){.op = term});
    if (id < r->results.count)
        return r->results.items[id];
    VEC_PUSH(r->f->arena, r->results, term);
    term_id result = r->replace(r->context, term);
    result = result ? result : rebuilt(r, term);
    r->results.items[id] = result;
    return result;
}

void substitution_add(struct formulas *f, struct substitution *s, term_id from, term_id to) {
    VEC_PUSH(f->arena, s->from, from);
    VEC_PUSH(f->arena, s->to, to);
}

static term_id look_up(void *substitution, term_id term) {
    const struct substitution *s = substitution;
    for (uint32_t i = 0; i < s->from.count; i++)
        if (s->from.items[i] == term)
            return s->to.items[i];
    return TERM_NONE;
}

struct rewriter substitution_rewriter(struct formulas *f, struct substitution *substitution) {
    return (struct rewriter){f, ROLES_VARYING, look_up, .context = substitution};
}

term_id formula_substitute(struct formulas *f, term_id term, term_id from, term_id to) {
    struct substitution one = {{&from, 1, 1}, {&to, 1, 1}};
    struct rewriter rewriter = substitution_rewriter(f, &one);
    return formula_rewrite(&rewriter, term);
}
