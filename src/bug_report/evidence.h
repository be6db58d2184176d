/* A dump together with the optional fields that a bug report is made from. */
#ifndef TV_BUG_REPORT_EVIDENCE_H
#define TV_BUG_REPORT_EVIDENCE_H

#include "record/graph.h"

#include <cJSON.h>

struct evidence {
    tv_graph *graph;
    /* Each of these may be NULL. */
    cJSON *failure;     /* why the compile failed */
    tv_graph *question; /* the condition that stopped it */
    cJSON *program;     /* the FX graph */
    char error[600];
};

/* False, with `error` set, if the dump cannot be read. Destroy the evidence either way. */
bool evidence_read(struct arena *arena, const char *path, struct evidence *evidence);
void evidence_destroy(struct evidence *evidence);
/* As a dump. */
void evidence_write(struct text *out, const struct evidence *evidence);

/* A member of an object. Anything else, NULL included, has none. */
static inline cJSON *member(const cJSON *object, const char *key) {
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}
/* NULL unless the member is a string. */
static inline const char *member_text(const cJSON *object, const char *key) {
    return cJSON_GetStringValue(member(object, key));
}
bool member_is(const cJSON *object, const char *key, const char *text);
/* -1 unless the value is a whole number from 0 to 10^15. */
int64_t whole_number(const cJSON *value);
/* The `id` of a program's node, or of a reference to one; -1 if it is none. */
int64_t node_number(const cJSON *value);

#endif
