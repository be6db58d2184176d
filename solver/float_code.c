#include "solver/float_code.h"

#include "expr/ieee.h"

#include <math.h>

struct float_codes float_codes_make(struct integer_store *store) {
    integer infinity = int_power_of_two(store, FLOAT_UNIT_BITS + FLOAT_MAX_EXPONENT);
    return (struct float_codes){.one = int_power_of_two(store, FLOAT_UNIT_BITS),
                                .infinity = infinity,
                                .nan = int_add(store, infinity, int_small(1))};
}

integer float_encode(struct integer_store *store, const struct float_codes *codes, double real) {
    if (!isfinite(real))
        return isnan(real) ? codes->nan
               : real > 0  ? codes->infinity
                           : int_neg(store, codes->infinity);
    integer num, den;
    double_to_ratio(store, real, &num, &den);
    return int_shift_left(store, num, FLOAT_UNIT_BITS - int_trailing_zeros(den));
}

double float_decode(struct integer_store *store, const struct float_codes *codes, integer code) {
    return int_compare(code, codes->nan) >= 0 ? NAN : ratio_to_double(store, code, codes->one);
}

static struct outcome apply(struct integer_store *store, const struct float_codes *codes,
                            enum logic_op op, integer a, integer b) {
    static const enum op binary[] = {
        [L_FLOAT_ADD] = OP_ADD,           [L_FLOAT_MUL] = OP_MUL, [L_FLOAT_DIV] = OP_DIV,
        [L_FLOAT_FLOORDIV] = OP_FLOORDIV, [L_FLOAT_MOD] = OP_MOD, [L_FLOAT_POW] = OP_POW,
        [L_POW_RAISES] = OP_POW};
    if (op == L_RATIO)
        return outcome_of(value_float(int_is(b, 0) ? 0 : ratio_to_double(store, a, b)));
    double x = float_decode(store, codes, a);
    switch (op) {
    case L_FLOAT_NEGATE:
        return outcome_of(value_float(-x));
    case L_FLOAT_SQRT:
        return ieee_sqrt(x);
    case L_FLOAT_ROUND:
    case L_ROUND_RAISES:
        return ieee_round(store, x, b);
    case L_FLOAT_LIBM:
    case L_LIBM_RAISES:
        return ieee_libm((uint32_t)int_small_value(b), x);
    default:
        return ieee_binary(store, binary[op], x, float_decode(store, codes, b));
    }
}

bool float_code_apply(struct integer_store *store, const struct float_codes *codes,
                      enum logic_op op, integer a, integer b, integer *result) {
    struct outcome outcome = apply(store, codes, op, a, b);
    bool raises = outcome.status == OUTCOME_RAISES;
    if (raises || op >= L_POW_RAISES)
        *result = int_small(raises && op >= L_POW_RAISES);
    else if (outcome.status == OUTCOME_EXACT)
        *result = float_encode(store, codes, outcome.value.real);
    return outcome.status != OUTCOME_APPROXIMATE || op >= L_POW_RAISES;
}
