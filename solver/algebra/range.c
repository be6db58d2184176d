/* Constant bounds, by interval arithmetic. */
#include "solver/algebra/algebra.h"

static struct range between(integer lo, integer hi) {
    return (struct range){lo, hi, true, true};
}

static struct range at_least(int64_t lo) {
    return (struct range){.lo = int_small(lo), .has_lo = true};
}

static struct range intersect(struct range a, struct range b) {
    if (b.has_lo && (!a.has_lo || int_compare(b.lo, a.lo) > 0))
        a = (struct range){b.lo, a.hi, true, a.has_hi};
    if (b.has_hi && (!a.has_hi || int_compare(b.hi, a.hi) < 0))
        a = (struct range){a.lo, b.hi, a.has_lo, true};
    return a;
}

static struct range negate(struct algebra *al, struct range a) {
    return (struct range){int_neg(&al->integers, a.hi), int_neg(&al->integers, a.lo), a.has_hi,
                          a.has_lo};
}

/* False where the product is missing or too large to keep. */
static bool multiply_ends(struct algebra *al, bool has_a, integer a, bool has_b, integer b,
                          integer *product) {
    *product = int_small(0);
    if ((has_a && int_is(a, 0)) || (has_b && int_is(b, 0)))
        return true;
    if (!has_a || !has_b || int_bit_length(a) + int_bit_length(b) > POLY_MAX_COEFFICIENT_BITS)
        return false;
    *product = int_mul(&al->integers, a, b);
    return true;
}

static struct range hull(struct range a, struct range b) {
    return (struct range){int_compare(a.lo, b.lo) < 0 ? a.lo : b.lo,
                          int_compare(a.hi, b.hi) > 0 ? a.hi : b.hi, a.has_lo && b.has_lo,
                          a.has_hi && b.has_hi};
}

static struct range times_nonnegative(struct algebra *al, struct range a, struct range b) {
    struct range result;
    bool lo_positive = range_at_least(a, 0), hi_negative = range_at_most(a, 0);
    result.has_lo = multiply_ends(al, a.has_lo, a.lo, lo_positive || b.has_hi,
                                  lo_positive ? b.lo : b.hi, &result.lo) ||
                    lo_positive;
    result.has_hi = multiply_ends(al, a.has_hi, a.hi, hi_negative || b.has_hi,
                                  hi_negative ? b.lo : b.hi, &result.hi) ||
                    hi_negative;
    return result;
}

static struct range times(struct algebra *al, struct range a, struct range b) {
    if (range_at_least(b, 0))
        return times_nonnegative(al, a, b);
    struct range below =
        times_nonnegative(al, negate(al, a), intersect(negate(al, b), at_least(0)));
    return range_at_most(b, 0) ? below
                               : hull(below, times_nonnegative(al, a, intersect(b, at_least(0))));
}

static struct range monomial_range(struct algebra *al, struct monomial monomial) {
    struct range result = between(int_small(1), int_small(1));
    for (uint32_t i = 0; i < monomial.degree; i++) {
        struct range factor = atom_range(al, monomial.atoms[i]);
        if (i + 1 < monomial.degree && monomial.atoms[i + 1] == monomial.atoms[i]) {
            factor = intersect(times(al, factor, factor), at_least(0));
            i++;
        }
        result = monomial.degree == 1 ? factor : times(al, result, factor);
    }
    return result;
}

struct range poly_range(struct algebra *al, poly_id p) {
    struct poly poly = poly_get(&al->polys, p);
    struct range sum = between(int_small(0), int_small(0));
    for (uint32_t i = 0; i < poly.count && (sum.has_lo || sum.has_hi); i++) {
        integer coefficient = poly.terms[i].coefficient;
        struct range term = between(coefficient, coefficient);
        if (poly.terms[i].monomial)
            term = times(al, monomial_range(al, monomial_get(&al->polys, poly.terms[i].monomial)),
                         term);
        sum.has_lo &= term.has_lo;
        sum.has_hi &= term.has_hi;
        sum.lo = sum.has_lo ? int_add(&al->integers, sum.lo, term.lo) : int_small(0);
        sum.hi = sum.has_hi ? int_add(&al->integers, sum.hi, term.hi) : int_small(0);
    }
    return sum;
}

/* One end of p // q, for q >= 1. */
static integer quotient_end(struct algebra *al, integer p, struct range q, bool toward_zero) {
    if (toward_zero && !q.has_hi)
        return int_small(-(int_sign(p) < 0));
    return int_floordiv(&al->integers, p, toward_zero ? q.hi : q.lo);
}

