/* What `cover` and `plan` have in common: the ranges that they are asked about. */
#ifndef TV_CLI_RECOMPILES_RANGE_OPTIONS_H
#define TV_CLI_RECOMPILES_RANGE_OPTIONS_H

#include "cli/recompiles/analysis_command.h"

/* It stands first in a command's settings. */
struct range_options {
    string_list ranges, assumptions;
    const char *function;
};

// clang-format off
#define RANGE_OPTIONS                                                                              \
    {"range", 0, OPTION_LIST, "NAME=LOW..HIGH", offsetof(struct range_options, ranges),            \
     "such as 'x.size(0)=1..8192'; repeat it"},                                                    \
    {"assume", 0, OPTION_CONDITIONS, "CONDITION", offsetof(struct range_options, assumptions),     \
     "only inputs that meet it, such as 'x.size(0) % 8 == 0'"},                                    \
    {"function", 0, OPTION_STRING, "NAME", offsetof(struct range_options, function),               \
     "only the functions of this name"}
// clang-format on

/* False after a message. Destroy the run and the plan either way. */
bool read_ranged_run(struct arena *arena, const string_list *operands,
                     const struct range_options *options, double timeout, struct run *run,
                     struct cover_plan *plan);
enum exit_code coverage_status(enum coverage coverage);

#endif
