#include "base/intern.h"

#include <string.h>

struct hash_slot {
    uint32_t hash;
    uint32_t entry; /* id + 1; 0 in an empty slot */
};

static uint64_t mix(uint64_t state, uint64_t word) {
    state = (state ^ word) * 0x9e3779b97f4a7c15U;
    return state ^ (state >> 29);
}

static inline uint32_t hash_bytes(const void *bytes, size_t size) {
    const char *at = bytes;
    uint64_t state = size, word = 0;
    for (; size >= sizeof word; at += sizeof word, size -= sizeof word) {
        memcpy(&word, at, sizeof word);
        state = mix(state, word);
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | (unsigned char)*at++;
    return (uint32_t)(mix(state, word) >> 32);
}

static void grow(struct arena *arena, struct hash_index *index) {
    if (index->size > UINT32_MAX / 2)
        arena_fail(arena);
    uint32_t size = index->size ? 2 * index->size : 256;
    struct hash_slot *slots = arena_resize(arena, NULL, size * sizeof *slots);
    memset(slots, 0, size * sizeof *slots);
    for (uint32_t old = 0; old < index->size; old++) {
        if (!index->slots[old].entry)
            continue;
        uint32_t at = index->slots[old].hash & (size - 1);
        while (slots[at].entry)
            at = (at + 1) & (size - 1);
        slots[at] = index->slots[old];
    }
    struct hash_slot *outgrown = index->slots;
    *index = (struct hash_index){slots, size};
    if (outgrown)
        arena_resize(arena, outgrown, 0);
}

/* The next slot from `*at` on that is empty or has this hash. */
static inline struct hash_slot *probe(const struct hash_index *index, uint32_t hash, uint32_t *at) {
    for (;;) {
        struct hash_slot *slot = &index->slots[(*at)++ & (index->size - 1)];
        if (!slot->entry || slot->hash == hash)
            return slot;
    }
}

/* The key's slot, or the empty one where it would go. */
static inline struct hash_slot *slot_of(const struct interner *interner, uint32_t hash,
                                        const void *bytes, size_t size) {
    uint32_t at = hash;
    struct hash_slot *slot;
    while ((slot = probe(&interner->index, hash, &at))->entry) {
        struct interned key = interner->keys.items[slot->entry - 1];
        if (key.size == size && (size == 0 || memcmp(key.bytes, bytes, size) == 0))
            break;
    }
    return slot;
}

uint32_t intern(struct arena *arena, struct interner *interner, const void *bytes, size_t size) {
    if (interner->keys.count >= interner->index.size / 4 * 3)
        grow(arena, &interner->index);
    uint32_t hash = hash_bytes(bytes, size);
    struct hash_slot *slot = slot_of(interner, hash, bytes, size);
    if (!slot->entry) {
        VEC_PUSH(arena, interner->keys, (struct interned){arena_copy(arena, bytes, size), size});
        *slot = (struct hash_slot){hash, interner->keys.count};
    }
    return slot->entry - 1;
}

bool intern_is_new(struct arena *arena, struct interner *interner, const void *bytes, size_t size) {
    uint32_t known = interner->keys.count;
    return intern(arena, interner, bytes, size) == known;
}

bool intern_text_is_new(struct arena *arena, struct interner *interner, const char *text) {
    return intern_is_new(arena, interner, text, strlen(text));
}

uint32_t interner_find(const struct interner *interner, const void *bytes, size_t size) {
    return interner->keys.count ? slot_of(interner, hash_bytes(bytes, size), bytes, size)->entry - 1
                                : NOT_INTERNED;
}

uint32_t intern_node(struct arena *arena, struct node_table *table, struct node node) {
    if (table->nodes.count >= table->index.size / 4 * 3)
        grow(arena, &table->index);
    uint32_t hash = hash_bytes(&node, sizeof node), at = hash;
    struct hash_slot *slot;
    while ((slot = probe(&table->index, hash, &at))->entry)
        if (memcmp(&table->nodes.items[slot->entry - 1], &node, sizeof node) == 0)
            return slot->entry - 1;
    VEC_PUSH(arena, table->nodes, node);
    *slot = (struct hash_slot){hash, table->nodes.count};
    return slot->entry - 1;
}
