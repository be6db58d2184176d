/* A command of tv-check, and its options. */
#ifndef TV_CLI_COMMAND_H
#define TV_CLI_COMMAND_H

#include "base/arena.h"
#include "base/clock.h"

#include <tv/check.h>

#include <math.h>
#include <stdbool.h>

enum exit_code { EXIT_FINE, EXIT_FOUND, EXIT_ERROR, EXIT_UNDECIDED };

enum option_type {
    OPTION_FLAG,       /* bool */
    OPTION_SECONDS,    /* double, positive */
    OPTION_COUNT,      /* long, positive */
    OPTION_STRING,     /* const char * */
    OPTION_LIST,       /* string_list; the option may be repeated */
    OPTION_CONDITIONS, /* the same, and `;` separates, as in TV_CHECK_ASSUME */
};

struct option {
    const char *name; /* NULL ends a table */
    char letter;
    enum option_type type;
    const char *value_name;
    size_t offset; /* of its field in the command's settings */
    const char *help;
};

struct arguments {
    const void *settings; /* zero where an option was not given */
    string_list operands;
    uint32_t before_dashes; /* how many of the operands came before `--` */
};

struct command {
    const char *name; /* NULL for the check itself */
    const char *operands;
    const char *summary;     /* one line, for the list of commands */
    const char *description; /* for its own --help, exit status included */
    const struct option *options;
    size_t settings_size;
    bool needs_deep_stack; /* it works on terms outside the library's public functions */
    enum exit_code (*run)(struct arena *arena, const struct arguments *arguments);
};

/* Commands that belong together; the list ends with NULL. */
struct command_group {
    const char *title;
    const struct command *const *commands;
};

enum request { REQUEST_RUN, REQUEST_HELP, REQUEST_VERSION, REQUEST_INVALID /* and said so */ };

/* `argv` starts after the command's name, and ends with NULL. */
enum request command_parse(struct arena *arena, const struct command *command, char **argv,
                           struct arguments *arguments);
void command_print_help(const struct command *command);

static inline double seconds_or_default(double seconds) {
    return seconds > 0 ? seconds : TV_DEFAULT_TIMEOUT;
}

/* A limit that the user gives runs while the dumps are read. The default one starts after that, so
 * that a large run still gets its answer; until then the deadline is infinite. */
static inline double deadline_for_reading(double timeout) {
    return timeout > 0 ? clock_seconds() + timeout : INFINITY;
}
/* Once they are read. It can be negative. */
static inline double seconds_after_reading(double deadline) {
    return isinf(deadline) ? TV_DEFAULT_TIMEOUT : deadline - clock_seconds();
}

#endif
