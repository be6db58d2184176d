/* Names that the dump reader and the dump writer share. */
#ifndef TV_DUMP_FORMAT_H
#define TV_DUMP_FORMAT_H

#include "record/graph.h"

#define DUMP_FORMAT "tv-dump"
enum { DUMP_VERSION = 1 };
/* What TV_CHECK_KEEP=failed leaves in a folder in place of the dumps of valid graphs. */
#define REMOVED_DUMPS_FILE "valid-graphs.txt"

static inline const char *dump_role_key(tv_role role) {
    static const char *const keys[ROLE_COUNT] = {[TV_GUARD] = "guards",
                                                 [TV_ASSERT] = "asserts",
                                                 [TV_ASSUME] = "assume",
                                                 [TV_DROPPED_GUARD] = "dropped_guards"};
    return keys[role];
}

#endif
