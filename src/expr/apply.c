#include "expr/apply.h"

#include "expr/ieee.h"

#include <math.h>

struct operation {
    struct integer_store *store;
    bool widens;
    bool overflowed; /* a conversion to float did */
};

static const char ZERO_DIVISION[] = "ZeroDivisionError", WRONG_TYPE[] = "TypeError";

static struct outcome whole(integer value) {
    return outcome_of(value_int(value));
}

static double divide_to_double(struct operation *o, integer num, integer den) {
    double real = ratio_to_double(o->store, num, den);
    o->overflowed |= isinf(real) != 0;
    return real;
}

static double to_double(struct operation *o, struct value a) {
    o->widens |= a.kind == VALUE_INT && !int_fits_double(a.num);
    return a.kind == VALUE_FLOAT ? a.real : divide_to_double(o, a.num, a.den);
}

static struct outcome on_doubles(struct operation *o, enum op op, struct value a, struct value b) {
    double x = to_double(o, a), y = to_double(o, b);
    return ieee_binary(o->store, op, x, y);
}

static struct outcome power(struct operation *o, struct value a, struct value b) {
    bool inverse = b.kind != VALUE_FLOAT && int_sign(b.num) < 0;
    if (a.kind == VALUE_FLOAT || b.kind == VALUE_FLOAT || !int_is(b.den, 1) ||
        (inverse && value_is_integer(a) && value_is_integer(b)))
        return on_doubles(o, OP_POW, a, b);
    integer count = int_abs(o->store, b.num), num, den;
    if (!int_pow(o->store, a.num, count, &num) || !int_pow(o->store, a.den, count, &den))
        return outcome_undecided();
    if (!inverse)
        return value_is_integer(a) ? whole(num) : outcome_of(value_fraction(o->store, num, den));
    return int_is(num, 0) ? outcome_raising(ZERO_DIVISION)
                          : outcome_of(value_fraction(o->store, den, num));
}

static struct outcome arithmetic(struct operation *o, enum op op, struct value a, struct value b) {
    if (a.kind == VALUE_FLOAT || b.kind == VALUE_FLOAT)
        return on_doubles(o, op, a, b);
    struct integer_store *store = o->store;
    bool integers = value_is_integer(a) && value_is_integer(b);
    /* Over the common denominator, a is x / den and b is y / den. */
    integer x = int_mul(store, a.num, b.den), y = int_mul(store, b.num, a.den);
    integer den = int_mul(store, a.den, b.den), num;
    if ((op == OP_DIV || op == OP_FLOORDIV || op == OP_MOD) && int_is(y, 0))
        return outcome_raising(ZERO_DIVISION);
    switch (op) {
    case OP_DIV:
        o->widens |= integers && !(int_fits_double(x) && int_fits_double(y));
        return outcome_of(integers ? value_float(divide_to_double(o, x, y))
                                   : value_fraction(store, x, y));
    case OP_FLOORDIV:
        return whole(int_floordiv(store, x, y));
    case OP_MOD:
        num = int_mod(store, x, y);
        break;
    case OP_MUL:
        num = int_mul(store, a.num, b.num);
        break;
    default:
        num = op == OP_ADD ? int_add(store, x, y) : int_sub(store, x, y);
    }
    return integers ? whole(num) : outcome_of(value_fraction(store, num, den));
}

static struct outcome shift(struct integer_store *store, enum op op, integer a, integer count) {
    if (int_sign(count) < 0)
        return outcome_raising("ValueError");
    if (int_compare(count, int_small(INTEGER_MAX_BITS)) > 0)
        return op == OP_SHIFT_RIGHT || int_is(a, 0) ? whole(int_small(-(int_sign(a) < 0)))
                                                    : outcome_undecided();
    integer scale = int_power_of_two(store, (size_t)int_small_value(count));
    return whole(op == OP_SHIFT_LEFT ? int_mul(store, a, scale) : int_floordiv(store, a, scale));
}

