#include "solver/meaning.h"

#include "solver/float_code.h"

#include <math.h>

/* These keep the formulas below readable. Each needs the `struct meanings *m` in scope. */
#define MAKE(op, a, b) logic_make(m->logic, L_##op, a, b)
#define AND(a, b) MAKE(AND, a, b)
#define OR(a, b) MAKE(OR, a, b)
#define NOT(a) logic_not(m->logic, a)
#define IF(c, a, b) logic_if(m->logic, c, a, b)
#define NEG(a) MAKE(SUB, 0, a)
#define LESS(a, b) NOT(MAKE(LE, b, a))
#define NONZERO(a) NOT(MAKE(EQ, a, 0))

static logic_id number(struct meanings *m, int64_t value) {
    return logic_constant(m->logic, int_small(value));
}

static logic_id two_to_the(struct meanings *m, size_t exponent) {
    return logic_constant(m->logic, int_power_of_two(&m->logic->integers, exponent));
}

void meanings_init(struct meanings *m, struct logic *logic, const struct term_table *terms) {
    *m = (struct meanings){.logic = logic, .terms = terms};
    m->one = logic_constant(logic, logic->codes.one);
    m->infinity = logic_constant(logic, logic->codes.infinity);
    m->minus_infinity = NEG(m->infinity);
    m->nan = logic_constant(logic, logic->codes.nan);
}

static struct meaning whole(logic_id num) {
    return (struct meaning){.defined = LOGIC_TRUE, .num = num, .den = 1};
}

static struct meaning boolean(logic_id condition) {
    return (struct meaning){
        .defined = LOGIC_TRUE, .num = condition, .den = 1, .is_bool = LOGIC_TRUE};
}

static struct meaning floating(logic_id code, logic_id minus_zero, logic_id nan_bits) {
    return (struct meaning){.defined = LOGIC_TRUE,
                            .is_float = LOGIC_TRUE,
                            .den = 1,
                            .code = code,
                            .minus_zero = minus_zero,
                            .nan_bits = nan_bits};
}

static struct meaning requiring(struct meanings *m, struct meaning a, logic_id condition) {
    a.defined = AND(a.defined, condition);
    return a;
}

/* `a`, computed after `earlier` was. */
static struct meaning after(struct meanings *m, struct meaning earlier, struct meaning a) {
    a.defined = AND(earlier.defined, a.defined);
    a.widens = OR(earlier.widens, a.widens);
    return a;
}

/* A field that one side does not use is taken from the other. */
static logic_id either_field(struct meanings *m, logic_id condition, logic_id a, bool a_unused,
                             logic_id b, bool b_unused) {
    return a_unused ? b : b_unused ? a : IF(condition, a, b);
}

static struct meaning choose(struct meanings *m, logic_id c, struct meaning a, struct meaning b) {
    if (c <= LOGIC_TRUE)
        return c ? a : b;
    bool a_float = a.is_float == LOGIC_TRUE, b_float = b.is_float == LOGIC_TRUE;
    return (struct meaning){
        .defined = IF(c, a.defined, b.defined),
        .widens = IF(c, a.widens, b.widens),
        .is_float = IF(c, a.is_float, b.is_float),
        .is_fraction = IF(c, a.is_fraction, b.is_fraction),
        .num = either_field(m, c, a.num, a_float, b.num, b_float),
        .den = either_field(m, c, a.den, a_float, b.den, b_float),
        .code = either_field(m, c, a.code, !a.is_float, b.code, !b.is_float),
        .is_bool = IF(c, a.is_bool, b.is_bool),
        .minus_zero = either_field(m, c, a.minus_zero, !a.is_float, b.minus_zero, !b.is_float),
        .nan_bits = either_field(m, c, a.nan_bits, !a.is_float, b.nan_bits, !b.is_float)};
}

/* Builds only the sides that can be taken. */
#define CHOOSE(c, a, b) ((c) == LOGIC_TRUE ? (a) : (c) == LOGIC_FALSE ? (b) : choose(m, c, a, b))
#define LAZY_IF(c, a, b) ((c) == LOGIC_TRUE ? (a) : (c) == LOGIC_FALSE ? (b) : IF(c, a, b))

