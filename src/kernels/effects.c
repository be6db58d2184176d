#include "kernels/effects.h"

#include <string.h>

void effects_skip(struct arena *arena, struct effects *effects, const char *reason, size_t count) {
    for (uint32_t i = 0; i < effects->skipped.count; i++) {
        if (strcmp(effects->skipped.items[i].reason, reason) == 0) {
            effects->skipped.items[i].count += count;
            return;
        }
    }
    VEC_PUSH(arena, effects->skipped, (struct skip){reason, count});
}

static uint32_t depth_of(const struct context *context) {
    return context ? context->depth : 0;
}

const struct context *context_with_loop(struct arena *arena, const struct context *outer,
                                        struct loop loop) {
    struct context context = {outer, depth_of(outer) + 1,
                              .loop = arena_copy(arena, &loop, sizeof loop)};
    return arena_copy(arena, &context, sizeof context);
}

const struct context *context_with(struct arena *arena, const struct context *outer,
                                   enum condition_kind kind, struct pair condition) {
    struct context context = {outer, depth_of(outer) + 1, NULL, condition, kind};
    return arena_copy(arena, &context, sizeof context);
}

const struct context *context_shared(const struct context *a, const struct context *b) {
    while (a && b && a != b) {
        if (a->depth >= b->depth)
            a = a->outer;
        else
            b = b->outer;
    }
    return a == b ? a : NULL;
}

context_list context_path(struct arena *arena, const struct context *outer,
                          const struct context *context) {
    context_list path = {0};
    VEC_EXTEND(arena, path, depth_of(context) - depth_of(outer));
    for (uint32_t i = path.count; i-- > 0 && context; context = context->outer)
        path.items[i] = context;
    return path;
}
