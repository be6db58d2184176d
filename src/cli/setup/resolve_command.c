/* tv-check resolve DUMP CONDITION... */
#include "cli/setup/commands.h"
#include "cli/terminal.h"
#include "dump/user_names.h"
#include "json/writer.h"

#include <stdio.h>

static void put_resolved(struct text *out, const tv_graph *graph, term_id term) {
    struct printer printer = graph_printer(out->arena, graph, graph_input_key);
    struct text expr = {.arena = out->arena};
    print_term(&printer, &expr, term);
    json_put_string(out, "expr", text_string(&expr));
    struct term_walk walk = {0};
    term_walk_add(out->arena, &walk, &graph->terms, term);
    json_begin(out, "inputs", '[');
    for (uint32_t i = 0; i < walk.inputs.count; i++)
        json_put_string(out, NULL, input_key(&graph->inputs.items[walk.inputs.items[i]]));
    json_end(out, ']');
}

static void print_resolved(struct arena *arena, tv_graph *graph, const char *condition) {
    struct user_term parsed = parse_user_text(graph, condition);
    struct text out = {.arena = arena};
    json_begin(&out, NULL, '{');
    json_put_string(&out, "condition", condition);
    if (parsed.term)
        put_resolved(&out, graph, parsed.term);
    else
        json_put_optional(&out, "problem", *parsed.problem ? parsed.problem : NULL);
    json_end(&out, '}');
    puts(text_string(&out));
}

static enum exit_code run(struct arena *arena, const struct arguments *arguments) {
    const string_list *operands = &arguments->operands;
    if (operands->count < 2) {
        complain("name a dump, and then one or more conditions; --help says more");
        return EXIT_ERROR;
    }
    tv_graph *graph = tv_graph_read(operands->items[0]);
    for (uint32_t i = 1; i < operands->count && tv_graph_status(graph) == TV_OK; i++)
        print_resolved(arena, graph, operands->items[i]);
    bool fine = tv_graph_status(graph) == TV_OK ||
                complain("%s: %s", operands->items[0], tv_graph_error(graph));
    tv_graph_destroy(graph);
    return fine ? EXIT_FINE : EXIT_ERROR;
}

const struct command resolve_command = {
    .name = "resolve",
    .operands = "DUMP CONDITION...",
    .summary = "say what the names in a condition stand for in a dump",
    .description =
        "Prints a JSON object for each condition. It has `expr` and `inputs` if the dump has all\n"
        "of its names, `problem` if it is malformed or ambiguous, and else neither.\n"
        "Exit status: 0 printed, 2 error.",
    .options = (const struct option[]){{0}},
    .settings_size = 1,
    .needs_deep_stack = true,
    .run = run,
};
