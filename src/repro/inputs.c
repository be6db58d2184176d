#include "repro/inputs.h"

#include "dump/vocabulary.h"
#include "report/repro/pieces.h"

#include <inttypes.h>

static const double MOST_ELEMENTS = 1 << 30;

struct call {
    struct graph_writer *writer;
    struct other_input other;
};

void script_tensor_maker(struct script *script) {
    script_put(script, "\n\n%s", repro_make_tensor_py);
}

/* The other input's value for the node's source with `ending` after it, if it has one. */
static bool model_value(struct call call, const struct program_node *node, const char *ending,
                        struct value *value) {
    if (!node->source)
        return false;
    const char *name = text_print(call.writer->script->arena, "%s%s", node->source, ending);
    const int64_t *number = call.other.run ? paired_run_number(call.other.run, name) : NULL;
    if (number)
        *value = value_int(int_small(*number));
    if (!call.other.counterexample)
        return number != NULL;
    const tv_graph *graph = call.other.graph;
    term_id term = names_find(&graph->names, name);
    const struct input *input = term ? graph_input(graph, term) : NULL;
    if (input)
        *value = call.other.counterexample[input - graph->inputs.items];
    return input != NULL;
}

static int64_t write_extent(struct call call, const struct program_node *node, int64_t traced,
                            const char *ending) {
    struct value value;
    int64_t extent = traced;
    if (model_value(call, node, ending, &value))
        extent =
            value.kind == VALUE_INT && int_is_small(value.num) ? int_small_value(value.num) : -1;
    if (extent < 0)
        script_refuse(call.writer->script, "an input has a size, stride or offset out of range");
    script_put(call.writer->script, "%" PRId64, extent);
    return extent;
}

/* Returns the product of the sizes, or the largest stride. */
static double write_extents(struct call call, const struct program_node *node, bool strides) {
    struct script *script = call.writer->script;
    const extent_list *extents = strides ? &node->strides : &node->sizes;
    double measure = 1;
    script_put(script, "[");
    for (uint32_t dim = 0; dim < extents->count; dim++) {
        struct text ending = {.arena = script->arena};
        script_put(script, "%s", dim ? ", " : "");
        text_format(&ending, ".%s()[%u]", strides ? "stride" : "size", dim);
        double extent = (double)write_extent(call, node, extents->items[dim], text_string(&ending));
        measure = !strides ? measure * extent : extent > measure ? extent : measure;
    }
    script_put(script, "], ");
    return measure;
}

static void write_tensor(struct call call, const struct program_node *node) {
    struct script *script = call.writer->script;
    const char *dtype = node->dtype, *device = node->device;
    if (!is_torch_constant(dtype) || !is_device(device)) {
        script_refuse(script, "an input has a dtype or a device that tv-check does not know");
        return;
    }
    script_put(script, "tensor(");
    bool is_huge = write_extents(call, node, false) > MOST_ELEMENTS;
    is_huge |= write_extents(call, node, true) > MOST_ELEMENTS;
    if (is_huge && call.other.counterexample)
        script_refuse(script, "the counterexample needs a tensor too large to make");
    write_extent(call, node, node->offset, ".storage_offset()");
    script_put(script, ", torch.%s, \"%s\"", dtype, device);
    if (node->requires_grad)
        script_put(script, ", grad=True%s", node->is_leaf ? "" : ", leaf=False");
    script_put(script, ")");
}

static const struct shown_symbol *symbolic_dimension(const struct program_node *node, int dim) {
    for (uint32_t i = 0; i < node->symbols.count; i++)
        if (node->symbols.items[i].dimension == dim)
            return &node->symbols.items[i];
    return NULL;
}

static void write_bounds(struct script *script, const struct shown_symbol *dimension) {
    if (dimension->min >= 0)
        script_put(script, ", min=%" PRId64, dimension->min);
    if (dimension->max >= 0)
        script_put(script, ", max=%" PRId64, dimension->max);
}

bool needs_dynamic(const struct graph_writer *w, const struct program *program) {
    bool needed = program->is_dynamic;
    for (uint32_t i = 0; i < w->inputs.count; i++)
        needed |= w->inputs.items[i]->op == NODE_NUMBER;
    return needed;
}

static void write_marks(struct script *script, const struct program_node *node, uint32_t index,
                        bool dynamic) {
    int rank = (int)node->sizes.count;
    if (dynamic && rank && !node->symbols.count) {
        script_put(script, "    torch._dynamo.mark_static(made[%u])\n", index);
        return;
    }
    for (int dim = 0; dim < rank; dim++) {
        const struct shown_symbol *dimension = symbolic_dimension(node, dim);
        enum size_mark marked = dimension ? dimension->mark : MARK_NONE;
        const char *mark = marked == MARK_DYNAMIC    ? "mark_dynamic"
                           : marked == MARK_UNBACKED ? "decorators.mark_unbacked"
                           : dimension && !dynamic   ? "maybe_mark_dynamic"
                           : !dimension && dynamic   ? "mark_static"
                                                     : NULL;
        if (!mark)
            continue;
        script_put(script, "    torch._dynamo.%s(made[%u], %d", mark, index, dim);
        if (dimension)
            write_bounds(script, dimension);
        if (dimension && dimension->min >= 0 && dimension->max < 0) /* it takes both or neither */
            script_put(script, ", max=sys.maxsize - 1");
        script_put(script, ")\n");
    }
}

void script_arguments(struct graph_writer *w, const struct program *program, const char *name,
                      struct other_input other) {
    struct call call = {w, other};
    script_put(w->script, "\n\ndef %s():\n    torch.manual_seed(0)\n    made = [\n", name);
    for (uint32_t i = 0; i < w->inputs.count; i++) {
        const struct program_node *node = w->inputs.items[i];
        struct value value;
        script_put(w->script, "        ");
        if (node->op == NODE_TENSOR)
            write_tensor(call, node);
        else if (model_value(call, node, "", &value))
            value_print(&w->script->text, value);
        else
            script_value(w, &node->value);
        script_put(w->script, ",\n");
    }
    script_put(w->script, "    ]\n");
    for (uint32_t i = 0; i < w->inputs.count && !program->is_export; i++)
        write_marks(w->script, w->inputs.items[i], i, needs_dynamic(w, program));
    script_put(w->script, "    return made\n");
}

void script_dynamic_shapes(struct graph_writer *w) {
    script_put(w->script, "(\n");
    for (uint32_t i = 0; i < w->inputs.count; i++) {
        const struct program_node *node = w->inputs.items[i];
        bool is_tensor = node->op == NODE_TENSOR;
        script_put(w->script, "    %s",
                   is_tensor             ? "{"
                   : node->symbols.count ? "Dim.AUTO"
                                         : "None");
        for (int dim = 0; dim < (int)node->sizes.count; dim++) {
            const struct shown_symbol *each = symbolic_dimension(node, dim);
            if (!each)
                continue;
            script_put(w->script, "%d: ", dim);
            if (each->min >= 0) {
                script_put(w->script, "Dim(\"d%u_%d\"", i, dim);
                write_bounds(w->script, each);
                script_put(w->script, "), ");
            } else {
                script_put(w->script, "Dim.%s, ", each->mark != MARK_NONE ? "DYNAMIC" : "AUTO");
            }
        }
        script_put(w->script, "%s,\n", is_tensor ? "}" : "");
    }
    script_put(w->script, ")");
}
