#include "cli/commands.h"

const struct command_group cache_commands = {"Recompiles and cache misses",
                                             (const struct command *const[]){NULL}};