static logic_id is_integer(struct meanings *m, struct meaning a) {
    return AND(NOT(a.is_float), NOT(a.is_fraction));
}

static logic_id is_nan(struct meanings *m, struct meaning a) {
    return a.is_float ? AND(a.is_float, MAKE(LE, m->nan, a.code)) : LOGIC_FALSE;
}

static logic_id is_finite(struct meanings *m, logic_id code) {
    return AND(LESS(m->minus_infinity, code), LESS(code, m->infinity));
}

static logic_id is_wide(struct meanings *m, logic_id num) {
    logic_id limit = two_to_the(m, DOUBLE_BITS);
    return OR(LESS(limit, num), LESS(num, NEG(limit)));
}

logic_id meaning_truth(struct meanings *m, struct meaning a) {
    return LAZY_IF(a.is_float, NONZERO(a.code), NONZERO(a.num));
}

logic_id meaning_holds(struct meanings *m, term_id term) {
    struct meaning a = meaning_of(m, term);
    return AND(a.defined, meaning_truth(m, a));
}

/* The sign bit of a float that is not NaN. */
static logic_id is_negative(struct meanings *m, struct meaning a) {
    return OR(LESS(a.code, 0), AND(MAKE(EQ, a.code, 0), a.minus_zero));
}

/* The parts of a result that nothing is known of. Each is some function of a key. */
enum part { DEFINED, IS_FLOAT, IS_FRACTION, IS_BOOL, WIDENS, NUM, DEN, CODE, MINUS_ZERO, NAN_BITS };
#define PART(name, key) MAKE(CALL, number(m, name), key)

/* A float whose code is known, and of whose other bits only that they depend on `key`. */
static struct meaning float_by_key(struct meanings *m, logic_id code, logic_id key) {
    logic_id minus_zero = NONZERO(PART(MINUS_ZERO, key));
    return floating(code, minus_zero, PART(NAN_BITS, key));
}

static struct meaning opaque(struct meanings *m, logic_id key) {
    logic_id code = MAKE(MAX, MAKE(MIN, PART(CODE, key), m->nan), m->minus_infinity);
    struct meaning result = float_by_key(m, code, key);
    result.defined = NONZERO(PART(DEFINED, key));
    result.widens = NONZERO(PART(WIDENS, key));
    result.is_float = NONZERO(PART(IS_FLOAT, key));
    result.is_fraction = AND(NOT(result.is_float), NONZERO(PART(IS_FRACTION, key)));
    result.is_bool = AND(is_integer(m, result), NONZERO(PART(IS_BOOL, key)));
    result.num = PART(NUM, key);
    result.den = IF(result.is_fraction, MAKE(MAX, PART(DEN, key), 1), 1);
    return result;
}

/* Equal for two floats only if all their bits are. */
static logic_id float_key(struct meanings *m, struct meaning a) {
    logic_id zero_sign = AND(MAKE(EQ, a.code, 0), a.minus_zero);
    return MAKE(PAIR, a.code, IF(MAKE(LE, m->nan, a.code), a.nan_bits, zero_sign));
}

/* Two keys are equal only if their arguments have the same types and the same bits. */
static logic_id with_argument(struct meanings *m, logic_id key, struct meaning a) {
    logic_id kind = IF(a.is_float, number(m, VALUE_FLOAT),
                       IF(a.is_fraction, number(m, VALUE_FRACTION), a.is_bool));
    logic_id value = LAZY_IF(a.is_float, float_key(m, a), MAKE(PAIR, a.num, a.den));
    return MAKE(PAIR, MAKE(PAIR, key, kind), value);
}

static logic_id operation_key(struct meanings *m, uint32_t op, struct meaning a, struct meaning b) {
    return with_argument(m, with_argument(m, number(m, -(int64_t)op), a), b);
}

static struct meaning opaque_operation(struct meanings *m, uint32_t op, struct meaning a,
                                       struct meaning b) {
    return opaque(m, operation_key(m, op, a, b));
}

