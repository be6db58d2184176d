/* The expressions of both languages, each with its own precedences. */
#include "base/text.h"
#include "kernels/syntax/cursor.h"

#include <string.h>

enum { PYTHON_NOT = 3, PYTHON_COMPARISON = 4, ABSENT = 0, LONGEST_PATH = 200 };

static const struct binary {
    const char *spelling, *name;
    int precedence[2]; /* by language */
} binaries[] = {
    {"*", "*", {10, 10}},      {"+", "+", {9, 9}},         {"-", "-", {9, 9}},
    {"/", "/", {10, 10}},      {"//", "//", {10, ABSENT}}, {"%", "%", {10, 10}},
    {"<<", "<<", {8, 8}},      {">>", ">>", {8, 8}},       {"<", "<", {4, 7}},
    {"<=", "<=", {4, 7}},      {">", ">", {4, 7}},         {">=", ">=", {4, 7}},
    {"==", "==", {4, 6}},      {"!=", "!=", {4, 6}},       {"is", "is", {4, ABSENT}},
    {"in", "in", {4, ABSENT}}, {"&", "&", {7, 5}},         {"^", "^", {6, 4}},
    {"|", "|", {5, 3}},        {"&&", "&&", {ABSENT, 2}},  {"and", "&&", {2, 2}},
    {"||", "||", {ABSENT, 1}}, {"or", "||", {1, 1}},
};

static bool is_python(const struct cursor *c) {
    return c->language == LANGUAGE_PYTHON;
}

static struct syntax *pair(struct cursor *c, enum syntax_kind kind, const struct token *first,
                           const char *text, const struct syntax *left,
                           const struct syntax *right) {
    return cursor_add(c, cursor_add(c, cursor_node(c, kind, first, text), left), right);
}

/* `name=value`, `key: value`, a slice, or a plain value. */
static const struct syntax *parse_element(struct cursor *c, bool may_be_slice) {
    const struct token *first = cursor_peek(c, 0);
    if (is_python(c) && first->kind == TOKEN_WORD && token_is(cursor_peek(c, 1), "=")) {
        struct syntax *keyword = cursor_named_node(c, SYNTAX_KEYWORD);
        cursor_take(c);
        return cursor_add(c, keyword, parse_value(c));
    }
    const struct syntax *value = may_be_slice && token_is(first, ":") ? NULL : parse_value(c);
    if (!is_python(c) || !token_is(cursor_peek(c, 0), ":"))
        return value;
    if (!may_be_slice) {
        cursor_take(c);
        uint32_t key = cursor_word(c, first->span);
        return pair(c, SYNTAX_KEYWORD, first, c->words->keys.items[key].bytes, parse_value(c),
                    value);
    }
    struct syntax *slice = cursor_node(c, SYNTAX_SLICE, first, NULL);
    if (value)
        cursor_add(c, slice, value);
    while (cursor_accept(c, ":"))
        if (!strchr(":,]", *cursor_peek(c, 0)->span.start))
            cursor_add(c, slice, parse_value(c));
    return slice;
}

struct syntax *parse_elements(struct cursor *c, struct syntax *list, const char *closing) {
    while (!c->failed && !cursor_accept(c, closing)) {
        cursor_add(c, list, parse_element(c, is_python(c) && list->kind == SYNTAX_INDEX));
        if (!token_is(cursor_peek(c, 0), closing))
            cursor_expect(c, ",");
    }
    return list;
}

static const struct syntax *parse_atom(struct cursor *c) {
    const struct syntax *atom = is_python(c) ? NULL : parse_cpp_atom(c);
    if (atom)
        return atom;
    const struct token *token = cursor_take(c);
    if (token->kind == TOKEN_WORD || token->kind == TOKEN_NUMBER)
        return cursor_node(c, token->kind == TOKEN_WORD ? SYNTAX_NAME : SYNTAX_NUMBER, token, NULL);
    if (token->kind == TOKEN_STRING)
        return cursor_node(c, SYNTAX_STRING, token, NULL);
    bool is_round = token_is(token, "("), is_square = is_python(c) && token_is(token, "[");
    c->failed |= !is_round && !is_square && !token_is(token, "{");
    struct syntax *list = cursor_node(c, SYNTAX_LIST, token, NULL);
    parse_elements(c, list, is_round ? ")" : is_square ? "]" : "}");
    bool only_groups = !c->failed && is_round && list->parts.count == 1 &&
                       !token_is(&c->tokens.items[c->at - 2], ",");
    c->failed |= is_round && !only_groups && !is_python(c); /* the comma operator */
    return only_groups ? list->parts.items[0] : list;
}

static const struct syntax *parse_member(struct cursor *c, const struct syntax *object) {
    if (!is_python(c))
        cursor_accept(c, "template");
    struct syntax *member = cursor_add(c, cursor_named_node(c, SYNTAX_MEMBER), object);
    if (!is_python(c))
        parse_template_arguments(c, member);
    else if (*object->path && strlen(object->path) < LONGEST_PATH)
        member->path = text_print(c->arena, "%s.%s", object->path, member->text);
    return member;
}

