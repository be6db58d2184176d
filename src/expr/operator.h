/* The operators and functions of the expression language, in one table. */
#ifndef TV_EXPR_OPERATOR_H
#define TV_EXPR_OPERATOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Python's, loosest first. */
enum precedence {
    PREC_CONDITIONAL,
    PREC_OR,
    PREC_AND,
    PREC_NOT,
    PREC_COMPARE,
    PREC_BIT_OR,
    PREC_BIT_XOR,
    PREC_BIT_AND,
    PREC_SHIFT,
    PREC_SUM,
    PREC_PRODUCT,
    PREC_UNARY,
    PREC_POWER,
    PREC_ATOM,
};

enum notation { NOTATION_SPECIAL, NOTATION_PREFIX, NOTATION_INFIX, NOTATION_CALL };

/* name, spelling, operands that are terms, notation, precedence */
#define OPERATORS(X)                                                                               \
    X(NONE, "", 0, SPECIAL, ATOM)                                                                  \
    X(CONSTANT, "", 0, SPECIAL, ATOM)  /* arg 0 indexes the constants */                           \
    X(INPUT, "", 0, SPECIAL, ATOM)     /* arg 0 indexes the inputs, arg 1 is its value_kind */     \
    X(UNKNOWN, "", 1, SPECIAL, ATOM)   /* a call: ARGUMENTS or NONE; arg 1 indexes the names */    \
    X(ARGUMENTS, "", 2, SPECIAL, ATOM) /* the earlier ones or NONE, then the last */               \
    X(IF, "", 3, SPECIAL, CONDITIONAL) /* condition, then, else */                                 \
    X(OR, "or", 2, INFIX, OR)                                                                      \
    X(AND, "and", 2, INFIX, AND)                                                                   \
    X(NOT, "not", 1, PREFIX, NOT)                                                                  \
    X(EQ, "==", 2, INFIX, COMPARE)                                                                 \
    X(NE, "!=", 2, INFIX, COMPARE)                                                                 \
    X(LT, "<", 2, INFIX, COMPARE)                                                                  \
    X(LE, "<=", 2, INFIX, COMPARE)                                                                 \
    X(GT, ">", 2, INFIX, COMPARE)                                                                  \
    X(GE, ">=", 2, INFIX, COMPARE)                                                                 \
    X(BIT_OR, "|", 2, INFIX, BIT_OR)                                                               \
    X(BIT_XOR, "^", 2, INFIX, BIT_XOR)                                                             \
    X(BIT_AND, "&", 2, INFIX, BIT_AND)                                                             \
    X(SHIFT_LEFT, "<<", 2, INFIX, SHIFT)                                                           \
    X(SHIFT_RIGHT, ">>", 2, INFIX, SHIFT)                                                          \
    X(ADD, "+", 2, INFIX, SUM)                                                                     \
    X(SUB, "-", 2, INFIX, SUM)                                                                     \
    X(MUL, "*", 2, INFIX, PRODUCT)                                                                 \
    X(DIV, "/", 2, INFIX, PRODUCT)                                                                 \
    X(FLOORDIV, "//", 2, INFIX, PRODUCT)                                                           \
    X(MOD, "%", 2, INFIX, PRODUCT)                                                                 \
    X(NEGATE, "-", 1, PREFIX, UNARY)                                                               \
    X(PLUS, "+", 1, PREFIX, UNARY)                                                                 \
    X(INVERT, "~", 1, PREFIX, UNARY)                                                               \
    X(POW, "**", 2, INFIX, POWER)                                                                  \
    X(MIN, "min", 2, CALL, ATOM)                                                                   \
    X(MAX, "max", 2, CALL, ATOM)                                                                   \
    X(SYM_MIN, "torch.sym_min", 2, CALL, ATOM) /* a float if either operand is */                  \
    X(SYM_MAX, "torch.sym_max", 2, CALL, ATOM)                                                     \
    X(SYM_ITE, "torch.sym_ite", 3, CALL, ATOM) /* evaluates both arms */                           \
    X(ABS, "abs", 1, CALL, ATOM)                                                                   \
    X(INT, "int", 1, CALL, ATOM)                                                                   \
    X(FLOAT, "float", 1, CALL, ATOM)                                                               \
    X(BOOL, "bool", 1, CALL, ATOM)                                                                 \
    X(ROUND, "round", 1, CALL, ATOM)                                                               \
    X(ROUND_DIGITS, "round", 2, CALL, ATOM)                                                        \
    X(FLOOR, "math.floor", 1, CALL, ATOM)                                                          \
    X(CEIL, "math.ceil", 1, CALL, ATOM)                                                            \
    X(TRUNC, "math.trunc", 1, CALL, ATOM)                                                          \
    X(SQRT, "math.sqrt", 1, CALL, ATOM)                                                            \
    X(ISNAN, "math.isnan", 1, CALL, ATOM)                                                          \
    X(BIT_LENGTH, "int.bit_length", 1, CALL, ATOM)                                                 \
    X(FRACTION, "Fraction", 2, CALL, ATOM)                                                         \
    X(C_DIV, "cdiv", 2, CALL, ATOM)                                                                \
    X(C_MOD, "cmod", 2, CALL, ATOM)                                                                \
    X(INT32, "int32", 1, CALL, ATOM)                                                               \
    X(INT64, "int64", 1, CALL, ATOM)                                                               \
    X(LIBM, "", 1, SPECIAL, ATOM) /* arg 1 indexes libm_functions */

enum op {
#define X(name, spelling, arity, notation, precedence) OP_##name,
    OPERATORS(X)
#undef X
        OP_COUNT
};

struct operator_info {
    const char *spelling;
    int arity;
    enum notation notation;
    enum precedence precedence;
};

extern const struct operator_info operators[OP_COUNT];

int operator_arity(uint32_t op);
/* OP_NONE if there is none. An arity of -1 stands for any. */
enum op operator_find(const char *spelling, enum notation notation, int arity);

#endif
