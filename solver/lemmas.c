#include "solver/lemmas.h"

#include "expr/ieee.h"
#include "solver/float_code.h"

enum { TABULATED_POWERS = 66, TABULATED_SYMBOLIC_POWERS = 5, LEAST_LIBM_POWER = -16 };

struct lemma {
    struct logic *logic;
    logic_id all;
};

#define MAKE(op, a, b) logic_make(logic, L_##op, a, b)

static logic_id magnitude(struct logic *logic, logic_id a) {
    return MAKE(MAX, a, MAKE(SUB, 0, a));
}

static logic_id two_to_the(struct logic *logic, size_t exponent) {
    return logic_constant(logic, int_power_of_two(&logic->integers, exponent));
}

static logic_id less(struct logic *logic, logic_id a, logic_id b) {
    return logic_not(logic, MAKE(LE, b, a));
}

static void state(struct lemma *lemma, logic_id condition) {
    lemma->all = logic_and(lemma->logic, lemma->all, condition);
}

static void state_if(struct lemma *lemma, logic_id condition, logic_id consequence) {
    state(lemma, logic_implies(lemma->logic, condition, consequence));
}

static void describe_power(struct lemma *lemma, logic_id power, logic_id base, logic_id exponent) {
    struct logic *logic = lemma->logic;
    state_if(lemma, MAKE(LE, exponent, 0), MAKE(EQ, power, 1));
    state_if(lemma, MAKE(LE, 0, base), MAKE(LE, 0, power));
    state_if(lemma, MAKE(LE, 1, base), MAKE(LE, 1, power));
    state_if(lemma, MAKE(LE, two_to_the(logic, 1), base),
             logic_not(logic, MAKE(LE, power, exponent)));
    int count = logic_is_constant(logic, base) ? TABULATED_POWERS : TABULATED_SYMBOLIC_POWERS;
    for (int i = 1; i < count; i++) {
        logic_id index = logic_constant(logic, int_small(i)), value = logic_product(logic, base, i);
        state_if(lemma, MAKE(EQ, exponent, index), MAKE(EQ, power, value));
        if (i + 1 == count)
            state_if(lemma, MAKE(AND, MAKE(LE, index, exponent), MAKE(LE, 1, base)),
                     MAKE(LE, value, power));
    }
}

/* a & (a - 1) clears the lowest bit that is set, and a & -a keeps only that. */
static void describe_lowest_bit(struct lemma *lemma, logic_id result, logic_id a, logic_id b) {
    struct logic *logic = lemma->logic;
    logic_id clears = MAKE(EQ, MAKE(SUB, a, 1), b), keeps = MAKE(EQ, MAKE(ADD, a, b), 0);
    logic_id when = MAKE(AND, MAKE(LE, 1, a), MAKE(OR, clears, keeps));
    logic_id lowest = logic_if(logic, clears, MAKE(SUB, a, result), result);
    logic_id is_power = MAKE(LE, two_to_the(logic, TABULATED_POWERS), lowest);
    for (size_t i = 0; i < TABULATED_POWERS; i++) {
        logic_id power = two_to_the(logic, i);
        is_power = MAKE(OR, is_power, MAKE(EQ, lowest, power));
        state_if(lemma, MAKE(AND, when, MAKE(EQ, a, power)), MAKE(EQ, lowest, a));
    }
    state_if(lemma, when, is_power);
}

static void describe_bit_and(struct lemma *lemma, logic_id result, logic_id a, logic_id b) {
    struct logic *logic = lemma->logic;
    logic_id a_natural = MAKE(LE, 0, a), b_natural = MAKE(LE, 0, b), two = two_to_the(logic, 1);
    state(lemma, MAKE(EQ, MAKE(LE, 0, result), MAKE(OR, a_natural, b_natural)));
    state_if(lemma, logic_implies(logic, b_natural, a_natural), MAKE(LE, result, a));
    state_if(lemma, logic_implies(logic, a_natural, b_natural), MAKE(LE, result, b));
    state(lemma, MAKE(EQ, MAKE(MOD, result, two), MAKE(MIN, MAKE(MOD, a, two), MAKE(MOD, b, two))));
    describe_lowest_bit(lemma, result, a, b);
    describe_lowest_bit(lemma, result, b, a);
}

