/* What a module of generated code does, in order: its accesses, the integers that it relies on,
 * and what it promises. Nothing here is proved. */
#ifndef TV_KERNELS_EFFECTS_H
#define TV_KERNELS_EFFECTS_H

#include "kernels/formula.h"
#include "kernels/syntax/tokens.h"

/* Tensors are taken to have fewer than 2^48 elements. */
enum { SIZE_BITS = 48 };

/* Proofs are about `ideal`, in unbounded integers that divide as Python's do. Counterexamples are
 * about `machine`, which wraps and truncates as the code does. They agree where needs hold. */
struct pair {
    term_id ideal, machine;
};

/* `counter` goes from `first` in steps of `step`. For an axis of Triton's it is the flat index. */
struct loop {
    term_id counter, step;
    struct pair first, end; /* the ideal end is for the largest block */
    term_id sure_end;       /* whatever the block */
    term_id real_end;       /* lanes from here on only fill a block */
    bool is_lane;           /* the counter runs through one vector or block */
    bool may_be_unused;     /* an access that does not mention it is made only once */
};

/* Where something happens: a loop or a condition, within others. NULL is everywhere. */
struct context {
    const struct context *outer;
    uint32_t depth;
    const struct loop *loop;
    struct pair condition;
    enum condition_kind {
        CONDITION_MASK,
        CONDITION_BRANCH, /* of the wrapper */
        CONDITION_ASSERT, /* the run ends unless it holds */
    } kind;
};

struct site {
    const struct code_module *module;
    const char *kernel; /* NULL in the wrapper */
    struct span span;
    const char *buffer; /* whose place in the program stands for this one, or NULL */
};

/* A condition for `ideal` and `machine` to agree, or several. */
struct need {
    enum need_kind {
        NEED_FITS,      /* `value` is within the range of `type` */
        NEED_SIGNS,     /* the quotient or remainder `value` has no negative operand */
        NEED_PRECISION, /* `value` does not show that a float was narrowed */
        NEED_BOTH,
        NEED_GUARDED,   /* `first`, where `value` is true */
        NEED_CONNECTED, /* both, of which each is guarded by the other operand of an `&` or `|` */
        NEED_OBSERVED,  /* `first`, for the sake of `value`, which is followed no further */
    } kind;
    struct pair value;
    term_id holds;
    term_id if_inside; /* implies `holds` where the access that needs it is in bounds; or NONE */
    const char *type;
    struct span span;
    bool is_meant; /* else the program's own arithmetic may wrap here too */
    const struct need *first, *second;
};

struct storage {
    term_id extent;    /* in elements, if it is not empty */
    term_id has_any;   /* that it is not empty */
    int item_bytes;    /* 0 if unknown */
    bool may_be_wider; /* than its tensor shows, and the program may reach the rest */
    bool is_scratch;   /* a kernel's own array */
    struct contents *contents;
    const struct contents *inherited; /* from before its reuse; a kernel may work on it in place */
};

/* The stores to a buffer since it was made or reused. */
struct contents {
    uint32_t id;
    bool is_full; /* it came written, or code that is not read may have written it */
    VEC(const struct effect *) stores;
};

enum effect_kind {
    EFFECT_LOAD,
    EFFECT_STORE,
    EFFECT_UPDATE, /* an atomic one */
    EFFECT_VIEW,   /* `value` is its last element */
    EFFECT_USE,    /* of `value` as an address or a condition */
    EFFECT_RESULT, /* `needs` are those of something that is stored or accumulated */
    /* Promises: `holds` is claimed of `value`, and `limit` says what it should be. */
    EFFECT_SYMBOL,
    EFFECT_DIVISIBLE,
    EFFECT_ALIGNED,
    EFFECT_CONSTANT,
    EFFECT_GRID,
};

struct effect {
    enum effect_kind kind;
    struct site site;
    const struct context *context;
    const char *name;  /* of the buffer, argument or symbol */
    struct pair value; /* for an access, the element */
    struct pair holds; /* for an access or a view, that it is in bounds */
    term_id limit;     /* and for those, the extent */
    const struct need *needs;
    /* A masked vector is loaded whole, also in a tail. Then `context` has only the lanes that are
     * kept, and this has all that are read. */
    const struct context *with_discarded;

    const struct storage *storage;
    id_list sizes; /* of the tensor */
    const struct contents *contents, *inherited;
    uint32_t earlier_stores; /* how many of the contents' */
    bool is_external;        /* a whole tensor, for an external call or for the caller */
};

struct effects {
    VEC(struct effect *) list;
    VEC(struct skip) skipped;
    id_list facts;      /* what the wrapper asserts, and the ranges of block sizes */
    id_list quantities; /* the sizes of tensors and of loops, and ± each integer argument */
    uint32_t contents_count;
    bool trusts_layouts; /* of external calls' results, which the text does not assert */
};

/* Counts what is not checked. */
void effects_skip(struct arena *arena, struct effects *effects, const char *reason, size_t count);
const struct context *context_with_loop(struct arena *arena, const struct context *outer,
                                        struct loop loop);
const struct context *context_with(struct arena *arena, const struct context *outer,
                                   enum condition_kind kind, struct pair condition);
/* The innermost that both lie in. */
const struct context *context_shared(const struct context *a, const struct context *b);

typedef VEC(const struct context *) context_list;
/* From just inside `outer` to `context`. */
context_list context_path(struct arena *arena, const struct context *outer,
                          const struct context *context);

#endif
