/* Floats as integers. Every finite double is a whole multiple of 2^-1074, and that multiple is its
 * code. The infinities are ±2^2098, and NaN is one more. Codes order as
 * their floats do, so comparing and flooring floats is integer arithmetic. The two zeros share a
 * code: no operation of the language can tell them apart. An unknown function can; see meaning.h.
 */
#ifndef TV_SOLVER_FLOAT_CODE_H
#define TV_SOLVER_FLOAT_CODE_H

#include "solver/logic.h"

enum { FLOAT_UNIT_BITS = 1074, FLOAT_MAX_EXPONENT = 1024 };

struct float_codes float_codes_make(struct integer_store *store);
integer float_encode(struct integer_store *store, const struct float_codes *codes, double real);
/* The nearest float, if `code` is not one's. */
double float_decode(struct integer_store *store, const struct float_codes *codes, integer code);
/* False where the result rests on libm. */
bool float_code_apply(struct integer_store *store, const struct float_codes *codes,
                      enum logic_op op, integer a, integer b, integer *result);

#endif
