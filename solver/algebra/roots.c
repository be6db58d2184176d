/* Square roots of whole numbers. */
#include "expr/ieee.h"
#include "solver/algebra/algebra.h"
#include "solver/float_code.h"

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

/* Not in the first, quick attempt, so that most proofs that can do without the assumption do. */
static bool is_root_by_libm(struct algebra *al, poly_id exponent) {
    return al->may_assume_libm && al->thorough &&
           exponent ==
               poly_constant(&al->polys, int_power_of_two(&al->integers, FLOAT_UNIT_BITS - 1));
}

/* libm-root: (p * p) ** 0.5 is |p| too, since pow is exact where its result is a float. */
bool power_of_square(struct algebra *al, poly_id base, poly_id exponent, poly_id *result) {
    if (!is_root_by_libm(al, exponent) || !root_of_square(al, base, result))
        return false;
    fire(al, RULE_LIBM_ROOT, *result);
    return true;
}

/* libm-root: for a whole n up to 2**48, n ** 0.5 has the floor and the ceiling of sqrt(n). A root
 * that is not whole is over 2**-25 from any integer, and pow is off by at most 2**-26. */
bool floor_of_power(struct algebra *al, poly_id p, poly_id *result) {
    struct polys *polys = &al->polys;
    struct node power;
    bool is_ceiling;
    poly_id n;
    if (!is_rounded_result(al, p, L_FLOAT_POW, &power, &is_ceiling) ||
        !is_root_by_libm(al, power.arg[1]) ||
        !is_whole_below(al, power.arg[0], LIBM_GOOD_BITS - 2, &n))
        return false;
    poly_id root = operate_opaquely(al, L_FLOAT_SQRT, power.arg[0], POLY_ZERO);
    poly_id offset = poly_constant(polys, poly_constant_term(polys, p));
    *result = divide(al, poly_add(polys, root, offset), poly_constant(polys, al->logic->codes.one));
    fire(al, RULE_LIBM_ROOT, *result);
    return true;
}

/* float-root-bounds: up to 2**52, the root of a whole n that is no square does not round to an
 * integer. So its floor t has t * t <= n < (t + 1) * (t + 1), and its ceiling likewise. */
uint32_t root_facts(struct algebra *al, atom_id quotient, poly_id facts[2]) {
    struct polys *polys = &al->polys;
    struct node key = atom_key(al, quotient), root;
    bool is_ceiling;
    poly_id n, t = al->atoms.items[quotient].poly;
    if (!is_rounded_result(al, key.arg[0], L_FLOAT_SQRT, &root, &is_ceiling) ||
        key.arg[1] != poly_constant(polys, al->logic->codes.one) ||
        !is_whole_below(al, root.arg[0], DOUBLE_BITS - 1, &n))
        return 0;
    /* From t * t, n is less than the step to the next square. For a ceiling of 0 there is none. */
    poly_id excess = poly_sub(polys, n, multiply(al, t, t));
    facts[0] = is_ceiling ? poly_neg(polys, excess) : excess;
    facts[1] = poly_sub(polys, poly_scale(polys, t, int_small(2)), facts[0]);
    if (is_ceiling && prove_sign(al, n) > 0)
        facts[1] = poly_offset(polys, facts[1], -2);
    return fire(al, RULE_FLOAT_ROOT_BOUNDS, 2);
}
