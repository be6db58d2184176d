#include "cli/dump_paths.h"

#include "cli/terminal.h"
#include "dump/format.h"
#include "dump/recognise.h"
#include "findings/accepted.h"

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

struct walk {
    struct arena *arena;
    const struct file_kind *kind;
    string_list *paths;
    struct interner seen; /* Links may loop, or lead to one file twice. */
    bool has_removed_dumps;
};

static bool is_first_sight(struct walk *w, const struct stat *file) {
    uint64_t key[] = {file->st_dev, file->st_ino};
    return intern_is_new(w->arena, &w->seen, key, sizeof key);
}

static bool add_folder(struct walk *w, const char *folder);

static bool add_entry(struct walk *w, const char *path) {
    struct stat entry;
    bool exists = stat(path, &entry) == 0;
    if (exists && S_ISDIR(entry.st_mode))
        return !is_first_sight(w, &entry) || add_folder(w, path);
    if (ends_with(path, "/" REMOVED_DUMPS_FILE)) {
        w->has_removed_dumps = true;
        complain("%s lists valid graphs whose dumps were not kept, and are left out", path);
    } else if (!w->kind->has_name(path)) {
        if (strstr(path, "torch_trace") && trace_log_is_in(path))
            complain("%s is left out: `tv-check import` makes dumps from such a log", path);
        else if (!exists)
            complain("%s is left out: %s", path, strerror(errno));
    } else if (exists && !S_ISREG(entry.st_mode)) {
        complain("%s is left out: it is no regular file", path);
    } else if (!exists ||
               (is_first_sight(w, &entry) && (!w->kind->is_wanted || w->kind->is_wanted(path)))) {
        VEC_PUSH(w->arena, *w->paths, path);
    }
    return true;
}

static bool add_folder(struct walk *w, const char *folder) {
    DIR *directory = opendir(folder);
    if (!directory)
        return complain("%s: cannot read the folder: %s", folder, strerror(errno));
    string_list entries = {0};
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (!same_text(entry->d_name, ".") && !same_text(entry->d_name, "..") &&
            !starts_with(entry->d_name, "._")) /* macOS leaves these beside copied files */
            VEC_PUSH(w->arena, entries,
                     text_print(w->arena, "%s%s%s", folder, ends_with(folder, "/") ? "" : "/",
                                entry->d_name));
    closedir(directory);
    if (entries.count)
        qsort(entries.items, entries.count, sizeof *entries.items, compare_naturally);
    bool whole = true;
    for (uint32_t i = 0; i < entries.count; i++)
        whole &= add_entry(w, entries.items[i]);
    return whole;
}

bool is_folder(const char *path) {
    struct stat file;
    return !same_text(path, "-") && stat(path, &file) == 0 && S_ISDIR(file.st_mode);
}

bool add_paths(struct arena *arena, const char *operand, const struct file_kind *kind,
               string_list *paths) {
    if (!is_folder(operand)) {
        VEC_PUSH(arena, *paths, operand);
        return true;
    }
    uint32_t before = paths->count;
    struct walk walk = {arena, kind, .paths = paths};
    return add_entry(&walk, operand) &&
           (paths->count > before || walk.has_removed_dumps ||
            complain("%s: there are no %s in it", operand, kind->title));
}

bool is_named_json(const char *path) {
    return ends_with(path, ".json") || ends_with(path, ".json.gz");
}

static bool may_be_dump(const char *path) {
    if (dump_may_be_in(path))
        return true;
    if (!ends_with(path, "/" ACCEPTED_FILE))
        complain("%s is left out: it is no dump", path);
    return false;
}

bool add_dump_paths(struct arena *arena, const char *operand, string_list *paths) {
    static const struct file_kind dumps = {"dumps (*.json)", is_named_json, may_be_dump};
    return add_paths(arena, operand, &dumps, paths);
}
