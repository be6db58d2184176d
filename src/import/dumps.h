/* Writes what a finished compile adds to a folder of dumps. */
#ifndef TV_IMPORT_DUMPS_H
#define TV_IMPORT_DUMPS_H

#include "import/gather.h"
#include "import/import.h"

struct logged_process {
    long id;
    const char *version; /* of PyTorch, or NULL */
    string_list files;   /* by their numbers in the log */
    bool has_own_files;
    int vector_bytes;

    const char *name, *folder; /* from its first dump on */
    uint32_t dump_count;
    /* What comes later for a graph or a function is added to its dump, which is read again. */
    struct interner ids;
    string_list paths; /* by `ids` */
};

struct dump_folder {
    struct arena *arena;
    const char *path;
    struct imported counts;
};

/* NULL if the graph has no dump. */
const char *dump_path_of(const struct logged_process *process, const char *id);
void write_dump_of(struct dump_folder *folder, struct logged_process *process,
                   struct logged_compile *compile);

#endif
