/* An FX graph as a log prints it. */
#ifndef TV_IMPORT_FX_TEXT_H
#define TV_IMPORT_FX_TEXT_H

#include "base/text.h"

struct fx_node {
    const char *name;
    const char *type;    /* "f32[s77, 8][8, 1]cpu", "Sym(s77)", or empty */
    const char *value;   /* what it is assigned; NULL for a parameter */
    const char *comment; /* the last one before it, or NULL */
};

struct fx_graph {
    VEC(struct fx_node) nodes; /* with those of subgraphs */
    uint32_t parameter_count;  /* the first nodes */
};

/* `text` may be NULL. */
struct fx_graph fx_graph_read(struct arena *arena, const char *text);

/* Hashes in which the names of nodes and symbols play no part, and in the second no number. They
 * are not the adapter's, and start with LOG_FINGERPRINT. */
const char *fx_fingerprint(struct arena *arena, const struct fx_graph *graph);
const char *fx_operations(struct arena *arena, const struct fx_graph *graph);

#endif
