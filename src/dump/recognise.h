/* Tells a dump, even a broken one, from other files. */
#ifndef TV_DUMP_RECOGNISE_H
#define TV_DUMP_RECOGNISE_H

#include <stdbool.h>
#include <stddef.h>

/* False only for a whole JSON file that has nothing of a dump. */
bool dump_may_be_in(const char *path);
/* Whether it starts as a TORCH_TRACE log does. It leaves standard input and pipes unread. */
bool trace_log_is_in(const char *path);
bool is_trace_log_text(const char *text, size_t size);

#endif
