/* A dump's `failure` field: why the compile failed. */
#ifndef TV_DUMP_FAILURE_H
#define TV_DUMP_FAILURE_H

#include "dump/claims.h"
#include "record/graph.h"
#include "json/reader.h"

/* What is absent, or of the wrong type, is NULL or -1. */
struct compile_failure {
    enum failure_kind kind;
    const char *stage, *exception, *node, *operator_name;
    const char *static_operand; /* the size to which a declared one was fixed */
    int64_t at;                 /* the program's node that failed */
    int64_t tested;             /* or the one whose truth a branch wanted */
    struct stack stack;
    /* Holds the strings, and the fields that nothing here reads, which a new dump keeps. */
    cJSON *stored;
};

struct compile_failure failure_of(struct arena *arena, cJSON *stored);

#endif