/* Python raises where the quotient rounds to infinity. */
static struct meaning quotient_as_float(struct meanings *m, logic_id num, logic_id den) {
    /* 0 / -1 is -0.0, and so is a negative quotient that is too small for a float. */
    logic_id minus_zero = den == 1 ? LOGIC_FALSE : NOT(MAKE(EQ, LESS(num, 0), LESS(den, 0)));
    struct meaning result = floating(MAKE(RATIO, num, den), minus_zero, 0);
    if (den != 1)
        return requiring(m, result, is_finite(m, result.code));
    logic_id limit = MAKE(SUB, two_to_the(m, FLOAT_MAX_EXPONENT),
                          two_to_the(m, FLOAT_MAX_EXPONENT - DOUBLE_BITS - 1));
    return requiring(m, result, AND(LESS(NEG(limit), num), LESS(num, limit)));
}

static struct meaning as_float(struct meanings *m, struct meaning a) {
    struct meaning same = floating(a.code, a.minus_zero, a.nan_bits);
    if (a.is_float == LOGIC_TRUE)
        return same;
    struct meaning converted = quotient_as_float(m, a.num, a.den);
    converted.widens = AND(NOT(a.is_fraction), is_wide(m, a.num));
    return choose(m, a.is_float, same, converted);
}

static struct meaning unless_raising(struct meanings *m, struct meaning a, logic_id raises) {
    return requiring(m, a, MAKE(LE, raises, 0));
}

/* The sign that IEEE and Python give the result, if that is zero. */
static logic_id zero_sign(struct meanings *m, enum op op, struct meaning a, struct meaning b) {
    logic_id x = is_negative(m, a), y = is_negative(m, b);
    return op == OP_ADD   ? AND(x, y)
           : op == OP_SUB ? AND(x, NOT(y))
           : op == OP_MOD ? y
                          : NOT(MAKE(EQ, x, y));
}

static struct meaning float_arithmetic(struct meanings *m, enum op op, struct meaning a,
                                       struct meaning b) {
    static const enum logic_op on_codes[] = {
        [OP_ADD] = L_FLOAT_ADD, [OP_SUB] = L_FLOAT_ADD, [OP_MUL] = L_FLOAT_MUL,
        [OP_DIV] = L_FLOAT_DIV, [OP_MOD] = L_FLOAT_MOD, [OP_FLOORDIV] = L_FLOAT_FLOORDIV,
        [OP_POW] = L_FLOAT_POW};
    a = as_float(m, a);
    b = as_float(m, b);
    logic_id code = logic_make(m->logic, on_codes[op], a.code,
                               op == OP_SUB ? MAKE(FLOAT_NEGATE, b.code, 0) : b.code);
    struct meaning result = float_by_key(m, code, operation_key(m, op, a, b));
    if (op == OP_POW)
        result = unless_raising(m, result, MAKE(POW_RAISES, a.code, b.code));
    else
        result.minus_zero = zero_sign(m, op, a, b);
    if (op == OP_DIV || op == OP_FLOORDIV || op == OP_MOD)
        result.defined = NONZERO(b.code);
    return after(m, a, after(m, b, result));
}

static struct meaning fraction(struct meanings *m, logic_id num, logic_id den) {
    return (struct meaning){.defined = NONZERO(den),
                            .is_fraction = LOGIC_TRUE,
                            .num = IF(LESS(den, 0), NEG(num), num),
                            .den = MAKE(MAX, 1, MAKE(MAX, den, NEG(den)))};
}

static struct meaning true_division(struct meanings *m, logic_id x, logic_id y) {
    struct meaning result = requiring(m, quotient_as_float(m, x, y), NONZERO(y));
    result.widens = OR(is_wide(m, x), is_wide(m, y));
    return result;
}

