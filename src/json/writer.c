#include "json/writer.h"

#include <cJSON.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

void json_quote(struct text *out, const char *string) {
    text_append(out, "\"");
    while (*string) {
        size_t length = utf8_length(string);
        int code = control_code(string, length);
        if (!length)
            text_append(out, "\\ufffd");
        else if (code == '\n')
            text_append(out, "\\n");
        else if (code >= 0)
            text_format(out, "\\u%04x", code);
        else if (*string == '"' || *string == '\\')
            text_format(out, "\\%c", *string);
        else
            text_append_bytes(out, string, length);
        string += length ? length : 1;
    }
    text_append(out, "\"");
}

static bool comma_is_due(const struct text *out) {
    size_t end = out->length;
    while (end && out->bytes[end - 1] == ' ')
        end--;
    return end && !strchr("{[\n", out->bytes[end - 1]);
}

static struct text *begin_value(struct text *out, const char *key) {
    if (comma_is_due(out))
        text_append(out, ", ");
    if (key) {
        json_quote(out, key);
        text_append(out, ": ");
    }
    return out;
}

void json_begin(struct text *out, const char *key, char bracket) {
    text_append_bytes(begin_value(out, key), &bracket, 1);
}

void json_end(struct text *out, char bracket) {
    text_append_bytes(out, &bracket, 1);
}

void json_new_line(struct text *out, int indent) {
    text_format(out, "%s\n%*s", comma_is_due(out) ? "," : "", indent, "");
}

void json_put_string(struct text *out, const char *key, const char *string) {
    if (string)
        json_quote(begin_value(out, key), string);
    else
        text_append(begin_value(out, key), "null");
}

void json_put_optional(struct text *out, const char *key, const char *string) {
    if (string)
        json_put_string(out, key, string);
}

void json_put_integer(struct text *out, const char *key, int64_t number) {
    json_put_number(out, key, "%" PRId64, number);
}

void json_put_flag(struct text *out, const char *key, bool flag) {
    text_append(begin_value(out, key), flag ? "true" : "false");
}

void json_put_number(struct text *out, const char *key, const char *format, ...) {
    begin_value(out, key);
    va_list arguments;
    va_start(arguments, format);
    text_vformat(out, format, arguments);
    va_end(arguments);
}

static void put_in_quotes(struct text *out, const char *key, struct value value) {
    text_append(begin_value(out, key), "\"");
    value_print(out, value);
    text_append(out, "\"");
}

void json_put_value(struct text *out, const char *key, const struct value *value) {
    if (!value)
        json_put_string(out, key, NULL);
    else if (value->kind == VALUE_BOOL)
        json_put_flag(out, key, value_truth(*value));
    else if (value->kind == VALUE_FLOAT && !isfinite(value->real))
        json_put_string(out, key, isnan(value->real) ? "nan" : value->real > 0 ? "inf" : "-inf");
    else if (value->kind == VALUE_FRACTION)
        put_in_quotes(out, key, *value);
    else
        value_print(begin_value(out, key), *value);
}

void json_put_stored_value(struct text *out, const char *key, struct value value) {
    if (value.kind == VALUE_INT && !int_fits_double(value.num))
        put_in_quotes(out, key, value);
    else
        json_put_value(out, key, &value);
}

void json_put_tree(struct text *out, const char *key, const cJSON *tree) {
    char *printed = cJSON_PrintUnformatted(tree);
    if (!printed)
        arena_fail(out->arena);
    text_append(begin_value(out, key), printed);
    cJSON_free(printed);
}
