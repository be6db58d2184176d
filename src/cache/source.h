/* What the text of a source says of its input. The checker takes sources as opaque; only advice
 * and the relation of strides to sizes rest on this. */
#ifndef TV_CACHE_SOURCE_H
#define TV_CACHE_SOURCE_H

#include "base/arena.h"

#include <stdbool.h>

enum source_role { SOURCE_SCALAR, SOURCE_SIZE, SOURCE_STRIDE, SOURCE_OFFSET };

struct source {
    enum source_role role;
    const char *owner; /* the tensor, or the scalar itself */
    long dimension;
    bool of_base; /* the tensor is the one that a view was taken from */
};

struct source source_parse(struct arena *arena, const char *text);
/* As the program writes it: `batch['ids']` for `L['batch']['ids']`. */
const char *source_variable(struct arena *arena, const char *text);

static inline bool source_is_layout(struct source source) {
    return source.of_base || source.role == SOURCE_STRIDE || source.role == SOURCE_OFFSET;
}

#endif
