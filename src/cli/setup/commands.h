/* The commands that try a set-up. */
#ifndef TV_CLI_SETUP_COMMANDS_H
#define TV_CLI_SETUP_COMMANDS_H

#include "cli/command.h"

#include <tv/record.h>

extern const struct command addresses_command, corners_command, doctor_command, resolve_command;

/* The dump that is the one operand. NULL after a complaint. */
tv_graph *read_only_dump(const struct arguments *arguments);

#endif
