#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_write_all(int descriptor, const char *bytes, size_t size) {
    while (size > 0) {
        ssize_t written = write(descriptor, bytes, size);
        if (written < 0 && errno != EINTR)
            return false;
        bytes += written > 0 ? written : 0;
        size -= written > 0 ? (size_t)written : 0;
    }
    return true;
}

static int create_beside(const char *path, char temporary[PATH_MAX]) {
    for (unsigned attempt = 0;; attempt++) {
        if (snprintf(temporary, PATH_MAX, "%s.%ld-%u.tmp", path, (long)getpid(), attempt) >=
            PATH_MAX) {
            errno = ENAMETOOLONG;
            return -1;
        }
        int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
}

bool file_replace(const char *path, const char *bytes, size_t size) {
    struct stat existing; /* renaming over /dev/stdout or a pipe would destroy it */
    bool special = stat(path, &existing) == 0 && !S_ISREG(existing.st_mode);
    char temporary[PATH_MAX];
    int descriptor = special ? open(path, O_WRONLY | O_CLOEXEC) : create_beside(path, temporary);
    if (descriptor < 0)
        return false;
    int error = file_write_all(descriptor, bytes, size) ? 0 : errno;
    if (close(descriptor) != 0 && !error)
        error = errno;
    if (!special && !error && rename(temporary, path) != 0)
        error = errno;
    if (!special && error)
        unlink(temporary);
    errno = error;
    return !error;
}

bool file_make_folders(const char *path) {
    char prefix[PATH_MAX];
    size_t length = strlen(path);
    errno = length ? ENAMETOOLONG : ENOENT;
    if (!length || length >= sizeof prefix)
        return false;
    for (size_t end = 1; end <= length; end++) {
        if (path[end] && path[end] != '/')
            continue;
        memcpy(prefix, path, end);
        prefix[end] = '\0';
        if (mkdir(prefix, 0777) != 0 && errno != EEXIST)
            return false;
    }
    return true;
}
