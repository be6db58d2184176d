#include "solver/smt_encode.h"

#include "solver/lemmas.h"

#include <stdio.h>

enum { MAX_WRITTEN_POWER = 16 };

void encoder_require_success(const struct encoder *e) {
    if (Z3_get_error_code(e->z3) != Z3_OK)
        arena_fail(e->logic->arena);
}

static Z3_ast made(const struct encoder *e, Z3_ast term) {
    encoder_require_success(e);
    return term;
}

#define BINARY(name, a, b) made(e, Z3_mk_##name(e->z3, a, b))
#define NARY(name, a, b) made(e, Z3_mk_##name(e->z3, 2, (Z3_ast[]){a, b}))
#define ITE(c, a, b) made(e, Z3_mk_ite(e->z3, c, a, b))
#define NEGATIVE(a) made(e, Z3_mk_unary_minus(e->z3, a))

static Z3_ast encode(struct encoder *e, logic_id formula);

static Z3_ast numeral(struct encoder *e, integer value) {
    text_truncate(&e->digits, 0);
    int_print(&e->digits, value);
    return made(e, Z3_mk_numeral(e->z3, text_string(&e->digits), e->integers));
}

static Z3_ast number(struct encoder *e, logic_id formula) {
    if (logic_is_constant(e->logic, formula))
        return numeral(e, logic_value(e->logic, formula));
    Z3_ast term = encode(e, formula);
    return logic_is_condition(e->logic, formula) ? ITE(term, number(e, 1), number(e, 0)) : term;
}

static void state(struct encoder *e, logic_id condition) {
    VEC_PUSH(e->logic->arena, e->assertions, encode(e, condition));
}

/* Z3's div and mod are Euclidean, which is Python's rule only for a positive divisor. */
static Z3_ast division(struct encoder *e, struct node node) {
    Z3_ast a = number(e, node.arg[0]), b = number(e, node.arg[1]), zero = number(e, 0);
    bool quotient = node.op == L_DIV;
    Z3_ast upward = quotient ? BINARY(div, a, b) : BINARY(mod, a, b);
    if (logic_is_constant(e->logic, node.arg[1]) &&
        int_sign(logic_value(e->logic, node.arg[1])) > 0)
        return upward;
    Z3_ast minus_a = NEGATIVE(a), minus_b = NEGATIVE(b);
    Z3_ast downward =
        quotient ? BINARY(div, minus_a, minus_b) : NEGATIVE(BINARY(mod, minus_a, minus_b));
    Z3_ast otherwise = ITE(BINARY(lt, b, zero), downward, quotient ? zero : a);
    return ITE(BINARY(gt, b, zero), upward, otherwise);
}

static Z3_symbol symbol(struct encoder *e, const char *prefix, uint32_t index) {
    char name[32];
    snprintf(name, sizeof name, "%s%u", prefix, index);
    return Z3_mk_string_symbol(e->z3, name);
}

static Z3_ast uninterpreted(struct encoder *e, struct node node) {
    Z3_ast arguments[2] = {number(e, node.arg[0])};
    arguments[1] = number(e, node.arg[1]);
    Z3_func_decl function = Z3_mk_func_decl(e->z3, symbol(e, "operation", node.op), 2,
                                            (Z3_sort[]){e->integers, e->integers}, e->integers);
    encoder_require_success(e);
    return made(e, Z3_mk_app(e->z3, function, 2, arguments));
}

