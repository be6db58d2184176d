/* Hash-consing: equal keys get the same id. Ids count up from 0 in order of first sight. */
#ifndef TV_BASE_INTERN_H
#define TV_BASE_INTERN_H

#include "base/arena.h"

#include <stdbool.h>

struct hash_index {
    struct hash_slot *slots;
    uint32_t size;
};

/* Keys of any length. The stored copies never move. */
struct interned {
    const void *bytes;
    size_t size;
};

struct interner {
    VEC(struct interned) keys;
    struct hash_index index;
};

#define NOT_INTERNED UINT32_MAX

uint32_t intern(struct arena *arena, struct interner *interner, const void *bytes, size_t size);
/* Interns the key, and says whether this was its first sight. */
bool intern_is_new(struct arena *arena, struct interner *interner, const void *bytes, size_t size);
bool intern_text_is_new(struct arena *arena, struct interner *interner, const char *text);
uint32_t interner_find(const struct interner *interner, const void *bytes, size_t size);

/* Keys of four words: an operator and its operands. */
struct node {
    uint32_t op;
    uint32_t arg[3];
};

struct node_table {
    VEC(struct node) nodes;
    struct hash_index index;
};

uint32_t intern_node(struct arena *arena, struct node_table *table, struct node node);

#endif
