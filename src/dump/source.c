#include "dump/source.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_INDEX_DIGITS = 4 };

static const struct {
    const char *before, *after;
    enum source_role role;
} forms[] = {
    {".size()[", "]", SOURCE_SIZE},   {".size(", ")", SOURCE_SIZE},
    {".shape[", "]", SOURCE_SIZE},    {".stride()[", "]", SOURCE_STRIDE},
    {".stride(", ")", SOURCE_STRIDE}, {".storage_offset(", ")", SOURCE_OFFSET},
};

static struct source parse(struct arena *arena, const char *text, bool may_be_negative) {
    const char *dot = strrchr(text, '.');
    for (size_t i = 0; dot && dot > text && i < COUNT_OF(forms); i++) {
        if (strncmp(dot, forms[i].before, strlen(forms[i].before)) != 0)
            continue;
        const char *index = dot + strlen(forms[i].before);
        bool is_negative = may_be_negative && *index == '-' && forms[i].role != SOURCE_OFFSET;
        size_t digits = strspn(index + is_negative, "0123456789");
        if (digits > MAX_INDEX_DIGITS || !digits != (forms[i].role == SOURCE_OFFSET) ||
            strcmp(index + is_negative + digits, forms[i].after) != 0)
            continue;
        char *owner = arena_string(arena, text);
        owner[dot - text] = '\0';
        const char *last = strrchr(owner, '.');
        return (struct source){forms[i].role, owner, strtol(index, NULL, 10),
                               last && strcmp(last, "._base") == 0};
    }
    return (struct source){.owner = text};
}

struct source source_parse(struct arena *arena, const char *text) {
    return parse(arena, text, false);
}

struct source source_parse_typed(struct arena *arena, const char *text) {
    return parse(arena, text, true);
}

/* Whether `path`, such as "['batch'].ids", is `name` once its first key is made a variable. */
static bool key_spells(const char *path, const char *name) {
    const char *close = starts_with(path, "['") ? strstr(path + 2, "']") : NULL;
    size_t length = close ? (size_t)(close - path - 2) : 0;
    return length && strncmp(path + 2, name, length) == 0 && strcmp(close + 2, name + length) == 0;
}

enum naming source_naming(const char *owner, const char *name) {
    if (strcmp(owner, name) == 0)
        return NAMED_IN_FULL;
    if ((*owner == 'L' || *owner == 'G') && key_spells(owner + 1, name))
        return *owner == 'L' ? NAMED_AS_LOCAL : NAMED_AS_GLOBAL;
    if (starts_with(owner, "L['args']") || starts_with(owner, "L['kwargs']"))
        for (const char *key = strchr(owner, ']'); (key = strstr(key + 1, "['"));)
            if (key_spells(key, name))
                return NAMED_AS_ARGUMENT;
    return NOT_NAMED;
}

const char *source_variable(struct arena *arena, const char *text) {
    bool scoped = starts_with(text, "L['") || starts_with(text, "G['");
    const char *close = scoped ? strstr(text + 3, "']") : NULL;
    if (!close)
        return text;
    struct text name = {.arena = arena};
    text_format(&name, "%.*s%s", (int)(close - text - 3), text + 3, close + 2);
    return text_string(&name);
}
