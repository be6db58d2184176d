#include "canary/pairing.h"

#include "base/intern.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const struct measurement *load(struct canary_table *table, const char *path) {
    struct measurement *measurement = arena_alloc(table->arena, sizeof *measurement);
    const char *problem = measurement_read(table->arena, path, measurement);
    if (problem)
        VEC_PUSH(table->arena, table->problems, text_print(table->arena, "%s: %s", path, problem));
    return problem ? NULL : measurement;
}

/* KEY.BACKEND.json is compared with KEY.baseline.json beside it. */
static const char *baseline_of(struct arena *arena, const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    struct text baseline = {.arena = arena};
    text_format(&baseline, "%.*s.baseline.json", (int)(name + strcspn(name, ".") - path), path);
    return text_string(&baseline);
}

static bool is_same_case(const struct measurement *a, const struct measurement *b) {
    return strcmp(a->function, b->function) == 0 && strcmp(a->inputs, b->inputs) == 0 &&
           strcmp(a->machine, b->machine) == 0;
}

static void add_rows(struct canary_table *table, const char *const *paths, uint32_t count) {
    struct interner compared = {0};
    for (int baselines = 0; baselines < 2; baselines++) {
        for (uint32_t i = 0; i < count; i++) {
            const char *baseline = baseline_of(table->arena, paths[i]);
            if ((strcmp(baseline, paths[i]) == 0) != baselines)
                continue;
            uint32_t known = compared.keys.count;
            if (intern(table->arena, &compared, baseline, strlen(baseline)) < known && baselines)
                continue;
            struct stat file;
            struct canary_row row = {.compiled = baselines ? NULL : load(table, paths[i])};
            if (row.compiled && !row.compiled->backend) {
                VEC_PUSH(table->arena, table->problems,
                         text_print(table->arena, "%s: backend: expected a string", paths[i]));
                continue;
            }
            row.eager = baselines || stat(baseline, &file) == 0 ? load(table, baseline) : NULL;
            if (row.eager && row.compiled && !is_same_case(row.eager, row.compiled))
                row.eager = NULL;
            if (row.eager || row.compiled)
                VEC_PUSH(table->arena, table->rows, row);
        }
    }
}

static int compare_rows(const void *left, const void *right) {
    const struct canary_row *rows[] = {left, right};
    const struct measurement *a = rows[0]->compiled ? rows[0]->compiled : rows[0]->eager;
    const struct measurement *b = rows[1]->compiled ? rows[1]->compiled : rows[1]->eager;
    int order = strcmp(a->machine, b->machine);
    order = order ? order : strcmp(a->function, b->function);
    order = order ? order : strcmp(a->inputs, b->inputs);
    return order ? order : strcmp(a->backend ? a->backend : "", b->backend ? b->backend : "");
}

struct canary_table canary_table_read(struct arena *arena, const char *const *paths,
                                      uint32_t count) {
    struct canary_table table = {.arena = arena};
    add_rows(&table, paths, count);
    if (table.rows.count)
        qsort(table.rows.items, table.rows.count, sizeof *table.rows.items, compare_rows);
    return table;
}
