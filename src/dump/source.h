/* What the text of a source says of its input. No proof rests on this: the checker takes sources as
 * opaque. */
#ifndef TV_DUMP_SOURCE_H
#define TV_DUMP_SOURCE_H

#include "base/arena.h"

#include <stdbool.h>

enum source_role { SOURCE_SCALAR, SOURCE_SIZE, SOURCE_STRIDE, SOURCE_OFFSET };

struct source {
    enum source_role role;
    const char *owner; /* the tensor, or the scalar itself; the text starts with it */
    long dimension;
    bool of_base; /* the tensor is the one that a view was taken from */
};

/* `x.size()[0]`, `x.size(0)` and `x.shape[0]` are the same. */
struct source source_parse(struct arena *arena, const char *text);
/* The same for a name that a user typed, whose dimension may be negative. */
struct source source_parse_typed(struct arena *arena, const char *text);
/* As the program writes it: `batch['ids']` for `L['batch']['ids']`. */
const char *source_variable(struct arena *arena, const char *text);

/* How a user may call an owner. Where a name fits in several ways, the first hides the others. */
enum naming { NAMED_IN_FULL, NAMED_AS_LOCAL, NAMED_AS_GLOBAL, NAMED_AS_ARGUMENT, NOT_NAMED };

enum naming source_naming(const char *owner, const char *name);

static inline bool source_is_layout(struct source source) {
    return source.of_base || source.role == SOURCE_STRIDE || source.role == SOURCE_OFFSET;
}

#endif
