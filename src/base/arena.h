/* Memory with one owner, freed all at once.
 *
 * An allocation never returns NULL: on failure it jumps to `escape`, which each public entry
 * point sets. Everything allocated so far is still in the arena, so nothing leaks. */
#ifndef TV_BASE_ARENA_H
#define TV_BASE_ARENA_H

#include <setjmp.h>
#include <stddef.h>
#include <stdint.h>

struct arena {
    struct arena_block *blocks;
    char *next;
    size_t room;
    size_t size; /* bytes held */
    jmp_buf *escape;
};

/* Zeroed, and aligned for pointers, doubles and 64-bit integers. */
void *arena_alloc(struct arena *arena, size_t size);
void *arena_copy(struct arena *arena, const void *bytes, size_t size);
/* NULL stays NULL. */
char *arena_string(struct arena *arena, const char *text);
/* `block` is NULL or an earlier result of this function. New bytes are not zeroed. */
void *arena_resize(struct arena *arena, void *block, size_t size);
/* Frees everything and leaves the arena ready for use. */
void arena_clear(struct arena *arena);
_Noreturn void arena_fail(const struct arena *arena);

/* A growable array in an arena. Growing moves the items. */
#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        uint32_t count, capacity;                                                                  \
    }

void *vec_extend(struct arena *arena, void *items, uint32_t *count, uint32_t *capacity,
                 size_t item_size, size_t new_count);

/* Makes sure that there are `wanted` items; new ones are zero. */
#define VEC_EXTEND(arena, vec, wanted)                                                             \
    ((size_t)(wanted) > (vec).count                                                                \
         ? (void)((vec).items = vec_extend(arena, (vec).items, &(vec).count, &(vec).capacity,      \
                                           sizeof(__typeof__(*(vec).items)), wanted))              \
         : (void)0)

/* The item at `index` of a side table, which grows on demand. */
#define VEC_AT(arena, vec, index) (VEC_EXTEND(arena, vec, (size_t)(index) + 1), &(vec).items[index])

#define VEC_PUSH(arena, vec, ...)                                                                  \
    do {                                                                                           \
        __typeof__(*(vec).items) pushed_ = (__VA_ARGS__);                                          \
        if ((vec).count < (vec).capacity)                                                          \
            (vec).count++;                                                                         \
        else                                                                                       \
            VEC_EXTEND(arena, vec, (size_t)(vec).count + 1);                                       \
        (vec).items[(vec).count - 1] = pushed_;                                                    \
    } while (0)

typedef VEC(uint32_t) id_list;
typedef VEC(const char *) string_list;

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

void id_list_sort(id_list *list);

#endif
