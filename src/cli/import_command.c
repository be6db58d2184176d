/* tv-check import LOG... -o FOLDER */
#include "cli/commands.h"
#include "cli/dump_paths.h"
#include "cli/terminal.h"
#include "dump/recognise.h"
#include "import/import.h"

#include <stdio.h>

struct options {
    const char *output;
};

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

static void warn_of_losses(const char *path, const struct imported *log) {
    if (log->is_cut || log->unfinished)
        complain("%s: warning: the log is cut short, and %zu compile%s in it got no dump", path,
                 log->unfinished, plural(log->unfinished));
    if (log->damaged_lines)
        complain("%s:%zu: warning: this line is no part of a record; %zu such line%s left out",
                 path, log->first_damaged_line, log->damaged_lines,
                 log->damaged_lines == 1 ? " is" : "s are");
    if (log->failed)
        complain("%s: warning: %zu compile%s failed or fell back to eager, and got no dump", path,
                 log->failed, plural(log->failed));
    if (log->stray_modules)
        complain("%s: warning: left out %zu generated module%s of no torch.compile graph in it",
                 path, log->stray_modules, plural(log->stray_modules));
}

static bool is_named_log(const char *path) {
    return ends_with(path, ".log") || ends_with(path, ".log.gz");
}

static bool is_trace_log(const char *path) {
    return trace_log_is_in(path) || complain("%s is left out: it is no TORCH_TRACE log", path);
}

static enum exit_code import_logs(struct arena *arena, const struct arguments *arguments) {
    static const struct file_kind logs = {"logs (*.log)", is_named_log, is_trace_log};
    const char *folder = ((const struct options *)arguments->settings)->output;
    string_list paths = {0};
    bool fine = (arguments->operands.count && folder && *folder) ||
                complain("name the logs, and with -o the folder for their dumps");
    for (uint32_t i = 0; fine && i < arguments->operands.count; i++)
        fine = add_paths(arena, arguments->operands.items[i], &logs, &paths);
    if (!fine)
        return EXIT_ERROR;
    struct imported all = {0};
    for (uint32_t i = 0; i < paths.count; i++) {
        struct imported log = import_log(arena, paths.items[i], folder);
        if (log.error)
            fine = complain("%s: %s", paths.items[i], log.error);
        else
            warn_of_losses(paths.items[i], &log);
        all.dumps += log.dumps;
        all.modules += log.modules;
        all.processes += log.processes;
    }
    if (fine && !all.dumps)
        fine = complain("no graph of torch.compile was finished, so there is no dump");
    if (!fine)
        return EXIT_ERROR;
    struct text name = {.arena = arena};
    text_append_printable(&name, folder);
    printf("%s: %zu dump%s of %zu process%s, with %zu generated module%s. They lack the compiler's "
           "claims, so none can be `valid`.\n",
           text_string(&name), all.dumps, plural(all.dumps), all.processes,
           all.processes == 1 ? "" : "es", all.modules, plural(all.modules));
    return EXIT_FINE;
}

static const struct option table[] = {
    {"output", 'o', OPTION_STRING, "FOLDER", offsetof(struct options, output),
     "where the dumps go, in a folder for each process"},
    {0},
};

const struct command import_command = {
    .name = "import",
    .operands = "LOG|FOLDER|- ... -o FOLDER",
    .summary = "make dumps from TORCH_TRACE logs",
    .description =
        "Makes a dump of each graph in the logs, plain or gzipped: its inputs, guards,\n"
        "recompiles, cache keys, times and generated code. A log has none of the compiler's\n"
        "claims, so the best verdict is `unknown`.\n"
        "Exit status: 0 done, perhaps with warnings; 2 error.",
    .options = table,
    .settings_size = sizeof(struct options),
    .needs_deep_stack = true,
    .run = import_logs,
};
