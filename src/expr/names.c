#include "expr/names.h"

static uint32_t child_with(const struct names *names, uint32_t parent, char byte) {
    uint32_t at = names->nodes.count ? names->nodes.items[parent].child : 0;
    while (at && names->nodes.items[at].byte != byte)
        at = names->nodes.items[at].sibling;
    return at;
}

void names_add(struct arena *arena, struct names *names, const char *name, term_id term) {
    VEC_EXTEND(arena, names->nodes, 1);
    uint32_t at = 0;
    for (; *name; name++) {
        uint32_t child = child_with(names, at, *name);
        if (!child) {
            child = names->nodes.count;
            VEC_PUSH(arena, names->nodes,
                     (struct name_node){.sibling = names->nodes.items[at].child, .byte = *name});
            names->nodes.items[at].child = child;
        }
        at = child;
    }
    names->nodes.items[at].term = term;
}

term_id names_match(const struct names *names, const char *text, size_t *length) {
    term_id found = TERM_NONE;
    uint32_t at = 0;
    for (size_t i = 0; text[i] && (at = child_with(names, at, text[i])); i++) {
        if (names->nodes.items[at].term && !is_word_byte(text[i + 1])) {
            found = names->nodes.items[at].term;
            *length = i + 1;
        }
    }
    return found;
}

term_id names_find(const struct names *names, const char *name) {
    size_t length = 0;
    term_id term = names_match(names, name, &length);
    return name[length] ? TERM_NONE : term;
}
