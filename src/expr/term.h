/* Expressions, hash-consed: equal terms have equal ids, and operands have smaller ids. */
#ifndef TV_EXPR_TERM_H
#define TV_EXPR_TERM_H

#include "base/walk.h"
#include "expr/operator.h"
#include "expr/value.h"

typedef uint32_t term_id;

enum {
    TERM_NONE = 0,          /* what a builder returns on failure, and when given it */
    TERM_MAX_DEPTH = 10000, /* passes recurse this deep */
};

struct term_extent {
    uint16_t depth;
    uint16_t tree_size; /* with shared subterms written out; saturates */
};

struct term_table {
    struct arena *arena;
    struct node_table nodes;
    VEC(struct term_extent) extents;
    VEC(struct value) constants;
    struct interner constant_keys, big_integers, function_names;
    struct integer_store integers;
    char problem[160]; /* why the last builder failed */
};

void terms_init(struct term_table *terms, struct arena *arena);
void terms_destroy(struct term_table *terms);

static inline struct node term_node(const struct term_table *terms, term_id term) {
    return terms->nodes.nodes.items[term];
}
static inline uint32_t terms_count(const struct term_table *terms) {
    return terms->nodes.nodes.count;
}
static inline struct value term_value(const struct term_table *terms, term_id constant) {
    return terms->constants.items[term_node(terms, constant).arg[0]];
}
static inline const char *term_function_name(const struct term_table *terms, term_id call) {
    return terms->function_names.keys.items[term_node(terms, call).arg[1]].bytes;
}

/* `value` is an int, a bool or a float. */
term_id term_constant(struct term_table *terms, struct value value);
static inline term_id term_integer(struct term_table *terms, int64_t number) {
    return term_constant(terms, value_int(int_small(number)));
}
term_id term_input(struct term_table *terms, uint32_t index, enum value_kind kind);
term_id term_make(struct term_table *terms, enum op op, term_id a, term_id b, term_id c);
/* Any function by its name; one that the language does not have is an unknown function. */
term_id term_call(struct term_table *terms, const char *name, const term_id *arguments,
                  size_t count);

/* Scratch space for listing what terms are made of. */
struct term_walk {
    struct id_set seen;
    id_list terms;  /* every subterm, once */
    id_list inputs; /* the indices of the inputs among them */
};

void term_walk_reset(struct term_walk *walk);
void term_walk_add(struct arena *arena, struct term_walk *walk, const struct term_table *terms,
                   term_id root);

#endif
