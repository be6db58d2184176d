#ifndef TV_CLI_BUG_REPORTS_COMMANDS_H
#define TV_CLI_BUG_REPORTS_COMMANDS_H

#include "cli/command.h"

extern const struct command diagnose_command, reduce_command, repro_command, bisect_command,
    canary_command;

#endif
