/* A dump's `program` field: the FX graph, and how it was compiled.
 *
 * What is absent, or of the wrong type, is NULL, -1 or empty. No string is vetted here. */
#ifndef TV_DUMP_PROGRAM_H
#define TV_DUMP_PROGRAM_H

#include "json/reader.h"

enum { PROGRAM_VERSION = 1 };

enum argument_kind {
    ARGUMENT_OPAQUE, /* it could not be written down, or is malformed */
    ARGUMENT_NONE,
    ARGUMENT_ELLIPSIS,
    /* in `number` */
    ARGUMENT_FLAG,
    ARGUMENT_INTEGER,
    ARGUMENT_NODE,
    /* in `text` */
    ARGUMENT_STRING,
    ARGUMENT_LONG_INTEGER,
    ARGUMENT_FLOAT,
    ARGUMENT_TORCH_CONSTANT,
    ARGUMENT_DEVICE,
    /* in `items` */
    ARGUMENT_LIST,
    ARGUMENT_TUPLE,
    ARGUMENT_SLICE,
    ARGUMENT_COMPLEX,
};

typedef VEC(struct argument) argument_list;

struct argument {
    enum argument_kind kind;
    const char *name; /* of a keyword argument or a setting */
    int64_t number;
    const char *text;
    argument_list items;
};

enum size_mark { MARK_NONE, MARK_DYNAMIC, MARK_UNBACKED };

/* A symbol that a node is the first to show: as its value, or as one of its sizes. */
struct shown_symbol {
    const char *name;
    int64_t dimension, min, max;
    enum size_mark mark;
};

enum node_op {
    NODE_OPAQUE,
    NODE_TENSOR,
    NODE_NUMBER,
    NODE_CONSTANT,
    NODE_CALL,
    NODE_METHOD,
    NODE_GRAPH,
    NODE_PARAMETER,
    NODE_OUTPUT,
};

typedef VEC(int64_t) extent_list;
typedef VEC(struct program_node) node_list;

struct program_node {
    int64_t id;
    enum node_op op;
    const char *source, *target;
    const char *what; /* an opaque node stands for */
    struct argument value;
    argument_list args, kwargs;
    VEC(struct shown_symbol) symbols;
    node_list nodes; /* of a graph */
    /* Of a tensor: */
    extent_list sizes, strides;
    int64_t offset;
    const char *dtype, *device;
    bool requires_grad, is_leaf;
};

struct program {
    const char *backend;
    bool is_export, is_dynamic, is_fullgraph, is_strict, has_grad;
    argument_list autocast, dynamo_settings, inductor_settings;
    node_list nodes;
    /* Holds the strings, and the fields that nothing here reads, which a new dump keeps. */
    cJSON *stored;
};

struct program program_of(struct arena *arena, cJSON *stored);
/* Leaves the nodes that are `kept`, which is by their index, and then an output of node `result`.
 */
void program_cut(struct arena *arena, struct program *program, const bool *kept, int64_t result);
/* The `id` of a node, or of a reference to one; -1 if it is none. */
int64_t node_id_of(const cJSON *value);

#endif
