/* The stages of PyTorch's compiler, the kinds of claim that they make, and the kinds of failure. A
 * dump may hold any other text in their place, which no proof minds. */
#ifndef TV_DUMP_CLAIMS_H
#define TV_DUMP_CLAIMS_H

#include <stdbool.h>

enum stage_part {
    PART_TRACER,  /* runs the user's Python */
    PART_BACKEND, /* one of PyTorch's own, which works on the FX graph */
    PART_OTHER,
};

/* name, its spelling, which part of the compiler it is */
#define STAGES(X)                                                                                  \
    X(DYNAMO, "dynamo", PART_TRACER)                                                               \
    X(EXPORT, "export", PART_TRACER)                                                               \
    X(AOT, "aot", PART_BACKEND)                                                                    \
    X(INDUCTOR, "inductor", PART_BACKEND)                                                          \
    X(BACKWARD, "backward", PART_BACKEND)                                                          \
    X(CAPTURE, "capture", PART_TRACER)                                                             \
    X(SHAPE_RULE, "shape rule", PART_TRACER)                                                       \
    X(DECOMPOSITION, "decomposition", PART_BACKEND)                                                \
    X(OTHER_BACKEND, "backend", PART_OTHER)

enum claim_role {
    CLAIM_REWRITES, /* draws on the guards */
    CLAIM_BINDS,    /* says that an input is what it was traced as */
    CLAIM_DECIDES,  /* makes a guard */
    CLAIM_IN_CPP,   /* is about the text of a C++ kernel */
};

/* In the question of a failed compile: guards that the program did not ask for. */
#define KIND_CACHED_GUARD "cached guard"
#define KIND_GUARD_OF_ONE_PATH "guard of one path"

/* its spelling, what it does */
#define CLAIM_KINDS(X)                                                                             \
    X("input size", CLAIM_BINDS)                                                                   \
    X("input stride", CLAIM_BINDS)                                                                 \
    X("input offset", CLAIM_BINDS)                                                                 \
    X("input scalar", CLAIM_BINDS)                                                                 \
    X("branch", CLAIM_DECIDES)                                                                     \
    X("specialisation", CLAIM_DECIDES)                                                             \
    X(KIND_CACHED_GUARD, CLAIM_DECIDES)                                                            \
    X(KIND_GUARD_OF_ONE_PATH, CLAIM_DECIDES)                                                       \
    X("arithmetic", CLAIM_REWRITES)                                                                \
    X("statically known", CLAIM_REWRITES)                                                          \
    X("replacement", CLAIM_REWRITES)                                                               \
    X("run-time check", CLAIM_REWRITES)                                                            \
    X("simplification", CLAIM_REWRITES)                                                            \
    X("division", CLAIM_REWRITES)                                                                  \
    X("divisibility", CLAIM_REWRITES)                                                              \
    X("index", CLAIM_REWRITES)                                                                     \
    X("index simplification", CLAIM_REWRITES)                                                      \
    X("loop merging", CLAIM_REWRITES)                                                              \
    X("value range", CLAIM_REWRITES)                                                               \
    X("32-bit indexing", CLAIM_REWRITES)                                                           \
    X("printed Python", CLAIM_REWRITES)                                                            \
    X("printed Triton", CLAIM_REWRITES)                                                            \
    X("printed C++", CLAIM_IN_CPP)

/* name, its spelling */
#define FAILURE_KINDS(X)                                                                           \
    X(BACKEND, "backend")                                                                          \
    X(INTERNAL, "internal")                                                                        \
    X(UNSUPPORTED, "unsupported")                                                                  \
    X(SYMBOLIC, "symbolic")                                                                        \
    X(OPERATOR, "operator")                                                                        \
    X(CUSTOM, "custom")                                                                            \
    X(RAISE, "raise")                                                                              \
    X(USAGE, "usage")                                                                              \
    X(BRANCH, "branch")                                                                            \
    X(DATA, "data")                                                                                \
    X(CONSTRAINT, "constraint")

enum stage {
    STAGE_UNKNOWN,
#define X(name, spelling, part) STAGE_##name,
    STAGES(X)
#undef X
};

enum failure_kind {
    FAILURE_UNKNOWN,
#define X(name, spelling) FAILURE_##name,
    FAILURE_KINDS(X)
#undef X
        FAILURE_KIND_COUNT
};

/* Each of these takes NULL for no word. */
enum stage stage_named(const char *word);
enum stage_part stage_part(const char *word);
bool is_claim_kind(const char *word);
/* A kind that is not known rewrites. */
enum claim_role claim_role(const char *word);
enum failure_kind failure_kind_named(const char *word);

#endif
