#include "import/settings.h"

#include "import/python_text.h"

#include <sha2.h>
#include <string.h>

enum { LONGEST_VALUE = 80, KEPT_OF_LONGER = 60 };

static const char *without_submodules(struct arena *arena, const char *source) {
    static const char step[] = "._modules[";
    struct text gathered = {.arena = arena};
    for (const char *at; (at = strstr(source, step));) {
        text_format(&gathered, "%.*s.*", (int)(at - source), source);
        for (source = at; starts_with(source, step);)
            source = end_of_group(source + strlen(step) - 1);
    }
    text_append(&gathered, source);
    return text_string(&gathered);
}

void settings_add(struct settings *s, const char *source, const char *value) {
    source = without_submodules(s->arena, source);
    uint32_t id = intern(s->arena, &s->sources, source, strlen(source) + 1), at = 0;
    string_list *values = VEC_AT(s->arena, s->values, id);
    while (at < values->count && strcmp(values->items[at], value) < 0)
        at++;
    if (at < values->count && same_text(values->items[at], value))
        return;
    VEC_PUSH(s->arena, *values, value);
    for (uint32_t i = values->count - 1; i > at; i--)
        values->items[i] = values->items[i - 1];
    values->items[at] = value;
}

text_list settings_listed(const struct settings *s) {
    text_list listed = {0};
    for (uint32_t i = 0; i < s->values.count; i++) {
        struct text all = {.arena = s->arena};
        for (uint32_t j = 0; j < s->values.items[i].count; j++)
            text_format(&all, "%s%s", j ? " | " : "", s->values.items[i].items[j]);
        if (all.length > LONGEST_VALUE) {
            char digest[SHA256_DIGEST_STRING_LENGTH];
            SHA256Data((const uint8_t *)all.bytes, all.length, digest);
            text_truncate(&all, KEPT_OF_LONGER);
            text_format(&all, "... (%.8s)", digest);
        }
        VEC_PUSH(s->arena, listed,
                 (struct named_text){s->sources.keys.items[i].bytes, text_string(&all)});
    }
    return listed;
}
