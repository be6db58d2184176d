/* Floats as IEEE doubles: the few places where rounding can be shown not to matter. */
#include "solver/algebra/algebra.h"
#include "solver/float_code.h"

#include <float.h>
#include <math.h>

static bool is_within(struct algebra *al, poly_id p, size_t bits) {
    poly_id limit = poly_constant(&al->polys, int_power_of_two(&al->integers, bits));
    return prove_nonnegative(al, poly_sub(&al->polys, limit, p)) &&
           prove_nonnegative(al, poly_add(&al->polys, limit, p));
}

static bool is_finite(struct algebra *al, poly_id code) {
    poly_id largest =
        poly_offset(&al->polys, poly_constant(&al->polys, al->logic->codes.infinity), -1);
    return prove_nonnegative(al, poly_sub(&al->polys, largest, code)) &&
           prove_nonnegative(al, poly_add(&al->polys, largest, code));
}

/* float-exact: m * 2**e is a float as it stands if |m| <= 2**53 and e is a float's exponent. */
static bool exact_ratio(struct algebra *al, poly_id num, poly_id den, poly_id *code) {
    struct polys *polys = &al->polys;
    if (!poly_is_constant(polys, den))
        return false;
    integer divisor = poly_constant_term(polys, den);
    size_t down = int_trailing_zeros(divisor),
           up = int_trailing_zeros(poly_content(polys, num, true));
    if (int_bit_length(divisor) != down + 1 || down > FLOAT_UNIT_BITS ||
        up >= FLOAT_MAX_EXPONENT - DOUBLE_BITS)
        return false;
    poly_id mantissa = poly_shrink(polys, num, int_power_of_two(&al->integers, up));
    *code =
        poly_scale(polys, mantissa, int_power_of_two(&al->integers, FLOAT_UNIT_BITS + up - down));
    return is_within(al, mantissa, DOUBLE_BITS);
}

static poly_id rounded_ratio(struct algebra *al, poly_id num, poly_id den);

/* float-whole: the float nearest to an integer is a whole number, and converts back exactly.
 * Short of overflow, that number is the integer rounded as if it were a code. */
static poly_id inexact_ratio(struct algebra *al, poly_id num, poly_id den) {
    integer one = al->logic->codes.one;
    if (den != POLY_ONE || !is_within(al, num, FLOAT_MAX_EXPONENT - 1))
        return float_unresolved(al, L_RATIO, num, den);
    struct node key;
    /* The result of a rounding is the code of a float already. */
    poly_id whole = is_result_of(al, num, L_RATIO, &key)
                        ? num
                        : rounded_ratio(al, num, poly_constant(&al->polys, one));
    return fire(al, RULE_FLOAT_WHOLE, poly_scale(&al->polys, whole, one));
}

static poly_id rounded_ratio(struct algebra *al, poly_id num, poly_id den) {
    struct polys *polys = &al->polys;
    if (!num || !den)
        return POLY_ZERO;
    /* Rounding is symmetric, so the signs can go outside. */
    int proved_sign = prove_sign(al, den), orientation = poly_orientation(polys, num);
    int sign = proved_sign ? proved_sign : poly_orientation(polys, den);
    integer common =
        int_gcd(&al->integers, poly_content(polys, num, true), poly_content(polys, den, true));
    num = poly_shrink(polys, poly_scale(polys, num, int_small(orientation)), common);
    den = poly_shrink(polys, poly_scale(polys, den, int_small(sign)), common);
    poly_id code;
    if (proved_sign && poly_divide_exactly(polys, num, den, &code)) {
        num = code;
        den = POLY_ONE;
    }
    if (poly_is_constant(polys, num) && poly_is_constant(polys, den))
        code = operate_opaquely(al, L_RATIO, num, den);
    else if (exact_ratio(al, num, den, &code))
        fire(al, RULE_FLOAT_EXACT, code);
    else
        code = inexact_ratio(al, num, den);
    return poly_scale(polys, code, int_small((int64_t)sign * orientation));
}

