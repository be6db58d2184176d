/* Writes a dump's `compile` field: when and why the graph was compiled. */
#ifndef TV_IMPORT_CAUSES_H
#define TV_IMPORT_CAUSES_H

#include "import/guards.h"

/* Each writes members of the open object. */
void write_timing(struct text *out, const struct logged_compile *compile, const char *process);
void write_context(struct text *out, const struct logged_compile *compile);
void write_guarded(struct text *out, const struct guarded_values *values);
/* Nothing, for a frame without a file. */
void put_known_frame(struct text *out, const char *key, tv_frame frame);
void put_named_values(struct text *out, const char *key, const text_list *values, bool are_numbers);

#endif