static void describe_bit_length(struct lemma *lemma, logic_id length, logic_id a) {
    struct logic *logic = lemma->logic;
    state(lemma, MAKE(LE, 0, length));
    state(lemma, MAKE(LE, length, magnitude(logic, a)));
    for (size_t i = 0; i < TABULATED_POWERS; i++)
        state(lemma, MAKE(EQ, MAKE(LE, two_to_the(logic, i), magnitude(logic, a)),
                          MAKE(LE, logic_constant(logic, int_small((int64_t)i + 1)), length)));
}

/* Where `when` holds, `code` is the float nearest to num / den codes, and den > 0. */
static void describe_rounding(struct lemma *lemma, logic_id when, logic_id code, logic_id num,
                              logic_id den) {
    struct logic *logic = lemma->logic;
    logic_id size = magnitude(logic, num), precision = two_to_the(logic, DOUBLE_BITS);
    /* Halfway from the largest float to the next power of two is where infinity begins. */
    logic_id infinity = logic_constant(logic, logic->codes.infinity);
    logic_id overflow = MAKE(
        SUB, infinity, two_to_the(logic, FLOAT_UNIT_BITS + FLOAT_MAX_EXPONENT - DOUBLE_BITS - 1));
    logic_id overflows = MAKE(LE, MAKE(MUL, overflow, den), size);
    logic_id error = magnitude(logic, MAKE(SUB, MAKE(MUL, code, den), num));
    state_if(lemma, when, MAKE(LE, code, infinity));
    state_if(lemma, when, MAKE(EQ, overflows, MAKE(LE, infinity, magnitude(logic, code))));
    state_if(lemma, MAKE(AND, when, MAKE(LE, 0, num)), MAKE(LE, 0, code));
    state_if(lemma, MAKE(AND, when, MAKE(LE, num, 0)), MAKE(LE, code, 0));
    /* It is off by at most half a unit in the last place. */
    state_if(lemma, MAKE(AND, when, logic_not(logic, overflows)),
             MAKE(LE, MAKE(MUL, error, precision), MAKE(ADD, size, MAKE(MUL, den, precision))));
    /* It does not cross an integer that is a float. */
    logic_id one = logic_constant(logic, logic->codes.one), unit = MAKE(MUL, one, den);
    logic_id floor = MAKE(MUL, MAKE(DIV, num, unit), one);
    logic_id ceiling = MAKE(SUB, 0, MAKE(MUL, MAKE(DIV, MAKE(SUB, 0, num), unit), one));
    state_if(lemma, MAKE(AND, when, MAKE(LE, size, MAKE(MUL, precision, unit))),
             MAKE(AND, MAKE(LE, floor, code), MAKE(LE, code, ceiling)));
}

static logic_id is_finite(struct logic *logic, logic_id code) {
    return logic_not(
        logic, MAKE(LE, logic_constant(logic, logic->codes.infinity), magnitude(logic, code)));
}

/* What an infinite `a` makes of a finite `b`. */
static void describe_infinite(struct lemma *lemma, logic_id code, enum logic_op op, logic_id a,
                              logic_id b) {
    struct logic *logic = lemma->logic;
    logic_id infinity = logic_constant(logic, logic->codes.infinity);
    logic_id when = MAKE(AND, MAKE(EQ, magnitude(logic, a), infinity), is_finite(logic, b));
    if (op == L_FLOAT_ADD) {
        state_if(lemma, when, MAKE(EQ, code, a));
        return;
    }
    state_if(lemma, MAKE(AND, when, logic_not(logic, MAKE(EQ, b, 0))),
             MAKE(EQ, code, logic_if(logic, MAKE(LE, 0, b), a, MAKE(SUB, 0, a))));
}

