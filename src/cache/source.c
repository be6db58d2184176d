#include "cache/source.h"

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

struct source source_parse(struct arena *arena, const char *text) {
    const char *dot = strrchr(text, '.');
    for (size_t i = 0; dot && i < COUNT_OF(forms); i++) {
        if (strncmp(dot, forms[i].before, strlen(forms[i].before)) != 0)
            continue;
        const char *index = dot + strlen(forms[i].before);
        size_t digits = strspn(index, "0123456789");
        if (digits > MAX_INDEX_DIGITS || !digits != (forms[i].role == SOURCE_OFFSET) ||
            strcmp(index + digits, forms[i].after) != 0)
            continue;
        char *owner = arena_string(arena, text);
        owner[dot - text] = '\0';
        const char *last = strrchr(owner, '.');
        return (struct source){forms[i].role, owner, strtol(index, NULL, 10),
                               last && strcmp(last, "._base") == 0};
    }
    return (struct source){.owner = text};
}

const char *source_variable(struct arena *arena, const char *text) {
    bool scoped = strncmp(text, "L['", 3) == 0 || strncmp(text, "G['", 3) == 0;
    const char *close = scoped ? strstr(text + 3, "']") : NULL;
    if (!close)
        return text;
    struct text name = {.arena = arena};
    text_format(&name, "%.*s%s", (int)(close - text - 3), text + 3, close + 2);
    return text_string(&name);
}
