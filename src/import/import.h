/* Makes dumps from a TORCH_TRACE log. It holds only the compiles that are under way. */
#ifndef TV_IMPORT_IMPORT_H
#define TV_IMPORT_IMPORT_H

#include "base/text.h"

struct imported {
    size_t dumps, modules, processes;
    bool is_cut;
    size_t damaged_lines, first_damaged_line;
    size_t unfinished, failed; /* compiles that got no guards, and so no dump */
    size_t stray_modules;      /* that belong to no graph of torch.compile */
    const char *error;         /* or NULL */
};

/* Each process gets a folder of its own in `folder`. "-" is standard input. */
struct imported import_log(struct arena *arena, const char *path, const char *folder);

#endif
