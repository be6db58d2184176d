/* One form for float operations that are equal on every double, infinities and NaN included. As
 * in the dump's rule of sameness, all NaNs are one value, and so are the two zeros. */
#include "solver/algebra/algebra.h"
#include "solver/float_code.h"

#include <math.h>

/* A float as `base`, or as the negation of `base`. */
struct signed_float {
    poly_id base;
    bool negated;
};

static bool is_never_nan(struct algebra *al, poly_id code) {
    poly_id infinity = poly_constant(&al->polys, al->logic->codes.infinity);
    return prove_nonnegative(al, poly_sub(&al->polys, infinity, code));
}

static bool is_result_plus_constant(struct algebra *al, poly_id p, enum logic_op op,
                                    struct node *key) {
    atom_id atom;
    integer coefficient;
    if (!poly_is_linear_in_one(&al->polys, p, &atom, &coefficient) || !int_is(coefficient, 1))
        return false;
    *key = atom_key(al, atom);
    return atom_kind(al, atom) == ATOM_OPAQUE && key->arg[2] == op;
}

bool is_result_of(struct algebra *al, poly_id code, enum logic_op op, struct node *key) {
    return is_result_plus_constant(al, code, op, key) &&
           int_is(poly_constant_term(&al->polys, code), 0);
}

bool is_rounded_result(struct algebra *al, poly_id p, enum logic_op op, struct node *key,
                       bool *is_ceiling) {
    if (!is_result_plus_constant(al, p, op, key))
        return false;
    integer offset = poly_constant_term(&al->polys, p);
    *is_ceiling = int_is(int_sub(&al->integers, al->logic->codes.one, offset), 1);
    return *is_ceiling || int_is(offset, 0);
}

poly_id float_unresolved(struct algebra *al, enum logic_op op, poly_id a, poly_id b) {
    bool swap = a > b && (op == L_FLOAT_ADD || op == L_FLOAT_MUL);
    return atom_poly(al, atom_make(al, ATOM_OPAQUE, swap ? b : a, swap ? a : b, op));
}

poly_id float_negation(struct algebra *al, poly_id code) {
    struct node key;
    if (is_result_of(al, code, L_FLOAT_NEGATE, &key))
        return fire(al, RULE_FLOAT_SIGN, refresh(al, key.arg[0]));
    if (is_never_nan(al, code))
        return poly_neg(&al->polys, code);
    return poly_is_constant(&al->polys, code)
               ? code
               : float_unresolved(al, L_FLOAT_NEGATE, code, POLY_ZERO);
}

static poly_id negation_if(struct algebra *al, bool negated, poly_id code) {
    return negated ? float_negation(al, code) : code;
}

/* A float and its negation get the same base. */
static struct signed_float split_sign(struct algebra *al, poly_id code) {
    struct node key;
    if (is_result_of(al, code, L_FLOAT_NEGATE, &key))
        return (struct signed_float){refresh(al, key.arg[0]), true};
    if (poly_orientation(&al->polys, code) < 0 && is_never_nan(al, code))
        return (struct signed_float){poly_neg(&al->polys, code), true};
    return (struct signed_float){code, false};
}

poly_id without_negation(struct algebra *al, poly_id p) {
    struct node key;
    return is_result_of(al, p, L_FLOAT_NEGATE, &key) ? refresh(al, key.arg[0]) : p;
}

/* Whether the code is that of the finite constant 2.0 ** exponent. */
static bool is_power_of_two(struct algebra *al, poly_id code, int *exponent) {
    integer value = poly_constant_term(&al->polys, code);
    if (!poly_is_constant(&al->polys, code) || int_sign(value) <= 0 ||
        int_bit_length(value) != int_trailing_zeros(value) + 1)
        return false;
    *exponent = (int)int_trailing_zeros(value) - FLOAT_UNIT_BITS;
    return *exponent < FLOAT_MAX_EXPONENT;
}

static poly_id power_of_two(struct algebra *al, int exponent) {
    return poly_constant(&al->polys,
                         float_encode(&al->integers, &al->logic->codes, ldexp(1, exponent)));
}

/* float-scale
 *   matches  x * 2.0 ** j * 2.0 ** k   with j, k > 0 and j + k < 1024
 *   gives    x * 2.0 ** (j + k)
 * Scaling up never rounds. Scaling down may, so x * 0.5 * 2.0 is not x. */
static poly_id scaled(struct algebra *al, poly_id code, int exponent) {
    if (exponent == 0)
        return fire(al, RULE_FLOAT_IDENTITY, code);
    struct node key;
    int inner;
    if (exponent > 0 && is_result_of(al, code, L_FLOAT_MUL, &key))
        for (int side = 0; side < 2; side++)
            if (is_power_of_two(al, key.arg[side], &inner) && inner > 0 &&
                inner + exponent < FLOAT_MAX_EXPONENT)
                return fire(al, RULE_FLOAT_SCALE,
                            scaled(al, refresh(al, key.arg[1 - side]), inner + exponent));
    return float_unresolved(al, L_FLOAT_MUL, code, power_of_two(al, exponent));
}

/* float-reciprocal: x / 2.0 ** k is x * 2.0 ** -k, if that is a float. Both round one number. */
static poly_id product_of_bases(struct algebra *al, enum logic_op op, poly_id a, poly_id b) {
    int exponent;
    if (op == L_FLOAT_DIV)
        return is_power_of_two(al, b, &exponent) && -exponent < FLOAT_MAX_EXPONENT
                   ? fire(al, RULE_FLOAT_RECIPROCAL, scaled(al, a, -exponent))
                   : float_unresolved(al, op, a, b);
    return is_power_of_two(al, b, &exponent)   ? scaled(al, a, exponent)
           : is_power_of_two(al, a, &exponent) ? scaled(al, b, exponent)
                                               : float_unresolved(al, op, a, b);
}

/* float-sign: rounding is symmetric, so -a * b is -(a * b), a / -b is -(a / b), -a + b is
 *             -(a + -b), and -(-a) is a.
 * float-double: x + x is x * 2.0. */
poly_id float_in_one_form(struct algebra *al, enum logic_op op, poly_id a, poly_id b) {
    struct signed_float x = split_sign(al, a), y = split_sign(al, b);
    if (x.negated || y.negated)
        fire(al, RULE_FLOAT_SIGN, POLY_ZERO);
    if (op != L_FLOAT_ADD)
        return negation_if(al, x.negated != y.negated, product_of_bases(al, op, x.base, y.base));
    if (a == b)
        return fire(al, RULE_FLOAT_DOUBLE, negation_if(al, x.negated, scaled(al, x.base, 1)));
    if (x.base == y.base || !(x.base < y.base ? x : y).negated)
        return float_unresolved(al, op, a, b);
    poly_id minus_a = float_negation(al, a), minus_b = float_negation(al, b);
    return float_negation(al, float_unresolved(al, op, minus_a, minus_b));
}
