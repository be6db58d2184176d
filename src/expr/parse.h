/* Python expression syntax to terms. */
#ifndef TV_EXPR_PARSE_H
#define TV_EXPR_PARSE_H

#include "expr/names.h"

enum { PARSE_MAX_NESTING = 1000 };

struct parser {
    struct term_table *terms;
    const struct names *names;
    struct text word; /* scratch */
    id_list arguments;
    const char *start, *at;
    int nesting;
    /* After a failure: */
    size_t column; /* in characters, from 1 */
    bool unknown_name;
    char problem[200];
};

void parser_init(struct parser *parser, struct term_table *terms, const struct names *names);
/* TERM_NONE on failure. */
term_id parse_expression(struct parser *parser, const char *text);
bool is_keyword(const char *word);
bool is_function_name(const char *name);

#endif
