/* Writes JSON on one line, commas included. A key is NULL for an element of a list. */
#ifndef TV_REPORT_CACHE_JSON_WRITER_H
#define TV_REPORT_CACHE_JSON_WRITER_H

#include "report/page.h"

/* `bracket` is '{' or '[' to begin, and '}' or ']' to end. */
void put_open(struct page *page, const char *key, char bracket);
void put_close(struct page *page, char bracket);
/* NULL is null. */
void put_string(struct page *page, const char *key, const char *string);
void put_integer(struct page *page, const char *key, int64_t number);
void put_flag(struct page *page, const char *key, bool flag);
/* null unless `known`. */
void put_seconds(struct page *page, const char *key, double seconds, bool known);
void put_value(struct page *page, const char *key, const struct value *value);
void put_frame(struct page *page, const char *key, const tv_frame *frame);
/* `function`, `file` and `line`, into an open object. */
void put_function(struct page *page, const tv_description *description);

#endif
