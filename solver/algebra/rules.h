/* The algebra's rules. Each is described where it is applied, and has a test of its name. */
#ifndef TV_SOLVER_RULES_H
#define TV_SOLVER_RULES_H

#define RULES(X)                                                                                   \
    X(DIVIDE_NEGATIVE_DIVISOR, "divide-negative-divisor")                                          \
    X(DIVIDE_OUT_MULTIPLES, "divide-out-multiples")                                                \
    X(DIVIDE_SMALL, "divide-small")                                                                \
    X(DIVIDE_NEGATED, "divide-negated")                                                            \
    X(DIVIDE_BY_FACTOR, "divide-by-factor")                                                        \
    X(DIVIDE_BY_EQUATION, "divide-by-equation")                                                    \
    X(DIVIDE_NESTED, "divide-nested")                                                              \
    X(MAX_DECIDED, "max-decided")                                                                  \
    X(COMPARE_BY_BOUNDS, "compare-by-bounds")                                                      \
    X(COMPARE_CANCEL_FACTOR, "compare-cancel-factor")                                              \
    X(EQUAL_INDIVISIBLE, "equal-indivisible")                                                      \
    X(EQUAL_ZERO_PRODUCT, "equal-zero-product")                                                    \
    X(EQUAL_BY_EQUATION, "equal-by-equation")                                                      \
    X(BIT_MASK, "bit-mask")                                                                        \
    X(POWER_EXPAND, "power-expand")                                                                \
    X(POWER_SPLIT, "power-split")                                                                  \
    X(FLOAT_IDENTITY, "float-identity")                                                            \
    X(FLOAT_SIGN, "float-sign")                                                                    \
    X(FLOAT_RECIPROCAL, "float-reciprocal")                                                        \
    X(FLOAT_DOUBLE, "float-double")                                                                \
    X(FLOAT_SCALE, "float-scale")                                                                  \
    X(FLOAT_WHOLE, "float-whole")                                                                  \
    X(FLOAT_ROUNDS_ONCE, "float-rounds-once")                                                      \
    X(FLOAT_EXACT, "float-exact")                                                                  \
    X(FLOAT_FLOOR_QUOTIENT, "float-floor-quotient")                                                \
    X(FLOAT_EXACT_REMAINDER, "float-exact-remainder")                                              \
    X(FLOAT_ERROR, "float-error")                                                                  \
    X(FLOAT_ROOT_OF_SQUARE, "float-root-of-square")                                                \
    X(FLOAT_ROOT_BOUNDS, "float-root-bounds")                                                      \
    X(LIBM_ROOT, "libm-root")                                                                      \
    X(SUBSTITUTE, "substitute")                                                                    \
    X(SUBSTITUTE_MULTIPLE, "substitute-multiple")                                                  \
    X(EXCLUDE_END, "exclude-end")                                                                  \
    X(BOUND_BY_FACT, "bound-by-fact")                                                              \
    X(BOUND_LOOP_QUOTIENT, "bound-loop-quotient")                                                  \
    X(SPLIT_CASES, "split-cases")

enum rule {
#define X(name, spelling) RULE_##name,
    RULES(X)
#undef X
        RULE_COUNT
};

extern const char *const rule_names[RULE_COUNT];

#endif
