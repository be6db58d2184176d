/* Every command of tv-check. */
#ifndef TV_CLI_COMMANDS_H
#define TV_CLI_COMMANDS_H

#include "cli/command.h"

extern const struct command check_command, accept_command, import_command;
extern const struct command_group recompile_commands, bug_report_commands, setup_commands;

#endif
