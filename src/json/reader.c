#include "json/reader.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_MEMBERS = 1000, MAX_PIECE_VALUES = 1 << 20 };

bool json_fail(struct json_reader *r, const char *field, const char *format, ...) {
    if (r->failed)
        return false;
    r->failed = true;
    char index[32] = "", inner[64] = "", cause[440];
    if (r->member && r->index >= 0)
        snprintf(index, sizeof index, "[%ld]", r->index);
    if (r->list)
        snprintf(inner, sizeof inner, ".%.20s[%ld]", r->list, r->inner);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    bool has_position = strncmp(cause, "column ", 7) == 0 || strncmp(cause, "line ", 5) == 0;
    const char *separator = !r->member && !field ? "" : has_position ? ", " : ": ";
    snprintf(r->error, sizeof r->error, "%.40s%s%s%s%.40s%s%s", r->member ? r->member : "", index,
             inner, r->member && field ? "." : "", field ? field : "", separator, cause);
    return false;
}

static const char *fail_at(struct json_reader *r, const char *where, const char *cause) {
    size_t line = 1, column = 1;
    for (const char *at = r->text; at < where; at++) {
        column = *at == '\n' ? 1 : column + ((*at & 0xc0) != 0x80);
        line += *at == '\n';
    }
    json_fail(r, NULL, "line %zu, column %zu: %s", line, column,
              where == r->end ? "the JSON ends early; the file may have been cut short" : cause);
    return NULL;
}

