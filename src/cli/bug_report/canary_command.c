/* tv-check canary [FOLDER|FILE]... */
#include "cli/bug_report/commands.h"
#include "cli/dump_paths.h"
#include "cli/terminal.h"
#include "report/canary_table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct options {
    bool json;
};

struct table {
    struct arena *arena;
    canary_rows rows;
    bool unreadable;
};

static const struct measurement *load(struct table *table, const char *path) {
    struct measurement *measurement = arena_alloc(table->arena, sizeof *measurement);
    const char *problem = measurement_read(table->arena, path, measurement);
    if (problem)
        table->unreadable = !complain("%s: %s", path, problem);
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

static void add_rows(struct table *table, const string_list *paths) {
    struct interner compared = {0};
    for (int baselines = 0; baselines < 2; baselines++) {
        for (uint32_t i = 0; i < paths->count; i++) {
            const char *baseline = baseline_of(table->arena, paths->items[i]);
            if ((strcmp(baseline, paths->items[i]) == 0) != baselines)
                continue;
            uint32_t known = compared.keys.count;
            if (intern(table->arena, &compared, baseline, strlen(baseline)) < known && baselines)
                continue;
            struct stat file;
            struct canary_row row = {.compiled = baselines ? NULL : load(table, paths->items[i])};
            if (row.compiled && !row.compiled->backend) {
                table->unreadable = !complain("%s: backend: expected a string", paths->items[i]);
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

static enum exit_code run(struct arena *arena, const struct arguments *arguments) {
    const struct options *options = arguments->settings;
    const char *folder = getenv("TV_CHECK_CANARY_DIR");
    string_list places = arguments->operands, paths = {0};
    if (!places.count)
        VEC_PUSH(arena, places, folder && *folder ? folder : "tv-canary");
    struct table table = {.arena = arena};
    for (uint32_t i = 0; i < places.count; i++) {
        struct stat place;
        if (stat(places.items[i], &place) != 0)
            table.unreadable = !complain("there are no measurements in %s; run the program with "
                                         "TV_CHECK_CANARY=baseline, then with TV_CHECK_CANARY=1",
                                         places.items[i]);
        else
            table.unreadable |= !add_dump_paths(arena, places.items[i], &paths);
    }
    add_rows(&table, &paths);
    if (!table.rows.count)
        return EXIT_ERROR;
    qsort(table.rows.items, table.rows.count, sizeof *table.rows.items, compare_rows);
    char *text =
        page_render(false, options->json ? write_canary_json : write_canary_table, &table.rows);
    if (!text)
        arena_fail(arena);
    fputs(text, stdout);
    free(text);
    bool regressed = false, judged = false;
    for (uint32_t i = 0; i < table.rows.count; i++) {
        regressed |= row_is_regression(&table.rows.items[i]);
        judged |= row_is_judged(&table.rows.items[i]);
    }
    return table.unreadable ? EXIT_ERROR
           : regressed      ? EXIT_FOUND
           : judged         ? EXIT_FINE
                            : EXIT_UNDECIDED;
}

static const struct option table[] = {
    {"json", 0, OPTION_FLAG, NULL, offsetof(struct options, json),
     "print one JSON object per row, one per line"},
    {0},
};

const struct command canary_command = {
    .name = "canary",
    .operands = "[FOLDER|FILE]...",
    .summary = "compare compiled functions' time and memory with eager's",
    .description =
        "Prints what runs with TV_CHECK_CANARY=baseline and TV_CHECK_CANARY=1 have measured.\n"
        "The default folder is TV_CHECK_CANARY_DIR, or else tv-canary.\n"
        "Exit status: 0 no regression, 1 a regression, 2 error, 3 nothing to compare yet.",
    .options = table,
    .settings_size = sizeof(struct options),
    .run = run,
};
