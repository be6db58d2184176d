/* tv-check doctor. The trials are compiles, so they run in the user's Python. */
#include "cli/setup/commands.h"
#include "cli/terminal.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

struct options {
    const char *python;
};

static const char script[] =
    "import importlib.util, runpy, sys\n"
    "sys.path[:] = filter(None, sys.path)\n" /* the current folder may hold anything */
    "if importlib.util.find_spec('tvcheck') is None:\n"
    "    print(f'tv-check: {sys.executable} has no package tvcheck; install it there, '\n"
    "          'or name another Python with --python', file=sys.stderr)\n"
    "    sys.exit(2)\n"
    "runpy.run_module('tvcheck.doctor', run_name='__main__')\n";

/* pip puts this program beside the Python that it belongs to. */
static const char *usual_python(struct arena *arena) {
    char program[PATH_MAX] = {0};
    char *slash =
        readlink("/proc/self/exe", program, sizeof program - 1) > 0 ? strrchr(program, '/') : NULL;
    const char *beside =
        slash ? text_print(arena, "%.*s/python3", (int)(slash - program), program) : "";
    return access(beside, X_OK) == 0 ? beside : "python3";
}

static enum exit_code run(struct arena *arena, const struct arguments *arguments) {
    const struct options *options = arguments->settings;
    if (arguments->operands.count) {
        complain("doctor takes no operand; --help says more");
        return EXIT_ERROR;
    }
    const char *python = options->python ? options->python : usual_python(arena);
    execlp(python, python, "-c", script, (char *)NULL);
    complain("cannot run %s: %s; --python names another", python, strerror(errno));
    return EXIT_ERROR;
}

static const struct option table[] = {
    {"python", 0, OPTION_STRING, "PROGRAM", offsetof(struct options, python),
     "the Python that runs your jobs (default: the one beside tv-check)"},
    {0},
};

const struct command doctor_command = {
    .name = "doctor",
    .operands = "",
    .summary = "plant faults in your PyTorch, and say which of them are caught",
    .description = "Compiles a few small programs, most with a fault planted in PyTorch, and says\n"
                   "what works in this environment. Your caches are not touched.\n"
                   "Exit status: 0 all works, 1 something does not, 2 error.",
    .options = table,
    .settings_size = sizeof(struct options),
    .run = run,
};
