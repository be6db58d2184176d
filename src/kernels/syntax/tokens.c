#include "kernels/syntax/tokens.h"

#include "expr/names.h"

#include <ctype.h>
#include <string.h>

struct scanner {
    enum language language;
    const char *at, *end, *line_start;
    uint32_t line, depth;
};

static bool looks_at(const struct scanner *s, const char *text) {
    size_t length = strlen(text);
    return (size_t)(s->end - s->at) >= length && memcmp(s->at, text, length) == 0;
}

static void advance(struct scanner *s) {
    if (s->at < s->end && *s->at++ == '\n') {
        s->line++;
        s->line_start = s->at;
    }
}

/* Stops at `closing`, and tells whether there is one. */
static bool advance_to(struct scanner *s, const char *closing, bool has_escapes) {
    while (s->at < s->end && (*s->at != *closing || !looks_at(s, closing))) {
        if (has_escapes && *s->at == '\\')
            advance(s);
        advance(s);
    }
    return s->at < s->end;
}

static void scan_string(struct scanner *s, struct token *token, size_t opening, const char *closing,
                        bool has_escapes) {
    s->at += opening;
    token->span.start = s->at;
    bool ends = advance_to(s, closing, has_escapes);
    token->kind = ends ? TOKEN_STRING : TOKEN_OTHER;
    token->span.end = s->at;
    s->at += ends ? strlen(closing) : 0;
}

static bool scan_quoted(struct scanner *s, struct token *token) {
    static const char *const quotes[] = {"'''", "\"\"\"", "'", "\""};
    bool is_python = s->language == LANGUAGE_PYTHON;
    if (!is_python && looks_at(s, "R\"")) {
        enum { LONGEST_DELIMITER = 16 };
        char closing[LONGEST_DELIMITER + 3] = ")";
        size_t length = 0;
        for (;
             length < LONGEST_DELIMITER && s->at + 2 + length < s->end && s->at[2 + length] != '(';
             length++)
            closing[1 + length] = s->at[2 + length];
        closing[1 + length] = '"';
        scan_string(s, token, 2 + length + (s->at + 2 + length < s->end), closing, false);
        return true;
    }
    const char *start = s->at;
    s->at += is_python && (*start == 'r' || *start == 'f' || *start == 'b');
    for (size_t i = is_python ? 0 : 2; s->at < s->end && i < COUNT_OF(quotes); i++) {
        if (*s->at == *quotes[i] && looks_at(s, quotes[i])) {
            scan_string(s, token, strlen(quotes[i]), quotes[i], true);
            return true;
        }
    }
    s->at = start;
    return false;
}

static void scan_number(struct scanner *s) {
    bool is_hexadecimal = looks_at(s, "0x");
    for (s->at++; s->at < s->end; s->at++) {
        bool signs_exponent = (*s->at == '+' || *s->at == '-') && !is_hexadecimal &&
                              (s->at[-1] == 'e' || s->at[-1] == 'E');
        if (!is_word_byte(*s->at) && *s->at != '.' && !signs_exponent)
            break;
    }
}

static void scan_sign(struct scanner *s) {
    static const char *const pairs[] = {
        [LANGUAGE_PYTHON] = "==!=<=>=<<>>**//->+=-=*=/=|=&=^=%=",
        [LANGUAGE_CPP] = "==!=<=<<&&||::->++--+=-=*=/=|=&=^=%=",
    };
    char first = *s->at++;
    for (const char *pair = pairs[s->language]; *pair && s->at < s->end; pair += 2) {
        if (pair[0] == first && pair[1] == *s->at) {
            s->at++;
            return;
        }
    }
    s->depth += first == '(' || first == '[' || first == '{';
    s->depth -= (first == ')' || first == ']' || first == '}') && s->depth;
}

static void scan_token(struct scanner *s, struct token *token) {
    if (scan_quoted(s, token))
        return;
    if (isdigit((unsigned char)*s->at) ||
        (*s->at == '.' && s->at + 1 < s->end && isdigit((unsigned char)s->at[1]))) {
        token->kind = TOKEN_NUMBER;
        scan_number(s);
    } else if (is_word_byte(*s->at)) {
        token->kind = TOKEN_WORD;
        while (s->at < s->end && is_word_byte(*s->at))
            s->at++;
    } else if (*s->at == '#') {
        token->kind = TOKEN_OTHER;
        advance_to(s, "\n", true);
    } else {
        token->kind = TOKEN_SIGN;
        scan_sign(s);
    }
    token->span.end = s->at;
}

/* True if there was a comment, or a directive that says nothing of what is accessed. */
static bool skip_comment(struct scanner *s, token_list *tokens) {
    bool is_python = s->language == LANGUAGE_PYTHON;
    if (*s->at != '#' && *s->at != '/')
        return false;
    if (!is_python && looks_at(s, "/*")) {
        s->at += 2;
        s->at += advance_to(s, "*/", false) ? 2 : 0;
        return true;
    }
    if (!looks_at(s, is_python ? "#" : "//") && !looks_at(s, "#pragma") && !looks_at(s, "#include"))
        return false;
    if (looks_at(s, is_python ? "# reuse" : "// reuse"))
        for (uint32_t i = tokens->count; i-- > 0 && tokens->items[i].span.line == s->line;)
            tokens->items[i].is_reuse = true;
    advance_to(s, "\n", false);
    return true;
}

token_list tokens_of(struct arena *arena, enum language language, struct span text) {
    struct scanner s = {language, text.start, text.end, text.start, text.line, 0};
    token_list tokens = {0};
    struct token next = {.starts_line = true};
    while (s.at < s.end) {
        if (isspace((unsigned char)*s.at)) {
            next.starts_line |= *s.at == '\n' && !s.depth;
            next.follows_space = true;
            advance(&s);
        } else if (!skip_comment(&s, &tokens)) {
            next.span = (struct span){s.at, s.at, s.line};
            next.column = (uint32_t)(s.at - s.line_start);
            scan_token(&s, &next);
            VEC_PUSH(arena, tokens, next);
            next = (struct token){0};
        }
    }
    VEC_PUSH(arena, tokens, (struct token){TOKEN_END, {s.end, s.end, s.line}, .starts_line = true});
    return tokens;
}

bool token_is(const struct token *token, const char *spelling) {
    size_t length = (size_t)(token->span.end - token->span.start);
    return (token->kind == TOKEN_WORD || token->kind == TOKEN_SIGN) &&
           *token->span.start == *spelling && strlen(spelling) == length &&
           memcmp(token->span.start, spelling, length) == 0;
}