/* float-exact-remainder: // and % are exact on floats that are at most 2**53 of one unit. */
static bool exact_remainder(struct algebra *al, enum logic_op op, poly_id a, poly_id b,
                            poly_id *code) {
    struct polys *polys = &al->polys;
    if (!prove_sign(al, b))
        return false;
    integer common =
        int_gcd(&al->integers, poly_content(polys, a, true), poly_content(polys, b, true));
    integer unit = int_power_of_two(&al->integers, int_trailing_zeros(common));
    if (!is_within(al, poly_shrink(polys, a, unit), DOUBLE_BITS) ||
        !is_within(al, poly_shrink(polys, b, unit), DOUBLE_BITS))
        return false;
    poly_id quotient = divide(al, a, b);
    *code = op == L_FLOAT_MOD ? poly_sub(polys, a, multiply(al, b, quotient))
                              : poly_scale(polys, quotient, al->logic->codes.one);
    return true;
}

/* float-identity:    x * 1.0, x / 1.0, x ** 1.0 and x + 0.0 are x, whatever x is.
 * float-rounds-once: on finite floats, + * and / give the exact result, rounded. */
poly_id float_operation(struct algebra *al, enum logic_op op, poly_id a, poly_id b) {
    struct polys *polys = &al->polys;
    if (op == L_RATIO)
        return rounded_ratio(al, a, b);
    poly_id one = poly_constant(polys, al->logic->codes.one), code;
    if (op == L_FLOAT_NEGATE)
        return float_negation(al, a);
    if (op == L_FLOAT_SQRT && root_of_square(al, a, &code))
        return code;
    if (op == L_FLOAT_POW && power_of_square(al, a, b, &code))
        return code;
    if ((op == L_FLOAT_POW || op == L_POW_RAISES) && b == one)
        return fire(al, RULE_FLOAT_IDENTITY, op == L_FLOAT_POW ? a : POLY_ZERO);
    poly_id neutral = op == L_FLOAT_ADD ? POLY_ZERO : one;
    if (op <= L_FLOAT_DIV && (b == neutral || (a == neutral && op != L_FLOAT_DIV)))
        return fire(al, RULE_FLOAT_IDENTITY, b == neutral ? a : b);
    if (op > L_FLOAT_MOD || !is_finite(al, a) || !is_finite(al, b))
        return (op <= L_FLOAT_DIV ? float_in_one_form : float_unresolved)(al, op, a, b);
    if (op > L_FLOAT_DIV)
        return exact_remainder(al, op, a, b, &code) ? fire(al, RULE_FLOAT_EXACT_REMAINDER, code)
                                                    : float_unresolved(al, op, a, b);
    code = op == L_FLOAT_ADD   ? rounded_ratio(al, poly_add(polys, a, b), one)
           : op == L_FLOAT_MUL ? rounded_ratio(al, multiply(al, a, b), multiply(al, one, one))
                               : rounded_ratio(al, a, b);
    return fire(al, RULE_FLOAT_ROUNDS_ONCE, code);
}

/* float-floor-quotient
 *   matches  floor(a / b) or ceil(a / b)   with |a| <= 2**53 and 0 < b <= 2**1000
 *   gives    a // b or -(-a // b)
 * A quotient that is not whole is at least 1 / b from the next integer, and rounding moves it by
 * less than |a / b| * 2**-53. */
bool floor_of_quotient(struct algebra *al, poly_id p, poly_id *result) {
    struct polys *polys = &al->polys;
    struct node key;
    bool ceiling;
    if (!is_rounded_result(al, p, L_RATIO, &key, &ceiling))
        return false;
    poly_id a = key.arg[0], b = key.arg[1];
    if (prove_sign(al, b) <= 0 || !is_within(al, a, DOUBLE_BITS) || !is_within(al, b, 1000))
        return false;
    *result = ceiling ? poly_neg(polys, divide(al, poly_neg(polys, a), b)) : divide(al, a, b);
    fire(al, RULE_FLOAT_FLOOR_QUOTIENT, *result);
    return true;
}

