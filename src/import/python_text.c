#include "import/python_text.h"

#include "expr/names.h"

#include <string.h>

char *take_line(struct arena *arena, const char **rest) {
    const char *start = *rest;
    if (!start || !*start)
        return NULL;
    size_t length = strcspn(start, "\n");
    *rest += length + (start[length] != '\0');
    return copy_between(arena, start, start + length);
}

char *copy_between(struct arena *arena, const char *start, const char *end) {
    return memcpy(arena_alloc(arena, (size_t)(end - start) + 1), start, (size_t)(end - start));
}

const char *text_after(const char *text, const char *mark) {
    const char *found = text ? strstr(text, mark) : NULL;
    return found ? found + strlen(mark) : NULL;
}

static const char *trimmed(struct arena *arena, const char *start, const char *end) {
    while (start < end && *start == ' ')
        start++;
    while (start < end && end[-1] == ' ')
        end--;
    return copy_between(arena, start, end);
}

const char *text_before(struct arena *arena, const char *text, const char *mark) {
    if (!text)
        return NULL;
    const char *end = strstr(text, mark);
    return trimmed(arena, text, end ? end : text + strlen(text));
}

const char *end_of_word(const char *text) {
    while (is_word_byte(*text))
        text++;
    return text;
}

const char *end_of_group(const char *text) {
    long depth = 0;
    char quote = 0;
    while (*text) {
        char byte = *text++;
        if (quote && byte == '\\' && *text)
            text++;
        else if (quote)
            quote = (char)(byte == quote ? 0 : quote);
        else if (byte == '"' || byte == '\'')
            quote = byte;
        else
            depth += (strchr("([{", byte) != NULL) - (strchr(")]}", byte) != NULL);
        if (depth <= 0 && !quote)
            break;
    }
    return text;
}

const char *end_of_chain(const char *text) {
    for (text = end_of_word(text);;) {
        if (*text == '(' || *text == '[')
            text = end_of_group(text);
        else if (*text == '.' && is_word_byte(text[1]))
            text = end_of_word(text + 1);
        else
            return text;
    }
}

string_list items_of(struct arena *arena, const char *text) {
    string_list items = {0};
    if (!text || (*text != '(' && *text != '['))
        return items;
    for (const char *start = text + 1, *at = start; *at; at = end_of_group(at)) {
        if (!strchr(",)]", *at))
            continue;
        const char *item = trimmed(arena, start, at);
        if (*item)
            VEC_PUSH(arena, items, item);
        if (*at != ',')
            break;
        start = at + 1;
    }
    return items;
}

bool is_integer_text(const char *text) {
    enum { MOST_DIGITS = 15 }; /* as many as a JSON number holds */
    size_t sign = *text == '-', digits = strspn(text + sign, "0123456789");
    return digits && digits <= MOST_DIGITS && !text[sign + digits];
}