static struct meaning exact_arithmetic(struct meanings *m, enum op op, struct meaning a,
                                       struct meaning b) {
    /* Over the common denominator, a is x / den and b is y / den. */
    logic_id x = MAKE(MUL, a.num, b.den), y = MAKE(MUL, b.num, a.den);
    struct meaning result = {.defined = LOGIC_TRUE,
                             .is_fraction = OR(a.is_fraction, b.is_fraction),
                             .den = MAKE(MUL, a.den, b.den)};
    switch (op) {
    case OP_DIV:
        return CHOOSE(result.is_fraction, fraction(m, x, y), true_division(m, x, y));
    case OP_FLOORDIV:
        return requiring(m, whole(MAKE(DIV, x, y)), NONZERO(y));
    case OP_MOD:
        result.num = MAKE(MOD, x, y);
        return requiring(m, result, NONZERO(y));
    case OP_MUL:
        result.num = MAKE(MUL, a.num, b.num);
        return result;
    default:
        result.num = op == OP_ADD ? MAKE(ADD, x, y) : MAKE(SUB, x, y);
        return result;
    }
}

static struct meaning power(struct meanings *m, struct meaning a, struct meaning b) {
    logic_id natural = AND(NOT(a.is_float), AND(is_integer(m, b), MAKE(LE, 0, b.num)));
    logic_id fractional = OR(a.is_fraction, b.is_fraction);
    struct meaning exact = whole(MAKE(POW, a.num, b.num));
    exact.is_fraction = a.is_fraction;
    exact.den = a.den == 1 ? 1 : MAKE(POW, a.den, b.num);
    return CHOOSE(
        natural, exact,
        CHOOSE(fractional, opaque_operation(m, OP_POW, a, b), float_arithmetic(m, OP_POW, a, b)));
}

static struct meaning bitwise(struct meanings *m, enum op op, struct meaning a, struct meaning b) {
    struct meaning result;
    bool truths = logic_is_condition(m->logic, a.num) && logic_is_condition(m->logic, b.num);
    if (op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT) {
        logic_id scale = MAKE(POW, number(m, 2), b.num);
        result = whole(op == OP_SHIFT_LEFT ? MAKE(MUL, a.num, scale) : MAKE(DIV, a.num, scale));
        result.defined = MAKE(LE, 0, b.num);
    } else if (op == OP_BIT_AND) {
        result = whole(MAKE(BIT_AND, a.num, b.num));
    } else if (truths) {
        result = whole(op == OP_BIT_OR ? OR(a.num, b.num) : NOT(MAKE(EQ, a.num, b.num)));
    } else {
        logic_id both = MAKE(BIT_AND, a.num, b.num);
        logic_id either = MAKE(SUB, MAKE(ADD, a.num, b.num), both);
        result = whole(op == OP_BIT_OR ? either : MAKE(SUB, either, both));
    }
    if (op != OP_SHIFT_LEFT && op != OP_SHIFT_RIGHT)
        result.is_bool = AND(a.is_bool, b.is_bool);
    return requiring(m, result, AND(is_integer(m, a), is_integer(m, b)));
}

/* A float against an exact number, which may be larger than any code. `op` is L_LE or L_EQ. */
static logic_id relate_mixed(struct meanings *m, enum logic_op op, logic_id code,
                             struct meaning exact, bool float_first) {
    logic_id x = MAKE(MUL, code, exact.den), y = MAKE(MUL, exact.num, m->one);
    logic_id related = logic_make(m->logic, op, float_first ? x : y, float_first ? y : x);
    if (op == L_EQ)
        return AND(is_finite(m, code), related);
    logic_id lowest = MAKE(LE, code, m->minus_infinity), highest = MAKE(LE, m->infinity, code);
    return OR(float_first ? lowest : highest, AND(NOT(float_first ? highest : lowest), related));
}

/* For operands that are not NaN. */
static logic_id relate(struct meanings *m, enum logic_op op, struct meaning a, struct meaning b) {
    return LAZY_IF(
        a.is_float,
        LAZY_IF(b.is_float, logic_make(m->logic, op, a.code, b.code),
                relate_mixed(m, op, a.code, b, true)),
        LAZY_IF(b.is_float, relate_mixed(m, op, b.code, a, false),
                logic_make(m->logic, op, MAKE(MUL, a.num, b.den), MAKE(MUL, b.num, a.den))));
}

