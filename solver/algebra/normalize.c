/* Formulas to polynomials, under the present facts. */
#include "solver/algebra/algebra.h"

enum { MAX_SUM_TERMS = 512 };

static poly_id opaque(struct algebra *al, enum logic_op op, poly_id a, poly_id b) {
    bool swap = a > b && (op == L_MUL || op == L_BIT_AND);
    return atom_poly(al, atom_make(al, ATOM_OPAQUE, swap ? b : a, swap ? a : b, op));
}

poly_id multiply(struct algebra *al, poly_id a, poly_id b) {
    poly_id product;
    al->work -= (int64_t)poly_get(&al->polys, a).count * poly_get(&al->polys, b).count / 16;
    if (!poly_mul(&al->polys, a, b, &product))
        return opaque(al, L_MUL, a, b);
    /* Z3 does not find the factors of a product that is multiplied out. */
    if (al->audit && !poly_is_constant(&al->polys, a) && !poly_is_constant(&al->polys, b))
        audit_state(al, (struct statement){SAYS_RESULT, a, b, product, L_MUL});
    return product;
}

static poly_id times_power(struct algebra *al, poly_id product, poly_id base, integer exponent) {
    for (int64_t i = 0; int_compare(int_small(i), exponent) < 0; i++)
        product = multiply(al, product, base);
    return product;
}

static bool is_small_natural(integer value) {
    return int_sign(value) >= 0 && int_compare(value, int_small(POLY_MAX_DEGREE)) <= 0;
}

/* power-split
 *   matches  a ** (k * e + ... + c)   with k > 0, e >= least >= 0 and k * least + ... + c >= 0
 *   gives    (a ** (e - least)) ** k * ... * a ** (k * least + ... + c)
 * So for n >= 2, 2 ** n is 4 * 2 ** (n - 2), and visibly even. */
static bool split_power(struct algebra *al, poly_id base, poly_id exponent, poly_id *result) {
    struct polys *polys = &al->polys;
    struct poly sum = poly_get(polys, exponent);
    integer fixed = poly_constant_term(polys, exponent);
    *result = POLY_ONE;
    for (uint32_t i = !sum.terms[0].monomial; i < sum.count; i++) {
        uint32_t begin = poly_begin(polys);
        poly_push(polys, int_small(1), sum.terms[i].monomial);
        poly_id part = poly_end(polys, begin);
        struct range range = poly_range(al, part);
        if (!range_at_least(range, 0) || !is_small_natural(sum.terms[i].coefficient))
            return false;
        integer least = is_small_natural(range.lo) ? range.lo : int_small(0);
        poly_id factor =
            opaque(al, L_POW, base, poly_sub(polys, part, poly_constant(polys, least)));
        *result = times_power(al, *result, factor, sum.terms[i].coefficient);
        fixed =
            int_add(&al->integers, fixed, int_mul(&al->integers, least, sum.terms[i].coefficient));
    }
    if (is_small_natural(fixed))
        *result = times_power(al, *result, base, fixed);
    return is_small_natural(fixed);
}

/* power-expand: a ** 3 is a * a * a. */
static poly_id power(struct algebra *al, poly_id base, poly_id exponent) {
    integer fixed = poly_constant_term(&al->polys, exponent);
    bool constant = poly_is_constant(&al->polys, exponent);
    poly_id result;
    if (constant && int_compare(fixed, int_small(POLY_MAX_DEGREE)) <= 0)
        return fire(al, RULE_POWER_EXPAND, times_power(al, POLY_ONE, base, fixed));
    return !constant && split_power(al, base, exponent, &result)
               ? fire(al, RULE_POWER_SPLIT, result)
               : opaque(al, L_POW, base, exponent);
}

static poly_id operate(struct algebra *al, enum logic_op op, poly_id a, poly_id b) {
    struct polys *polys = &al->polys;
    integer folded;
    if (poly_is_constant(polys, a) && poly_is_constant(polys, b) &&
        logic_fold(&al->integers, &al->logic->codes, op, poly_constant_term(polys, a),
                   poly_constant_term(polys, b), &folded))
        return poly_constant(polys, folded);
    if (op == L_BIT_AND && a == b)
        return a;
    return op >= L_RATIO                                   ? float_operation(al, op, a, b)
           : op == L_POW                                   ? power(al, a, b)
           : op == L_MUL && b != POLY_ONE && a != POLY_ONE ? multiply(al, a, b)
                                                           : opaque(al, op, a, b);
}

