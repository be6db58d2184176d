#include "base/integer.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

_Static_assert(GMP_NUMB_BITS == 64 && sizeof(long) == 8, "a 64-bit platform is required");

static const int64_t SMALL_LIMIT = INT64_C(1) << 62;

struct big {
    int64_t size; /* in limbs; negative for a negative value, as in GMP */
    mp_limb_t limbs[];
};

/* A read-only mpz over an integer; it owns no memory. */
struct view {
    mpz_t mpz;
    mp_limb_t limb;
};

static const struct big *big_of(integer a) {
    return (const struct big *)(uintptr_t)(a.bits - 1); // NOLINT(performance-no-int-to-ptr)
}

static integer tag(const void *big) {
    return (integer){(int64_t)(uintptr_t)big + 1};
}

static size_t big_size(const struct big *big) {
    return sizeof *big + (size_t)imaxabs(big->size) * sizeof(mp_limb_t);
}

static mpz_srcptr view(struct view *view, integer a) {
    if (!int_is_small(a))
        return mpz_roinit_n(view->mpz, big_of(a)->limbs, big_of(a)->size);
    view->limb = (mp_limb_t)imaxabs(int_small_value(a));
    return mpz_roinit_n(view->mpz, &view->limb, a.bits < 0 ? -1 : 1);
}

static integer from_scratch(struct integer_store *store) {
    if (mpz_sizeinbase(store->scratch, 2) <= 62)
        return int_small(mpz_get_si(store->scratch));
    size_t limbs = mpz_size(store->scratch);
    struct big *big = arena_alloc(store->arena, sizeof *big + limbs * sizeof(mp_limb_t));
    big->size = mpz_sgn(store->scratch) * (int64_t)limbs;
    memcpy(big->limbs, mpz_limbs_read(store->scratch), limbs * sizeof(mp_limb_t));
    return tag(big);
}

static integer through_gmp(struct integer_store *store,
                           void (*operation)(mpz_ptr, mpz_srcptr, mpz_srcptr), integer a,
                           integer b) {
    struct view left, right;
    operation(store->scratch, view(&left, a), view(&right, b));
    return from_scratch(store);
}

static bool both_small(integer a, integer b) {
    return ((a.bits | b.bits) & 1) == 0;
}

void integer_store_init(struct integer_store *store, struct arena *arena) {
    store->arena = arena;
    mpz_init(store->scratch);
}

void integer_store_destroy(struct integer_store *store) {
    if (store->arena)
        mpz_clear(store->scratch);
    store->arena = NULL;
}

integer int_from(struct integer_store *store, int64_t value) {
    if (value > -SMALL_LIMIT && value < SMALL_LIMIT)
        return int_small(value);
    mpz_set_si(store->scratch, value);
    return from_scratch(store);
}

integer int_parse(struct integer_store *store, const char *digits, int base) {
    mpz_set_str(store->scratch, digits, base);
    return from_scratch(store);
}

integer int_copy(struct integer_store *store, integer a) {
    return int_is_small(a) ? a : tag(arena_copy(store->arena, big_of(a), big_size(big_of(a))));
}

integer int_intern(struct arena *arena, struct interner *interner, integer a) {
    if (int_is_small(a))
        return a;
    uint32_t id = intern(arena, interner, big_of(a), big_size(big_of(a)));
    return tag(interner->keys.items[id].bytes);
}

void int_print(struct text *text, integer a) {
    if (int_is_small(a)) {
        text_format(text, "%" PRId64, int_small_value(a));
        return;
    }
    struct view value;
    char *digits = arena_alloc(text->arena, int_bit_length(a) / 3 + 3);
    text_append(text, mpz_get_str(digits, 10, view(&value, a)));
}

int int_sign(integer a) {
    int64_t signed_part = int_is_small(a) ? a.bits : big_of(a)->size;
    return (signed_part > 0) - (signed_part < 0);
}

int int_compare(integer a, integer b) {
    if (both_small(a, b))
        return (a.bits > b.bits) - (a.bits < b.bits);
    struct view left, right;
    int order = mpz_cmp(view(&left, a), view(&right, b));
    return (order > 0) - (order < 0);
}

size_t int_bit_length(integer a) {
    if (int_is_small(a))
        return a.bits ? 63 - (size_t)__builtin_clzll((uint64_t)imaxabs(a.bits)) : 0;
    struct view value;
    return mpz_sizeinbase(view(&value, a), 2);
}

size_t int_trailing_zeros(integer a) {
    struct view value;
    return mpz_scan1(view(&value, a), 0);
}

bool int_fits_double(integer a) {
    return int_is_small(a) && imaxabs(int_small_value(a)) <= INT64_C(1) << DOUBLE_BITS;
}

integer int_add(struct integer_store *store, integer a, integer b) {
    return both_small(a, b) ? int_from(store, int_small_value(a) + int_small_value(b))
                            : through_gmp(store, mpz_add, a, b);
}

integer int_sub(struct integer_store *store, integer a, integer b) {
    return both_small(a, b) ? int_from(store, int_small_value(a) - int_small_value(b))
                            : through_gmp(store, mpz_sub, a, b);
}

