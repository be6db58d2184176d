/* A scenario while it is put together. */
#ifndef TV_RECOMPILES_COVER_SCENARIO_BUILDER_H
#define TV_RECOMPILES_COVER_SCENARIO_BUILDER_H

#include "recompiles/cover/scenario.h"

/* Where a merged input has its value from. */
struct value_origin {
    const struct member_graph *member; /* NULL if no graph in question has the input */
    uint32_t input;
    term_id value; /* TERM_NONE if none was traced */
};

/* input == expr, in merged terms. */
struct relation {
    uint32_t input;
    term_id expr;
};

struct scenario_builder {
    struct analysis *analysis;
    const struct merged_graphs *merged;
    struct term_table *terms;
    uint32_t input_count;
    const struct member_graph *traced;
    struct scenario scenario;
    struct value_origin *origins;
    term_id *traced_terms; /* the origins' values */
    VEC(struct relation) relations;
};

static inline const struct member_graph *pool_member(const struct scenario_builder *b,
                                                     uint32_t index) {
    return &b->merged->members.items[b->scenario.pool.items[index]];
}

/* relations.c: ties the inputs that have no range to those that have, where something relates them.
 * Assumptions go first, then the traced layout, then the equations among the guards, then what held
 * in every traced call. */
void follow_relations(struct scenario_builder *builder, const id_list *assumptions);

#endif
