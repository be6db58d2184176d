/* Normal forms of comparisons and of max. */
#include "solver/algebra/algebra.h"

bool find_factor(struct algebra *al, poly_id p, poly_id *factor, poly_id *cofactor) {
    atom_id atoms[MAX_ATOMS];
    uint32_t count = poly_degree(&al->polys, p) > 1 ? ranked_atoms(al, p, atoms) : 0;
    for (uint32_t i = 0; i < count; i++)
        if (poly_factor_at(&al->polys, p, atoms[i], factor, cofactor))
            return true;
    return false;
}

/* compare-cancel-factor: f * r >= 0 is r >= 0, for f > 0. */
static bool cancel_factor(struct algebra *al, poly_id p, poly_id *result) {
    atom_id atoms[MAX_ATOMS];
    uint32_t count = ranked_atoms(al, p, atoms);
    for (uint32_t i = 0; i < count; i++) {
        poly_id factor, cofactor;
        if (!poly_factor_at(&al->polys, p, atoms[i], &factor, &cofactor))
            continue;
        int sign = prove_sign(al, factor);
        if (sign) {
            *result = fire(al, RULE_COMPARE_CANCEL_FACTOR,
                           poly_scale(&al->polys, cofactor, int_small(sign)));
            return true;
        }
    }
    return false;
}

static bool has_rounded_quotient(struct algebra *al, poly_id p) {
    atom_id atoms[MAX_ATOMS];
    uint32_t count = poly_atoms(&al->polys, p, atoms, MAX_ATOMS);
    for (uint32_t i = 0; i < count; i++)
        if (atom_kind(al, atoms[i]) == ATOM_OPAQUE && atom_key(al, atoms[i]).arg[2] == L_RATIO)
            return true;
    return false;
}

poly_id simplify_inequality(struct algebra *al, poly_id p) {
    struct polys *polys = &al->polys;
    poly_id original = p;
    uint32_t use = use_begin(al);
    p = poly_tighten(polys, p);
    if (has_rounded_quotient(al, p)) {
        /* p >= 0 is p // 1.0 >= 0, from which the rounding may drop out. */
        poly_id whole = divide(al, p, poly_constant(polys, al->logic->codes.one));
        atom_id atoms[MAX_ATOMS];
        bool exact = !has_rounded_quotient(al, whole);
        for (uint32_t i = poly_atoms(polys, whole, atoms, MAX_ATOMS); i-- > 0;)
            exact &= atom_kind(al, atoms[i]) != ATOM_QUOTIENT ||
                     !has_rounded_quotient(al, atom_key(al, atoms[i]).arg[0]);
        p = exact ? poly_tighten(polys, whole) : p;
    }
    for (poly_id simpler; poly_degree(polys, p) > 1; p = poly_tighten(polys, p)) {
        if (cancel_factor(al, p, &simpler))
            p = simpler;
        else if (cancel_factor(al, poly_complement(polys, p), &simpler))
            p = poly_complement(polys, simpler);
        else
            break;
    }
    use_end(al, use, (struct statement){SAYS_SAME_SIGN, original, .b = p});
    return p;
}

/* If p varies with one truth value alone, `test` of it is that value, its negation or constant. */
static bool test_of_truth(struct algebra *al, poly_id p, poly_id (*test)(struct algebra *, poly_id),
                          poly_id *result) {
    struct polys *polys = &al->polys;
    atom_id atom;
    integer coefficient;
    if (!poly_is_linear_in_one(polys, p, &atom, &coefficient) || !atom_is_truth(al, atom))
        return false;
    poly_id base = poly_constant(polys, poly_constant_term(polys, p));
    poly_id when_false = test(al, base);
    poly_id when_true = test(al, poly_add_scaled(polys, base, coefficient, POLY_ONE));
    *result = poly_add_scaled(polys, when_false, int_small((int64_t)when_true - when_false),
                              atom_poly(al, atom));
    return true;
}

/* compare-by-bounds: a comparison that the bounds decide is its truth value. */
static poly_id compare_with_zero(struct algebra *al, poly_id p) {
    struct polys *polys = &al->polys;
    if (poly_is_constant(polys, p))
        return int_sign(poly_constant_term(polys, p)) >= 0;
    struct range range = poly_range(al, p);
    if (range_at_least(range, 0) || range_at_most(range, -1))
        return fire(al, RULE_COMPARE_BY_BOUNDS, range_at_least(range, 0));
    poly_id result;
    if (test_of_truth(al, p, is_nonnegative, &result))
        return result;
    p = simplify_inequality(al, p);
    poly_id complement = poly_complement(polys, p);
    if (prove_nonnegative(al, p))
        return fire(al, RULE_COMPARE_BY_BOUNDS, POLY_ONE);
    if (prove_nonnegative(al, complement))
        return fire(al, RULE_COMPARE_BY_BOUNDS, POLY_ZERO);
    bool flip = poly_orientation(polys, p) < 0;
    result = atom_poly(al, atom_make(al, ATOM_NONNEGATIVE, flip ? complement : p, 0, 0));
    return flip ? poly_sub(polys, POLY_ONE, result) : result;
}

