/* Normal forms of floor division. */
#include "solver/algebra/algebra.h"

enum { MAX_REWRITES = 24, MAX_FACTORS = 5, MAX_CONSTANT_FACTORS = 6 };

static poly_id quotient_atom(struct algebra *al, poly_id p, poly_id q) {
    return atom_poly(al, atom_make(al, ATOM_QUOTIENT, p, q, 0));
}

/* divide-small
 *   matches  p // q   with 0 <= p < q, or -q <= p < 0, or constant bounds that leave one quotient
 *   gives    that quotient */
static bool divide_small(struct algebra *al, poly_id p, poly_id q, poly_id *result) {
    struct polys *polys = &al->polys;
    struct range range = poly_range(al, p);
    if (poly_is_constant(polys, q) && range.has_lo && range.has_hi) {
        integer divisor = poly_constant_term(polys, q);
        integer least = int_floordiv(&al->integers, range.lo, divisor);
        *result = poly_constant(polys, least);
        if (int_compare(least, int_floordiv(&al->integers, range.hi, divisor)) == 0)
            return true;
    }
    poly_id complement = poly_complement(polys, p);
    *result = POLY_ZERO;
    if (prove_nonnegative(al, p))
        return prove_nonnegative(al, poly_add(polys, q, complement));
    *result = poly_constant(polys, int_small(-1));
    return prove_nonnegative(al, complement) && prove_nonnegative(al, poly_add(polys, p, q));
}

/* p = q * multiple + rest. For a constant q, the coefficients of the rest are in (-q/2, q/2] and
 * its constant term in [0, q). */
static void take_out_multiples(struct algebra *al, poly_id p, poly_id q, poly_id *multiple,
                               poly_id *rest) {
    struct polys *polys = &al->polys;
    if (!poly_is_constant(polys, q)) {
        poly_divide(polys, p, q, multiple, rest);
        return;
    }
    struct integer_store *store = &al->integers;
    integer divisor = poly_constant_term(polys, q);
    integer bias = int_floordiv(store, int_sub(store, divisor, int_small(1)), int_small(2));
    struct poly poly = poly_get(polys, p);
    uint32_t begin = poly_begin(polys);
    for (uint32_t i = 0; i < poly.count; i++) {
        struct poly_term term = poly.terms[i];
        integer biased = term.monomial ? int_add(store, term.coefficient, bias) : term.coefficient;
        poly_push(polys, int_floordiv(store, biased, divisor), term.monomial);
    }
    *multiple = poly_end(polys, begin);
    *rest = poly_add_scaled(polys, p, int_neg(store, divisor), *multiple);
}

/* Whether p is the one of p and -p - 1 that normal forms do not use. A coefficient of q/2 is its
 * own negative, and decides nothing. */
static bool faces_backward(struct algebra *al, poly_id p, poly_id q) {
    struct poly poly = poly_get(&al->polys, p);
    bool constant = poly_is_constant(&al->polys, q);
    for (uint32_t i = poly.count; i-- > 0;) {
        integer coefficient = poly.terms[i].coefficient;
        if (!constant || int_compare(int_add(&al->integers, coefficient, coefficient),
                                     poly_constant_term(&al->polys, q)) != 0)
            return int_sign(coefficient) < 0;
    }
    return false;
}

static bool adds_no_atom(struct algebra *al, poly_id result, poly_id p) {
    atom_id atoms[MAX_ATOMS];
    uint32_t count = poly_atoms(&al->polys, result, atoms, MAX_ATOMS);
    for (uint32_t i = 0; i < count; i++)
        if (!poly_mentions(&al->polys, p, atoms[i]))
            return false;
    return true;
}

/* divide-by-factor
 *   matches  p // (g * h)   with g, h > 0, where p // g needs no new atom
 *   gives    (p // g) // h
 * So (8 * i + j) // 16 is i // 2 for 0 <= j < 8, and (a * b) // (a * c) is b // c. */
