/* Finds the files that a command's operands stand for. */
#ifndef TV_CLI_DUMP_PATHS_H
#define TV_CLI_DUMP_PATHS_H

#include "cli/command.h"

struct file_kind {
    const char *title; /* "dumps (*.json)" */
    bool (*has_name)(const char *path);
    /* For a file with such a name: false, perhaps after a note, if it is another program's. */
    bool (*is_wanted)(const char *path);
};

/* Appends the operand, or for a folder the files of that kind below it, in natural order. False,
 * after a message, for a folder that has none or cannot be read whole. */
bool add_paths(struct arena *arena, const char *operand, const struct file_kind *kind,
               string_list *paths);
bool add_dump_paths(struct arena *arena, const char *operand, string_list *paths);
bool is_folder(const char *path);
bool is_named_json(const char *path);

#endif