/* float-error: short of overflow, a / b rounded is within a / b * 2**-53 of a / b, and one code
 * more for the subnormal numbers. So int(i * (n / m)) < n where i < m. */
uint32_t rounding_facts(struct algebra *al, atom_id atom, poly_id facts[2]) {
    struct polys *polys = &al->polys;
    poly_id a = atom_key(al, atom).arg[0], b = atom_key(al, atom).arg[1];
    struct range range = atom_range(al, atom);
    if (!range.has_hi || int_compare(range.hi, al->logic->codes.infinity) >= 0 ||
        !prove_nonnegative(al, a) || prove_sign(al, b) <= 0)
        return 0;
    integer precision = int_power_of_two(&al->integers, DOUBLE_BITS);
    poly_id exact = poly_scale(polys, a, al->logic->codes.one);
    poly_id error = poly_scale(
        polys, poly_sub(polys, multiply(al, b, al->atoms.items[atom].poly), exact), precision);
    poly_id most = poly_add_scaled(polys, exact, precision, b);
    facts[0] = poly_sub(polys, most, error);
    facts[1] = poly_add(polys, most, error);
    return fire(al, RULE_FLOAT_ERROR, 2);
}

struct span {
    double lo, hi; /* `hi` is NaN if the value may be */
};

/* Rounding a bound to the nearest float keeps it a bound, since the value is a float itself. */
static struct span span_of_code(struct algebra *al, poly_id code) {
    struct range range = poly_range(al, code);
    const struct float_codes *codes = &al->logic->codes;
    return (struct span){range.has_lo ? float_decode(&al->integers, codes, range.lo) : -INFINITY,
                         range.has_hi ? float_decode(&al->integers, codes, range.hi) : NAN};
}

/* One end of num / den, for den >= 1. An end that is missing is infinite. */
static double ratio_end(struct algebra *al, integer num, struct range den, bool toward_zero) {
    if (toward_zero && !den.has_hi)
        return 0;
    return ratio_to_double(&al->integers, num, toward_zero ? den.hi : den.lo);
}

static struct span span_of_ratio(struct algebra *al, struct range num, struct range den) {
    if (!range_at_least(den, 1)) {
        bool num_up = range_at_least(num, 0), num_down = range_at_most(num, 0);
        bool den_up = range_at_least(den, 0), den_down = range_at_most(den, 0);
        return (struct span){(num_up && den_up) || (num_down && den_down) ? 0 : -INFINITY,
                             (num_up && den_down) || (num_down && den_up) ? 0 : INFINITY};
    }
    return (struct span){num.has_lo ? ratio_end(al, num.lo, den, int_sign(num.lo) > 0) : -INFINITY,
                         num.has_hi ? ratio_end(al, num.hi, den, int_sign(num.hi) < 0) : INFINITY};
}

static bool has_zero(struct span a) {
    return a.lo <= 0 && a.hi >= 0;
}

static bool has_infinity(struct span a) {
    return isinf(a.lo) || isinf(a.hi);
}

/* + * and / are monotonic in each operand, rounding included, so the ends are at the corners. */
static struct span span_of_arithmetic(enum logic_op op, struct span a, struct span b) {
    const struct span any = {-INFINITY, NAN};
    if (isnan(a.hi) || isnan(b.hi) ||
        (op == L_FLOAT_MUL &&
         ((has_zero(a) && has_infinity(b)) || (has_zero(b) && has_infinity(a)))))
        return any;
    if (op == L_FLOAT_DIV && has_zero(b))
        return (struct span){a.lo >= 0 && b.lo >= 0 ? 0 : -INFINITY,
                             has_infinity(a) && has_infinity(b) ? NAN : INFINITY};
    struct span result = {INFINITY, -INFINITY};
    for (int corner = 0; corner < 4; corner++) {
        double x = corner & 1 ? a.hi : a.lo, y = corner & 2 ? b.hi : b.lo;
        double value = op == L_FLOAT_ADD ? x + y : op == L_FLOAT_MUL ? x * y : x / y;
        if (isnan(value))
            return any;
        result = (struct span){fmin(result.lo, value), fmax(result.hi, value)};
    }
    return result;
}

