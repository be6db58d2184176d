/* Reads one large JSON object a piece at a time, with errors that name the place.
 *
 * cJSON parses each member, and each element of an array member, on its own: a tree of a whole
 * dump would take ten times the file's size. What cJSON would misread in silence (a duplicate key,
 * \u0000, a broken escape, trailing text) is refused here. */
#ifndef TV_JSON_READER_H
#define TV_JSON_READER_H

#include "base/text.h"

#include <cJSON.h>
#include <stdbool.h>

struct json_member {
    const char *key;
    const char *start, *end; /* its value's text */
    bool is_read;
};

struct json_reader {
    struct arena *arena;
    const char *text, *end;
    VEC(struct json_member) members;
    cJSON *piece; /* the one being read; the reader owns it */
    const char *piece_start, *piece_end;
    /* The place, for messages: member[index].list[inner] */
    const char *member, *list;
    long index, inner;
    bool failed;
    char error[640];
};

/* Finds the top-level members. The text need not end in NUL. */
bool json_open(struct json_reader *reader, struct arena *arena, const char *text, size_t size);
void json_close(struct json_reader *reader);

/* Keeps the first failure. `field` may be NULL. Returns false. */
bool json_fail(struct json_reader *reader, const char *field, const char *format, ...)
    PRINTF_LIKE(3, 4);

struct json_member *json_find(const struct json_reader *reader, const char *key);
/* A whole member; NULL if it is absent, null or broken. It lives until the next piece is read. */
const cJSON *json_read(struct json_reader *reader, const char *key);
/* Calls `visit` for each element of an array member, until the reader fails. */
void json_each(struct json_reader *reader, const char *key,
               void (*visit)(void *context, const cJSON *element), void *context);
/* Takes over the piece that was read last. The caller deletes it. */
cJSON *json_take(struct json_reader *reader);
/* Checks the syntax of the members that nobody has read. */
void json_skim_rest(struct json_reader *reader);

/* Fails unless `value` is an object without duplicate keys. */
bool json_expect_object(struct json_reader *reader, const cJSON *value);
/* Fields of an object: NULL, 0 or false where they are absent or null, and after a failure. */
const cJSON *json_field(const cJSON *object, const char *key);
const char *json_string(struct json_reader *reader, const cJSON *object, const char *key);
const char *json_required_string(struct json_reader *reader, const cJSON *object, const char *key);
const cJSON *json_array(struct json_reader *reader, const cJSON *object, const char *key);
bool json_flag(struct json_reader *reader, const cJSON *object, const char *key);
int json_count(struct json_reader *reader, const cJSON *object, const char *key);

/* These never fail: a value of another type, NULL included, counts as absent. */
cJSON *json_member_of(const cJSON *object, const char *key);
const char *json_text_of(const cJSON *object, const char *key);
/* -1 unless the value is a whole number from 0 to 10^15. */
int64_t json_whole_number(const cJSON *value);
/* Whether the text is "inf", "-inf" or "nan", and then which. */
bool json_spells_non_finite(const char *text, double *number);

#endif