static const struct syntax *parse_postfix(struct cursor *c) {
    const struct token *first = cursor_peek(c, 0);
    const struct syntax *value = parse_atom(c);
    for (;; cursor_descend(c)) {
        bool is_braced = !is_python(c) && value->kind == SYNTAX_NAME && cursor_accept(c, "{");
        if (is_braced || cursor_accept(c, "("))
            value =
                parse_elements(c, cursor_add(c, cursor_node(c, SYNTAX_CALL, first, NULL), value),
                               is_braced ? "}" : ")");
        else if (cursor_accept(c, "["))
            value = parse_elements(
                c, cursor_add(c, cursor_node(c, SYNTAX_INDEX, first, NULL), value), "]");
        else if (cursor_accept(c, ".") ||
                 (!is_python(c) && (cursor_accept(c, "->") || cursor_accept(c, "::"))))
            value = parse_member(c, value);
        else
            return value;
    }
}

const struct syntax *parse_operand(struct cursor *c) {
    static const char *const prefixes[] = {"-", "+", "~", "*", "!", "&"};
    const struct token *first = cursor_peek(c, 0);
    const struct syntax *value = NULL;
    int nesting = c->nesting;
    cursor_descend(c);
    for (size_t i = 0; i < COUNT_OF(prefixes) && first->kind == TOKEN_SIGN && !value; i++)
        if (cursor_accept(c, prefixes[i]))
            value =
                cursor_add(c, cursor_node(c, SYNTAX_UNARY, first, prefixes[i]), parse_operand(c));
    if (!is_python(c) && !value && cursor_accept(c, "not"))
        value = cursor_add(c, cursor_node(c, SYNTAX_UNARY, first, "!"), parse_operand(c));
    value = value ? value : parse_postfix(c);
    if (cursor_accept(c, "**"))
        value = pair(c, SYNTAX_BINARY, first, "**", value, parse_operand(c));
    c->nesting = nesting;
    return value;
}

/* `length` is in tokens. */
static const struct binary *next_binary(const struct cursor *c, uint32_t *length) {
    const struct token *token = cursor_peek(c, 0), *after = cursor_peek(c, 1);
    bool goes_on = !is_python(c) && token_is(token, ">") && !after->follows_space;
    const char *joined = !goes_on               ? NULL
                         : token_is(after, ">") ? ">>"
                         : token_is(after, "=") ? ">="
                                                : NULL;
    *length = joined || (token_is(token, "is") && token_is(after, "not")) ? 2 : 1;
    for (size_t i = 0; i < COUNT_OF(binaries); i++)
        if (joined ? strcmp(joined, binaries[i].spelling) == 0
                   : token_is(token, binaries[i].spelling))
            return &binaries[i];
    return NULL;
}

static const struct syntax *parse_binary(struct cursor *c, int lowest) {
    const struct token *first = cursor_peek(c, 0);
    const struct syntax *left, *compared = NULL;
    int nesting = c->nesting;
    cursor_descend(c);
    if (is_python(c) && lowest <= PYTHON_NOT && cursor_accept(c, "not"))
        left = cursor_add(c, cursor_node(c, SYNTAX_UNARY, first, "!"), parse_binary(c, PYTHON_NOT));
    else
        left = parse_operand(c);
    uint32_t length;
    for (const struct binary *binary;
         (binary = next_binary(c, &length)) && binary->precedence[c->language] >= lowest;
         cursor_descend(c)) {
        int precedence = binary->precedence[c->language];
        c->at += length;
        const struct syntax *right = parse_binary(c, precedence + 1);
        bool compares = is_python(c) && precedence == PYTHON_COMPARISON;
        if (compares && compared) /* a < b < c */
            left = pair(c, SYNTAX_BINARY, first, "&&", left,
                        pair(c, SYNTAX_BINARY, first, binary->name, compared, right));
        else
            left = pair(c, SYNTAX_BINARY, first, binary->name, left, right);
        compared = compares ? right : NULL;
    }
    c->nesting = nesting;
    return left;
}

const struct syntax *parse_value(struct cursor *c) {
    const struct token *first = cursor_peek(c, 0);
    const struct syntax *value = parse_binary(c, 1);
    if (!cursor_accept(c, is_python(c) ? "if" : "?"))
        return value;
    int nesting = c->nesting;
    cursor_descend(c);
    const struct syntax *second = is_python(c) ? parse_binary(c, 1) : parse_value(c);
    cursor_expect(c, is_python(c) ? "else" : ":");
    struct syntax *choice = is_python(c) ? pair(c, SYNTAX_CHOICE, first, NULL, second, value)
                                         : pair(c, SYNTAX_CHOICE, first, NULL, value, second);
    cursor_add(c, choice, parse_value(c));
    c->nesting = nesting;
    return choice;
}

const struct syntax *parse_assignment(struct cursor *c,
                                      const struct syntax *(*side)(struct cursor *)) {
    static const char *const updates[][2] = {{"+=", "+"}, {"-=", "-"}, {"*=", "*"}, {"/=", "/"},
                                             {"|=", "|"}, {"&=", "&"}, {"^=", "^"}, {"%=", "%"}};
    const struct token *first = cursor_peek(c, 0);
    bool increments = cursor_accept(c, "++");
    const struct syntax *target = side(c), *value = NULL;
    if (increments || cursor_accept(c, "++"))
        value =
            pair(c, SYNTAX_BINARY, first, "+", target, cursor_node(c, SYNTAX_NUMBER, first, "1"));
    else if (cursor_accept(c, "="))
        value = side(c);
    for (size_t i = 0; i < COUNT_OF(updates) && !value; i++)
        if (cursor_accept(c, updates[i][0]))
            value = pair(c, SYNTAX_BINARY, first, updates[i][1], target, side(c));
    return value ? pair(c, SYNTAX_ASSIGN, first, NULL, target, value) : target;
}
