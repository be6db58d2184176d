/* A module of generated code, and what its text does not say of itself. */
#ifndef TV_RECORD_CODE_H
#define TV_RECORD_CODE_H

#include "expr/term.h"
#include "record/observation.h"

/* A number, a tensor, or with neither `expr` nor `dtype` something else. */
struct code_value {
    const char *name, *dtype;
    term_id expr;
    id_list sizes, strides; /* of equal length */
};

typedef VEC(struct code_value) code_value_list;

/* Where a buffer comes from in the user's program. */
struct code_buffer {
    const char *name, *node;
    struct stack stack;
    bool is_uninitialised; /* at the program's wish */
};

struct code_module {
    const char *text, *stage;
    code_value_list arguments, names;
    VEC(struct code_buffer) buffers;
    VEC(const char *) uses; /* the dtypes and operators that bear on what the text means */
    int vector_bytes;
};

bool code_uses(const struct code_module *module, const char *word);
/* NULL if there is none. */
const struct code_buffer *code_buffer_named(const struct code_module *module, const char *name);
/* Appends each term that the module mentions. */
void code_list_terms(struct arena *arena, const struct code_module *module, id_list *terms);

#endif
