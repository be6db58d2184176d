/* The one writer of JSON. It appends to a text, commas included. A key is NULL for an element of
 * a list, and for the outermost value. cJSON is not used, because it misprints large integers. */
#ifndef TV_JSON_WRITER_H
#define TV_JSON_WRITER_H

#include "base/text.h"
#include "expr/value.h"

struct cJSON;

/* `bracket` is '{' or '[' to begin, and '}' or ']' to end. */
void json_begin(struct text *out, const char *key, char bracket);
void json_end(struct text *out, char bracket);
/* Puts the next member or element on a line of its own. */
void json_new_line(struct text *out, int indent);

/* NULL is null. */
void json_put_string(struct text *out, const char *key, const char *string);
/* NULL leaves the member out. */
void json_put_optional(struct text *out, const char *key, const char *string);
void json_put_integer(struct text *out, const char *key, int64_t number);
void json_put_flag(struct text *out, const char *key, bool flag);
/* `format` gives a finite number. */
void json_put_number(struct text *out, const char *key, const char *format, ...) PRINTF_LIKE(3, 4);
/* NULL is null. What JSON has no number for is a string: "inf", "-inf", "nan", a fraction. */
void json_put_value(struct text *out, const char *key, const struct value *value);
/* The same for a file that is read again, where an integer beyond 2^53 is a string too. */
void json_put_stored_value(struct text *out, const char *key, struct value value);
/* A piece that the reader gave. */
void json_put_tree(struct text *out, const char *key, const struct cJSON *tree);

/* A string alone, quotes included. It is a Python literal too. */
void json_quote(struct text *out, const char *string);

#endif
