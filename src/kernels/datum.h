/* What a name or an expression of generated code stands for. */
#ifndef TV_KERNELS_DATUM_H
#define TV_KERNELS_DATUM_H

#include "kernels/effects.h"
#include "kernels/syntax/syntax.h"

struct scalar {
    enum family {
        FAMILY_UNKNOWN,
        FAMILY_BOOL,
        FAMILY_SIGNED,
        FAMILY_UNSIGNED,
        FAMILY_FLOAT
    } family;
    int bits; /* 0 for a number of Python's, which in Triton takes the type beside it */
};

/* By its name in C++, in Triton or in PyTorch. Of FAMILY_UNKNOWN if there is none. */
struct scalar scalar_named(const char *name);
/* As PyTorch names it. */
const char *scalar_name(struct scalar type);
static inline bool scalar_is_integer(struct scalar type) {
    return type.family == FAMILY_SIGNED || type.family == FAMILY_UNSIGNED;
}
static inline int scalar_bytes(struct scalar type) {
    return (type.bits + 7) / 8;
}

struct tensor {
    struct storage *storage;
    const char *name;
    struct scalar type;
    term_id offset;
    id_list sizes, strides;
    struct datum *lane_value; /* of a scratch array that holds one vector, or NULL */
};

enum datum_kind {
    DATUM_OPAQUE, /* anything; as a number, a variable of its own */
    DATUM_NUMBER,
    DATUM_POINTER, /* `value` elements into `tensor`, which is NULL if its layout is unknown */
    DATUM_TENSOR,
    DATUM_LIST,
    DATUM_NAME,     /* one that the text does not define, such as `tl.int32`; see `syntax` */
    DATUM_VARIABLE, /* the address of the one that `syntax` names */
    DATUM_FUNCTION,
    DATUM_KERNEL,
};

typedef VEC(struct datum) datum_list;

struct datum {
    enum datum_kind kind;
    struct scalar type;
    /* The machine's term is only congruent to the code's value, until `is_exact`. Sums and products
     * may wrap on the way without harm. */
    struct pair value;
    const struct need *needs;
    uint32_t identity;  /* of an opaque one */
    uint32_t line;      /* where it got its name */
    uint16_t lanes;     /* of a C++ vector; 0 for a scalar, or if unknown */
    uint16_t magnitude; /* the ideal value has at most so many bits */
    bool is_exact, is_nonnegative;
    bool is_temporary;     /* the value of a tensor operation, as opposed to an index formula */
    bool may_wrap;         /* the program itself computes in this type */
    bool is_loaded;        /* it depends on the contents of a tensor */
    bool may_narrow;       /* a float that need not be a float32 */
    bool is_in_place;      /* a pointer to a reused buffer whose contents are still wanted */
    struct pair some_lane; /* where a vector's `all_zero()` is false, this holds of some lane */
    const struct need *pending; /* of a pointer: that its last index fits */

    const struct tensor *tensor;
    const struct syntax *syntax;
    struct kernel *kernel;
    const datum_list *items;
    uint32_t weight; /* of a list: its items, and theirs */
};

#endif