logic_id meaning_compare(struct meanings *m, enum op op, struct meaning a, struct meaning b) {
    logic_id ordered = AND(NOT(is_nan(m, a)), NOT(is_nan(m, b)));
    if (op == OP_EQ || op == OP_NE) {
        logic_id equal = AND(ordered, relate(m, L_EQ, a, b));
        return op == OP_EQ ? equal : NOT(equal);
    }
    logic_id weak = op == OP_LE || op == OP_GT ? relate(m, L_LE, a, b) : relate(m, L_LE, b, a);
    return AND(ordered, op == OP_LE || op == OP_GE ? weak : NOT(weak));
}

logic_id meanings_agree(struct meanings *m, struct meaning a, struct meaning b) {
    logic_id same_type = MAKE(EQ, a.is_float, b.is_float);
    return AND(same_type, LAZY_IF(a.is_float, MAKE(EQ, a.code, b.code),
                                  MAKE(EQ, MAKE(MUL, a.num, b.den), MAKE(MUL, b.num, a.den))));
}

/* The value alone, without how it was reached. */
static struct meaning plain(struct meaning a) {
    a.defined = LOGIC_TRUE;
    a.widens = LOGIC_FALSE;
    return a;
}

static struct meaning extreme(struct meanings *m, enum op op, struct meaning a, struct meaning b) {
    bool least = op == OP_MIN || op == OP_SYM_MIN;
    if (is_integer(m, a) == LOGIC_TRUE && is_integer(m, b) == LOGIC_TRUE) {
        struct meaning result = whole(least ? MAKE(MIN, a.num, b.num) : MAKE(MAX, a.num, b.num));
        if (a.is_bool || b.is_bool)
            result.is_bool = IF(MAKE(EQ, result.num, a.num), a.is_bool, b.is_bool);
        return result;
    }
    struct meaning chosen = choose(m, meaning_compare(m, least ? OP_LT : OP_GT, b, a), b, a);
    logic_id promotes = op == OP_MIN || op == OP_MAX ? LOGIC_FALSE : OR(a.is_float, b.is_float);
    return CHOOSE(promotes, as_float(m, chosen), chosen);
}

static struct meaning signed_copy(struct meanings *m, enum op op, struct meaning a) {
    if (op != OP_PLUS && a.is_float != LOGIC_TRUE)
        a.num = op == OP_ABS ? MAKE(MAX, a.num, NEG(a.num)) : NEG(a.num);
    if (op != OP_PLUS && a.is_float != LOGIC_FALSE) {
        a.code = op == OP_ABS ? MAKE(MAX, a.code, NEG(a.code)) : MAKE(FLOAT_NEGATE, a.code, 0);
        a.minus_zero = op == OP_ABS ? LOGIC_FALSE : NOT(a.minus_zero);
        a.nan_bits = PART(NAN_BITS, MAKE(PAIR, number(m, -(int64_t)op), a.nan_bits));
    }
    a.is_bool = LOGIC_FALSE;
    return a;
}

/* num / den as an integer; den > 0. */
static logic_id rounded(struct meanings *m, enum op op, logic_id num, logic_id den) {
    if (den == 1)
        return num;
    if (op == OP_ROUND) {
        logic_id two = number(m, 2), twice_den = MAKE(MUL, two, den);
        logic_id shifted = MAKE(ADD, MAKE(MUL, two, num), den);
        logic_id half_up = MAKE(DIV, shifted, twice_den);
        logic_id tie = MAKE(EQ, MAKE(MOD, shifted, twice_den), 0);
        return MAKE(SUB, half_up, IF(tie, MAKE(MOD, half_up, two), 0));
    }
    logic_id floor = MAKE(DIV, num, den), ceiling = NEG(MAKE(DIV, NEG(num), den));
    return op == OP_FLOOR ? floor : op == OP_CEIL ? ceiling : IF(MAKE(LE, 0, num), floor, ceiling);
}

