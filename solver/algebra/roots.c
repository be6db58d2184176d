/* Square roots of whole numbers. */
#include "solver/algebra/algebra.h"

#include <math.h>

/* The n of which `code` is float(n), with 0 <= n <= 2**bits. */
static bool is_whole_below(struct algebra *al, poly_id code, size_t bits, poly_id *n) {
    struct polys *polys = &al->polys;
    poly_id most = poly_constant(polys, int_power_of_two(&al->integers, bits));
    return poly_divide_exactly(polys, code, poly_constant(polys, al->logic->codes.one), n) &&
           prove_nonnegative(al, *n) && prove_nonnegative(al, poly_sub(polys, most, *n));
}

/* float-root-of-square: sqrt(p * p) is |p|, where p * p is a float. */
bool root_of_square(struct algebra *al, poly_id code, poly_id *result) {
    struct polys *polys = &al->polys;
    poly_id square, rest, factor, cofactor;
    if (!code || !is_whole_below(al, code, DOUBLE_BITS, &square))
        return false;
    integer content = poly_content(polys, square, true);
    if (!int_is_small(content))
        return false;
    poly_id root = poly_constant(polys, int_small(llround(sqrt((double)int_small_value(content)))));
    rest = poly_shrink(polys, square, content);
    while (find_factor(al, rest, &factor, &cofactor) &&
           poly_divide_exactly(polys, cofactor, factor, &rest))
        root = multiply(al, root, factor);
    if (multiply(al, root, root) != square)
        return false;
    poly_id size = poly_sub(polys, poly_scale(polys, positive_part(al, root), int_small(2)), root);
    *result = fire(al, RULE_FLOAT_ROOT_OF_SQUARE, poly_scale(polys, size, al->logic->codes.one));
    return true;
}

/* float-root-bounds: up to 2**52, the root of a whole n that is no square does not round to an
 * integer. So its floor t has t * t <= n < (t + 1) * (t + 1), and its ceiling likewise. */
uint32_t root_facts(struct algebra *al, atom_id quotient, poly_id facts[2]) {
    struct polys *polys = &al->polys;
    integer one = al->logic->codes.one, coefficient;
    struct node key = atom_key(al, quotient);
    atom_id root;
    poly_id n, t = al->atoms.items[quotient].poly;
    if (!poly_is_linear_in_one(polys, key.arg[0], &root, &coefficient) || !int_is(coefficient, 1) ||
        atom_kind(al, root) != ATOM_OPAQUE || atom_key(al, root).arg[2] != L_FLOAT_SQRT ||
        key.arg[1] != poly_constant(polys, one))
        return 0;
    integer offset = poly_constant_term(polys, key.arg[0]);
    bool is_ceiling = int_is(int_sub(&al->integers, one, offset), 1);
    if ((!is_ceiling && !int_is(offset, 0)) ||
        !is_whole_below(al, atom_key(al, root).arg[0], DOUBLE_BITS - 1, &n))
        return 0;
    /* From t * t, n is less than the step to the next square. For a ceiling of 0 there is none. */
    poly_id excess = poly_sub(polys, n, multiply(al, t, t));
    facts[0] = is_ceiling ? poly_neg(polys, excess) : excess;
    facts[1] = poly_sub(polys, poly_scale(polys, t, int_small(2)), facts[0]);
    if (is_ceiling && prove_sign(al, n) > 0)
        facts[1] = poly_offset(polys, facts[1], -2);
    return fire(al, RULE_FLOAT_ROOT_BOUNDS, 2);
}
