/* tv-check canary [FOLDER|FILE]... */
#include "cli/bug_reports/commands.h"
#include "cli/dump_paths.h"
#include "cli/terminal.h"
#include "report/canary/table.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

struct options {
    bool json;
};

static enum exit_code run(struct arena *arena, const struct arguments *arguments) {
    const struct options *options = arguments->settings;
    const char *folder = getenv("TV_CHECK_CANARY_DIR");
    string_list places = arguments->operands, paths = {0};
    if (!places.count)
        VEC_PUSH(arena, places, folder && *folder ? folder : "tv-canary");
    bool unreadable = false;
    for (uint32_t i = 0; i < places.count; i++) {
        struct stat place;
        if (stat(places.items[i], &place) != 0)
            unreadable = !complain("there are no measurements in %s; run the program with "
                                   "TV_CHECK_CANARY=baseline, then with TV_CHECK_CANARY=1",
                                   places.items[i]);
        else
            unreadable |= !add_paths(
                arena, places.items[i],
                &(struct file_kind){"measurements (*.json)", is_named_json, NULL}, &paths);
    }
    struct canary_table table = canary_table_read(arena, paths.items, paths.count);
    for (uint32_t i = 0; i < table.problems.count; i++)
        unreadable = !complain("%s", table.problems.items[i]);
    if (!table.rows.count)
        return EXIT_ERROR;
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
    return unreadable ? EXIT_ERROR : regressed ? EXIT_FOUND : judged ? EXIT_FINE : EXIT_UNDECIDED;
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
