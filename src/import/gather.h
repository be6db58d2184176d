/* What the records of a log say of one compile. */
#ifndef TV_IMPORT_GATHER_H
#define TV_IMPORT_GATHER_H

#include "base/intern.h"
#include "dump/compile_record.h"
#include "import/log.h"

/* A size, stride, offset or scalar of the call. */
struct logged_number {
    const char *source, *value, *symbol; /* the last two may be NULL */
};

struct logged_module {
    const char *text;  /* NULL if it could not be read */
    const char *graph; /* that Inductor lowered, or NULL */
};

struct logged_compile {
    struct arena arena;
    const char *id;
    int64_t rank; /* or -1 */
    bool has_start;
    VEC(tv_frame) stack; /* from the caller to the function */
    string_list rejections;
    const char *graph_break;

    struct logged_attempt { /* Dynamo starts again after a graph break. */
        int64_t number;
        struct interner sources, tensor_ids;
        VEC(struct logged_number) numbers; /* by `sources` */
        VEC(struct logged_tensor) tensors; /* by `tensor_ids` */
        const char *graph, *lowered_graph, *guards;
        VEC(struct logged_module) modules;
        VEC(struct cache_lookup) caches;
    } attempt;

    bool has_ended;
    double start, seconds;
    const char *dynamism, *failure;
    int limit, accumulated_limit;
};

struct logged_tensor {
    string_list sizes, strides; /* NULL for one that is no plain number */
    const char *offset;
    text_list parts; /* the attribute and the id of its base, and of a subclass's inner tensors */
};

/* Takes in the log's current record, which is about this compile. */
void gather(struct logged_compile *compile, struct log *log, const string_list *files);
/* Adds it if it is new. The pointer lasts until the next call. */
struct logged_number *logged_number(struct logged_compile *compile, const char *source);

#endif