static struct range quotient_range(struct algebra *al, struct range p, struct range q) {
    if (!range_at_least(q, 1) || (q.has_hi && int_compare(q.hi, q.lo) < 0))
        return range_at_least(p, 0) && range_at_least(q, 0)
                   ? (struct range){int_small(0), p.hi, true, p.has_hi}
                   : (struct range){0};
    return (struct range){quotient_end(al, p.lo, q, int_sign(p.lo) > 0),
                          quotient_end(al, p.hi, q, int_sign(p.hi) < 0), p.has_lo, p.has_hi};
}

static struct range power_range(struct algebra *al, struct range base, struct range exponent) {
    if (!range_at_least(base, 1))
        return range_at_least(base, 0) ? at_least(0) : (struct range){0};
    struct range result = at_least(1);
    if (range_at_least(exponent, 0) && !int_pow(&al->integers, base.lo, exponent.lo, &result.lo))
        result.lo = int_small(1);
    result.has_hi = base.has_hi && exponent.has_hi && int_sign(exponent.hi) >= 0 &&
                    int_pow(&al->integers, base.hi, exponent.hi, &result.hi);
    return result;
}

static struct range bit_and_range(struct range a, struct range b) {
    struct range result = {0};
    if (range_at_least(a, 0))
        result = (struct range){int_small(0), a.hi, true, a.has_hi};
    if (range_at_least(b, 0))
        result = intersect(result, (struct range){int_small(0), b.hi, true, b.has_hi});
    return result;
}

static struct range range_by_definition(struct algebra *al, struct node key) {
    if (key.op == ATOM_VARIABLE)
        return key.arg[1] ? between(int_neg(&al->integers, al->logic->codes.infinity),
                                    al->logic->codes.nan)
                          : (struct range){0};
    if (key.op == ATOM_NONNEGATIVE || key.op == ATOM_ZERO)
        return between(int_small(0), int_small(1));
    if (key.op == ATOM_OPAQUE && key.arg[2] >= L_RATIO)
        return float_range(al, key);
    struct range a = poly_range(al, key.arg[0]), b = poly_range(al, key.arg[1]);
    if (key.op == ATOM_QUOTIENT)
        return quotient_range(al, a, b);
    if (key.op == ATOM_POSITIVE)
        return (struct range){range_at_least(a, 0) ? a.lo : int_small(0),
                              range_at_most(a, 0) ? int_small(0) : a.hi, true, a.has_hi};
    return key.arg[2] == L_MUL          ? times(al, a, b)
           : key.arg[2] == L_POW        ? power_range(al, a, b)
           : key.arg[2] == L_BIT_LENGTH ? at_least(0)
           : key.arg[2] == L_BIT_AND    ? bit_and_range(a, b)
                                        : (struct range){0};
}

/* Intervals lose what the terms of a polynomial have in common, so ask for the sign outright. */
static struct range sign_by_proof(struct algebra *al, atom_id atom, struct range known) {
    struct node key = atom_key(al, atom);
    if (atom_kind(al, atom) != ATOM_QUOTIENT || range_at_least(known, 1) ||
        prove_sign(al, key.arg[1]) <= 0)
        return known;
    if (!range_at_least(known, 0) && !prove_nonnegative(al, key.arg[0]))
        return known;
    bool positive = prove_nonnegative(al, poly_sub(&al->polys, key.arg[0], key.arg[1]));
    return intersect(known, at_least(positive));
}

static void keep_range(struct algebra *al, uint32_t use, atom_id atom, struct range range) {
    for (int side = 0; al->audit && side < 2; side++) {
        if (!(side ? range.has_hi : range.has_lo))
            continue;
        poly_id end = poly_constant(&al->polys, side ? range.hi : range.lo),
                own = al->atoms.items[atom].poly;
        audit_check(al, use,
                    (struct statement){SAYS_NONNEGATIVE, .a = poly_sub(&al->polys, side ? end : own,
                                                                       side ? own : end)});
    }
    al->atoms.items[atom].range = range;
}

struct range atom_range(struct algebra *al, atom_id atom) {
    if (al->atoms.items[atom].range_epoch == al->epoch)
        return al->atoms.items[atom].range;
    /* Each stage is stored first, because the next may come back to this atom. */
    struct range range = atom_state(al, atom).bounds;
    al->atoms.items[atom].range_epoch = al->epoch;
    al->atoms.items[atom].range = range;
    uint32_t use = use_begin(al);
    range = intersect(range, range_by_definition(al, atom_key(al, atom)));
    keep_range(al, use, atom, range);
    range = sign_by_proof(al, atom, range);
    keep_range(al, use, atom, range);
    use_drop(al, use);
    return range;
}
