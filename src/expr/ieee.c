#include "expr/ieee.h"

#include <float.h>
#include <math.h>

_Static_assert(FLT_EVAL_METHOD == 0, "each double operation must round to a double");

const struct libm_function libm_functions[] = {
    {"log2", log2, 1}, {"log", log, 1},   {"log10", log10, 1}, {"exp", exp, 0},   {"sin", sin, 0},
    {"cos", cos, 0},   {"tan", tan, 0},   {"sinh", sinh, 0},   {"cosh", cosh, 0}, {"tanh", tanh, 0},
    {"asin", asin, 0}, {"acos", acos, 1}, {"atan", atan, 0},   {NULL, NULL, 0},
};

static struct outcome exactly(double real) {
    return outcome_of(value_float(real));
}

static struct outcome approximately(double real) {
    return (struct outcome){.status = OUTCOME_APPROXIMATE, .value = value_float(real)};
}

static struct outcome divide_flooring(enum op op, double a, double b) {
    double rest = fmod(a, b), quotient = (a - rest) / b;
    if (rest == 0) {
        rest = copysign(0, b);
    } else if ((b < 0) != (rest < 0)) {
        rest += b;
        quotient -= 1;
    }
    if (op == OP_MOD)
        return exactly(rest);
    if (quotient == 0)
        return exactly(copysign(0, a / b));
    double whole = floor(quotient);
    return exactly(quotient - whole > 0.5 ? whole + 1 : whole);
}

/* Whether `result` is base ** exponent with no rounding at all: for exponent = p / q, whether
 * result ** q equals base ** p. */
static bool is_exact_power(struct integer_store *store, double base, double exponent,
                           double result) {
    struct value b = value_exact(store, value_float(base));
    struct value e = value_exact(store, value_float(exponent));
    struct value r = value_exact(store, value_float(result));
    integer p = int_abs(store, e.num), b_num, b_den, r_num, r_den;
    if (!int_pow(store, b.num, p, &b_num) || !int_pow(store, b.den, p, &b_den) ||
        !int_pow(store, r.num, e.den, &r_num) || !int_pow(store, r.den, e.den, &r_den))
        return false;
    return int_compare(int_mul(store, r_num, exponent < 0 ? b_num : b_den),
                       int_mul(store, r_den, exponent < 0 ? b_den : b_num)) == 0;
}

static struct outcome power(struct integer_store *store, double a, double b) {
    double result = pow(a, b);
    if (b == 0 || a == 1 || !isfinite(a) || !isfinite(b))
        return exactly(result);
    if (a == 0)
        return b < 0 ? outcome_raising("ZeroDivisionError") : exactly(result);
    if (a < 0 && b != floor(b))
        return outcome_raising("ValueError"); /* the result is complex */
    if (isinf(result))
        return outcome_raising("OverflowError");
    return is_exact_power(store, a, b, result) ? exactly(result) : approximately(result);
}

struct outcome ieee_binary(struct integer_store *store, enum op op, double a, double b) {
    switch (op) {
    case OP_ADD:
        return exactly(a + b);
    case OP_SUB:
        return exactly(a - b);
    case OP_MUL:
        return exactly(a * b);
    case OP_POW:
        return power(store, a, b);
    default:
        if (b == 0)
            return outcome_raising("ZeroDivisionError");
        return op == OP_DIV ? exactly(a / b) : divide_flooring(op, a, b);
    }
}

struct outcome ieee_sqrt(double a) {
    return a < 0 ? outcome_raising("ValueError") : exactly(sqrt(a));
}

struct outcome ieee_round(struct integer_store *store, double a, integer digits) {
    enum { ALL_DIGITS = 400 }; /* no double has a decimal digit that matters beyond this */
    if (!isfinite(a) || int_compare(digits, int_small(ALL_DIGITS)) > 0)
        return exactly(a);
    integer scale;
    if (int_compare(digits, int_small(-ALL_DIGITS)) < 0 ||
        !int_pow(store, int_small(10), int_abs(store, digits), &scale))
        return exactly(copysign(0, a));
    integer up = int_sign(digits) > 0 ? scale : int_small(1);
    integer down = int_sign(digits) > 0 ? int_small(1) : scale;
    struct value exact = value_exact(store, value_float(a));
    integer units =
        int_rounddiv(store, int_mul(store, exact.num, up), int_mul(store, exact.den, down));
    double result = ratio_to_double(store, int_mul(store, units, down), up);
    return isinf(result) ? outcome_raising("OverflowError") : exactly(copysign(result, a));
}

struct outcome ieee_libm(uint32_t function, double a) {
    const struct libm_function *f = &libm_functions[function];
    double result = f->apply(a);
    if (isnan(result) && !isnan(a))
        return outcome_raising("ValueError");
    if (isinf(result) && isfinite(a))
        return outcome_raising(a == 0 ? "ValueError" : "OverflowError");
    int exponent;
    bool whole_logarithm = f->apply == log2 && frexp(a, &exponent) == 0.5;
    return a == f->exact_at || !isfinite(result) || whole_logarithm ? exactly(result)
                                                                    : approximately(result);
}
