#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

enum { CHUNK_SIZE = 32 * 1024, ALIGNMENT = 8 };

struct arena_block {
    struct arena_block *previous, *next;
    size_t size;
};

_Noreturn void arena_fail(const struct arena *arena) {
    longjmp(*arena->escape, 1);
}

void *arena_resize(struct arena *arena, void *block, size_t size) {
    struct arena_block *old = block ? (struct arena_block *)block - 1 : NULL;
    struct arena_block *moved = size < SIZE_MAX / 2 ? realloc(old, sizeof *old + size) : NULL;
    if (!moved)
        arena_fail(arena);
    if (!block)
        *moved = (struct arena_block){.next = arena->blocks};
    *(moved->previous ? &moved->previous->next : &arena->blocks) = moved;
    if (moved->next)
        moved->next->previous = moved;
    arena->size += size - moved->size;
    moved->size = size;
    return moved + 1;
}

static void *take(struct arena *arena, size_t size) {
    if (size > CHUNK_SIZE / 4)
        return arena_resize(arena, NULL, size);
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size > arena->room || !arena->next) {
        arena->next = arena_resize(arena, NULL, CHUNK_SIZE);
        arena->room = CHUNK_SIZE;
    }
    char *start = arena->next;
    arena->next += size;
    arena->room -= size;
    return start;
}

void *arena_alloc(struct arena *arena, size_t size) {
    return memset(take(arena, size), 0, size);
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size) {
    void *copy = take(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_string(struct arena *arena, const char *text) {
    return text ? arena_copy(arena, text, strlen(text) + 1) : NULL;
}

void arena_clear(struct arena *arena) {
    struct arena_block *block = arena->blocks;
    *arena = (struct arena){.escape = arena->escape};
    while (block) {
        struct arena_block *next = block->next;
        free(block);
        block = next;
    }
}

void *vec_extend(struct arena *arena, void *items, uint32_t *count, uint32_t *capacity,
                 size_t item_size, size_t new_count) {
    if (new_count > *capacity) {
        size_t wanted = new_count + new_count / 2 + 8;
        if (wanted > UINT32_MAX)
            arena_fail(arena);
        items = arena_resize(arena, items, wanted * item_size);
        *capacity = (uint32_t)wanted;
    }
    memset((char *)items + *count * item_size, 0, (new_count - *count) * item_size);
    *count = (uint32_t)new_count;
    return items;
}

static int compare_ids(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

void id_list_sort(id_list *list) {
    if (list->count > 1)
        qsort(list->items, list->count, sizeof *list->items, compare_ids);
}