poly_id is_nonnegative(struct algebra *al, poly_id p) {
    uint32_t use = use_begin(al);
    return use_gives(al, use, L_LE, POLY_ZERO, p, compare_with_zero(al, p));
}

poly_id truth_or(struct algebra *al, poly_id a, poly_id b) {
    if (a == POLY_ONE || b == POLY_ONE)
        return POLY_ONE;
    if (a == POLY_ZERO || b == POLY_ZERO || a == b)
        return a ? a : b;
    return is_nonnegative(al, poly_offset(&al->polys, poly_add(&al->polys, a, b), -1));
}

poly_id reduce_by_equations(struct algebra *al, poly_id p) {
    atom_id atoms[MAX_ATOMS];
    uint32_t count = poly_atoms(&al->polys, p, atoms, MAX_ATOMS);
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t at = atom_state(al, atoms[i]).facts; at; at = al->facts.items[at].next) {
            poly_id multiple;
            if (al->facts.items[at].is_equation)
                poly_divide(&al->polys, p, al->facts.items[at].poly, &multiple, &p);
        }
    }
    return p;
}

/* equal-indivisible:  2 * x == 1 is false: the constant is no multiple of the other coefficients.
 * equal-by-equation:  a multiple of a polynomial known to be 0 is 0.
 * equal-zero-product: f * r == 0 is f == 0 or r == 0. */
static poly_id equate_with_zero(struct algebra *al, poly_id p) {
    struct polys *polys = &al->polys;
    p = without_negation(al, p);
    if (poly_is_constant(polys, p))
        return p == POLY_ZERO;
    struct range range = poly_range(al, p);
    if (range_at_least(range, 1) || range_at_most(range, -1))
        return fire(al, RULE_COMPARE_BY_BOUNDS, POLY_ZERO);
    poly_id result, factor, cofactor;
    if (test_of_truth(al, p, is_zero, &result))
        return result;
    integer content = poly_content(polys, p, false);
    if (!int_is(int_mod(&al->integers, poly_constant_term(polys, p), content), 0))
        return fire(al, RULE_EQUAL_INDIVISIBLE, POLY_ZERO);
    if (reduce_by_equations(al, p) == POLY_ZERO)
        return fire(al, RULE_EQUAL_BY_EQUATION, POLY_ONE);
    p = poly_shrink(polys, p,
                    poly_orientation(polys, p) < 0 ? int_neg(&al->integers, content) : content);
    atom_id atom = atom_make(al, ATOM_ZERO, p, 0, 0);
    if (atom_state(al, atom).replaced)
        return atom_poly(al, atom);
    if (find_factor(al, p, &factor, &cofactor)) {
        poly_id first = is_zero(al, factor);
        return fire(al, RULE_EQUAL_ZERO_PRODUCT, truth_or(al, first, is_zero(al, cofactor)));
    }
    if (prove_nonnegative(al, p))
        return is_nonnegative(al, poly_neg(polys, p));
    return prove_nonnegative(al, poly_neg(polys, p)) ? is_nonnegative(al, p) : atom_poly(al, atom);
}

poly_id is_zero(struct algebra *al, poly_id p) {
    uint32_t use = use_begin(al);
    return use_gives(al, use, L_EQ, POLY_ZERO, p, equate_with_zero(al, p));
}

/* max-decided: max(p, 0) is p if p >= 0, and 0 if p <= 0. */
static poly_id max_with_zero(struct algebra *al, poly_id p) {
    struct polys *polys = &al->polys;
    if (prove_nonnegative(al, p))
        return fire(al, RULE_MAX_DECIDED, p);
    poly_id negated = poly_neg(polys, p);
    if (prove_nonnegative(al, negated))
        return fire(al, RULE_MAX_DECIDED, POLY_ZERO);
    bool flip = poly_orientation(polys, p) < 0; /* max(p, 0) is p + max(-p, 0) */
    integer content = poly_content(polys, p, true);
    atom_id atom =
        atom_make(al, ATOM_POSITIVE, poly_shrink(polys, flip ? negated : p, content), 0, 0);
    return poly_add_scaled(polys, flip ? p : POLY_ZERO, content, atom_poly(al, atom));
}

poly_id positive_part(struct algebra *al, poly_id p) {
    uint32_t use = use_begin(al);
    return use_gives(al, use, L_MAX, p, POLY_ZERO, max_with_zero(al, p));
}
