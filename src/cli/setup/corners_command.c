/* tv-check corners DUMP */
#include "check/search/corners.h"
#include "cli/setup/commands.h"
#include "json/writer.h"

#include <stdio.h>

enum { USUAL_COUNT = 16, LARGEST_COUNT = 1000 };

struct options {
    long most;
    bool smaller;
};

static void print_corner(struct arena *arena, const tv_graph *graph, const struct value *values) {
    struct text out = {.arena = arena};
    json_begin(&out, NULL, '{');
    json_begin(&out, "model", '{');
    for (uint32_t i = 0; i < graph->inputs.count; i++)
        if (is_corner_input(&graph->inputs.items[i]))
            json_put_value(&out, graph->inputs.items[i].source, &values[i]);
    json_end(&out, '}');
    json_end(&out, '}');
    puts(text_string(&out));
}

static enum exit_code run(struct arena *arena, const struct arguments *arguments) {
    const struct options *options = arguments->settings;
    tv_graph *graph = read_only_dump(arguments);
    if (!graph)
        return EXIT_ERROR;
    struct integer_store store;
    integer_store_init(&store, arena);
    long most = !options->most                  ? USUAL_COUNT
                : options->most < LARGEST_COUNT ? options->most
                                                : LARGEST_COUNT;
    corner_list corners =
        (options->smaller ? choose_smaller_inputs : choose_corners)(&store, graph, (uint32_t)most);
    for (uint32_t i = 0; i < corners.count; i++)
        print_corner(arena, graph, corners.items[i]);
    integer_store_destroy(&store);
    tv_graph_destroy(graph);
    return EXIT_FINE;
}

static const struct option table[] = {
    {"most", 0, OPTION_COUNT, "N", offsetof(struct options, most), "how many at most (default 16)"},
    {"smaller", 0, OPTION_FLAG, NULL, offsetof(struct options, smaller),
     "inputs below the traced call instead, the smallest first"},
    {0},
};

const struct command corners_command = {
    .name = "corners",
    .operands = "DUMP",
    .summary = "choose small, varied inputs that a dump's guards accept",
    .description = "Prints a JSON object for each input, whose `model` has a number for each "
                   "source. They are\n"
                   "the inputs that TV_CHECK_COMPARE=all runs.\n"
                   "Exit status: 0 printed, 2 error.",
    .options = table,
    .settings_size = sizeof(struct options),
    .needs_deep_stack = true,
    .run = run,
};