static struct meaning to_integer(struct meanings *m, enum op op, struct meaning a) {
    return CHOOSE(a.is_float,
                  requiring(m, whole(rounded(m, op, a.code, m->one)), is_finite(m, a.code)),
                  whole(rounded(m, op, a.num, a.den)));
}

static struct meaning round_digits(struct meanings *m, struct meaning a, struct meaning digits) {
    logic_id scale = MAKE(POW, number(m, 10), NEG(digits.num));
    struct meaning result = CHOOSE(
        a.is_float,
        unless_raising(
            m, floating(MAKE(FLOAT_ROUND, a.code, digits.num), is_negative(m, a), a.nan_bits),
            MAKE(ROUND_RAISES, a.code, digits.num)),
        CHOOSE(a.is_fraction, opaque_operation(m, OP_ROUND_DIGITS, a, digits),
               whole(MAKE(MUL, rounded(m, OP_ROUND, a.num, scale), scale))));
    return requiring(m, result, is_integer(m, digits));
}

static struct meaning c_operation(struct meanings *m, enum op op, logic_id a, logic_id b) {
    if (op == OP_INT32 || op == OP_INT64) {
        logic_id half = two_to_the(m, op == OP_INT32 ? 31 : 63);
        return whole(MAKE(SUB, MAKE(MOD, MAKE(ADD, a, half), MAKE(ADD, half, half)), half));
    }
    logic_id same_sign = MAKE(EQ, MAKE(LE, 0, a), MAKE(LE, 0, b));
    logic_id result = op == OP_C_DIV ? IF(same_sign, MAKE(DIV, a, b), NEG(MAKE(DIV, NEG(a), b)))
                                     : IF(same_sign, MAKE(MOD, a, b), NEG(MAKE(MOD, NEG(a), b)));
    return requiring(m, whole(result), NONZERO(b));
}

static struct meaning of_float(struct meanings *m, struct node node, struct meaning a) {
    struct meaning x = as_float(m, a);
    if (node.op == OP_FLOAT)
        return x;
    if (node.op == OP_ISNAN)
        return after(m, x, boolean(is_nan(m, a)));
    logic_id function = number(m, node.arg[1]), key = operation_key(m, node.op, x, whole(function));
    if (node.op == OP_SQRT) {
        struct meaning root =
            floating(MAKE(FLOAT_SQRT, x.code, 0), x.minus_zero, PART(NAN_BITS, key));
        return after(m, x, requiring(m, root, MAKE(LE, 0, x.code)));
    }
    /* Python takes the logarithm even of an integer that no float can hold. */
    struct meaning result =
        CHOOSE(x.defined,
               unless_raising(m, float_by_key(m, MAKE(FLOAT_LIBM, x.code, function), key),
                              MAKE(LIBM_RAISES, x.code, function)),
               opaque_operation(m, OP_LIBM, a, whole(function)));
    result.widens = x.widens;
    return result;
}