static struct outcome bitwise(struct integer_store *store, enum op op, struct value a,
                              struct value b) {
    if (!value_is_integer(a) || !value_is_integer(b))
        return outcome_raising(WRONG_TYPE);
    if (op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT)
        return shift(store, op, a.num, b.num);
    integer both = int_and(store, a.num, b.num);
    integer either = int_sub(store, int_add(store, a.num, b.num), both);
    struct outcome result = whole(op == OP_BIT_AND  ? both
                                  : op == OP_BIT_OR ? either
                                                    : int_sub(store, either, both));
    if (a.kind == VALUE_BOOL && b.kind == VALUE_BOOL)
        result.value.kind = VALUE_BOOL;
    return result;
}

static bool compare(enum op op, enum order order) {
    switch (op) {
    case OP_EQ:
        return order == ORDER_EQUAL;
    case OP_NE:
        return order != ORDER_EQUAL;
    case OP_LT:
        return order == ORDER_LESS;
    case OP_GT:
        return order == ORDER_GREATER;
    default:
        return order == ORDER_EQUAL || order == (op == OP_LE ? ORDER_LESS : ORDER_GREATER);
    }
}

static struct value extreme(struct operation *o, enum op op, struct value a, struct value b) {
    enum order wanted = op == OP_MIN || op == OP_SYM_MIN ? ORDER_LESS : ORDER_GREATER;
    struct value chosen = value_order(o->store, b, a) == wanted ? b : a;
    bool promotes = op == OP_SYM_MIN || op == OP_SYM_MAX;
    return promotes && (a.kind == VALUE_FLOAT || b.kind == VALUE_FLOAT)
               ? value_float(to_double(o, chosen))
               : chosen;
}

static struct value signed_copy(struct integer_store *store, enum op op, struct value a) {
    if (a.kind == VALUE_FLOAT)
        return value_float(op == OP_NEGATE ? -a.real : op == OP_ABS ? fabs(a.real) : a.real);
    if (op == OP_NEGATE || (op == OP_ABS && int_sign(a.num) < 0))
        a.num = int_neg(store, a.num);
    return a.kind == VALUE_BOOL ? value_int(a.num) : a;
}

static struct outcome to_integer(struct integer_store *store, enum op op, struct value a) {
    if (a.kind == VALUE_FLOAT && !isfinite(a.real))
        return outcome_raising(isnan(a.real) ? "ValueError" : "OverflowError");
    a = value_exact(store, a);
    return whole(op == OP_FLOOR   ? int_floordiv(store, a.num, a.den)
                 : op == OP_CEIL  ? int_ceildiv(store, a.num, a.den)
                 : op == OP_ROUND ? int_rounddiv(store, a.num, a.den)
                                  : int_truncdiv(store, a.num, a.den));
}

static struct outcome round_digits(struct integer_store *store, struct value a,
                                   struct value digits) {
    if (!value_is_integer(digits))
        return outcome_raising(WRONG_TYPE);
    if (a.kind == VALUE_FLOAT)
        return ieee_round(store, a.real, digits.num);
    bool coarser = int_sign(digits.num) < 0;
    if (value_is_integer(a) && !coarser)
        return whole(a.num);
    integer scale;
    if (!int_pow(store, int_small(10), int_abs(store, digits.num), &scale))
        return outcome_undecided();
    if (!coarser)
        return outcome_of(
            value_fraction(store, int_rounddiv(store, int_mul(store, a.num, scale), a.den), scale));
    integer rounded =
        int_mul(store, int_rounddiv(store, a.num, int_mul(store, a.den, scale)), scale);
    return value_is_integer(a) ? whole(rounded)
                               : outcome_of(value_fraction(store, rounded, int_small(1)));
}

/* C's integer operations. The language gives them no meaning for other operands. */
static struct outcome c_operation(struct integer_store *store, enum op op, const struct value *v) {
    if (!value_is_integer(v[0]) || (operators[op].arity == 2 && !value_is_integer(v[1])))
        return outcome_undecided();
    if (op == OP_INT32 || op == OP_INT64) {
        integer half = int_power_of_two(store, op == OP_INT32 ? 31 : 63);
        integer wrapped =
            int_mod(store, int_add(store, v[0].num, half), int_add(store, half, half));
        return whole(int_sub(store, wrapped, half));
    }
    if (int_is(v[1].num, 0))
        return outcome_raising(ZERO_DIVISION);
    integer quotient = int_truncdiv(store, v[0].num, v[1].num);
    return whole(op == OP_C_DIV ? quotient
                                : int_sub(store, v[0].num, int_mul(store, quotient, v[1].num)));
}

