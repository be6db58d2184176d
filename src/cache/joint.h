/* Several graphs in one table of terms, where inputs with the same source are one input. */
#ifndef TV_CACHE_JOINT_H
#define TV_CACHE_JOINT_H

#include "cache/analysis.h"
#include "cache/compile.h"

struct member {
    const struct compile *compile;
    uint32_t index;
    uint32_t *inputs; /* the joint input for each of its own */
};

struct joint {
    tv_graph *graph; /* has inputs and terms, and nothing else */
    VEC(struct member) members;
};

/* With `renames`, an input that has only a symbol, and no namesake, is matched by its position. */
struct joint joint_create(struct arena *arena, const compile_list *compiles, bool renames);
void joint_destroy(struct joint *joint);

/* Copies a term of `from` into `to`, with `inputs[i]` in the place of input i. TERM_NONE if one
 * that it needs is. The tables may be the same. */
term_id term_substitute(struct analysis *analysis, struct term_table *to,
                        const struct term_table *from, term_id term, const term_id *inputs);
/* For term_substitute(): what stands for each of the member's inputs, given what stands for each
 * joint input. With NULL, the joint inputs stand for themselves. */
term_id *member_inputs(struct arena *arena, const struct joint *joint, const struct member *member,
                       const term_id *joint_inputs);

#endif
