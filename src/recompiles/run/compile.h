/* One compile: a dump's graph, and what its optional `compile` field records. */
#ifndef TV_RECOMPILES_RUN_COMPILE_H
#define TV_RECOMPILES_RUN_COMPILE_H

#include "dump/compile_record.h"
#include "dump/source.h"
#include "record/graph.h"

#include <string.h>

/* One conjunct of a condition on which the graph is entered. */
struct guard {
    term_id term;
    id_list inputs;
    const struct condition *condition; /* NULL for an input's bound */
    bool from_constants;               /* no step stands for what the graph did with the value */
};

struct input_links {
    const id_list *siblings;    /* the inputs of its tensor, itself among them */
    id_list guards;             /* those that mention it */
    const struct step *binding; /* the first that says what it was traced as, or NULL */
};

struct compile {
    const char *path;
    tv_graph *graph;
    const char *label;         /* its id, or else the name of its file */
    struct source *sources;    /* by input */
    struct input_links *links; /* by input */
    VEC(struct guard) guards;
    bool is_late_part; /* a backward graph or a specialization, compiled after its graph ran */
    bool never_ran;    /* the compile failed, so no call can find this graph */

    const struct compile *whole; /* of a late part, if its dump is there */
    double backward_seconds;
    struct compile_record record;
};

typedef VEC(struct compile *) compile_list;

/* NULL, with `error` set, for a dump that cannot be read. The caller destroys the graph. */
struct compile *compile_read(struct arena *arena, const char *path, const char **error);
/* Makes each specialised integer an input with a guard, lists the guards and parses the sources.
 * Until then the graph is the dump's own, and can be checked. */
void compile_index(struct arena *arena, struct compile *compile);

enum { NO_INPUT = INT32_MAX };

/* By source or symbol. */
uint32_t input_named(const tv_graph *graph, const char *name);
/* The input that the term, or the guard, sets equal to a constant; or NO_INPUT. */
uint32_t term_pins(const struct term_table *terms, term_id term);
uint32_t guard_pins(const struct compile *compile, const struct guard *guard);
/* Whether it pins an input that has no symbol. */
bool is_static_size(const struct compile *compile, const struct guard *guard);
/* It claims that an input is what it was traced as. */
bool step_is_binding(const tv_graph *graph, const struct step *step);
bool guard_mentions(const struct guard *guard, uint32_t input);
const char *text_for(const text_list *list, const char *source);

static inline const struct input *compile_input(const struct compile *compile, uint32_t input) {
    return &compile->graph->inputs.items[input];
}
static inline bool guard_is_checked(const struct guard *guard) {
    return guard->condition && guard->condition->role == TV_GUARD;
}
static inline double compile_cost(const struct compile *compile) {
    return compile->record.seconds + compile->backward_seconds;
}

#endif
