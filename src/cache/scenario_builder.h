/* A scenario while it is put together. */
#ifndef TV_CACHE_SCENARIO_BUILDER_H
#define TV_CACHE_SCENARIO_BUILDER_H

#include "cache/scenario.h"

/* Where a joint input has its value from. */
struct donor {
    const struct member *member; /* NULL if no graph in question has the input */
    uint32_t input;
    term_id value; /* TERM_NONE if none was traced */
};

/* input == expr, in joint terms. */
struct relation {
    uint32_t input;
    term_id expr;
};

struct builder {
    struct analysis *analysis;
    const struct joint *joint;
    struct term_table *terms;
    uint32_t input_count;
    const struct member *traced;
    struct scenario scenario;
    struct donor *donors;
    term_id *traced_terms; /* the donors' values */
    VEC(struct relation) relations;
};

static inline const struct member *pool_member(const struct builder *b, uint32_t index) {
    return &b->joint->members.items[b->scenario.pool.items[index]];
}

/* relations.c: ties the inputs that have no range to those that have, where something relates them.
 * Assumptions go first, then the traced layout, then the equations among the guards, then what held
 * in every traced call. */
void follow_relations(struct builder *builder, const id_list *assumptions);

/* variants.c: whether the traced call of the member `caller` passes those guards of the member
 * `graph` that are not on numbers. */
bool passes_other_guards(const struct joint *joint, uint32_t caller, uint32_t graph);

#endif
