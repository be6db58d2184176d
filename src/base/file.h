/* Whole files. On failure, errno says why. */
#ifndef TV_BASE_FILE_H
#define TV_BASE_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* Through a temporary file whose name does not end like `path`, so readers never see a part. */
bool file_replace(const char *path, const char *bytes, size_t size);
bool file_write_all(int descriptor, const char *bytes, size_t size);
/* Like mkdir -p. */
bool file_make_folders(const char *path);

#endif
