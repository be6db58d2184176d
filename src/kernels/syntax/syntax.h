/* One kind of tree for generated Python and C++. A statement that cannot be parsed stays in it, as
 * SYNTAX_UNREAD. */
#ifndef TV_KERNELS_SYNTAX_SYNTAX_H
#define TV_KERNELS_SYNTAX_SYNTAX_H

#include "base/intern.h"
#include "kernels/syntax/tokens.h"

/* What `text` and `parts` hold is given beside each. */
enum syntax_kind {
    SYNTAX_NOTHING,
    SYNTAX_NAME,    /* the name, with its namespaces */
    SYNTAX_NUMBER,  /* the literal */
    SYNTAX_STRING,  /* see `span` */
    SYNTAX_UNARY,   /* the operator, as C++ spells it; the operand */
    SYNTAX_BINARY,  /* the same; both operands */
    SYNTAX_CHOICE,  /* condition, then, else */
    SYNTAX_CALL,    /* the callee, the arguments */
    SYNTAX_KEYWORD, /* an argument's name or a dictionary's key; its value, then the key */
    SYNTAX_MEMBER,  /* its name; the object */
    SYNTAX_INDEX,   /* the object, the subscripts */
    SYNTAX_SLICE,   /* the bounds that are given */
    SYNTAX_LIST,    /* the elements of a tuple, list, dictionary or braced list */
    SYNTAX_LAMBDA,  /* the parameters, the body */

    SYNTAX_BLOCK,    /* the statements */
    SYNTAX_ASSIGN,   /* the target, the value */
    SYNTAX_DECLARE,  /* the name; the type, the value, the length of an array */
    SYNTAX_IF,       /* condition, then, else */
    SYNTAX_FOR_EACH, /* the target, the sequence, the body */
    SYNTAX_FOR,      /* the start, the condition, the step, the body */
    SYNTAX_WHILE,    /* the condition, the body */
    SYNTAX_RETURN,   /* the value */
    SYNTAX_RAISE,
    SYNTAX_BREAK,
    SYNTAX_FUNCTION, /* its name; the parameters, the body, the decorators */
    SYNTAX_UNREAD,   /* the names in it */
};

typedef VEC(const struct syntax *) syntax_list;

struct syntax {
    enum syntax_kind kind;
    uint32_t word; /* `text` in the interner */
    const char *text;
    const char *path; /* "tl.load" for a member of a name, and for a name itself */
    struct span span; /* of its first token */
    syntax_list parts;
    syntax_list types; /* the arguments of a template */
    bool is_pointer;   /* of a type */
    bool is_reuse;     /* as of its first token */
};

/* A block of the statements. */
const struct syntax *parse_python(struct arena *arena, struct interner *words, struct span text);
/* A block of the definitions of kernels and of the wrapper's entry. The rest is fixed text. */
const struct syntax *parse_cpp(struct arena *arena, struct interner *words, struct span text);
#define CPP_ENTRY "call" /* the name that it gives to the entry, as Python's wrapper has it */

/* One of kind SYNTAX_NOTHING where there is none. */
const struct syntax *syntax_part(const struct syntax *syntax, uint32_t index);
/* For any kind but a string: whether it has that `text`. */
bool syntax_is(const struct syntax *syntax, enum syntax_kind kind, const char *text);
/* The value under that name among a call's arguments or in a dictionary. */
const struct syntax *syntax_keyword(const struct syntax *syntax, const char *name);

#endif
