#include "solver/algebra/poly.h"

#include <stdlib.h>
#include <string.h>

static uint64_t monomial_make(struct polys *polys, const atom_id *atoms, uint32_t degree) {
    return intern(polys->arena, &polys->monomials, atoms, degree * sizeof *atoms);
}

/* Takes at most twice the degree limit. */
static uint64_t monomial_mul(struct polys *polys, uint64_t left, uint64_t right) {
    if (!left || !right)
        return left + right;
    struct monomial a = monomial_get(polys, left), b = monomial_get(polys, right);
    atom_id atoms[2 * POLY_MAX_DEGREE];
    uint32_t i = 0, j = 0, count = 0;
    while (i < a.degree || j < b.degree)
        atoms[count++] = j == b.degree || (i < a.degree && a.atoms[i] < b.atoms[j]) ? a.atoms[i++]
                                                                                    : b.atoms[j++];
    return monomial_make(polys, atoms, count);
}

static bool monomial_divide(struct polys *polys, uint64_t id, struct monomial divisor,
                            uint64_t *quotient) {
    struct monomial a = monomial_get(polys, id);
    atom_id atoms[POLY_MAX_DEGREE];
    uint32_t matched = 0, count = 0;
    for (uint32_t i = 0; i < a.degree; i++) {
        if (matched < divisor.degree && a.atoms[i] == divisor.atoms[matched])
            matched++;
        else
            atoms[count++] = a.atoms[i];
    }
    if (matched == divisor.degree)
        *quotient = monomial_make(polys, atoms, count);
    return matched == divisor.degree;
}

/* By degree, then by the latest atom: an order that multiplication keeps. */
static bool monomial_precedes(struct monomial a, struct monomial b) {
    if (a.degree != b.degree)
        return a.degree < b.degree;
    for (uint32_t i = a.degree; i-- > 0;)
        if (a.atoms[i] != b.atoms[i])
            return a.atoms[i] < b.atoms[i];
    return false;
}

void polys_init(struct polys *polys, struct arena *arena, struct integer_store *integers) {
    *polys = (struct polys){.arena = arena, .integers = integers};
    VEC_EXTEND(arena, polys->pending, 1); /* so that `items` is never NULL */
    monomial_make(polys, NULL, 0);
    poly_end(polys, poly_begin(polys));
    poly_constant(polys, int_small(1));
}

void poly_push(struct polys *polys, integer coefficient, uint64_t monomial) {
    VEC_PUSH(polys->arena, polys->pending, (struct poly_term){coefficient, monomial});
}

static int compare_terms(const void *left, const void *right) {
    const struct poly_term *a = left, *b = right;
    return (a->monomial > b->monomial) - (a->monomial < b->monomial);
}

static void sort_terms(struct poly_term *terms, uint32_t count) {
    if (count > 24) {
        qsort(terms, count, sizeof *terms, compare_terms);
        return;
    }
    for (uint32_t i = 1; i < count; i++) {
        struct poly_term moving = terms[i];
        uint32_t at = i;
        for (; at > 0 && terms[at - 1].monomial > moving.monomial; at--)
            terms[at] = terms[at - 1];
        terms[at] = moving;
    }
}

poly_id poly_end(struct polys *polys, uint32_t begin) {
    struct poly_term *terms = polys->pending.items + begin;
    uint32_t count = polys->pending.count - begin, kept = 0;
    sort_terms(terms, count);
    for (uint32_t i = 0; i < count;) {
        struct poly_term sum = terms[i++];
        while (i < count && terms[i].monomial == sum.monomial)
            sum.coefficient = int_add(polys->integers, sum.coefficient, terms[i++].coefficient);
        sum.coefficient = int_intern(polys->arena, &polys->big_coefficients, sum.coefficient);
        if (!int_is(sum.coefficient, 0))
            terms[kept++] = sum;
    }
    polys->pending.count = begin;
    return intern(polys->arena, &polys->polys, terms, kept * sizeof *terms);
}

