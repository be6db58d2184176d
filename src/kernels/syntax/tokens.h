/* The tokens of generated Python and C++. */
#ifndef TV_KERNELS_SYNTAX_TOKENS_H
#define TV_KERNELS_SYNTAX_TOKENS_H

#include "base/arena.h"

#include <stdbool.h>

enum language { LANGUAGE_PYTHON, LANGUAGE_CPP };

/* A part of a module's text. */
struct span {
    const char *start, *end;
    uint32_t line; /* of `start`, in the module */
};

enum token_kind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_NUMBER,
    TOKEN_STRING, /* its span is what lies between the quotes */
    TOKEN_SIGN,   /* in C++ each `>` is one, since it may end a template's arguments */
    TOKEN_OTHER,  /* a directive that may change the meaning, or a string that does not end */
};

struct token {
    enum token_kind kind;
    struct span span;
    uint32_t column;
    bool starts_line; /* in Python, outside brackets */
    bool follows_space;
    bool is_reuse; /* its line ends with the comment that marks a buffer's reuse */
};

typedef VEC(struct token) token_list;

/* The last token is TOKEN_END. */
token_list tokens_of(struct arena *arena, enum language language, struct span text);
/* For a word or a sign. */
bool token_is(const struct token *token, const char *spelling);

#endif
