/* Whole files. On failure, errno says why. */
#ifndef TV_BASE_FILE_H
#define TV_BASE_FILE_H

#include "base/text.h"

/* Through a temporary file whose name does not end like `path`, so readers never see a part.
 * It writes through a link, and an existing file keeps its mode. */
bool file_replace(const char *path, const char *bytes, size_t size);
/* "-", or any name of it, such as /dev/stdout. */
bool file_is_standard_output(const char *path);
/* Whether writing there loses nothing but a file whose first lines have `mark`. */
bool file_is_empty_or_has(const char *path, const char *mark);
bool file_write_all(int descriptor, const char *bytes, size_t size);
/* The absolute path of the nearest such name in the current folder or above, or NULL. */
const char *file_here_or_above(struct arena *arena, const char *name);
/* Like mkdir -p. */
bool file_make_folders(const char *path);

#endif
