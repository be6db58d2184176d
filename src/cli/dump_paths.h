#ifndef TV_CLI_DUMP_PATHS_H
#define TV_CLI_DUMP_PATHS_H

#include "cli/command.h"

/* Appends the operand, or for a folder the dumps below it, in natural order. False, after a
 * message, for a folder that has none or cannot be read whole. */
bool add_dump_paths(struct arena *arena, const char *operand, string_list *paths);

#endif
