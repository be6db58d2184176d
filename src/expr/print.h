/* Terms to Python syntax. Large shared subterms get a name, so the text stays linear in size. */
#ifndef TV_EXPR_PRINT_H
#define TV_EXPR_PRINT_H

#include "expr/names.h"

struct printer {
    struct arena *arena;
    const struct term_table *terms;
    const struct names *taken; /* names that an abbreviation may not have */
    const char *(*input_name)(const void *context, uint32_t input);
    const void *context;
    VEC(const char *) names; /* by term */
    id_list named;           /* terms with a name, operands first */
    uint32_t next_number;
};

void printer_name(struct printer *printer, term_id term, const char *name);
/* Names what is needed to print `roots` compactly and within the parser's nesting limit. Shared
 * subterms of up to `inline_size` nodes are still written out. */
void printer_abbreviate(struct printer *printer, const id_list *roots, unsigned inline_size);
void print_term(const struct printer *printer, struct text *out, term_id term);
/* The term itself, even if it has a name. */
void print_definition(const struct printer *printer, struct text *out, term_id term);

#endif