static bool divide_by(struct algebra *al, poly_id p, poly_id q, poly_id g, poly_id *result) {
    poly_id h, multiple, rest;
    if (g == POLY_ONE || g == q)
        return false;
    poly_divide(&al->polys, p, g, &multiple, &rest);
    if (!multiple || !poly_divide_exactly(&al->polys, q, g, &h) || prove_sign(al, g) <= 0)
        return false;
    poly_id inner = rest ? divide(al, p, g) : multiple;
    if (!adds_no_atom(al, inner, p))
        return false;
    *result = divide(al, inner, h);
    return true;
}

/* The divisors of `content` that p's coefficients suggest, and 1. */
static uint32_t constant_factors(struct algebra *al, poly_id p, integer content,
                                 integer factors[MAX_CONSTANT_FACTORS]) {
    struct poly poly = poly_get(&al->polys, p);
    uint32_t count = 0;
    factors[count++] = int_gcd(&al->integers, content, poly_content(&al->polys, p, false));
    for (uint32_t i = 0; i <= poly.count && count < MAX_CONSTANT_FACTORS; i++) {
        integer factor = i < poly.count ? int_gcd(&al->integers, content, poly.terms[i].coefficient)
                                        : int_small(1);
        bool is_new = true;
        for (uint32_t j = 0; j < count; j++)
            is_new &= int_compare(factors[j], factor) != 0;
        if (is_new)
            factors[count++] = factor;
    }
    return count;
}

static bool divide_by_some_factor(struct algebra *al, poly_id p, poly_id q, poly_id *result) {
    integer content = poly_content(&al->polys, q, true), constants[MAX_CONSTANT_FACTORS];
    uint32_t constant_count = constant_factors(al, p, content, constants), count = 0;
    poly_id factors[MAX_FACTORS], rest = poly_shrink(&al->polys, q, content), cofactor;
    while (count + 1 < MAX_FACTORS && find_factor(al, rest, &factors[count], &cofactor)) {
        rest = cofactor;
        count++;
    }
    if (rest != POLY_ONE)
        factors[count++] = rest;
    for (unsigned subset = 1U << count; subset-- > 0;) {
        poly_id product = POLY_ONE;
        for (uint32_t i = 0; i < count; i++)
            product = subset >> i & 1 ? multiply(al, product, factors[i]) : product;
        for (uint32_t i = 0; i < constant_count; i++)
            if (divide_by(al, p, q, poly_scale(&al->polys, product, constants[i]), result))
                return true;
    }
    return false;
}

/* divide-nested
 *   matches  (a // b + t) // q   with q > 0 and b > 0
 *   gives    (a + b * t) // (b * q)
 * For q < 0 it is false: (7 // 2) // -3 is -1, 7 // -6 is -2. */
static bool divide_nested(struct algebra *al, poly_id p, poly_id q, poly_id *result) {
    struct polys *polys = &al->polys;
    atom_id atoms[MAX_ATOMS];
    uint32_t count = ranked_atoms(al, p, atoms);
    for (uint32_t i = 0; i < count; i++) {
        if (atom_kind(al, atoms[i]) != ATOM_QUOTIENT)
            continue;
        poly_id a = atom_key(al, atoms[i]).arg[0], b = atom_key(al, atoms[i]).arg[1], sign, t;
        poly_split(polys, p, atoms[i], &sign, &t);
        if ((sign != POLY_ONE && poly_neg(polys, sign) != POLY_ONE) || prove_sign(al, b) <= 0)
            continue;
        if (sign != POLY_ONE) /* -(a // b) is (b - 1 - a) // b */
            a = poly_add(polys, b, poly_complement(polys, a));
        *result = divide(al, poly_add(polys, a, multiply(al, b, t)), multiply(al, b, q));
        /* The merged atom does not show that it is also a quotient by q. */
        poly_id remainder = poly_sub(polys, p, multiply(al, q, *result));
        add_fact(al, remainder, false, true);
        add_fact(al, poly_add(polys, q, poly_complement(polys, remainder)), false, true);
        return true;
    }
    return false;
}

/* divide-by-equation
 *   matches  (k * r) // q   with q != 0 and a known equation r == q * m
 *   gives    k * m
 * So (a * b) // c is d where a view has guarded a * b == c * d. */