static struct outcome libm(struct operation *o, uint32_t function, struct value a) {
    struct outcome result = ieee_libm(function, to_double(o, a));
    if (!o->overflowed)
        return result;
    o->overflowed = false; /* Python takes the logarithm of any integer, in a way of its own */
    return outcome_undecided();
}

static struct outcome dispatch(struct operation *o, struct node node, const struct value *v) {
    enum op op = node.op;
    switch (op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_DIV:
    case OP_FLOORDIV:
    case OP_MOD:
        return arithmetic(o, op, v[0], v[1]);
    case OP_POW:
        return power(o, v[0], v[1]);
    case OP_EQ:
    case OP_NE:
    case OP_LT:
    case OP_LE:
    case OP_GT:
    case OP_GE:
        return outcome_of(value_bool(compare(op, value_order(o->store, v[0], v[1]))));
    case OP_BIT_OR:
    case OP_BIT_XOR:
    case OP_BIT_AND:
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        return bitwise(o->store, op, v[0], v[1]);
    case OP_INVERT:
        return bitwise(o->store, OP_BIT_XOR, v[0], value_int(int_small(-1)));
    case OP_BIT_LENGTH:
        return value_is_integer(v[0]) ? whole(int_small((int64_t)int_bit_length(v[0].num)))
                                      : outcome_raising(WRONG_TYPE);
    case OP_NOT:
    case OP_BOOL:
        return outcome_of(value_bool(value_truth(v[0]) == (op == OP_BOOL)));
    case OP_NEGATE:
    case OP_PLUS:
    case OP_ABS:
        return outcome_of(signed_copy(o->store, op, v[0]));
    case OP_MIN:
    case OP_MAX:
    case OP_SYM_MIN:
    case OP_SYM_MAX:
        return outcome_of(extreme(o, op, v[0], v[1]));
    case OP_SYM_ITE:
        return outcome_of(value_truth(v[0]) ? v[1] : v[2]);
    case OP_INT:
    case OP_TRUNC:
    case OP_FLOOR:
    case OP_CEIL:
    case OP_ROUND:
        return to_integer(o->store, op, v[0]);
    case OP_ROUND_DIGITS:
        return round_digits(o->store, v[0], v[1]);
    case OP_FLOAT:
        return outcome_of(value_float(to_double(o, v[0])));
    case OP_SQRT:
        return ieee_sqrt(to_double(o, v[0]));
    case OP_ISNAN:
        return outcome_of(value_bool(isnan(to_double(o, v[0]))));
    case OP_LIBM:
        return libm(o, node.arg[1], v[0]);
    case OP_FRACTION:
        if (v[0].kind == VALUE_FLOAT || v[1].kind == VALUE_FLOAT)
            return outcome_raising(WRONG_TYPE);
        return arithmetic(o, OP_DIV, value_fraction(o->store, v[0].num, v[0].den), v[1]);
    case OP_C_DIV:
    case OP_C_MOD:
    case OP_INT32:
    case OP_INT64:
        return c_operation(o->store, op, v);
    default:
        return outcome_undecided();
    }
}

struct outcome apply_operator(struct integer_store *store, struct node node,
                              const struct value *operands) {
    struct operation operation = {.store = store};
    struct outcome result = dispatch(&operation, node, operands);
    if (operation.overflowed)
        result = outcome_raising("OverflowError");
    else if (result.status == OUTCOME_EXACT && result.value.kind != VALUE_FLOAT &&
             (int_bit_length(result.value.num) > INTEGER_MAX_BITS ||
              int_bit_length(result.value.den) > INTEGER_MAX_BITS))
        result = outcome_undecided();
    result.widens = operation.widens;
    return result;
}
