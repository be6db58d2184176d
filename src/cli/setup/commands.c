#include "cli/commands.h"

#include "cli/setup/commands.h"

const struct command_group setup_commands = {
    "Trying a set-up",
    (const struct command *const[]){&doctor_command, &resolve_command, &corners_command, NULL}};
