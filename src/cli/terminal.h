/* Standard error, colour, and the progress line. */
#ifndef TV_CLI_TERMINAL_H
#define TV_CLI_TERMINAL_H

#include "base/text.h"

#include <stdbool.h>

/* Prints "tv-check: ..." on standard error, and returns false. */
bool complain(const char *format, ...) PRINTF_LIKE(1, 2);
bool wants_color(int descriptor);
/* On a terminal only. Clear it before any other output. */
void progress_show(size_t done, size_t total);
void progress_clear(size_t total);

#endif
