#include "base/links.h"

void links_add(struct arena *arena, struct links *links, const id_list *variables) {
    uint32_t condition = links->variables_of.count;
    id_list copy = {arena_copy(arena, variables->items, variables->count * sizeof(uint32_t)),
                    variables->count, variables->count};
    VEC_PUSH(arena, links->variables_of, copy);
    for (uint32_t i = 0; i < copy.count; i++) {
        id_list *conditions = VEC_AT(arena, links->conditions_of, copy.items[i]);
        VEC_PUSH(arena, *conditions, condition);
    }
}

id_list links_conditions_of(const struct links *links, uint32_t variable) {
    return variable < links->conditions_of.count ? links->conditions_of.items[variable]
                                                 : (id_list){0};
}

void links_close(struct arena *arena, struct links *links, uint32_t limit, id_list *variables,
                 id_list *conditions) {
    id_set_clear(&links->seen_variables);
    id_set_clear(&links->seen_conditions);
    conditions->count = 0;
    for (uint32_t i = 0; i < variables->count; i++)
        id_set_add(arena, &links->seen_variables, variables->items[i]);
    for (uint32_t next = 0; next < variables->count; next++) {
        id_list touching = links_conditions_of(links, variables->items[next]);
        for (uint32_t i = 0; i < touching.count && touching.items[i] < limit; i++) {
            if (!id_set_add(arena, &links->seen_conditions, touching.items[i]))
                continue;
            VEC_PUSH(arena, *conditions, touching.items[i]);
            id_list mentioned = links->variables_of.items[touching.items[i]];
            for (uint32_t j = 0; j < mentioned.count; j++)
                if (id_set_add(arena, &links->seen_variables, mentioned.items[j]))
                    VEC_PUSH(arena, *variables, mentioned.items[j]);
        }
    }
    id_list_sort(conditions);
}
