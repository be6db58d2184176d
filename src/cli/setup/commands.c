#include "cli/commands.h"

#include "cli/setup/commands.h"
#include "cli/terminal.h"

const struct command_group setup_commands = {
    "Trying a set-up", (const struct command *const[]){&doctor_command, &resolve_command,
                                                       &corners_command, &addresses_command, NULL}};

tv_graph *read_only_dump(const struct arguments *arguments) {
    if (arguments->operands.count != 1) {
        complain("name one dump, or - for standard input; --help says more");
        return NULL;
    }
    const char *path = arguments->operands.items[0];
    tv_graph *graph = tv_graph_read(path);
    if (tv_graph_status(graph) == TV_OK)
        return graph;
    complain("%s: %s", path, tv_graph_error(graph));
    tv_graph_destroy(graph);
    return NULL;
}
