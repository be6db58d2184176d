#include "cli/commands.h"

const struct command_group bug_report_commands = {"Reporting a compiler bug",
                                                  (const struct command *const[]){NULL}};
