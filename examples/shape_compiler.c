/* A tiny shape compiler that records its work through the public API.
 *
 * It compiles a chain of pooling layers over one dynamic length, and fuses two layers into one
 * division. With --sloppy it also fuses layers that round in different directions, which is wrong.
 *
 *     cc shape_compiler.c $(pkg-config --cflags --libs tv) -o shape_compiler
 *     ./shape_compiler [--sloppy] [DUMP]
 */
#include <tv/tv.h>

#include <stdio.h>
#include <string.h>

struct layer {
    const char *name;
    int line;
    int64_t stride;
    bool rounds_up;
};

static const struct layer network[] = {
    {"%pool1 = pool(stride=2)", 3, 2, false},
    {"%pool2 = pool(stride=3)", 4, 3, false},
    {"%pool3 = pool(stride=2, ceil_mode=True)", 5, 2, true},
};

static tv_expr pooled(tv_graph *graph, tv_expr length, int64_t stride, bool rounds_up) {
    if (rounds_up)
        length = tv_expr_binary(graph, length, "+", tv_expr_int(graph, stride - 1));
    return tv_expr_binary(graph, length, "//", tv_expr_int(graph, stride));
}

static void compile(tv_graph *graph, bool sloppy) {
    tv_graph_describe(graph, &(tv_description){.producer = "shape_compiler", .name = "network"});
    tv_expr input = tv_input(graph, "x.length", TV_INT);
    tv_input_set_hint(graph, input, tv_expr_int(graph, 48));
    tv_input_set_min(graph, input, tv_expr_int(graph, 0));
    tv_graph_condition(graph, TV_GUARD,
                       &(tv_condition){.expr = tv_expr_parse(graph, "x.length >= 12"),
                                       .reason = "no layer's output is empty"});

    tv_expr length = input, group_input = input;
    int64_t group_stride = 1;
    for (size_t i = 0; i < sizeof network / sizeof *network; i++) {
        const struct layer *layer = &network[i];
        if (i > 0 && layer->rounds_up != network[i - 1].rounds_up && !sloppy) {
            group_input = length;
            group_stride = 1;
        }
        group_stride *= layer->stride;
        tv_expr fused = pooled(graph, group_input, group_stride, layer->rounds_up);
        tv_graph_step(graph,
                      &(tv_step){.expr = pooled(graph, length, layer->stride, layer->rounds_up),
                                 .compiled = fused,
                                 .node = layer->name,
                                 .stack = &(tv_frame){.file = "network.txt", .line = layer->line},
                                 .stack_depth = 1});
        length = fused;
    }
}

int main(int argc, char **argv) {
    bool sloppy = argc > 1 && strcmp(argv[1], "--sloppy") == 0;
    const char *dump = argc > 1 + sloppy ? argv[1 + sloppy] : NULL;

    /* A graph keeps its first error, and the report says it: no call above needs a check. */
    tv_graph *graph = tv_graph_create();
    compile(graph, sloppy);
    if (dump && tv_graph_write(graph, dump) == TV_IO_ERROR)
        perror(dump);

    tv_result *result = tv_check(graph, NULL);
    char *report = tv_result_text(result, NULL);
    fputs(report ? report : "out of memory\n", stdout);
    int status = tv_result_verdict(result) == TV_VALID ? 0 : 1;
    tv_string_free(report);
    tv_result_destroy(result);
    tv_graph_destroy(graph);
    return status;
}
