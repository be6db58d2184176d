/* Reads the guard tree that a log prints: into a graph's inputs and guards, and the rest. */
#ifndef TV_IMPORT_GUARDS_H
#define TV_IMPORT_GUARDS_H

#include "import/gather.h"

/* As in a dump's `compile` field. */
struct guarded_values {
    text_list constants, settings;
};

struct guarded_values read_guard_tree(struct logged_compile *compile, const string_list *files,
                                      tv_graph *graph);
bool is_weight(const char *source);

#endif
