/* Python's statements. */
#include "kernels/syntax/cursor.h"

static const struct syntax *parse_statement(struct cursor *c);

static const struct token *next_line(const struct cursor *c) {
    return &c->tokens.items[c->at];
}

static void begin_line(struct cursor *c) {
    c->failed |= !next_line(c)->starts_line;
    c->statement = c->at;
}

/* One value, or several with commas and no brackets. */
static const struct syntax *parse_values(struct cursor *c) {
    const struct token *first = cursor_peek(c, 0);
    const struct syntax *value = parse_value(c);
    if (!token_is(cursor_peek(c, 0), ","))
        return value;
    struct syntax *list = cursor_add(c, cursor_node(c, SYNTAX_LIST, first, NULL), value);
    while (cursor_accept(c, ",") && !cursor_has_ended(c) && !token_is(cursor_peek(c, 0), "="))
        cursor_add(c, list, parse_value(c));
    return list;
}

static const struct syntax *skip_line(struct cursor *c, enum syntax_kind kind) {
    const struct syntax *node = cursor_node(c, kind, cursor_peek(c, 0), NULL);
    while (!cursor_has_ended(c) && !token_is(cursor_peek(c, 0), ";"))
        cursor_take(c);
    return node;
}

/* `name`, `name: type` or `name: type = value` */
static const struct syntax *parse_annotated(struct cursor *c) {
    struct syntax *declaration = cursor_named_node(c, SYNTAX_DECLARE);
    cursor_add(c, declaration, cursor_accept(c, ":") ? parse_value(c) : NULL);
    return cursor_add(c, declaration, cursor_accept(c, "=") ? parse_value(c) : NULL);
}

static const struct syntax *parse_simple(struct cursor *c) {
    static const char *const idle[] = {"import", "from", "pass", "del", "global"};
    const struct token *first = cursor_peek(c, 0);
    for (size_t i = 0; i < COUNT_OF(idle); i++)
        if (token_is(first, idle[i]))
            return skip_line(c, SYNTAX_NOTHING);
    if (token_is(first, "raise") || token_is(first, "break"))
        return skip_line(c, token_is(first, "raise") ? SYNTAX_RAISE : SYNTAX_BREAK);
    if (cursor_accept(c, "return"))
        return cursor_add(c, cursor_node(c, SYNTAX_RETURN, first, NULL),
                          cursor_has_ended(c) ? NULL : parse_values(c));
    if (cursor_accept(c, "assert")) {
        struct syntax *test = cursor_add(c, cursor_node(c, SYNTAX_IF, first, NULL), parse_value(c));
        return cursor_add(c, cursor_add(c, test, NULL), skip_line(c, SYNTAX_RAISE));
    }
    if (first->kind == TOKEN_WORD && token_is(cursor_peek(c, 1), ":"))
        return parse_annotated(c);
    c->failed |= token_is(first, "continue");
    return parse_assignment(c, parse_values);
}

static const struct syntax *parse_line(struct cursor *c) {
    struct syntax *block = cursor_node(c, SYNTAX_BLOCK, cursor_peek(c, 0), NULL);
    do
        cursor_add(c, block, parse_simple(c));
    while (cursor_accept(c, ";") && !cursor_has_ended(c));
    c->failed |= !cursor_has_ended(c);
    return block->parts.count == 1 ? block->parts.items[0] : block;
}

static const struct syntax *parse_lines(struct cursor *c, uint32_t least_column) {
    struct syntax *block = cursor_node(c, SYNTAX_BLOCK, next_line(c), NULL);
    while (!c->failed && next_line(c)->kind != TOKEN_END && next_line(c)->column >= least_column)
        cursor_add(c, block, parse_statement(c));
    return block;
}

static const struct syntax *parse_suite(struct cursor *c, const struct token *header) {
    cursor_expect(c, ":");
    return cursor_has_ended(c) ? parse_lines(c, header->column + 1) : parse_line(c);
}

static const struct syntax *parse_if(struct cursor *c, const struct token *first) {
    struct syntax *test = cursor_add(c, cursor_node(c, SYNTAX_IF, first, NULL), parse_value(c));
    cursor_add(c, test, parse_suite(c, first));
    const struct token *next = next_line(c);
    if (next->column != first->column || !(token_is(next, "elif") || token_is(next, "else")))
        return test;
    begin_line(c);
    cursor_take(c);
    cursor_descend(c);
    return cursor_add(c, test, token_is(next, "else") ? parse_suite(c, next) : parse_if(c, next));
}

static const struct syntax *parse_function(struct cursor *c, const struct token *first) {
    struct syntax *decorators = cursor_node(c, SYNTAX_LIST, first, NULL);
    for (; cursor_accept(c, "@"); begin_line(c))
        cursor_add(c, decorators, parse_value(c));
    cursor_expect(c, "def");
    struct syntax *function = cursor_named_node(c, SYNTAX_FUNCTION);
    struct syntax *parameters = cursor_node(c, SYNTAX_LIST, first, NULL);
    cursor_expect(c, "(");
    while (!c->failed && !cursor_accept(c, ")")) {
        cursor_add(c, parameters, parse_annotated(c));
        cursor_accept(c, ",");
    }
    if (cursor_accept(c, "->"))
        parse_value(c);
    cursor_add(c, cursor_add(c, function, parameters), parse_suite(c, first));
    return cursor_add(c, function, decorators);
}

static const struct syntax *parse_compound(struct cursor *c) {
    const struct token *first = cursor_peek(c, 0);
    if (token_is(first, "@") || token_is(first, "def"))
        return parse_function(c, first);
    if (cursor_accept(c, "if"))
        return parse_if(c, first);
    if (cursor_accept(c, "for")) {
        struct syntax *loop = cursor_node(c, SYNTAX_FOR_EACH, first, NULL);
        cursor_add(c, loop, cursor_named_node(c, SYNTAX_NAME));
        cursor_expect(c, "in");
        cursor_add(c, loop, parse_value(c));
        return cursor_add(c, loop, parse_suite(c, first));
    }
    bool repeats = cursor_accept(c, "while");
    if (!repeats && !cursor_accept(c, "with") && !cursor_accept(c, "class"))
        return parse_line(c);
    struct syntax *node = cursor_node(c, repeats ? SYNTAX_WHILE : SYNTAX_BLOCK, first, NULL);
    cursor_add(c, node, parse_value(c));
    if (cursor_accept(c, "as"))
        cursor_take(c);
    return cursor_add(c, node, parse_suite(c, first));
}

static const struct syntax *parse_statement(struct cursor *c) {
    uint32_t first = c->at;
    int nesting = c->nesting;
    begin_line(c);
    cursor_descend(c);
    const struct syntax *statement = parse_compound(c);
    c->nesting = nesting;
    if (!c->failed)
        return statement;
    c->at += c->at == first;
    while (!next_line(c)->starts_line || next_line(c)->column > c->tokens.items[first].column)
        c->at++;
    return cursor_unread(c, first);
}

const struct syntax *parse_python(struct arena *arena, struct interner *words, struct span text) {
    struct cursor c = cursor_over(arena, words, LANGUAGE_PYTHON, text);
    return parse_lines(&c, 0);
}
