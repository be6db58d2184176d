/* Whether a line of code that we might advise can work, by all that a function's graphs record. */
#ifndef TV_RECOMPILES_EXPLAIN_MARKS_H
#define TV_RECOMPILES_EXPLAIN_MARKS_H

#include "recompiles/run/run.h"

/* The user's own code calls the function, and each call has this input. */
bool is_in_users_hands(const struct function *function, const char *source);
/* Some graph takes the size as dynamic, and none had to fix it: `mark_dynamic` will not raise. */
bool is_shown_dynamic(const struct function *function, const char *source);
/* Whether the program, or an operator's shape rule, asks about the size. An unbacked one has no
 * answer, and the graph would break there. */
bool is_asked_about(struct arena *arena, const struct function *function, const char *source);

#endif