static poly_id single_term(struct polys *polys, integer coefficient, uint64_t monomial) {
    uint32_t begin = poly_begin(polys);
    poly_push(polys, coefficient, monomial);
    return poly_end(polys, begin);
}

poly_id poly_constant(struct polys *polys, integer value) {
    return single_term(polys, value, 0);
}

poly_id poly_of_atom(struct polys *polys, atom_id atom) {
    return single_term(polys, int_small(1), monomial_make(polys, &atom, 1));
}

static void push_multiple(struct polys *polys, poly_id id, integer factor, uint64_t monomial) {
    struct poly a = poly_get(polys, id);
    for (uint32_t i = 0; i < a.count; i++)
        poly_push(polys, int_mul(polys->integers, a.terms[i].coefficient, factor),
                  monomial_mul(polys, a.terms[i].monomial, monomial));
}

poly_id poly_add_scaled(struct polys *polys, poly_id a, integer factor, poly_id b) {
    if (b == POLY_ZERO || (a == POLY_ZERO && int_is(factor, 1)))
        return a + b;
    uint32_t begin = poly_begin(polys);
    push_multiple(polys, a, int_small(1), 0);
    push_multiple(polys, b, factor, 0);
    return poly_end(polys, begin);
}

poly_id poly_add(struct polys *polys, poly_id a, poly_id b) {
    return poly_add_scaled(polys, a, int_small(1), b);
}

poly_id poly_sub(struct polys *polys, poly_id a, poly_id b) {
    return a == b ? POLY_ZERO : poly_add_scaled(polys, a, int_small(-1), b);
}

poly_id poly_scale(struct polys *polys, poly_id a, integer factor) {
    return poly_add_scaled(polys, POLY_ZERO, factor, a);
}

poly_id poly_neg(struct polys *polys, poly_id a) {
    return poly_scale(polys, a, int_small(-1));
}

poly_id poly_offset(struct polys *polys, poly_id a, int64_t offset) {
    return poly_add_scaled(polys, a, int_small(offset), POLY_ONE);
}

poly_id poly_complement(struct polys *polys, poly_id a) {
    uint32_t begin = poly_begin(polys);
    poly_push(polys, int_small(-1), 0);
    push_multiple(polys, a, int_small(-1), 0);
    return poly_end(polys, begin);
}

static size_t coefficient_bits(struct poly a) {
    size_t most = 0;
    for (uint32_t i = 0; i < a.count; i++) {
        size_t bits = int_bit_length(a.terms[i].coefficient);
        most = bits > most ? bits : most;
    }
    return most;
}

bool poly_mul(struct polys *polys, poly_id a, poly_id b, poly_id *product) {
    if (a <= POLY_ONE || b <= POLY_ONE) {
        *product = a * b;
        return true;
    }
    struct poly left = poly_get(polys, a), right = poly_get(polys, b);
    if ((uint64_t)left.count * right.count > POLY_MAX_TERMS ||
        poly_degree(polys, a) + poly_degree(polys, b) > POLY_MAX_DEGREE ||
        coefficient_bits(left) + coefficient_bits(right) > POLY_MAX_COEFFICIENT_BITS)
        return false;
    uint32_t begin = poly_begin(polys);
    for (uint32_t i = 0; i < left.count; i++)
        push_multiple(polys, b, left.terms[i].coefficient, left.terms[i].monomial);
    *product = poly_end(polys, begin);
    return true;
}

bool poly_is_constant(const struct polys *polys, poly_id a) {
    struct poly p = poly_get(polys, a);
    return p.count == 0 || (p.count == 1 && p.terms[0].monomial == 0);
}

integer poly_constant_term(const struct polys *polys, poly_id a) {
    struct poly p = poly_get(polys, a);
    return p.count && p.terms[0].monomial == 0 ? p.terms[0].coefficient : int_small(0);
}

