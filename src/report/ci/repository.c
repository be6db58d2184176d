#include "report/ci/repository.h"

#include "base/file.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *repository_root(struct arena *arena) {
    char folder[PATH_MAX];
    const char *marker = file_here_or_above(arena, ".git");
    if (marker)
        return text_print(arena, "%.*s", (int)(strrchr(marker, '/') - marker), marker);
    return getcwd(folder, sizeof folder) ? arena_string(arena, folder) : "";
}

static const char *below(const char *root, const char *path) {
    return starts_with(path, root) && path[strlen(root)] == '/' ? path + strlen(root) + 1 : NULL;
}

const char *path_in_repository(struct arena *arena, const char *root, const char *path) {
    char real[PATH_MAX];
    if (!path || strstr(path, "-packages/"))
        return NULL;
    if (realpath(path, real))
        return arena_string(arena, below(root, real));
    if (*path != '/' || below(root, path))
        return *path == '/' ? below(root, path) : path;
    /* The job may have run in a checkout at another place. */
    for (const char *tail = path; tail; tail = strchr(tail + 1, '/'))
        if (tail[1] && access(text_print(arena, "%s%s", root, tail), F_OK) == 0)
            return tail + 1;
    return NULL;
}
