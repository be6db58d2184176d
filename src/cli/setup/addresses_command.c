/* tv-check addresses DUMP */
#include "cli/setup/commands.h"
#include "cli/terminal.h"
#include "kernels/addresses.h"
#include "json/writer.h"

#include <stdio.h>

enum { USUAL_BLOCK = 16, LARGEST_BLOCK = 1024 };

struct options {
    long block;
};

static void print_access(const struct touched *touched, void *text) {
    static const char *const kinds[] = {
        [EFFECT_LOAD] = "load", [EFFECT_STORE] = "store", [EFFECT_UPDATE] = "update"};
    const struct effect *access = touched->access;
    struct text *out = text;
    text_truncate(out, 0);
    json_begin(out, NULL, '{');
    json_put_string(out, "kernel", access->site.kernel);
    json_put_integer(out, "line", access->site.span.line);
    json_put_string(out, "kind", kinds[access->kind]);
    json_put_string(out, "buffer", access->name);
    if (touched->is_listed) {
        json_put_integer(out, "extent", touched->extent);
        json_begin(out, "elements", '[');
        for (uint32_t i = 0; i < touched->elements.count; i++)
            json_put_integer(out, NULL, touched->elements.items[i]);
        json_end(out, ']');
    }
    json_end(out, '}');
    puts(text_string(out));
}

static enum exit_code run(struct arena *arena, const struct arguments *arguments) {
    long block = ((const struct options *)arguments->settings)->block;
    if (block > LARGEST_BLOCK || (block & (block - 1))) {
        complain("--block takes a power of two up to %d", LARGEST_BLOCK);
        return EXIT_ERROR;
    }
    tv_graph *graph = read_only_dump(arguments);
    if (!graph)
        return EXIT_ERROR;
    list_addresses(arena, graph, block ? block : USUAL_BLOCK, print_access,
                   &(struct text){.arena = arena});
    tv_graph_destroy(graph);
    return EXIT_FINE;
}

static const struct option table[] = {
    {"block", 0, OPTION_COUNT, "N", offsetof(struct options, block),
     "the size of Triton's blocks (default 16)"},
    {0},
};

const struct command addresses_command = {
    .name = "addresses",
    .operands = "DUMP",
    .summary = "list the elements that each load and store touches in the traced call",
    .description =
        "Prints a JSON object for each load and store that was read in the generated kernels.\n"
        "Exit status: 0 printed, 2 error.",
    .options = table,
    .settings_size = sizeof(struct options),
    .needs_deep_stack = true,
    .run = run,
};
