/* C++'s types, statements and functions, as far as Inductor writes them. */
#include "base/text.h"
#include "dump/vocabulary.h"
#include "kernels/syntax/cursor.h"

#include <string.h>

static const struct syntax *parse_statement(struct cursor *c);

static const char *word_ahead(struct cursor *c, uint32_t ahead) {
    const struct token *token = cursor_peek(c, ahead);
    if (token->kind != TOKEN_WORD)
        return NULL;
    uint32_t word = cursor_word(c, token->span);
    return c->words->keys.items[word].bytes;
}

/* Whether the next token may begin a type. */
static bool is_new_word(struct cursor *c) {
    const struct token *token = cursor_peek(c, 0);
    return token->kind == TOKEN_WORD && !id_set_has(&c->variables, cursor_word(c, token->span));
}

static void skip_specifiers(struct cursor *c) {
    while (!c->failed) {
        const struct token *token = cursor_peek(c, 0);
        if (cursor_accept(c, "alignas")) {
            cursor_expect(c, "(");
            parse_elements(c, cursor_node(c, SYNTAX_LIST, token, NULL), ")");
        } else if (token_is(token, "[") && token_is(cursor_peek(c, 1), "[")) {
            for (int part = 0; part < 5; part++) /* [[maybe_unused]] */
                cursor_take(c);
        } else if (is_among(word_ahead(c, 0), "const static constexpr thread_local __at_align__ "
                                              "__restrict__ __restrict typename")) {
            cursor_take(c);
        } else {
            return;
        }
    }
}

static struct syntax *parse_qualified(struct cursor *c) {
    const struct token *first = cursor_peek(c, 0);
    struct syntax *name = cursor_named_node(c, SYNTAX_NAME);
    int nesting = c->nesting;
    for (; token_is(cursor_peek(c, 0), "::") && word_ahead(c, 1); cursor_descend(c)) {
        cursor_take(c);
        const char *last = cursor_named_node(c, SYNTAX_NAME)->text;
        name = cursor_node(c, SYNTAX_NAME, first, text_print(c->arena, "%s::%s", name->text, last));
    }
    c->nesting = nesting;
    if (!id_set_has(&c->variables, name->word))
        parse_template_arguments(c, name);
    return name;
}

static const struct syntax *parse_type(struct cursor *c) {
    skip_specifiers(c);
    const struct token *first = cursor_peek(c, 0);
    bool is_unsigned = cursor_accept(c, "unsigned");
    struct syntax *type = parse_qualified(c);
    if (strcmp(type->text, "decltype") == 0 && cursor_accept(c, "("))
        parse_elements(c, cursor_node(c, SYNTAX_LIST, first, NULL), ")"); /* It is never run. */
    if (is_unsigned)
        type = cursor_node(c, SYNTAX_NAME, first, text_print(c->arena, "unsigned %s", type->text));
    for (skip_specifiers(c);; skip_specifiers(c)) {
        if (cursor_accept(c, "*"))
            type->is_pointer = true;
        else if (!cursor_accept(c, "&"))
            return type;
    }
}

void parse_template_arguments(struct cursor *c, struct syntax *name) {
    if (cursor_peek(c, 0)->follows_space || !cursor_accept(c, "<"))
        return;
    int nesting = c->nesting;
    cursor_descend(c);
    do {
        bool is_type = is_new_word(c) && !cursor_accept(c, "::") &&
                       !token_is(cursor_peek(c, 0), "static_cast");
        VEC_PUSH(c->arena, name->types, is_type ? parse_type(c) : parse_operand(c));
        if (cursor_accept(c, "["))
            cursor_accept(c, "]");
    } while (cursor_accept(c, ","));
    cursor_expect(c, ">");
    c->nesting = nesting;
}

