#include "cli/dump_paths.h"

#include "cli/terminal.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Runs of digits compare as numbers, so 9.json comes before 10.json. */
static int compare_naturally(const void *left, const void *right) {
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    for (; *a || *b; a++, b++) {
        size_t a_digits = strspn(a, "0123456789"), b_digits = strspn(b, "0123456789");
        if (a_digits && b_digits && a_digits != b_digits)
            return a_digits < b_digits ? -1 : 1;
        if (*a != *b)
            return (unsigned char)*a - (unsigned char)*b;
    }
    return 0;
}

static bool ends_with(const char *name, const char *ending) {
    size_t length = strlen(name), ending_length = strlen(ending);
    return length >= ending_length && strcmp(name + length - ending_length, ending) == 0;
}

static bool add_folder(struct arena *arena, const char *folder, string_list *paths) {
    DIR *directory = opendir(folder);
    if (!directory)
        return complain("%s: cannot read the folder: %s", folder, strerror(errno));
    string_list entries = {0};
    for (const struct dirent *entry; (entry = readdir(directory));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
            strncmp(entry->d_name, "._", 2) == 0) /* macOS leaves these beside copied files */
            continue;
        struct text path = {.arena = arena};
        text_format(&path, "%s%s%s", folder, ends_with(folder, "/") ? "" : "/", entry->d_name);
        VEC_PUSH(arena, entries, text_string(&path));
    }
    closedir(directory);
    if (entries.count)
        qsort(entries.items, entries.count, sizeof *entries.items, compare_naturally);
    bool whole = true;
    for (uint32_t i = 0; i < entries.count; i++) {
        struct stat entry; /* not through links, which may loop */
        if (lstat(entries.items[i], &entry) == 0 && S_ISDIR(entry.st_mode))
            whole &= add_folder(arena, entries.items[i], paths);
        else if (ends_with(entries.items[i], ".json") || ends_with(entries.items[i], ".json.gz"))
            VEC_PUSH(arena, *paths, entries.items[i]);
    }
    return whole;
}

bool add_dump_paths(struct arena *arena, const char *operand, string_list *paths) {
    struct stat file;
    if (strcmp(operand, "-") == 0 || stat(operand, &file) != 0 || !S_ISDIR(file.st_mode)) {
        VEC_PUSH(arena, *paths, operand);
        return true;
    }
    uint32_t before = paths->count;
    return add_folder(arena, operand, paths) &&
           (paths->count > before || complain("%s: there are no dumps (*.json) in it", operand));
}
