/* Polynomials over atoms with integer coefficients, hash-consed: equal ones have equal ids.
 *
 * A polynomial's terms are sorted by monomial id and have no zero coefficient; the constant term
 * comes first. A monomial is a sorted list of atoms, with repeats for powers. */
#ifndef TV_SOLVER_POLY_H
#define TV_SOLVER_POLY_H

#include "base/integer.h"

typedef uint32_t atom_id;
typedef uint32_t poly_id;

enum {
    POLY_ZERO = 0,
    POLY_ONE = 1,
    POLY_MAX_TERMS = 2048, /* of a product, before like terms are merged */
    POLY_MAX_DEGREE = 32,
    POLY_MAX_COEFFICIENT_BITS = 8192,
};

struct poly_term {
    integer coefficient;
    uint64_t monomial; /* 0 is the empty one; wide, so that the struct has no padding to hash */
};

struct poly {
    const struct poly_term *terms;
    uint32_t count;
};

struct monomial {
    const atom_id *atoms;
    uint32_t degree;
};

struct polys {
    struct arena *arena;
    struct integer_store *integers;
    struct interner polys, monomials, big_coefficients;
    VEC(struct poly_term) pending; /* a stack of polynomials being built */
};

void polys_init(struct polys *polys, struct arena *arena, struct integer_store *integers);

static inline struct poly poly_get(const struct polys *polys, poly_id id) {
    struct interned key = polys->polys.keys.items[id];
    return (struct poly){key.bytes, (uint32_t)(key.size / sizeof(struct poly_term))};
}
static inline struct monomial monomial_get(const struct polys *polys, uint64_t id) {
    struct interned key = polys->monomials.keys.items[id];
    return (struct monomial){key.bytes, (uint32_t)(key.size / sizeof(atom_id))};
}

/* Build with any number of poly_push() between these two. Builds may nest. */
static inline uint32_t poly_begin(const struct polys *polys) {
    return polys->pending.count;
}
void poly_push(struct polys *polys, integer coefficient, uint64_t monomial);
poly_id poly_end(struct polys *polys, uint32_t begin);

poly_id poly_constant(struct polys *polys, integer value);
poly_id poly_of_atom(struct polys *polys, atom_id atom);
/* a + factor * b */
poly_id poly_add_scaled(struct polys *polys, poly_id a, integer factor, poly_id b);
poly_id poly_add(struct polys *polys, poly_id a, poly_id b);
poly_id poly_sub(struct polys *polys, poly_id a, poly_id b);
poly_id poly_scale(struct polys *polys, poly_id a, integer factor);
poly_id poly_neg(struct polys *polys, poly_id a);
poly_id poly_offset(struct polys *polys, poly_id a, int64_t offset);
/* -a - 1, which is not negative exactly where a is. */
poly_id poly_complement(struct polys *polys, poly_id a);
/* False if the product would pass the limits above. */
bool poly_mul(struct polys *polys, poly_id a, poly_id b, poly_id *product);

bool poly_is_constant(const struct polys *polys, poly_id a);
integer poly_constant_term(const struct polys *polys, poly_id a);
uint32_t poly_degree(const struct polys *polys, poly_id a);
/* Whether a is coefficient * atom + a constant. */
bool poly_is_linear_in_one(const struct polys *polys, poly_id a, atom_id *atom,
                           integer *coefficient);
/* The sign of the last term, which negating a flips. */
int poly_orientation(const struct polys *polys, poly_id a);
/* Writes up to `room` distinct atoms and returns how many. */
uint32_t poly_atoms(const struct polys *polys, poly_id a, atom_id *atoms, uint32_t room);
bool poly_mentions(const struct polys *polys, poly_id a, atom_id atom);

/* The gcd of the coefficients, with or without the constant term's. */
integer poly_content(struct polys *polys, poly_id a, bool with_constant);
/* Divides each coefficient, flooring. */
poly_id poly_shrink(struct polys *polys, poly_id a, integer divisor);
/* The simplest polynomial that is not negative exactly where a is not: 2x - 3 gives x - 2. */
poly_id poly_tighten(struct polys *polys, poly_id a);
/* a = cofactor * atom + rest, where rest has no such atom. */
void poly_split(struct polys *polys, poly_id a, atom_id atom, poly_id *cofactor, poly_id *rest);
/* a = divisor * quotient + remainder, taking out what the divisor's leading term divides. */
void poly_divide(struct polys *polys, poly_id a, poly_id divisor, poly_id *quotient,
                 poly_id *remainder);
bool poly_divide_exactly(struct polys *polys, poly_id a, poly_id divisor, poly_id *quotient);
/* a = factor * cofactor, with a factor of the form k * atom + c and a cofactor that is not
 * constant. Finds the factors that products of sizes have, not all. */
bool poly_factor_at(struct polys *polys, poly_id a, atom_id atom, poly_id *factor,
                    poly_id *cofactor);

#endif