/* What follows a type: the name, and then the length of an array and the value. */
static const struct syntax *parse_declarator(struct cursor *c, const struct syntax *type) {
    struct syntax *declaration = cursor_add(c, cursor_named_node(c, SYNTAX_DECLARE), type);
    const struct token *next = cursor_peek(c, 0);
    const struct syntax *value = NULL, *length = NULL;
    id_set_add(c->arena, &c->variables, declaration->word);
    if (cursor_accept(c, "["))
        length = parse_elements(c, cursor_node(c, SYNTAX_LIST, next, NULL), "]");
    if (cursor_accept(c, "="))
        value = parse_value(c);
    else if (cursor_accept(c, "(") || cursor_accept(c, "{"))
        value = parse_elements(c, cursor_add(c, cursor_node(c, SYNTAX_CALL, next, NULL), type),
                               token_is(next, "(") ? ")" : "}");
    return cursor_add(c, cursor_add(c, declaration, value), length);
}

/* The opening bracket has been taken. */
static const struct syntax *parse_parameters(struct cursor *c) {
    struct syntax *parameters = cursor_node(c, SYNTAX_LIST, cursor_peek(c, 0), NULL);
    while (!c->failed && !cursor_accept(c, ")")) {
        cursor_add(c, parameters, parse_declarator(c, parse_type(c)));
        cursor_accept(c, ",");
    }
    return parameters;
}

static const struct syntax *parse_lambda(struct cursor *c) {
    struct syntax *lambda = cursor_node(c, SYNTAX_LAMBDA, cursor_take(c), NULL);
    cursor_accept(c, "&");
    cursor_expect(c, "]");
    cursor_add(c, lambda, cursor_accept(c, "(") ? parse_parameters(c) : NULL);
    c->failed |= !token_is(cursor_peek(c, 0), "{");
    return c->failed ? lambda : cursor_add(c, lambda, parse_statement(c));
}

/* `(type)value`, as the call `type(value)`. NULL if the bracket is no cast's. */
static const struct syntax *parse_cast(struct cursor *c) {
    uint32_t start = c->at;
    const struct token *first = cursor_take(c);
    const struct syntax *type = is_new_word(c) ? parse_type(c) : NULL;
    if (type &&
        (type->is_pointer || is_among(type->text, "int long int32_t int64_t float double")) &&
        cursor_accept(c, ")"))
        return cursor_add(c, cursor_add(c, cursor_node(c, SYNTAX_CALL, first, NULL), type),
                          parse_operand(c));
    c->at = start;
    c->failed = false;
    return NULL;
}

const struct syntax *parse_cpp_atom(struct cursor *c) {
    const struct token *token = cursor_peek(c, 0);
    return token->kind == TOKEN_WORD ? parse_qualified(c)
           : token_is(token, "[")    ? parse_lambda(c)
           : token_is(token, "(")    ? parse_cast(c)
                                     : NULL;
}

static const struct syntax *parse_declaration_or_value(struct cursor *c) {
    uint32_t start = c->at;
    if (is_new_word(c) || token_is(cursor_peek(c, 0), "[")) {
        const struct syntax *type = parse_type(c);
        if (cursor_peek(c, 0)->kind == TOKEN_WORD)
            return parse_declarator(c, type);
        c->at = start;
        c->failed = false;
    }
    return parse_assignment(c, parse_value);
}

static const struct syntax *parse_for(struct cursor *c, const struct token *first) {
    struct syntax *loop = cursor_node(c, SYNTAX_FOR, first, NULL);
    cursor_expect(c, "(");
    cursor_add(c, loop, parse_declaration_or_value(c));
    cursor_expect(c, ";");
    cursor_add(c, loop, parse_value(c));
    cursor_expect(c, ";");
    cursor_add(c, loop, parse_assignment(c, parse_value));
    cursor_expect(c, ")");
    return c->failed ? loop : cursor_add(c, loop, parse_statement(c));
}

static const struct syntax *parse_conditional(struct cursor *c, const struct token *first) {
    struct syntax *node =
        cursor_node(c, token_is(first, "if") ? SYNTAX_IF : SYNTAX_WHILE, first, NULL);
    cursor_expect(c, "(");
    cursor_add(c, node, parse_value(c));
    cursor_expect(c, ")");
    if (!c->failed)
        cursor_add(c, node, parse_statement(c));
    return node->kind == SYNTAX_IF && cursor_accept(c, "else")
               ? cursor_add(c, node, parse_statement(c))
               : node;
}

