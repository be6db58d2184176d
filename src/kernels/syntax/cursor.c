#include "kernels/syntax/cursor.h"

#include <string.h>

enum { MAX_NESTING = 600, WORK_PER_TOKEN = 16 };

static const struct syntax nothing = {.text = "", .path = ""};

struct cursor cursor_over(struct arena *arena, struct interner *words, enum language language,
                          struct span text) {
    return (struct cursor){.arena = arena,
                           .words = words,
                           .language = language,
                           .tokens = tokens_of(arena, language, text)};
}

const struct token *cursor_peek(const struct cursor *c, uint32_t ahead) {
    uint32_t last = c->tokens.count - 1, at = c->at + ahead;
    bool has_ended =
        c->failed || at > last ||
        (c->language == LANGUAGE_PYTHON && at != c->statement && c->tokens.items[at].starts_line);
    return &c->tokens.items[has_ended ? last : at];
}

bool cursor_has_ended(const struct cursor *c) {
    return cursor_peek(c, 0)->kind == TOKEN_END;
}

const struct token *cursor_take(struct cursor *c) {
    const struct token *token = cursor_peek(c, 0);
    c->failed |= token->kind == TOKEN_END || ++c->work > (size_t)c->tokens.count * WORK_PER_TOKEN;
    c->at += token->kind != TOKEN_END;
    return token;
}

bool cursor_accept(struct cursor *c, const char *spelling) {
    return token_is(cursor_peek(c, 0), spelling) && cursor_take(c);
}

void cursor_expect(struct cursor *c, const char *spelling) {
    c->failed |= !cursor_accept(c, spelling);
}

void cursor_descend(struct cursor *c) {
    c->failed |= ++c->nesting > MAX_NESTING;
}

uint32_t cursor_word(struct cursor *c, struct span span) {
    char buffer[64];
    size_t length = (size_t)(span.end - span.start);
    char *text = length < sizeof buffer ? buffer : arena_alloc(c->arena, length + 1);
    memcpy(text, span.start, length);
    text[length] = '\0';
    return intern(c->arena, c->words, text, length + 1);
}

static void give_word(struct cursor *c, struct syntax *node, uint32_t word) {
    node->word = word;
    node->text = c->words->keys.items[word].bytes;
    node->path = node->kind == SYNTAX_NAME ? node->text : "";
}

struct syntax *cursor_node(struct cursor *c, enum syntax_kind kind, const struct token *first,
                           const char *text) {
    struct syntax *node = arena_copy(c->arena, &nothing, sizeof nothing);
    node->kind = kind;
    node->span = first->span;
    node->is_reuse = first->is_reuse;
    if (text)
        give_word(c, node, intern(c->arena, c->words, text, strlen(text) + 1));
    else if (kind == SYNTAX_NUMBER || kind == SYNTAX_NAME)
        give_word(c, node, cursor_word(c, first->span));
    return node;
}

struct syntax *cursor_named_node(struct cursor *c, enum syntax_kind kind) {
    const struct token *token = cursor_take(c);
    c->failed |= token->kind != TOKEN_WORD;
    struct syntax *node = cursor_node(c, kind, token, NULL);
    if (kind != SYNTAX_NAME)
        give_word(c, node, cursor_word(c, token->span));
    return node;
}

struct syntax *cursor_add(struct cursor *c, struct syntax *parent, const struct syntax *part) {
    VEC_PUSH(c->arena, parent->parts, part ? part : &nothing);
    return parent;
}

const struct syntax *cursor_unread(struct cursor *c, uint32_t first) {
    struct syntax *unread = cursor_node(c, SYNTAX_UNREAD, &c->tokens.items[first], NULL);
    for (uint32_t i = first; i < c->at; i++)
        if (c->tokens.items[i].kind == TOKEN_WORD)
            cursor_add(c, unread, cursor_node(c, SYNTAX_NAME, &c->tokens.items[i], NULL));
    c->failed = false;
    return unread;
}

const struct syntax *syntax_part(const struct syntax *syntax, uint32_t index) {
    return index < syntax->parts.count ? syntax->parts.items[index] : &nothing;
}

bool syntax_is(const struct syntax *syntax, enum syntax_kind kind, const char *text) {
    return syntax->kind == kind && strcmp(syntax->text, text) == 0;
}

const struct syntax *syntax_keyword(const struct syntax *syntax, const char *name) {
    for (uint32_t i = 0; i < syntax->parts.count; i++)
        if (syntax_is(syntax->parts.items[i], SYNTAX_KEYWORD, name))
            return syntax_part(syntax->parts.items[i], 0);
    return &nothing;
}
