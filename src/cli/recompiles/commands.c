#include "cli/commands.h"

#include "cli/recompiles/analysis_command.h"

const struct command_group recompile_commands = {
    "Recompiles and cache misses",
    (const struct command *const[]){&explain_command, &cover_command, &plan_command, &diff_command,
                                    &report_command, &next_call_command, NULL}};
