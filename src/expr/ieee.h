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

/* What is assumed of libm: log2 and pow are exact where their result is a double, and otherwise
 * within 4 units in the last place, and so within 2^-LIBM_GOOD_BITS of their size. */
enum { LIBM_LOG2 = 0 /* its index */, LIBM_GOOD_BITS = 50 };

/* `op` is one of + - * / // % ** */
struct outcome ieee_binary(struct integer_store *store, enum op op, double a, double b);
struct outcome ieee_sqrt(double a);
struct outcome ieee_round(struct integer_store *store, double a, integer digits);
struct outcome ieee_libm(uint32_t function, double a);

#endif