static void describe_float(struct lemma *lemma, logic_id code, struct node node) {
    struct logic *logic = lemma->logic;
    const struct float_codes *codes = &logic->codes;
    logic_id a = node.arg[0], b = node.arg[1], one = logic_constant(logic, codes->one);
    state(lemma, MAKE(LE, MAKE(SUB, 0, logic_constant(logic, codes->infinity)), code));
    state(lemma, MAKE(LE, code, logic_constant(logic, codes->nan)));
    if (node.op == L_VARIABLE || node.op > L_FLOAT_DIV) {
        /* Told more of roots, in nonlinear terms, Z3 5.1 has answered `unsat` wrongly. */
        if (node.op == L_FLOAT_SQRT)
            state(lemma, MAKE(LE, 0, code));
        return;
    }
    logic_id finite =
        node.op == L_RATIO ? LOGIC_TRUE : MAKE(AND, is_finite(logic, a), is_finite(logic, b));
    if (node.op != L_RATIO)
        describe_infinite(lemma, code, node.op, a, b);
    if (node.op == L_FLOAT_ADD || node.op == L_FLOAT_MUL)
        describe_infinite(lemma, code, node.op, b, a);
    if (node.op == L_FLOAT_ADD) {
        describe_rounding(lemma, finite, code, MAKE(ADD, a, b), 1);
    } else if (node.op == L_FLOAT_MUL) {
        describe_rounding(lemma, finite, code, MAKE(MUL, a, b), one);
    } else {
        logic_id num = MAKE(MUL, logic_if(logic, MAKE(LE, 0, b), a, MAKE(SUB, 0, a)), one);
        describe_rounding(lemma, MAKE(AND, finite, logic_not(logic, MAKE(EQ, b, 0))), code, num,
                          magnitude(logic, b));
    }
}

logic_id lemma_about(struct logic *logic, logic_id operation) {
    struct lemma lemma = {logic, LOGIC_TRUE};
    struct node node = logic_node(logic, operation);
    if ((node.op >= L_RATIO && node.op < L_POW_RAISES) || node.op == L_VARIABLE)
        describe_float(&lemma, operation, node);
    else if (node.op == L_POW)
        describe_power(&lemma, operation, node.arg[0], node.arg[1]);
    else if (node.op == L_BIT_AND)
        describe_bit_and(&lemma, operation, node.arg[0], node.arg[1]);
    else if (node.op == L_BIT_LENGTH)
        describe_bit_length(&lemma, operation, node.arg[0]);
    return lemma.all;
}

/* The code of the float 2.0 ** exponent. */
static logic_id float_power_of_two(struct logic *logic, int exponent) {
    int bits = FLOAT_UNIT_BITS + exponent;
    return two_to_the(logic, (size_t)bits);
}

static logic_id whole_float(struct logic *logic, int value) {
    return MAKE(MUL, logic_constant(logic, int_small(value)), float_power_of_two(logic, 0));
}

/* Where x is further than 2^-MARGIN from a power of two, by its size, its logarithm is further
 * from an integer than libm is wrong. */
static void describe_logarithm(struct lemma *lemma, logic_id code, logic_id x) {
    enum { MARGIN = LIBM_GOOD_BITS - 6 };
    struct logic *logic = lemma->logic;
    logic_id is_number = MAKE(AND, less(logic, 0, x), is_finite(logic, x));
    state_if(lemma, is_number,
             MAKE(LE, magnitude(logic, code), whole_float(logic, FLOAT_UNIT_BITS + 1)));
    for (int i = LEAST_LIBM_POWER; i <= DOUBLE_BITS; i++) {
        logic_id power = float_power_of_two(logic, i), gap = float_power_of_two(logic, i - MARGIN);
        logic_id exact = whole_float(logic, i);
        state_if(lemma, MAKE(EQ, x, power), MAKE(EQ, code, exact));
        state_if(lemma, MAKE(AND, is_number, MAKE(LE, MAKE(ADD, power, gap), x)),
                 less(logic, exact, code));
        state_if(lemma, MAKE(AND, is_number, MAKE(LE, x, MAKE(SUB, power, gap))),
                 less(logic, code, exact));
    }
}

logic_id libm_lemma_about(struct logic *logic, logic_id operation) {
    struct lemma lemma = {logic, LOGIC_TRUE};
    struct node node = logic_node(logic, operation);
    logic_id a = node.arg[0], b = node.arg[1];
    bool is_power = node.op == L_FLOAT_POW || node.op == L_POW_RAISES;
    if (node.op == L_FLOAT_LIBM && b == LIBM_LOG2) {
        describe_logarithm(&lemma, operation, a);
    } else if (node.op == L_LIBM_RAISES && b == LIBM_LOG2) {
        state_if(&lemma, less(logic, 0, a), MAKE(EQ, operation, 0));
    } else if (is_power && a == float_power_of_two(logic, 1)) {
        for (int i = LEAST_LIBM_POWER; i <= DOUBLE_BITS; i++)
            state_if(
                &lemma, MAKE(EQ, b, whole_float(logic, i)),
                MAKE(EQ, operation, node.op == L_FLOAT_POW ? float_power_of_two(logic, i) : 0));
    }
    return lemma.all;
}