/* A power, a mask or a negation without its opaque operation, where there is such a form. */
static bool write_out(struct logic *logic, struct node node, logic_id *result) {
    if (node.op == L_FLOAT_NEGATE) {
        logic_id nan = logic_constant(logic, logic->codes.nan);
        logic_id is_nan = logic_make(logic, L_LE, nan, node.arg[0]);
        *result = logic_if(logic, is_nan, nan, logic_make(logic, L_SUB, 0, node.arg[0]));
        return true;
    }
    bool constant_first = logic_is_constant(logic, node.arg[0]);
    if (node.op == L_BIT_AND && (constant_first || logic_is_constant(logic, node.arg[1])))
        return logic_expand_mask(logic, node.arg[constant_first],
                                 logic_value(logic, node.arg[!constant_first]), result);
    if (node.op != L_POW || !logic_is_constant(logic, node.arg[1]) ||
        int_bit_length(logic_value(logic, node.arg[1])) > 8)
        return false;
    int64_t exponent = int_small_value(logic_value(logic, node.arg[1]));
    *result = exponent <= MAX_WRITTEN_POWER ? logic_product(logic, node.arg[0], exponent) : 0;
    return exponent <= MAX_WRITTEN_POWER;
}

static Z3_ast encode_operation(struct encoder *e, struct node node) {
    if (node.op == L_NOT)
        return made(e, Z3_mk_not(e->z3, encode(e, node.arg[0])));
    if (node.op == L_DIV || node.op == L_MOD)
        return division(e, node);
    if (node.op >= L_BIT_AND)
        return uninterpreted(e, node);
    bool boolean =
        node.op <= L_OR || (node.op == L_EQ && logic_is_condition(e->logic, node.arg[0]) &&
                            logic_is_condition(e->logic, node.arg[1]));
    Z3_ast a = boolean || node.op == L_IF ? encode(e, node.arg[0]) : number(e, node.arg[0]);
    Z3_ast b = boolean ? encode(e, node.arg[1]) : number(e, node.arg[1]);
    switch (node.op) {
    case L_AND:
        return NARY(and, a, b);
    case L_OR:
        return NARY(or, a, b);
    case L_LE:
        return BINARY(le, a, b);
    case L_EQ:
        return BINARY(eq, a, b);
    case L_IF:
        return ITE(a, b, number(e, node.arg[2]));
    case L_ADD:
        return NARY(add, a, b);
    case L_SUB:
        return NARY(sub, a, b);
    case L_MUL:
        return NARY(mul, a, b);
    default:
        return node.op == L_MIN ? ITE(BINARY(le, a, b), a, b) : ITE(BINARY(le, a, b), b, a);
    }
}

static Z3_ast encode(struct encoder *e, logic_id formula) {
    struct arena *arena = e->logic->arena;
    if (formula <= LOGIC_TRUE)
        return made(e, formula ? Z3_mk_true(e->z3) : Z3_mk_false(e->z3));
    if (id_set_has(&e->encoded, formula))
        return e->terms.items[formula];
    struct node node = logic_node(e->logic, formula);
    logic_id written;
    bool is_written = node.op >= L_BIT_AND && write_out(e->logic, node, &written);
    Z3_ast term = is_written ? number(e, written)
                  : node.op == L_VARIABLE
                      ? made(e, Z3_mk_const(e->z3, symbol(e, "input", node.arg[0]), e->integers))
                      : encode_operation(e, node);
    *VEC_AT(arena, e->terms, formula) = term;
    id_set_add(arena, &e->encoded, formula);
    if (node.op == L_VARIABLE)
        VEC_PUSH(arena, e->variables, formula);
    if (!is_written && (node.op >= L_BIT_AND || (node.op == L_VARIABLE && node.arg[1])))
        VEC_PUSH(arena, e->opaque, formula);
    return term;
}

void encode_query(struct encoder *e, const id_list *conditions, bool may_assume_libm) {
    id_set_clear(&e->encoded);
    e->assertions.count = e->variables.count = e->opaque.count = 0;
    for (uint32_t i = 0; i < conditions->count; i++)
        state(e, conditions->items[i]);
    e->assumes_libm = false;
    for (uint32_t i = 0; i < e->opaque.count; i++) {
        logic_id assumed =
            may_assume_libm ? libm_lemma_about(e->logic, e->opaque.items[i]) : LOGIC_TRUE;
        e->assumes_libm |= assumed != LOGIC_TRUE;
        state(e, logic_and(e->logic, lemma_about(e->logic, e->opaque.items[i]), assumed));
    }
}
