/* Unbounded integers as immutable values: 63 bits inline, GMP behind them.
 *
 * A large value lives in the arena of the store that made it. A value that fits inline is always
 * inline, and zeroed memory is 0. GMP ends the process on a zero divisor or an absurd size, so
 * callers check divisors, and bound a product, power or shift by INTEGER_MAX_BITS first. */
#ifndef TV_BASE_INTEGER_H
#define TV_BASE_INTEGER_H

#include "base/intern.h"
#include "base/text.h"

#include <gmp.h>
#include <stdbool.h>

enum { INTEGER_MAX_BITS = 65536, DOUBLE_BITS = 53 };

typedef struct {
    int64_t bits; /* twice the value, or one more than an address */
} integer;

struct integer_store {
    struct arena *arena;
    mpz_t scratch;
};

void integer_store_init(struct integer_store *store, struct arena *arena);
/* Accepts a zeroed store. */
void integer_store_destroy(struct integer_store *store);

/* For a value within ±2^62. */
static inline integer int_small(int64_t value) {
    return (integer){value * 2};
}
static inline bool int_is_small(integer a) {
    return (a.bits & 1) == 0;
}
static inline int64_t int_small_value(integer a) {
    return a.bits / 2;
}
static inline bool int_is(integer a, int64_t value) {
    return a.bits == value * 2;
}

integer int_from(struct integer_store *store, int64_t value);
/* `digits` holds digits of the base, after an optional minus sign, and nothing else. */
integer int_parse(struct integer_store *store, const char *digits, int base);
integer int_copy(struct integer_store *store, integer a);
/* A copy whose `bits` are equal for equal values, so that it can be part of a hashed key. */
integer int_intern(struct arena *arena, struct interner *interner, integer a);
void int_print(struct text *text, integer a);

int int_sign(integer a);
int int_compare(integer a, integer b);
size_t int_bit_length(integer a);
/* How many times 2 divides `a`, which is not 0. */
size_t int_trailing_zeros(integer a);
/* Within ±2^53, where every integer is a double. */
bool int_fits_double(integer a);

integer int_add(struct integer_store *store, integer a, integer b);
integer int_sub(struct integer_store *store, integer a, integer b);
integer int_mul(struct integer_store *store, integer a, integer b);
integer int_neg(struct integer_store *store, integer a);
integer int_abs(struct integer_store *store, integer a);
integer int_floordiv(struct integer_store *store, integer a, integer b);
integer int_ceildiv(struct integer_store *store, integer a, integer b);
integer int_truncdiv(struct integer_store *store, integer a, integer b);
/* a / b to the nearest integer, ties to even; b > 0. */
integer int_rounddiv(struct integer_store *store, integer a, integer b);
integer int_mod(struct integer_store *store, integer a, integer b);
integer int_gcd(struct integer_store *store, integer a, integer b);
integer int_and(struct integer_store *store, integer a, integer b);
integer int_shift_left(struct integer_store *store, integer a, size_t count);
integer int_power_of_two(struct integer_store *store, size_t exponent);
/* False if the result would pass INTEGER_MAX_BITS. `exponent` is not negative. */
bool int_pow(struct integer_store *store, integer base, integer exponent, integer *out);

/* The double nearest to num / den, ties to even; infinite on overflow. `den` is not 0. */
double ratio_to_double(struct integer_store *store, integer num, integer den);
/* A finite double exactly, in lowest terms with a positive denominator. */
void double_to_ratio(struct integer_store *store, double value, integer *num, integer *den);

#endif
