/* The --range and --assume of `cover`, read against each function's inputs. */
#ifndef TV_CLI_CACHE_RANGES_H
#define TV_CLI_CACHE_RANGES_H

#include "cache/cover.h"
#include "cli/command.h"

/* One --range or --assume. */
struct wish {
    const char *text; /* of a range, the name alone */
    struct span span;
    bool fits; /* some function */
};

struct wishes {
    VEC(struct wish) ranges, assumptions;
};

/* These give false after a message. */
bool wishes_parse(struct arena *arena, const string_list *ranges, const string_list *assumptions,
                  struct wishes *wishes);
/* Gives the function those that name its inputs; it gets no assumptions if it gets no range. */
bool wishes_apply(struct arena *arena, struct wishes *wishes, struct function_cover *cover);
bool wishes_all_fit(struct arena *arena, const struct wishes *wishes,
                    const function_list *functions);

#endif