poly_id operate_opaquely(struct algebra *al, enum logic_op op, poly_id a, poly_id b) {
    uint32_t use = use_begin(al);
    return use_gives(al, use, op, a, b, operate(al, op, a, b));
}

/* bit-mask: a & 12 is a % 16 - a % 4, for any constant mask and any sign of either. */
static poly_id bit_and(struct algebra *al, struct node node, poly_id a, poly_id b) {
    bool mask_first = poly_is_constant(&al->polys, a);
    poly_id mask = mask_first ? a : b;
    logic_id expanded;
    if (poly_is_constant(&al->polys, mask) &&
        logic_expand_mask(al->logic, node.arg[mask_first], poly_constant_term(&al->polys, mask),
                          &expanded))
        return fire(al, RULE_BIT_MASK, normalize(al, expanded));
    return operate_opaquely(al, L_BIT_AND, a, b);
}

static poly_id negation(struct algebra *al, poly_id truth) {
    return truth <= POLY_ONE ? !truth : poly_sub(&al->polys, POLY_ONE, truth);
}

static poly_id strict_operation(struct algebra *al, struct node node, poly_id a, poly_id b) {
    struct polys *polys = &al->polys;
    switch (node.op) {
    case L_OR:
        return truth_or(al, a, b);
    case L_AND:
        return negation(al, truth_or(al, negation(al, a), negation(al, b)));
    case L_LE:
        return is_nonnegative(al, poly_sub(polys, b, a));
    case L_EQ:
        return is_zero(al, poly_sub(polys, a, b));
    case L_ADD:
        return poly_add(polys, a, b);
    case L_SUB:
        return poly_sub(polys, a, b);
    case L_MUL:
        return multiply(al, a, b);
    case L_DIV:
        return divide(al, a, b);
    case L_MOD:
        return poly_sub(polys, a, multiply(al, b, divide(al, a, b)));
    case L_MAX:
        return poly_add(polys, b, positive_part(al, poly_sub(polys, a, b)));
    case L_MIN:
        return poly_sub(polys, a, positive_part(al, poly_sub(polys, a, b)));
    case L_BIT_AND:
        return bit_and(al, node, a, b);
    default:
        return operate_opaquely(al, node.op, a, b);
    }
}

/* The formula as one atom, of which nothing is known. */
static poly_id unexpanded(struct algebra *al, logic_id formula) {
    return atom_poly(al, atom_make(al, ATOM_VARIABLE, UINT32_MAX, false, formula));
}

static poly_id normalize_node(struct algebra *al, logic_id formula) {
    struct node node = logic_node(al->logic, formula);
    if (node.op == L_CONSTANT)
        return poly_constant(&al->polys, logic_value(al->logic, formula));
    if (node.op == L_VARIABLE)
        return atom_poly(al, atom_make(al, ATOM_VARIABLE, node.arg[0], node.arg[1], 0));
    if (algebra_is_full(al))
        return unexpanded(al, formula);
    poly_id a = normalize(al, node.arg[0]);
    if (node.op == L_NOT)
        return negation(al, a);
    if ((node.op == L_AND && a == POLY_ZERO) || (node.op == L_OR && a == POLY_ONE))
        return a;
    if (node.op == L_IF && a <= POLY_ONE)
        return normalize(al, node.arg[a ? 1 : 2]);
    poly_id b = normalize(al, node.arg[1]);
    if (algebra_is_full(al))
        return unexpanded(al, formula);
    if (node.op != L_IF)
        return strict_operation(al, node, a, b);
    poly_id otherwise = normalize(al, node.arg[2]);
    return poly_add(&al->polys, otherwise, multiply(al, a, poly_sub(&al->polys, b, otherwise)));
}

poly_id normalize(struct algebra *al, logic_id formula) {
    if (formula < al->normal_forms.count && al->normal_forms.items[formula].epoch == al->epoch)
        return al->normal_forms.items[formula].value;
    al->work--;
    uint32_t use = use_begin(al);
    poly_id p = normalize_node(al, formula);
    use_drop(al, use);
    if (poly_get(&al->polys, p).count > MAX_SUM_TERMS)
        p = opaque(al, L_MUL, p, POLY_ONE);
    if (!algebra_is_full(al)) /* a later request may have room to do better */
        *VEC_AT(&al->arena, al->normal_forms, formula) = (struct cached){al->epoch, p};
    return p;
}
