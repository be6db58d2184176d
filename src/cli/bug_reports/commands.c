#include "cli/commands.h"

#include "cli/bug_reports/commands.h"

const struct command_group bug_report_commands = {
    "Reporting a compiler bug",
    (const struct command *const[]){&diagnose_command, &reduce_command, &repro_command,
                                    &bisect_command, &canary_command, NULL}};
