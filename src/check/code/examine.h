/* The check of a dump's generated code. What it finds goes to the result's `code`. */
#ifndef TV_CHECK_CODE_EXAMINE_H
#define TV_CHECK_CODE_EXAMINE_H

#include "check/inquiry.h"
#include "check/result.h"

struct examiner;

struct examiner *examiner_create(struct arena *arena, tv_result *result);
/* Reads the code, and settles what algebra and guessing can, within the time of `timing`.
 * `accepted` is an input of the graph. */
void examine_code(struct examiner *e, const struct inquiry *timing, const struct value *accepted);
/* Z3 on the rest. */
void decide_open_code(struct examiner *e);
/* Accepts NULL. */
void examiner_destroy(struct examiner *e);

#endif
