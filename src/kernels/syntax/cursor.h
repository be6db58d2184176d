/* What the parsers of Python and C++ share. After a failure the tokens seem to have ended, until
 * the statement is given up. */
#ifndef TV_KERNELS_SYNTAX_CURSOR_H
#define TV_KERNELS_SYNTAX_CURSOR_H

#include "base/walk.h"
#include "kernels/syntax/syntax.h"

struct cursor {
    struct arena *arena;
    struct interner *words;
    enum language language;
    token_list tokens;
    uint32_t at;
    uint32_t statement; /* where a Python statement began; no other line belongs to it */
    bool failed;
    int nesting;
    size_t work;             /* tokens taken; a declaration or a cast is found by trying */
    struct id_set variables; /* of C++: what `<` compares, and so is no template */
};

/* cursor.c */
struct cursor cursor_over(struct arena *arena, struct interner *words, enum language language,
                          struct span text);
const struct token *cursor_peek(const struct cursor *c, uint32_t ahead);
const struct token *cursor_take(struct cursor *c);
bool cursor_accept(struct cursor *c, const char *spelling);
void cursor_expect(struct cursor *c, const char *spelling);
bool cursor_has_ended(const struct cursor *c);
/* Fails where the tree would get too deep. The caller puts `nesting` back. */
void cursor_descend(struct cursor *c);
uint32_t cursor_word(struct cursor *c, struct span span);
/* A node that begins at `first`. `text` may be NULL. */
struct syntax *cursor_node(struct cursor *c, enum syntax_kind kind, const struct token *first,
                           const char *text);
/* A node whose text is the next token, which must be a word. */
struct syntax *cursor_named_node(struct cursor *c, enum syntax_kind kind);
struct syntax *cursor_add(struct cursor *c, struct syntax *parent, const struct syntax *part);
/* Stands for the tokens from `first` up to the present one. */
const struct syntax *cursor_unread(struct cursor *c, uint32_t first);

/* expression.c */
const struct syntax *parse_operand(struct cursor *c);
const struct syntax *parse_value(struct cursor *c);
/* A value, or an assignment of one to it. `side` parses each. */
const struct syntax *parse_assignment(struct cursor *c,
                                      const struct syntax *(*side)(struct cursor *));
/* Adds values to `list`, up to and with `closing`. */
struct syntax *parse_elements(struct cursor *c, struct syntax *list, const char *closing);

/* cpp.c */
/* What only C++ has at the start of an operand; else NULL. */
const struct syntax *parse_cpp_atom(struct cursor *c);
void parse_template_arguments(struct cursor *c, struct syntax *name);

#endif