static bool divide_by_equation(struct algebra *al, poly_id p, poly_id q, poly_id *result) {
    atom_id atoms[MAX_ATOMS];
    for (uint32_t i = poly_atoms(&al->polys, p, atoms, MAX_ATOMS); i-- > 0;) {
        for (uint32_t at = atom_state(al, atoms[i]).facts; at; at = al->facts.items[at].next) {
            poly_id minus_m, r, k;
            if (!al->facts.items[at].is_equation)
                continue;
            poly_divide(&al->polys, al->facts.items[at].poly, q, &minus_m, &r);
            if (minus_m && r && poly_divide_exactly(&al->polys, p, r, &k)) {
                *result = poly_neg(&al->polys, multiply(al, k, minus_m));
                return true;
            }
        }
    }
    return false;
}

/* divide-out-multiples: (q * m + r) // q is m + r // q, for q != 0.
 * divide-negated:       (-r - 1) // q is -(r // q) - 1, for q > 0. */
static poly_id divide_by_positive(struct algebra *al, poly_id p, poly_id q) {
    struct polys *polys = &al->polys;
    poly_id multiple, rest, result;
    take_out_multiples(al, p, q, &multiple, &rest);
    if (!rest || !reduce_by_equations(al, rest))
        return fire(al, RULE_DIVIDE_OUT_MULTIPLES, multiple);
    if (divide_small(al, p, q, &result))
        return fire(al, RULE_DIVIDE_SMALL, result);
    poly_id reduced = reduce_by_equations(al, p);
    if (reduced != p && poly_divide_exactly(polys, reduced, q, &result))
        return fire(al, RULE_DIVIDE_OUT_MULTIPLES, result);
    if (multiple)
        return fire(al, RULE_DIVIDE_OUT_MULTIPLES, poly_add(polys, multiple, divide(al, rest, q)));
    if (divide_by_equation(al, p, q, &result))
        return fire(al, RULE_DIVIDE_BY_EQUATION, result);
    if (faces_backward(al, p, q))
        return fire(al, RULE_DIVIDE_NEGATED,
                    poly_complement(polys, divide(al, poly_complement(polys, p), q)));
    if (q == poly_constant(polys, al->logic->codes.one) &&
        (floor_of_quotient(al, p, &result) || floor_of_power(al, p, &result)))
        return result;
    if (divide_by_some_factor(al, p, q, &result))
        return fire(al, RULE_DIVIDE_BY_FACTOR, result);
    if (divide_nested(al, p, q, &result))
        return fire(al, RULE_DIVIDE_NESTED, result);
    return quotient_atom(al, p, q);
}

/* divide-negative-divisor: p // q is -p // -q. */
static poly_id divide_by_any(struct algebra *al, poly_id p, poly_id q) {
    struct polys *polys = &al->polys;
    int sign = prove_sign(al, q);
    if (sign > 0)
        return divide_by_positive(al, p, q);
    if (sign < 0 || (poly_orientation(polys, q) < 0 && !prove_nonnegative(al, q)))
        return fire(al, RULE_DIVIDE_NEGATIVE_DIVISOR,
                    divide(al, poly_neg(polys, p), poly_neg(polys, q)));
    poly_id multiple, rest;
    poly_divide(polys, p, q, &multiple, &rest);
    if (multiple && is_zero(al, q) == POLY_ZERO)
        return fire(al, RULE_DIVIDE_OUT_MULTIPLES, poly_add(polys, multiple, divide(al, rest, q)));
    return quotient_atom(al, p, q);
}

poly_id divide(struct algebra *al, poly_id p, poly_id q) {
    struct polys *polys = &al->polys;
    if (p == POLY_ZERO || q <= POLY_ONE)
        return q ? p : POLY_ZERO;
    if (poly_is_constant(polys, p) && poly_is_constant(polys, q))
        return poly_constant(polys, int_floordiv(&al->integers, poly_constant_term(polys, p),
                                                 poly_constant_term(polys, q)));
    if (al->rewrites >= MAX_REWRITES || !algebra_spend(al))
        return quotient_atom(al, p, q);
    uint32_t use = use_begin(al);
    al->rewrites++;
    poly_id result = divide_by_any(al, p, q);
    al->rewrites--;
    return use_gives(al, use, L_DIV, p, q, result);
}
