/* Several graphs in one table of terms, where inputs with the same source are one input. */
#ifndef TV_RECOMPILES_RUN_MERGED_GRAPHS_H
#define TV_RECOMPILES_RUN_MERGED_GRAPHS_H

#include "recompiles/run/analysis.h"
#include "recompiles/run/compile.h"
#include "record/term_copy.h"

struct member_graph {
    const struct compile *compile;
    uint32_t index;
    uint32_t *inputs; /* the merged input for each of its own */
};

struct merged_graphs {
    tv_graph *graph; /* has inputs and terms, and nothing else */
    compile_list compiles;
    VEC(struct member_graph) members; /* by compile */
};

/* With `renames`, an input that has only a symbol, and no namesake, is matched by its position. */
struct merged_graphs merge_graphs(struct arena *arena, const compile_list *compiles, bool renames);
void merged_graphs_destroy(struct merged_graphs *merged);

/* Copies a term of `from` into `to`, with `inputs[i]` in the place of input i. TERM_NONE if one
 * that it needs is. The tables may be the same. */
term_id term_substitute(struct analysis *analysis, struct term_table *to,
                        const struct term_table *from, term_id term, const term_id *inputs);
/* The same for many terms. */
struct term_copier substitution(struct arena *arena, struct term_table *to,
                                const struct term_table *from, const term_id *inputs);
/* For term_substitute(): what stands for each of the member's inputs, given what stands for each
 * merged input. With NULL, the merged inputs stand for themselves. */
term_id *member_inputs(struct arena *arena, const struct merged_graphs *merged,
                       const struct member_graph *member, const term_id *merged_inputs);

#endif
