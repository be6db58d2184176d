/* Operations on doubles, as CPython does them. */
#ifndef TV_EXPR_IEEE_H
#define TV_EXPR_IEEE_H

#include "expr/operator.h"
#include "expr/outcome.h"

struct libm_function {
    const char *name; /* without "math."; NULL ends the table */
    double (*apply)(double);
    double exact_at; /* the argument at which every libm is exact */
};

extern const struct libm_function libm_functions[];

/* `op` is one of + - * / // % ** */
struct outcome ieee_binary(struct integer_store *store, enum op op, double a, double b);
struct outcome ieee_sqrt(double a);
struct outcome ieee_round(struct integer_store *store, double a, integer digits);
struct outcome ieee_libm(uint32_t function, double a);

#endif
