/* Visits each node of a DAG once, without recursion. */
#ifndef TV_BASE_WALK_H
#define TV_BASE_WALK_H

#include "base/intern.h"

#include <stdbool.h>

/* A set of ids that is emptied in constant time. */
struct id_set {
    id_list marks;
    uint32_t generation;
};

static inline void id_set_clear(struct id_set *set) {
    set->generation++;
}

static inline bool id_set_has(const struct id_set *set, uint32_t id) {
    return id < set->marks.count && set->marks.items[id] == set->generation + 1;
}

/* False if it was there already. */
static inline bool id_set_add(struct arena *arena, struct id_set *set, uint32_t id) {
    if (id_set_has(set, id))
        return false;
    *VEC_AT(arena, set->marks, id) = set->generation + 1;
    return true;
}

/* Appends to `found` each node at or below `root` that is not yet in `seen`, and adds it there.
 * `arity` tells how many of a node's operands are nodes. */
void walk_nodes(struct arena *arena, const struct node_table *table, int (*arity)(uint32_t op),
                uint32_t root, struct id_set *seen, id_list *found);

#endif