static const struct syntax *parse_known_statement(struct cursor *c) {
    const struct token *first = cursor_peek(c, 0);
    if (cursor_accept(c, "{")) {
        struct syntax *block = cursor_node(c, SYNTAX_BLOCK, first, NULL);
        while (!cursor_has_ended(c) && !token_is(cursor_peek(c, 0), "}"))
            cursor_add(c, block, parse_statement(c));
        cursor_expect(c, "}");
        return block;
    }
    if (cursor_accept(c, "for"))
        return parse_for(c, first);
    if (cursor_accept(c, "if") || cursor_accept(c, "while"))
        return parse_conditional(c, first);
    c->failed |= is_among(word_ahead(c, 0), "continue goto switch do using else");
    const struct syntax *statement;
    if (cursor_accept(c, "return"))
        statement = cursor_add(c, cursor_node(c, SYNTAX_RETURN, first, NULL),
                               token_is(cursor_peek(c, 0), ";") ? NULL : parse_value(c));
    else if (cursor_accept(c, "throw"))
        statement = cursor_add(c, cursor_node(c, SYNTAX_RAISE, first, NULL), parse_value(c));
    else if (cursor_accept(c, "break") || token_is(first, ";"))
        statement =
            cursor_node(c, token_is(first, ";") ? SYNTAX_NOTHING : SYNTAX_BREAK, first, NULL);
    else
        statement = c->failed ? NULL : parse_declaration_or_value(c);
    cursor_expect(c, ";");
    return statement;
}

static void skip_statement(struct cursor *c) {
    for (int depth = 0; c->tokens.items[c->at].kind != TOKEN_END;) {
        const struct token *token = &c->tokens.items[c->at++];
        depth += token_is(token, "{") + token_is(token, "(");
        depth -= token_is(token, "}") + token_is(token, ")");
        if (depth <= 0 &&
            (token_is(token, ";") || token_is(token, "}") || token->kind == TOKEN_OTHER))
            return;
    }
}

static const struct syntax *parse_statement(struct cursor *c) {
    uint32_t first = c->at;
    int nesting = c->nesting;
    cursor_descend(c);
    const struct syntax *statement = parse_known_statement(c);
    c->nesting = nesting;
    if (!c->failed)
        return statement;
    c->at = first;
    skip_statement(c);
    return cursor_unread(c, first);
}

/* After `void`. NULL for a declaration, and for a function that is part of the fixed text. */
static const struct syntax *parse_function(struct cursor *c, bool is_exported) {
    const struct token *first = cursor_peek(c, 0);
    const char *name = parse_qualified(c)->text;
    bool is_entry = is_among(name, "inductor_entry_impl AOTInductorModel::run_impl");
    if ((!is_entry && !is_exported) || !cursor_accept(c, "("))
        return NULL;
    id_set_clear(&c->variables);
    struct syntax *function = cursor_node(c, SYNTAX_FUNCTION, first, is_entry ? CPP_ENTRY : name);
    cursor_add(c, function, parse_parameters(c));
    return token_is(cursor_peek(c, 0), "{") ? cursor_add(c, function, parse_statement(c)) : NULL;
}

const struct syntax *parse_cpp(struct arena *arena, struct interner *words, struct span text) {
    struct cursor c = cursor_over(arena, words, LANGUAGE_CPP, text);
    struct syntax *module = cursor_node(&c, SYNTAX_BLOCK, c.tokens.items, NULL);
    for (bool is_exported = false; c.at + 1 < c.tokens.count; c.failed = false) {
        const struct token *token = &c.tokens.items[c.at++];
        const struct syntax *function =
            token_is(token, "void") ? parse_function(&c, is_exported) : NULL;
        if (function)
            cursor_add(&c, module, function);
        is_exported = token->kind == TOKEN_STRING || (is_exported && token->kind == TOKEN_WORD);
    }
    return module;
}
