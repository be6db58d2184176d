#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *reserve(struct text *text, size_t extra) {
    if (text->length + extra >= text->capacity) {
        size_t capacity = 2 * (text->length + extra) + 64;
        text->bytes = arena_resize(text->arena, text->bytes, capacity);
        text->capacity = capacity;
    }
    return text->bytes + text->length;
}

void text_append_bytes(struct text *text, const char *bytes, size_t length) {
    memcpy(reserve(text, length), bytes, length);
    text_truncate(text, text->length + length);
}

void text_append(struct text *text, const char *string) {
    text_append_bytes(text, string, strlen(string));
}

void text_vformat(struct text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length > 0)
        text->length +=
            (size_t)vsnprintf(reserve(text, (size_t)length), (size_t)length + 1, format, arguments);
}

void text_format(struct text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vformat(text, format, arguments);
    va_end(arguments);
}

const char *text_vprint(struct arena *arena, const char *format, va_list arguments) {
    struct text text = {.arena = arena};
    text_vformat(&text, format, arguments);
    return text_string(&text);
}

const char *text_print(struct arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *printed = text_vprint(arena, format, arguments);
    va_end(arguments);
    return printed;
}

bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool ends_with(const char *text, const char *end) {
    size_t length = strlen(text);
    return length >= strlen(end) && strcmp(text + length - strlen(end), end) == 0;
}

bool same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

size_t utf8_length(const char *string) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *at = (const unsigned char *)string;
    if (*at < 0x80)
        return 1;
    if (*at < 0xc0 || *at > 0xf4)
        return 0;
    size_t length = *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
    uint32_t code = *at & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < smallest[length] || code > 0x10ffff || surrogate ? 0 : length;
}

int control_code(const char *string, size_t length) {
    const unsigned char *at = (const unsigned char *)string;
    if (length == 1 && (*at < 0x20 || *at == 0x7f))
        return *at;
    if (length != 2 && length != 3)
        return -1;
    int code = length == 2 ? (at[0] & 0x1f) << 6 | (at[1] & 0x3f)
                           : (at[0] & 0xf) << 12 | (at[1] & 0x3f) << 6 | (at[2] & 0x3f);
    bool is_control = code < 0xa0 || code == 0x61c || code == 0x200e || code == 0x200f ||
                      (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) ||
                      code >= 0xfffe;
    return is_control ? code : -1;
}

void text_append_printable(struct text *text, const char *string) {
    while (*string) {
        size_t length = utf8_length(string);
        int code = length ? control_code(string, length) : (unsigned char)*string;
        if (code >= 0 && code != '\t')
            text_format(text, code > 0xff ? "\\u%04x" : "\\x%02x", code);
        else
            text_append_bytes(text, string, length);
        string += length ? length : 1;
    }
}

void text_truncate(struct text *text, size_t length) {
    text->length = length;
    if (text->bytes)
        text->bytes[length] = '\0';
}

const char *text_string(const struct text *text) {
    return text->bytes ? text->bytes : "";
}

char *text_release(const struct text *text) {
    char *copy = malloc(text->length + 1);
    return copy ? memcpy(copy, text_string(text), text->length + 1) : NULL;
}
