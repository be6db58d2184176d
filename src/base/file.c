#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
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

bool file_is_standard_output(const char *path) {
    struct stat file, output;
    return strcmp(path, "-") == 0 ||
           (stat(path, &file) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
            output.st_dev == file.st_dev && output.st_ino == file.st_ino);
}

bool file_is_empty_or_has(const char *path, const char *mark) {
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || !file.st_size)
        return true;
    char start[256] = "";
    FILE *existing = fopen(path, "r");
    if (!existing)
        return false;
    start[fread(start, 1, sizeof start - 1, existing)] = '\0';
    fclose(existing);
    return strstr(start, mark);
}

/* Returns 0, or the first error. */
static int write_and_close(int descriptor, const char *bytes, size_t size) {
    if (descriptor < 0)
        return errno;
    int error = file_write_all(descriptor, bytes, size) ? 0 : errno;
    return close(descriptor) != 0 && !error ? errno : error;
}

/* `existing` may be NULL. */
static int rename_over(const char *path, const struct stat *existing, const char *bytes,
                       size_t size) {
    char temporary[PATH_MAX];
    int descriptor = create_beside(path, temporary);
    if (descriptor < 0)
        return errno;
    if (existing)
        fchmod(descriptor, existing->st_mode & 07777); /* Some file systems have no modes. */
    int error = write_and_close(descriptor, bytes, size);
    if (!error && rename(temporary, path) != 0)
        error = errno;
    if (error)
        unlink(temporary);
    return error;
}

bool file_replace(const char *path, const char *bytes, size_t size) {
    struct stat existing;
    char target[PATH_MAX];
    if (lstat(path, &existing) != 0)
        errno = rename_over(path, NULL, bytes, size);
    else if (stat(path, &existing) != 0 || !S_ISREG(existing.st_mode)) /* nothing to rename over */
        errno = write_and_close(open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666), bytes, size);
    else if (access(path, W_OK) == 0 && realpath(path, target))
        errno = rename_over(target, &existing, bytes, size);
    return errno == 0;
}

const char *file_here_or_above(struct arena *arena, const char *name) {
    char folder[PATH_MAX];
    for (char *end = getcwd(folder, sizeof folder) ? folder + strlen(folder) : NULL; end;
         end = strrchr(folder, '/')) {
        *end = '\0';
        const char *path = text_print(arena, "%s/%s", folder, name);
        if (access(path, F_OK) == 0)
            return path;
    }
    return NULL;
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
