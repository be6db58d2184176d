/* The terms in which generated code is described. They live in a graph of their own, which has the
 * dump's inputs and conditions, and the variables of the kernels beside them. */
#ifndef TV_KERNELS_FORMULA_H
#define TV_KERNELS_FORMULA_H

#include "record/graph.h"

enum role {
    ROLE_INPUT = 1,   /* one of the dump's */
    ROLE_UNKNOWN = 2, /* a number in the wrapper of which the text says too little */
    ROLE_BLOCK = 4,   /* a block size that the autotuner picks */
    ROLE_LOOP = 8,
    ROLE_DATA = 16, /* in a kernel: loaded, or computed in a way that is not followed */
    ROLES_VARYING = ROLE_BLOCK | ROLE_LOOP | ROLE_DATA,
};

struct formulas {
    struct arena *arena;
    tv_graph *graph;
    term_id zero, one, truth, falsity;
    struct interner variable_names;
    id_list variables;        /* by the id of the name */
    VEC(uint8_t) input_roles; /* by input */
    VEC(uint8_t) term_roles;  /* by term: those of its inputs */
    bool is_too_deep;         /* some term could not be built, so none since can be trusted */
    struct id_set seen;
    struct term_walk walk;
};

/* `graph` is empty, and its allocations fail as the arena's do. */
void formulas_init(struct formulas *f, struct arena *arena, tv_graph *graph);
/* A new input, like `model`. */
term_id formula_input(struct formulas *f, struct input model, enum role role);
/* The same variable for the same name. Claims that are alike are then the same term. */
term_id formula_variable(struct formulas *f, const char *name, enum role role,
                         enum value_kind kind);
const char *formula_variable_name(const struct formulas *f, term_id variable);
unsigned formula_roles(struct formulas *f, term_id term);
/* It has a float, or a constant of 30 bits or more. */
bool formula_is_wide(struct formulas *f, term_id term);
static inline bool formula_is_invariant(struct formulas *f, term_id term) {
    return !(formula_roles(f, term) & ROLES_VARYING);
}
static inline struct node formula_node(const struct formulas *f, term_id term) {
    return term_node(&f->graph->terms, term);
}
/* These leave the term's parts in `walk`. */
void formula_walk(struct formulas *f, term_id term);
bool formula_mentions(struct formulas *f, term_id term, term_id part);
/* Those of these roles, in order. */
id_list formula_inputs(struct formulas *f, term_id term, unsigned roles);

term_id formula_integer(struct formulas *f, int64_t value);
term_id formula_power_of_two(struct formulas *f, unsigned exponent);
/* False unless it is an integer of up to 62 bits. */
bool formula_is_small(const struct formulas *f, term_id term, int64_t *value);
/* These fold what is plain. Operands of `and`, `or` and `not` are truth values. */
term_id formula_unary(struct formulas *f, enum op op, term_id a);
term_id formula(struct formulas *f, enum op op, term_id a, term_id b);
term_id formula_if(struct formulas *f, term_id condition, term_id then, term_id otherwise);
/* a / b, rounded up; b > 0. */
term_id formula_ceiling(struct formulas *f, term_id a, term_id b);
/* first <= value < end */
term_id formula_within(struct formulas *f, term_id value, term_id first, term_id end);
/* Appends the parts that must all hold. */
void formula_conjuncts(struct formulas *f, term_id condition, id_list *parts);

/* Rebuilds terms, with what `replace` gives for a subterm unless that is TERM_NONE. It is asked
 * only of subterms with one of `roles`. */
struct rewriter {
    struct formulas *f;
    unsigned roles;
    term_id (*replace)(void *context, term_id term);
    void *context;
    struct node_table visited;
    id_list results;
};

term_id formula_rewrite(struct rewriter *rewriter, term_id term);

/* Subterms and what stands for each, all at once. */
struct substitution {
    id_list from, to;
};

void substitution_add(struct formulas *f, struct substitution *substitution, term_id from,
                      term_id to);
struct rewriter substitution_rewriter(struct formulas *f, struct substitution *substitution);
term_id formula_substitute(struct formulas *f, term_id term, term_id from, term_id to);

#endif