/* The operation itself, on operands that have been evaluated. */
static struct meaning operate(struct meanings *m, struct node node, const struct meaning *operand) {
    enum op op = node.op;
    struct meaning a = operand[0], b = operand[1];
    logic_id any_float = OR(a.is_float, b.is_float);
    if (operators[op].precedence == PREC_COMPARE)
        return boolean(meaning_compare(m, op, a, b));
    switch (op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_DIV:
    case OP_FLOORDIV:
    case OP_MOD:
        return CHOOSE(any_float, float_arithmetic(m, op, a, b), exact_arithmetic(m, op, a, b));
    case OP_POW:
        return power(m, a, b);
    case OP_BIT_OR:
    case OP_BIT_XOR:
    case OP_BIT_AND:
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        return bitwise(m, op, a, b);
    case OP_INVERT:
        return requiring(m, whole(MAKE(SUB, NEG(a.num), 1)), is_integer(m, a));
    case OP_BIT_LENGTH:
        return requiring(m, whole(MAKE(BIT_LENGTH, a.num, 0)), is_integer(m, a));
    case OP_NOT:
        return boolean(NOT(meaning_truth(m, a)));
    case OP_BOOL:
        return boolean(meaning_truth(m, a));
    case OP_NEGATE:
    case OP_PLUS:
    case OP_ABS:
        return signed_copy(m, op, a);
    case OP_MIN:
    case OP_MAX:
    case OP_SYM_MIN:
    case OP_SYM_MAX:
        return extreme(m, op, a, b);
    case OP_SYM_ITE:
        return choose(m, meaning_truth(m, a), b, operand[2]);
    case OP_INT:
    case OP_TRUNC:
    case OP_FLOOR:
    case OP_CEIL:
    case OP_ROUND:
        return to_integer(m, op, a);
    case OP_ROUND_DIGITS:
        return round_digits(m, a, b);
    case OP_FLOAT:
    case OP_SQRT:
    case OP_ISNAN:
    case OP_LIBM:
        return of_float(m, node, a);
    case OP_FRACTION:
        return requiring(m, fraction(m, MAKE(MUL, a.num, b.den), MAKE(MUL, b.num, a.den)),
                         NOT(any_float));
    case OP_C_DIV:
    case OP_C_MOD:
    case OP_INT32:
    case OP_INT64: {
        logic_id integers = AND(is_integer(m, a), is_integer(m, b));
        return CHOOSE(integers, c_operation(m, op, a.num, b.num), opaque_operation(m, op, a, b));
    }
    case OP_ARGUMENTS:
        return whole(with_argument(m, a.num, b));
    case OP_UNKNOWN:
        return opaque(m, MAKE(PAIR, number(m, node.arg[1]), a.num));
    default:
        return whole(0);
    }
}

static struct meaning lazy_meaning(struct meanings *m, struct node node) {
    struct meaning first = meaning_of(m, node.arg[0]), second = meaning_of(m, node.arg[1]);
    logic_id truth = meaning_truth(m, first);
    return after(m, first,
                 node.op == OP_IF    ? choose(m, truth, second, meaning_of(m, node.arg[2]))
                 : node.op == OP_AND ? choose(m, truth, second, plain(first))
                                     : choose(m, truth, plain(first), second));
}

static struct meaning leaf_meaning(struct meanings *m, term_id term) {
    struct logic *logic = m->logic;
    struct node node = term_node(m->terms, term);
    if (node.op == OP_INPUT) {
        logic_id variable = logic_variable(logic, node.arg[0], node.arg[1] == VALUE_FLOAT);
        return node.arg[1] == VALUE_FLOAT
                   ? float_by_key(m, variable,
                                  MAKE(PAIR, number(m, -OP_INPUT), number(m, node.arg[0])))
               : node.arg[1] == VALUE_BOOL ? boolean(MAKE(LE, 1, variable))
                                           : whole(variable);
    }
    struct value value = term_value(m->terms, term);
    if (value.kind != VALUE_FLOAT)
        return (value.kind == VALUE_BOOL ? boolean : whole)(logic_constant(logic, value.num));
    return floating(
        logic_constant(logic, float_encode(&logic->integers, &logic->codes, value.real)),
        signbit(value.real) != 0, 0);
}

static struct meaning strict_meaning(struct meanings *m, struct node node) {
    struct meaning operands[3] = {whole(0), whole(0), whole(0)}, so_far = whole(0);
    for (int i = 0; i < operators[node.op].arity; i++) {
        struct meaning operand = meaning_of(m, node.arg[i]);
        so_far = after(m, so_far, operand);
        operands[i] = plain(operand);
    }
    return after(m, so_far, operate(m, node, operands));
}

struct meaning meaning_of(struct meanings *m, term_id term) {
    if (term < m->known.count && m->known.items[term].den)
        return m->known.items[term];
    struct node node = term_node(m->terms, term);
    struct meaning result = node.op == OP_CONSTANT || node.op == OP_INPUT ? leaf_meaning(m, term)
                            : node.op == OP_AND || node.op == OP_OR || node.op == OP_IF
                                ? lazy_meaning(m, node)
                                : strict_meaning(m, node);
    *VEC_AT(m->logic->arena, m->known, term) = result;
    return result;
}
