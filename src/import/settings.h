/* A compile's guarded values, gathered and worded as the adapter does, so that the two compare. */
#ifndef TV_IMPORT_SETTINGS_H
#define TV_IMPORT_SETTINGS_H

#include "base/intern.h"
#include "dump/compile_record.h"

struct settings {
    struct arena *arena;
    struct interner sources;
    VEC(string_list) values; /* by source, sorted */
};

void settings_add(struct settings *settings, const char *source, const char *value);
text_list settings_listed(const struct settings *settings);

#endif
