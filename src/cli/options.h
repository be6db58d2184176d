/* The command line. */
#ifndef TV_CLI_OPTIONS_H
#define TV_CLI_OPTIONS_H

#include "base/arena.h"

#include <stdbool.h>

enum exit_code { EXIT_FINE, EXIT_FOUND, EXIT_ERROR, EXIT_UNDECIDED };

typedef VEC(const char *) string_list;

struct options {
    string_list operands;
    string_list assumptions;
    bool json, all, stats, no_bisect, no_algebra, help, version;
    double timeout, step_timeout;
    long jobs;
    const char *smt2_folder;
};

/* False after a usage error, which it prints. */
bool options_parse(struct arena *arena, struct options *options, int argc, char **argv);
void options_print_help(void);

#endif
