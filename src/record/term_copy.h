/* Copies terms from one table to another, or within one, with other terms for their inputs. */
#ifndef TV_RECORD_TERM_COPY_H
#define TV_RECORD_TERM_COPY_H

#include "expr/term.h"

struct term_copier {
    struct arena *arena;
    struct term_table *to;
    const struct term_table *from;
    term_id (*input)(void *context, uint32_t index);
    /* For a function that the language does not have. NULL keeps the names. */
    const char *(*rename_function)(void *context, const char *name);
    void *context;
    /* Folds the `max(1, size)` of a stride where the size is a number, for the reader's sake. */
    bool folds_maxima;
    struct interner copied;
    id_list copies; /* by the id in `copied` */
};

/* TERM_NONE if an input that it needs is. Each subterm is copied once, from left to right. */
term_id term_copy(struct term_copier *copier, term_id term);

#endif
