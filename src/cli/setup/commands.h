/* The commands that try a set-up. */
#ifndef TV_CLI_SETUP_COMMANDS_H
#define TV_CLI_SETUP_COMMANDS_H

#include "cli/command.h"

extern const struct command corners_command, doctor_command, resolve_command;

#endif
