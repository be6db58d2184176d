/* A growable string. */
#ifndef TV_BASE_TEXT_H
#define TV_BASE_TEXT_H

#include "base/arena.h"

#include <stdarg.h>
#include <stdbool.h>

#define PRINTF_LIKE(format_index, first) __attribute__((format(printf, format_index, first)))

struct text {
    struct arena *arena;
    char *bytes;
    size_t length, capacity;
};

void text_append_bytes(struct text *text, const char *bytes, size_t length);
void text_append(struct text *text, const char *string);
void text_format(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vformat(struct text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
/* A new string in the arena. */
const char *text_print(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
const char *text_vprint(struct arena *arena, const char *format, va_list arguments)
    PRINTF_LIKE(2, 0);
/* For a terminal: control characters and broken UTF-8 are written as escapes. */
void text_append_printable(struct text *text, const char *string);
void text_truncate(struct text *text, size_t length);
const char *text_string(const struct text *text);
/* A copy that the caller frees. */
char *text_release(const struct text *text);

bool starts_with(const char *text, const char *start);
bool ends_with(const char *text, const char *end);
/* Either may be NULL. */
bool same_text(const char *a, const char *b);

/* The length of the well-formed UTF-8 character at `string`, or 0. */
size_t utf8_length(const char *string);
/* The code of the character of that length if it is a control, else -1. Those that reorder or
 * break lines of Unicode text count too. */
int control_code(const char *string, size_t length);

#endif
