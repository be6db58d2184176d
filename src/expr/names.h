/* The names that expressions may use: sources, symbols and abbreviations. A source is any text,
 * so names are matched by longest prefix, in a trie. */
#ifndef TV_EXPR_NAMES_H
#define TV_EXPR_NAMES_H

#include "expr/term.h"

struct name_node {
    uint32_t child, sibling;
    term_id term;
    char byte;
};

struct names {
    VEC(struct name_node) nodes;
};

/* A letter, a digit or an underscore; all of non-ASCII text counts as letters. */
static inline bool is_word_byte(char byte) {
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
           (byte >= '0' && byte <= '9') || byte == '_' || (byte & 0x80);
}

/* `name` is not empty and not yet there. */
void names_add(struct arena *arena, struct names *names, const char *name, term_id term);
term_id names_find(const struct names *names, const char *name);
/* The longest name that `text` starts with and that no word byte follows, or TERM_NONE. */
term_id names_match(const struct names *names, const char *text, size_t *length);

#endif