/* Intervals miss what the facts say of a product or a difference, so ask for its sign and size. */
static struct range proved_range(struct algebra *al, poly_id p) {
    enum { MODERATE_BITS = 128 };
    struct range range = poly_range(al, p);
    if (!range_at_least(range, 0) && prove_nonnegative(al, p))
        range = (struct range){int_small(0), range.hi, true, range.has_hi};
    else if (!range_at_least(range, 0) && !range_at_most(range, 0) &&
             prove_nonnegative(al, poly_neg(&al->polys, p)))
        range = (struct range){range.lo, int_small(0), range.has_lo, true};
    if ((range.has_lo && range.has_hi) || !is_within(al, p, MODERATE_BITS))
        return range;
    integer limit = int_power_of_two(&al->integers, MODERATE_BITS);
    return (struct range){range.has_lo ? range.lo : int_neg(&al->integers, limit),
                          range.has_hi ? range.hi : limit, true, true};
}

static struct span span_of(struct algebra *al, struct node key) {
    enum logic_op op = key.arg[2];
    if (op == L_RATIO) {
        struct range num = proved_range(al, key.arg[0]);
        return span_of_ratio(al, num, poly_range(al, key.arg[1]));
    }
    struct span a = span_of_code(al, key.arg[0]);
    if (op == L_FLOAT_NEGATE)
        return isnan(a.hi) ? (struct span){-INFINITY, NAN} : (struct span){-a.hi, -a.lo};
    if (op == L_FLOAT_SQRT)
        return (struct span){a.lo > 0 ? sqrt(a.lo) : 0, a.hi < 0 ? 0 : sqrt(a.hi)};
    struct span b = op <= L_FLOAT_POW ? span_of_code(al, key.arg[1]) : (struct span){0, 0};
    if (op <= L_FLOAT_DIV)
        return span_of_arithmetic(op, a, b);
    /* The rest make no NaN of their own, but for inf // x and inf % x. */
    bool nan = isnan(a.hi) || isnan(b.hi) || (op <= L_FLOAT_MOD && has_infinity(a));
    bool natural = op == L_FLOAT_MOD        ? b.lo >= 0
                   : op == L_FLOAT_FLOORDIV ? a.lo >= 0 && b.lo >= 0
                                            : op != L_FLOAT_LIBM && a.lo >= 0;
    /* Python raises where a power of finite floats overflows. */
    double most = op == L_FLOAT_POW && !has_infinity(a) && !has_infinity(b) ? DBL_MAX : INFINITY;
    return (struct span){natural ? 0 : -INFINITY, nan ? NAN : most};
}

/* A root of a float that is not negative is real, and far from overflow. */
static bool may_raise(struct algebra *al, struct node key) {
    if (key.arg[2] != L_POW_RAISES)
        return true;
    struct span exponent = span_of_code(al, key.arg[1]);
    return !(span_of_code(al, key.arg[0]).lo >= 0 && exponent.lo >= 0 && exponent.hi <= 0.5);
}

struct range float_range(struct algebra *al, struct node key) {
    if (key.arg[2] >= L_POW_RAISES)
        return (struct range){int_small(0), int_small(may_raise(al, key)), true, true};
    struct span span = span_of(al, key);
    return (struct range){float_encode(&al->integers, &al->logic->codes, span.lo),
                          float_encode(&al->integers, &al->logic->codes, span.hi), true, true};
}
