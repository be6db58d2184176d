#include "expr/value.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct value value_fraction(struct integer_store *store, integer num, integer den) {
    integer common = int_gcd(store, num, den);
    if (int_sign(den) < 0)
        common = int_neg(store, common);
    return (struct value){.kind = VALUE_FRACTION,
                          .num = int_floordiv(store, num, common),
                          .den = int_floordiv(store, den, common)};
}

struct value value_exact(struct integer_store *store, struct value value) {
    if (value.kind != VALUE_FLOAT)
        return value;
    struct value exact = {.kind = VALUE_FRACTION};
    double_to_ratio(store, value.real, &exact.num, &exact.den);
    return exact;
}

struct value value_copy(struct integer_store *store, struct value value) {
    if (value.kind != VALUE_FLOAT) {
        value.num = int_copy(store, value.num);
        value.den = int_copy(store, value.den);
    }
    return value;
}

bool value_truth(struct value value) {
    return value.kind == VALUE_FLOAT ? value.real != 0 : !int_is(value.num, 0);
}

static double nonfinite_part(struct value value) {
    return value.kind == VALUE_FLOAT && !isfinite(value.real) ? value.real : 0;
}

static enum order order_of_doubles(double a, double b) {
    return a < b ? ORDER_LESS : a > b ? ORDER_GREATER : a == b ? ORDER_EQUAL : ORDER_NONE;
}

enum order value_order(struct integer_store *store, struct value a, struct value b) {
    if (a.kind == VALUE_FLOAT && b.kind == VALUE_FLOAT)
        return order_of_doubles(a.real, b.real);
    if (nonfinite_part(a) != 0 || nonfinite_part(b) != 0)
        return order_of_doubles(nonfinite_part(a), nonfinite_part(b));
    a = value_exact(store, a);
    b = value_exact(store, b);
    return (enum order)int_compare(int_mul(store, a.num, b.den), int_mul(store, b.num, a.den));
}

bool values_differ(struct value a, struct value b) {
    if ((a.kind == VALUE_FLOAT) != (b.kind == VALUE_FLOAT))
        return true;
    if (a.kind == VALUE_FLOAT)
        return a.real != b.real && !(isnan(a.real) && isnan(b.real));
    return int_compare(a.num, b.num) != 0 || int_compare(a.den, b.den) != 0;
}

void value_print(struct text *text, struct value value) {
    if (value.kind == VALUE_BOOL) {
        text_append(text, value_truth(value) ? "True" : "False");
    } else if (value.kind == VALUE_INT) {
        int_print(text, value.num);
    } else if (value.kind == VALUE_FRACTION) {
        text_append(text, "Fraction(");
        int_print(text, value.num);
        text_append(text, ", ");
        int_print(text, value.den);
        text_append(text, ")");
    } else if (isfinite(value.real)) {
        double_print(text, value.real);
    } else {
        text_append(text, isnan(value.real) ? "math.nan"
                          : value.real > 0  ? "math.inf"
                                            : "-math.inf");
    }
}

void double_print(struct text *text, double real) {
    char scientific[40], digits[40] = "";
    for (int precision = 0; precision < DBL_DECIMAL_DIG; precision++) {
        snprintf(scientific, sizeof scientific, "%.*e", precision, fabs(real));
        if (strtod(scientific, NULL) == fabs(real))
            break;
    }
    const char *at = scientific;
    int count = 0;
    for (; *at != 'e'; at++)
        if (isdigit((unsigned char)*at))
            digits[count++] = *at;
    int exponent = (int)strtol(at + 1, NULL, 10);

    static const char zeros[] = "0000000000000000";
    text_append(text, signbit(real) ? "-" : "");
    if (exponent < -4 || exponent >= 16)
        text_format(text, "%c%s%se%+03d", digits[0], count > 1 ? "." : "", digits + 1, exponent);
    else if (exponent < 0)
        text_format(text, "0.%.*s%s", -exponent - 1, zeros, digits);
    else if (count <= exponent + 1)
        text_format(text, "%s%.*s.0", digits, exponent + 1 - count, zeros);
    else
        text_format(text, "%.*s.%s", exponent + 1, digits, digits + exponent + 1);
}

/* strtod takes its decimal point from the locale, so move the point into the exponent. */
double double_parse(struct arena *arena, const char *literal) {
    enum { EXPONENT_ROOM = 32, EXPONENT_LIMIT = 2000000000 };
    size_t whole = strcspn(literal, ".eE"), mantissa = strcspn(literal, "eE");
    size_t fraction = mantissa > whole ? mantissa - whole - 1 : 0;
    long exponent = literal[mantissa] ? strtol(literal + mantissa + 1, NULL, 10) : 0;
    if (exponent < -EXPONENT_LIMIT)
        exponent = -EXPONENT_LIMIT;
    char *plain = arena_alloc(arena, mantissa + EXPONENT_ROOM);
    memcpy(plain, literal, whole);
    memcpy(plain + whole, literal + mantissa - fraction, fraction);
    snprintf(plain + whole + fraction, EXPONENT_ROOM, "e%ld", exponent - (long)fraction);
    return strtod(plain, NULL);
}
