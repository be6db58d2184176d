/* Paths as a repository's host knows them. */
#ifndef TV_REPORT_CI_REPOSITORY_H
#define TV_REPORT_CI_REPOSITORY_H

#include "base/text.h"

/* The nearest folder with a .git at or above the current one, else the current one. */
const char *repository_root(struct arena *arena);
/* NULL for a file that is not the repository's, as an installed package's is not. */
const char *path_in_repository(struct arena *arena, const char *root, const char *path);

#endif
