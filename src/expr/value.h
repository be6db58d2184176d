/* Python's numbers: bool, int, Fraction and float. */
#ifndef TV_EXPR_VALUE_H
#define TV_EXPR_VALUE_H

#include "base/integer.h"

enum value_kind { VALUE_INT, VALUE_BOOL, VALUE_FLOAT, VALUE_FRACTION };

struct value {
    enum value_kind kind;
    union {
        double real;
        struct {
            integer num, den; /* in lowest terms, den > 0; den is 1 for int and bool */
        };
    };
};

enum order { ORDER_LESS = -1, ORDER_EQUAL, ORDER_GREATER, ORDER_NONE /* a NaN */ };

static inline struct value value_int(integer num) {
    return (struct value){.kind = VALUE_INT, .num = num, .den = int_small(1)};
}
static inline struct value value_bool(bool truth) {
    return (struct value){.kind = VALUE_BOOL, .num = int_small(truth), .den = int_small(1)};
}
static inline struct value value_float(double real) {
    return (struct value){.kind = VALUE_FLOAT, .real = real};
}
static inline bool value_is_integer(struct value value) {
    return value.kind == VALUE_INT || value.kind == VALUE_BOOL;
}

/* `den` is not 0. */
struct value value_fraction(struct integer_store *store, integer num, integer den);
/* A finite float as a Fraction; anything else as it is. */
struct value value_exact(struct integer_store *store, struct value value);
struct value value_copy(struct integer_store *store, struct value value);

bool value_truth(struct value value);
/* Exact, across kinds. */
enum order value_order(struct integer_store *store, struct value a, struct value b);
/* By !=, two NaNs being equal, and a float differing from any non-float. */
bool values_differ(struct value a, struct value b);

/* As Python source. */
void value_print(struct text *text, struct value value);
/* As repr() does, for a finite double, whatever the locale. */
void double_print(struct text *text, double real);
/* `literal` is a valid float literal without underscores. */
double double_parse(struct arena *arena, const char *literal);

#endif
