/* One operation on known values, as CPython 3.13 computes it. */
#ifndef TV_EXPR_APPLY_H
#define TV_EXPR_APPLY_H

#include "expr/outcome.h"
#include "expr/term.h"

/* For a node that evaluates all its operands; `operands` has their values. */
struct outcome apply_operator(struct integer_store *store, struct node node,
                              const struct value *operands);

#endif