integer int_mul(struct integer_store *store, integer a, integer b) {
    int64_t product;
    if (both_small(a, b) &&
        !__builtin_mul_overflow(int_small_value(a), int_small_value(b), &product))
        return int_from(store, product);
    if (int_is(a, 1) || int_is(b, 1))
        return int_is(a, 1) ? b : a;
    return through_gmp(store, mpz_mul, a, b);
}

integer int_neg(struct integer_store *store, integer a) {
    return int_sub(store, int_small(0), a);
}

integer int_abs(struct integer_store *store, integer a) {
    return int_sign(a) < 0 ? int_neg(store, a) : a;
}

integer int_floordiv(struct integer_store *store, integer a, integer b) {
    if (!both_small(a, b))
        return through_gmp(store, mpz_fdiv_q, a, b);
    int64_t x = int_small_value(a), y = int_small_value(b);
    return int_small(x / y - (x % y != 0 && (x < 0) != (y < 0)));
}

integer int_ceildiv(struct integer_store *store, integer a, integer b) {
    return int_neg(store, int_floordiv(store, int_neg(store, a), b));
}

integer int_truncdiv(struct integer_store *store, integer a, integer b) {
    return int_sign(a) == int_sign(b) ? int_floordiv(store, a, b) : int_ceildiv(store, a, b);
}

integer int_rounddiv(struct integer_store *store, integer a, integer b) {
    integer floor = int_floordiv(store, a, b), rest = int_mod(store, a, b);
    int order = int_compare(int_add(store, rest, rest), b);
    bool up = order > 0 || (order == 0 && int_is(int_mod(store, floor, int_small(2)), 1));
    return int_add(store, floor, int_small(up));
}

integer int_mod(struct integer_store *store, integer a, integer b) {
    if (!both_small(a, b))
        return through_gmp(store, mpz_fdiv_r, a, b);
    int64_t y = int_small_value(b), rest = int_small_value(a) % y;
    return int_small(rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest);
}

integer int_gcd(struct integer_store *store, integer a, integer b) {
    if (!both_small(a, b))
        return through_gmp(store, mpz_gcd, a, b);
    int64_t x = imaxabs(int_small_value(a)), y = imaxabs(int_small_value(b));
    while (y) {
        int64_t rest = x % y;
        x = y;
        y = rest;
    }
    return int_small(x);
}

integer int_and(struct integer_store *store, integer a, integer b) {
    return through_gmp(store, mpz_and, a, b);
}

integer int_shift_left(struct integer_store *store, integer a, size_t count) {
    struct view value;
    mpz_mul_2exp(store->scratch, view(&value, a), count);
    return from_scratch(store);
}

integer int_power_of_two(struct integer_store *store, size_t exponent) {
    return int_shift_left(store, int_small(1), exponent);
}

bool int_pow(struct integer_store *store, integer base, integer exponent, integer *out) {
    size_t bits = int_bit_length(base);
    if (bits <= 1 && int_sign(exponent) > 0) /* of 0, 1 and -1 only the parity matters */
        exponent = int_small(2 - int_small_value(int_mod(store, exponent, int_small(2))));
    if (int_compare(exponent, int_small(INTEGER_MAX_BITS)) > 0)
        return false;
    size_t count = (size_t)int_small_value(exponent);
    if (bits > 1 && (bits - 1) * count >= INTEGER_MAX_BITS)
        return false;
    struct view value;
    mpz_pow_ui(store->scratch, view(&value, base), count);
    *out = from_scratch(store);
    return true;
}

/* num / den in units of 2^exponent, rounded. */
static integer round_to_unit(struct integer_store *store, integer num, integer den,
                             int64_t exponent) {
    return exponent < 0 ? int_rounddiv(store, int_shift_left(store, num, (size_t)-exponent), den)
                        : int_rounddiv(store, num, int_shift_left(store, den, (size_t)exponent));
}

double ratio_to_double(struct integer_store *store, integer num, integer den) {
    if (int_fits_double(num) && int_fits_double(den))
        return (double)int_small_value(num) / (double)int_small_value(den);
    double sign = (int_sign(num) < 0) != (int_sign(den) < 0) ? -1.0 : 1.0;
    num = int_abs(store, num);
    den = int_abs(store, den);
    int64_t unit = (int64_t)int_bit_length(num) - (int64_t)int_bit_length(den) - DOUBLE_BITS;
    if (unit < DBL_MIN_EXP - DOUBLE_BITS)
        unit = DBL_MIN_EXP - DOUBLE_BITS;
    /* The quotient has 53 or 54 bits in this unit; round afresh if it has 54. */
    integer mantissa = round_to_unit(store, num, den, unit);
    if (!int_fits_double(mantissa))
        mantissa = round_to_unit(store, num, den, ++unit);
    return sign * ldexp((double)int_small_value(mantissa), (int)unit);
}

void double_to_ratio(struct integer_store *store, double value, integer *num, integer *den) {
    int exponent;
    int64_t mantissa = (int64_t)ldexp(frexp(value, &exponent), DOUBLE_BITS);
    exponent = mantissa ? exponent - DOUBLE_BITS : 0;
    for (; exponent < 0 && mantissa % 2 == 0; exponent++)
        mantissa /= 2;
    *num = int_shift_left(store, int_small(mantissa), exponent > 0 ? (size_t)exponent : 0);
    *den = int_power_of_two(store, exponent < 0 ? (size_t)-exponent : 0);
}
