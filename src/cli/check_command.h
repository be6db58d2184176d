#ifndef TV_CLI_CHECK_COMMAND_H
#define TV_CLI_CHECK_COMMAND_H

#include "cli/options.h"

/* tv-check DUMP|FOLDER|- ... */
enum exit_code check_command(struct arena *arena, const struct options *options);

#endif
