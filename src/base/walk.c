#include "base/walk.h"

void walk_nodes(struct arena *arena, const struct node_table *table, int (*arity)(uint32_t op),
                uint32_t root, struct id_set *seen, id_list *found) {
    uint32_t next = found->count;
    if (id_set_add(arena, seen, root))
        VEC_PUSH(arena, *found, root);
    for (; next < found->count; next++) {
        struct node node = table->nodes.items[found->items[next]];
        for (int i = 0; i < arity(node.op); i++)
            if (id_set_add(arena, seen, node.arg[i]))
                VEC_PUSH(arena, *found, node.arg[i]);
    }
}