static bool is_space(char byte) {
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

static const char *skip_space(const struct json_reader *r, const char *at) {
    while (at < r->end && is_space(*at))
        at++;
    return at;
}

static bool is_at(const struct json_reader *r, const char *at, char byte) {
    return at < r->end && *at == byte;
}

static const char *skip_escape(struct json_reader *r, const char *backslash) {
    if (r->end - backslash < (is_at(r, backslash + 1, 'u') ? 6 : 2))
        return fail_at(r, r->end, "");
    if (backslash[1] != 'u')
        return backslash + 2;
    for (int i = 2; i < 6; i++)
        if (!isxdigit((unsigned char)backslash[i]))
            return fail_at(r, backslash, "\\u must be followed by four hexadecimal digits");
    return memcmp(backslash + 2, "0000", 4) == 0
               ? fail_at(r, backslash, "a string cannot hold \\u0000")
               : backslash + 6;
}

static const char *skip_string(struct json_reader *r, const char *at) {
    const char *quote = at++;
    while (at) {
        if (quote < at && !(quote = memchr(at, '"', (size_t)(r->end - at))))
            return fail_at(r, r->end, "");
        const char *backslash = memchr(at, '\\', (size_t)(quote - at));
        if (!backslash)
            return quote + 1;
        at = skip_escape(r, backslash);
    }
    return NULL;
}

/* Finds where a value ends, and about how many values it holds. cJSON checks the rest. */
static const char *skip_value(struct json_reader *r, const char *at, size_t *values) {
    size_t depth = 0;
    *values = 1;
    while (at && at < r->end) {
        char byte = *at;
        if (depth == 0 && (byte == ',' || byte == ']' || byte == '}' || is_space(byte)))
            return at;
        if (byte == '[' || byte == '{') {
            if (++depth >= CJSON_NESTING_LIMIT)
                return fail_at(r, at, "the JSON is nested too deeply");
        } else if ((byte == ']' || byte == '}') && --depth == 0) {
            return at + 1;
        }
        *values += byte == ',' || byte == '[' || byte == '{';
        at = byte == '"' ? skip_string(r, at) : at + 1;
        if (byte == '"' && depth == 0)
            return at;
    }
    return at ? fail_at(r, at, "") : NULL;
}

static const char *syntax_advice(const char *at, const char *end) {
    if (at < end && (*at == 'N' || *at == 'I'))
        return "this is not valid JSON; write a non-finite float as \"inf\", \"-inf\" or \"nan\"";
    return "this is not valid JSON";
}

static unsigned surrogate_half(const char *escape, const char *end) {
    if (end - escape < 6 || escape[0] != '\\' || escape[1] != 'u' || tolower(escape[2]) != 'd')
        return 0;
    return strchr("89abAB", escape[3]) ? 1 : strchr("cdefCDEF", escape[3]) ? 2 : 0;
}

/* Python writes a byte of a path that is not UTF-8 as half a surrogate pair, which cJSON refuses.
 * The copy has U+FFFD in the place of each. */
static const char *without_lone_surrogates(struct json_reader *r, const char *start,
                                           const char *end) {
    char *copy = NULL;
    for (const char *at = start; at < end && (at = memchr(at, '\\', (size_t)(end - at))); at += 2) {
        unsigned half = surrogate_half(at, end);
        if (half == 1 && surrogate_half(at + 6, end) == 2) {
            at += 6;
        } else if (half) {
            copy = copy ? copy : arena_copy(r->arena, start, (size_t)(end - start));
            memcpy(copy + (at - start) + 2, (char[]){'f', 'f', 'f', 'd'}, 4);
        }
    }
    return copy ? copy : start;
}

/* Parses the value at `start` into `piece`; returns its end, or NULL. */
static const char *parse_piece(struct json_reader *r, const char *start) {
    size_t values;
    const char *end = skip_value(r, start, &values), *stop = start;
    if (!end)
        return NULL;
    if (values > MAX_PIECE_VALUES)
        return fail_at(r, start, "one entry holds more than a million values");
    json_close(r);
    const char *text = without_lone_surrogates(r, start, end);
    errno = 0;
    r->piece = cJSON_ParseWithLengthOpts(text, (size_t)(end - start), &stop, false);
    stop = start + (stop - text);
    r->piece_start = start;
    r->piece_end = end;
    if (!r->piece && errno == ENOMEM)
        arena_fail(r->arena);
    return r->piece && stop == end ? end : fail_at(r, stop, syntax_advice(stop, end));
}

static const char *read_member(struct json_reader *r, const char *at) {
    if (!is_at(r, at, '"'))
        return fail_at(r, at, "expected a key in double quotes");
    const char *key_start = at;
    if (!(at = parse_piece(r, at)))
        return NULL;
    const char *key = arena_string(r->arena, r->piece->valuestring);
    if (r->members.count >= MAX_MEMBERS)
        return fail_at(r, key_start, "there are more than 1000 top-level fields");
    bool repeated = json_find(r, key) != NULL;
    r->member = key;
    if (repeated)
        return fail_at(r, key_start, "this key appears twice");
    if (!is_at(r, at = skip_space(r, at), ':'))
        return fail_at(r, at, "expected ':'");
    size_t values;
    const char *start = skip_space(r, at + 1), *end = skip_value(r, start, &values);
    VEC_PUSH(r->arena, r->members, (struct json_member){key, start, end, false});
    r->member = NULL;
    return end;
}

/* After an element: the start of the next one, or NULL at `closer` and on failure. */
static const char *next_element(struct json_reader *r, const char **at, char closer) {
    *at = skip_space(r, *at);
    if (is_at(r, *at, ','))
        return skip_space(r, *at + 1);
    return is_at(r, *at, closer)
               ? NULL
               : fail_at(r, *at, closer == '}' ? "expected ',' or '}'" : "expected ',' or ']'");
}

bool json_open(struct json_reader *r, struct arena *arena, const char *text, size_t size) {
    *r = (struct json_reader){.arena = arena, .text = text, .end = text + size, .index = -1};
    const char *at = skip_space(r, text), *nul = memchr(text, '\0', size);
    if (at == r->end)
        return json_fail(r, NULL, "the file is empty");
    if (*at != '{' || nul)
        return fail_at(r, *at != '{' ? at : nul,
                       *at != '{' ? "a dump is one JSON object" : "there is a NUL byte here");
    at = skip_space(r, at + 1);
    for (const char *next = is_at(r, at, '}') ? NULL : at; next; next = next_element(r, &at, '}'))
        if (!(at = read_member(r, next)))
            return false;
    if (!r->failed && (at = skip_space(r, at + 1)) < r->end)
        fail_at(r, at, "there is more text after the dump");
    return !r->failed;
}

void json_close(struct json_reader *r) {
    cJSON_Delete(r->piece);
    r->piece = NULL;
}

struct json_member *json_find(const struct json_reader *r, const char *key) {
    for (uint32_t i = 0; i < r->members.count; i++)
        if (strcmp(r->members.items[i].key, key) == 0)
            return &r->members.items[i];
    return NULL;
}

static const struct json_member *begin_reading(struct json_reader *r, const char *key) {
    struct json_member *member = json_find(r, key);
    if (member)
        member->is_read = true;
    return member;
}

const cJSON *json_read(struct json_reader *r, const char *key) {
    const struct json_member *member = begin_reading(r, key);
    r->member = key;
    r->index = -1;
    if (r->failed || !member || !parse_piece(r, member->start))
        return NULL;
    return cJSON_IsNull(r->piece) ? NULL : r->piece;
}

void json_each(struct json_reader *r, const char *key,
               void (*visit)(void *context, const cJSON *element), void *context) {
    const struct json_member *member = begin_reading(r, key);
    if (r->failed || !member)
        return;
    if (*member->start != '[') {
        if (json_read(r, key))
            json_fail(r, NULL, "expected a list");
        return;
    }
    r->member = key;
    r->index = 0;
    const char *at = skip_space(r, member->start + 1);
    const char *next = is_at(r, at, ']') ? NULL : at;
    for (; next && (at = parse_piece(r, next)); r->index++) {
        if (visit)
            visit(context, r->piece);
        next = r->failed ? NULL : next_element(r, &at, ']');
    }
    r->member = NULL;
}

cJSON *json_take(struct json_reader *r) {
    cJSON *taken = r->piece;
    r->piece = NULL;
    return taken;
}

void json_skim_rest(struct json_reader *r) {
    for (uint32_t i = 0; i < r->members.count; i++) {
        const struct json_member *member = &r->members.items[i];
        if (!member->is_read && *member->start == '[')
            json_each(r, member->key, NULL, NULL);
        else if (!member->is_read)
            json_read(r, member->key);
    }
}

bool json_expect_object(struct json_reader *r, const cJSON *value) {
    if (!cJSON_IsObject(value))
        return json_fail(r, NULL, "expected an object");
    int fields = 0;
    for (const cJSON *field = value->child; field; field = field->next) {
        if (++fields > MAX_MEMBERS)
            return json_fail(r, NULL, "there are more than %d fields", MAX_MEMBERS);
        for (const cJSON *earlier = value->child; earlier != field; earlier = earlier->next)
            if (strcmp(earlier->string, field->string) == 0)
                return json_fail(r, field->string, "this key appears twice");
    }
    return true;
}

const cJSON *json_field(const cJSON *object, const char *key) {
    for (const cJSON *field = object->child; field; field = field->next)
        if (field->string && field->string[0] == key[0] && strcmp(field->string, key) == 0)
            return cJSON_IsNull(field) ? NULL : field;
    return NULL;
}

static const cJSON *typed_field(struct json_reader *r, const cJSON *object, const char *key,
                                cJSON_bool (*is_right)(const cJSON *), const char *what) {
    const cJSON *field = json_field(object, key);
    if (field && !is_right(field))
        json_fail(r, key, "expected %s", what);
    return r->failed ? NULL : field;
}

const char *json_string(struct json_reader *r, const cJSON *object, const char *key) {
    return cJSON_GetStringValue(typed_field(r, object, key, cJSON_IsString, "a string"));
}

const char *json_required_string(struct json_reader *r, const cJSON *object, const char *key) {
    const char *string = json_string(r, object, key);
    if (!string)
        json_fail(r, key, "this field is required");
    return string;
}

const cJSON *json_array(struct json_reader *r, const cJSON *object, const char *key) {
    return typed_field(r, object, key, cJSON_IsArray, "a list");
}

bool json_flag(struct json_reader *r, const cJSON *object, const char *key) {
    return cJSON_IsTrue(typed_field(r, object, key, cJSON_IsBool, "true or false"));
}

int json_count(struct json_reader *r, const cJSON *object, const char *key) {
    const cJSON *field = typed_field(r, object, key, cJSON_IsNumber, "a number");
    if (field && (field->valueint < 0 || field->valuedouble != field->valueint))
        return json_fail(r, key, "expected a whole number from 0 to %d", INT_MAX);
    return field ? field->valueint : 0;
}

cJSON *json_member_of(const cJSON *object, const char *key) {
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

const char *json_text_of(const cJSON *object, const char *key) {
    return cJSON_GetStringValue(json_member_of(object, key));
}

int64_t json_whole_number(const cJSON *value) {
    double number = cJSON_IsNumber(value) ? value->valuedouble : -1;
    return number >= 0 && number <= 1e15 && number == floor(number) ? (int64_t)number : -1;
}

bool json_spells_non_finite(const char *text, double *number) {
    *number = *text == 'n' ? NAN : *text == '-' ? -INFINITY : INFINITY;
    return strcmp(text + (*text == '-'), "inf") == 0 || strcmp(text, "nan") == 0;
}