static struct poly_term leading_term(const struct polys *polys, struct poly a) {
    struct poly_term leading = a.terms[0];
    for (uint32_t i = 1; i < a.count; i++)
        if (monomial_precedes(monomial_get(polys, leading.monomial),
                              monomial_get(polys, a.terms[i].monomial)))
            leading = a.terms[i];
    return leading;
}

uint32_t poly_degree(const struct polys *polys, poly_id a) {
    return a ? monomial_get(polys, leading_term(polys, poly_get(polys, a)).monomial).degree : 0;
}

bool poly_is_linear_in_one(const struct polys *polys, poly_id a, atom_id *atom,
                           integer *coefficient) {
    struct poly p = poly_get(polys, a);
    if (p.count == 0 || p.count - (p.terms[0].monomial == 0) != 1)
        return false;
    struct monomial monomial = monomial_get(polys, p.terms[p.count - 1].monomial);
    *atom = monomial.atoms[0];
    *coefficient = p.terms[p.count - 1].coefficient;
    return monomial.degree == 1;
}

int poly_orientation(const struct polys *polys, poly_id a) {
    struct poly p = poly_get(polys, a);
    return p.count ? int_sign(p.terms[p.count - 1].coefficient) : 0;
}

static uint32_t occurrences(const atom_id *atoms, uint32_t count, atom_id atom) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++)
        found += atoms[i] == atom;
    return found;
}

uint32_t poly_atoms(const struct polys *polys, poly_id a, atom_id *atoms, uint32_t room) {
    struct poly p = poly_get(polys, a);
    uint32_t count = 0;
    for (uint32_t i = p.count; i-- > 0;) {
        struct monomial monomial = monomial_get(polys, p.terms[i].monomial);
        for (uint32_t j = 0; j < monomial.degree && count < room; j++)
            if (!occurrences(atoms, count, monomial.atoms[j]))
                atoms[count++] = monomial.atoms[j];
    }
    return count;
}

static uint32_t power_in(const struct polys *polys, uint64_t id, atom_id atom) {
    struct monomial monomial = monomial_get(polys, id);
    return occurrences(monomial.atoms, monomial.degree, atom);
}

bool poly_mentions(const struct polys *polys, poly_id a, atom_id atom) {
    struct poly p = poly_get(polys, a);
    for (uint32_t i = 0; i < p.count; i++)
        if (power_in(polys, p.terms[i].monomial, atom))
            return true;
    return false;
}

integer poly_content(struct polys *polys, poly_id a, bool with_constant) {
    struct poly p = poly_get(polys, a);
    integer content = int_small(0);
    for (uint32_t i = 0; i < p.count && !int_is(content, 1); i++)
        if (with_constant || p.terms[i].monomial)
            content = int_gcd(polys->integers, content, p.terms[i].coefficient);
    return content;
}

poly_id poly_shrink(struct polys *polys, poly_id a, integer divisor) {
    if (int_is(divisor, 1) || int_is(divisor, 0))
        return a;
    struct poly p = poly_get(polys, a);
    uint32_t begin = poly_begin(polys);
    for (uint32_t i = 0; i < p.count; i++)
        poly_push(polys, int_floordiv(polys->integers, p.terms[i].coefficient, divisor),
                  p.terms[i].monomial);
    return poly_end(polys, begin);
}

poly_id poly_tighten(struct polys *polys, poly_id a) {
    return poly_shrink(polys, a, poly_content(polys, a, false));
}

void poly_split(struct polys *polys, poly_id a, atom_id atom, poly_id *cofactor, poly_id *rest) {
    struct poly p = poly_get(polys, a);
    uint32_t begin = poly_begin(polys);
    uint64_t quotient;
    for (uint32_t i = 0; i < p.count; i++)
        if (monomial_divide(polys, p.terms[i].monomial, (struct monomial){&atom, 1}, &quotient))
            poly_push(polys, p.terms[i].coefficient, quotient);
    *cofactor = poly_end(polys, begin);
    for (uint32_t i = 0; i < p.count; i++)
        if (!power_in(polys, p.terms[i].monomial, atom))
            poly_push(polys, p.terms[i].coefficient, p.terms[i].monomial);
    *rest = poly_end(polys, begin);
}

