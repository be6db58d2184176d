/* Why a call finds no graph. */
#ifndef TV_RECOMPILES_EXPLAIN_CAUSE_H
#define TV_RECOMPILES_EXPLAIN_CAUSE_H

#include <stdbool.h>

/* name, its spelling in JSON, whether one graph could have served both calls.
 * Where a call has several causes it is put down to the first: the hardest to remove. */
#define CAUSES(X)                                                                                  \
    X(LIMIT, "recompile_limit", true)                                                              \
    X(NOT_SHAPES, "not_about_shapes", false)                                                       \
    X(RANK, "rank", false)                                                                         \
    X(BRANCH, "user_branch", false)                                                                \
    X(FIXED, "fixed_by_operation", true)                                                           \
    X(BACKEND, "backend_threshold", false)                                                         \
    X(OPERATOR, "operator_rule", false)                                                            \
    X(ZERO_ONE, "zero_one", true)                                                                  \
    X(LAYOUT, "layout", true)                                                                      \
    X(DUCK, "duck_sizing", true)                                                                   \
    X(STATIC, "static_size", true)                                                                 \
    X(SIZE_GUARD, "size_guard", false) /* its origin is not recorded */                            \
    X(UNRECORDED, "unrecorded", false)

enum cause {
#define X(name, spelling, avoidable) CAUSE_##name,
    CAUSES(X)
#undef X
        CAUSE_COUNT
};

static inline const char *cause_name(enum cause cause) {
#define X(name, spelling, avoidable) spelling,
    static const char *const names[] = {CAUSES(X)};
#undef X
    return names[cause];
}

static inline bool cause_is_avoidable(enum cause cause) {
#define X(name, spelling, avoidable) avoidable,
    static const bool flags[] = {CAUSES(X)};
#undef X
    return flags[cause];
}

#endif