/* What `leading` goes into the terms of `a`, for those that it divides. */
static poly_id divisible_part(struct polys *polys, poly_id a, struct poly_term leading) {
    struct poly p = poly_get(polys, a);
    struct monomial divisor = monomial_get(polys, leading.monomial);
    uint32_t begin = poly_begin(polys);
    uint64_t monomial;
    for (uint32_t i = 0; i < p.count; i++)
        if (int_is(int_mod(polys->integers, p.terms[i].coefficient, leading.coefficient), 0) &&
            monomial_divide(polys, p.terms[i].monomial, divisor, &monomial))
            poly_push(polys,
                      int_floordiv(polys->integers, p.terms[i].coefficient, leading.coefficient),
                      monomial);
    return poly_end(polys, begin);
}

void poly_divide(struct polys *polys, poly_id a, poly_id divisor, poly_id *quotient,
                 poly_id *remainder) {
    enum { MAX_ROUNDS = 128 };
    *quotient = POLY_ZERO;
    *remainder = a;
    if (divisor == POLY_ZERO)
        return;
    struct poly d = poly_get(polys, divisor);
    struct poly_term leading = leading_term(polys, d);
    for (int round = 0; round < MAX_ROUNDS && *remainder; round++) {
        poly_id part = divisible_part(polys, *remainder, leading), taken;
        if (part && d.count > 1) { /* taking out the first changes the lower ones */
            struct poly_term first = leading_term(polys, poly_get(polys, part));
            part = single_term(polys, first.coefficient, first.monomial);
        }
        if (!part || !poly_mul(polys, part, divisor, &taken))
            return;
        *quotient = poly_add(polys, *quotient, part);
        *remainder = poly_sub(polys, *remainder, taken);
    }
}

bool poly_divide_exactly(struct polys *polys, poly_id a, poly_id divisor, poly_id *quotient) {
    poly_id remainder;
    poly_divide(polys, a, divisor, quotient, &remainder);
    return remainder == POLY_ZERO;
}

/* If a is (k * atom + c) ** n times something without the atom, then any term with atom ** n
 * and its neighbour with atom ** (n - 1) give c / k. */
bool poly_factor_at(struct polys *polys, poly_id a, atom_id atom, poly_id *factor,
                    poly_id *cofactor) {
    struct poly p = poly_get(polys, a);
    struct poly_term highest = {0};
    uint32_t most = 0, least = UINT32_MAX;
    for (uint32_t i = 0; i < p.count; i++) {
        uint32_t power = power_in(polys, p.terms[i].monomial, atom);
        highest = power > most ? p.terms[i] : highest;
        most = power > most ? power : most;
        least = power < least ? power : least;
    }
    uint64_t neighbour;
    if (!monomial_divide(polys, highest.monomial, (struct monomial){&atom, 1}, &neighbour))
        return false;
    integer offset = int_small(0);
    for (uint32_t i = 0; i < p.count && least == 0; i++)
        offset = p.terms[i].monomial == neighbour ? p.terms[i].coefficient : offset;
    if (least == 0 && int_is(offset, 0))
        return false;
    integer slope = int_mul(polys->integers, highest.coefficient, int_small(most));
    *factor =
        poly_add_scaled(polys, poly_constant(polys, offset), slope, poly_of_atom(polys, atom));
    integer content = poly_content(polys, *factor, true);
    *factor = poly_shrink(polys, *factor,
                          int_sign(slope) < 0 ? int_neg(polys->integers, content) : content);
    return poly_divide_exactly(polys, a, *factor, cofactor) && !poly_is_constant(polys, *cofactor);
}
