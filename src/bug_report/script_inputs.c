#include "bug_report/script_inputs.h"

#include "bug_report/vocabulary.h"

#include <inttypes.h>

static const double MOST_ELEMENTS = 1 << 30;

struct call {
    struct graph_writer *writer;
    const tv_result *counterexample; /* or NULL */
};

void script_tensor_maker(struct script *script) {
    script_put(
        script, "%s",
        "\n\ndef tensor(sizes, strides, offset, dtype, device, grad=False, leaf=True):\n"
        "    span = offset + 1 + sum(max(n - 1, 0) * step for n, step in zip(sizes, strides))\n"
        "    exact = not (dtype.is_floating_point or dtype.is_complex)\n"
        "    data = torch.randint(2, [span]) if exact else torch.rand(span)\n"
        "    made = data.to(device, dtype).as_strided(sizes, strides, offset).detach()\n"
        "    return made.requires_grad_(grad) if leaf else made.requires_grad_(grad).clone()\n");
}

/* The counterexample's value for the node's source with `ending` after it, if it has one. */
static const struct value *model_value(struct call call, const cJSON *node, const char *ending) {
    const char *source = member_text(node, "source");
    if (!call.counterexample || !source)
        return NULL;
    const tv_graph *graph = call.counterexample->graph;
    struct text name = {.arena = call.writer->script->arena};
    text_format(&name, "%s%s", source, ending);
    term_id term = names_find(&graph->names, text_string(&name));
    const struct input *input = term ? graph_input(graph, term) : NULL;
    return input ? &call.counterexample->model[input - graph->inputs.items] : NULL;
}

static int64_t write_extent(struct call call, const cJSON *node, const cJSON *traced,
                            const char *ending) {
    const struct value *value = model_value(call, node, ending);
    int64_t extent = whole_number(traced);
    if (value)
        extent =
            value->kind == VALUE_INT && int_is_small(value->num) ? int_small_value(value->num) : -1;
    if (extent < 0)
        script_refuse(call.writer->script, "an input has a size, stride or offset out of range");
    script_put(call.writer->script, "%" PRId64, extent);
    return extent;
}

/* Returns the product of the sizes, or the largest stride. */
static double write_extents(struct call call, const cJSON *node, bool strides) {
    struct script *script = call.writer->script;
    const cJSON *each;
    double measure = 1;
    int dim = 0;
    script_put(script, "[");
    cJSON_ArrayForEach(each, member(node, strides ? "strides" : "sizes")) {
        struct text ending = {.arena = script->arena};
        script_put(script, "%s", dim ? ", " : "");
        text_format(&ending, ".%s()[%d]", strides ? "stride" : "size", dim++);
        double extent = (double)write_extent(call, node, each, text_string(&ending));
        measure = !strides ? measure * extent : extent > measure ? extent : measure;
    }
    script_put(script, "], ");
    return measure;
}

static void write_tensor(struct call call, const cJSON *node) {
    struct script *script = call.writer->script;
    const char *dtype = member_text(node, "dtype"), *device = member_text(node, "device");
    if (!is_torch_constant(dtype) || !is_device(device)) {
        script_refuse(script, "an input has a dtype or a device that tv-check does not know");
        return;
    }
    script_put(script, "tensor(");
    bool is_huge = write_extents(call, node, false) > MOST_ELEMENTS;
    is_huge |= write_extents(call, node, true) > MOST_ELEMENTS;
    if (is_huge && call.counterexample)
        script_refuse(script, "the counterexample needs a tensor too large to make");
    write_extent(call, node, member(node, "offset"), ".storage_offset()");
    script_put(script, ", torch.%s, \"%s\"", dtype, device);
    if (cJSON_IsTrue(member(node, "requires_grad")))
        script_put(script, ", grad=True%s",
                   cJSON_IsFalse(member(node, "leaf")) ? ", leaf=False" : "");
    script_put(script, ")");
}

static const cJSON *symbolic_dimension(const cJSON *node, int dim) {
    const cJSON *each;
    cJSON_ArrayForEach(each, member(node, "symbols")) {
        if (whole_number(member(each, "dim")) == dim)
            return each;
    }
    return NULL;
}

static void write_bounds(struct script *script, const cJSON *dimension) {
    static const char *const ends[] = {"min", "max"};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        if (whole_number(member(dimension, ends[i])) >= 0)
            script_put(script, ", %s=%" PRId64, ends[i], whole_number(member(dimension, ends[i])));
}

bool needs_dynamic(const struct graph_writer *w, const cJSON *program) {
    bool needed = cJSON_IsTrue(member(program, "dynamic"));
    for (uint32_t i = 0; i < w->inputs.count; i++)
        needed |= member_is(w->inputs.items[i], "op", "number");
    return needed;
}

static void write_marks(struct script *script, const cJSON *node, uint32_t index, bool dynamic) {
    int rank = cJSON_GetArraySize(member(node, "sizes"));
    if (dynamic && rank && !cJSON_GetArraySize(member(node, "symbols"))) {
        script_put(script, "    torch._dynamo.mark_static(made[%u])\n", index);
        return;
    }
    for (int dim = 0; dim < rank; dim++) {
        const cJSON *dimension = symbolic_dimension(node, dim);
        const char *mark = member_is(dimension, "mark", "dynamic")    ? "mark_dynamic"
                           : member_is(dimension, "mark", "unbacked") ? "decorators.mark_unbacked"
                           : dimension && !dynamic                    ? "maybe_mark_dynamic"
                           : !dimension && dynamic                    ? "mark_static"
                                                                      : NULL;
        if (!mark)
            continue;
        script_put(script, "    torch._dynamo.%s(made[%u], %d", mark, index, dim);
        write_bounds(script, dimension);
        if (member(dimension, "min") && !member(dimension, "max")) /* it takes both or neither */
            script_put(script, ", max=sys.maxsize - 1");
        script_put(script, ")\n");
    }
}

void script_arguments(struct graph_writer *w, const cJSON *program, const char *name,
                      const tv_result *counterexample) {
    struct call call = {w, counterexample};
    script_put(w->script, "\n\ndef %s():\n    torch.manual_seed(0)\n    made = [\n", name);
    for (uint32_t i = 0; i < w->inputs.count; i++) {
        const cJSON *node = w->inputs.items[i];
        const struct value *value = model_value(call, node, "");
        script_put(w->script, "        ");
        if (member_is(node, "op", "tensor"))
            write_tensor(call, node);
        else if (value)
            value_print(&w->script->text, *value);
        else
            script_value(w, member(node, "value"));
        script_put(w->script, ",\n");
    }
    script_put(w->script, "    ]\n");
    for (uint32_t i = 0; i < w->inputs.count && !member_is(program, "api", "export"); i++)
        write_marks(w->script, w->inputs.items[i], i, needs_dynamic(w, program));
    script_put(w->script, "    return made\n");
}

void script_dynamic_shapes(struct graph_writer *w) {
    script_put(w->script, "(\n");
    for (uint32_t i = 0; i < w->inputs.count; i++) {
        const cJSON *node = w->inputs.items[i], *each;
        bool is_tensor = member_is(node, "op", "tensor");
        script_put(w->script, "    %s",
                   is_tensor                 ? "{"
                   : member(node, "symbols") ? "Dim.AUTO"
                                             : "None");
        for (int dim = 0; dim < cJSON_GetArraySize(member(node, "sizes")); dim++) {
            if (!(each = symbolic_dimension(node, dim)))
                continue;
            script_put(w->script, "%d: ", dim);
            if (member(each, "min")) {
                script_put(w->script, "Dim(\"d%u_%d\"", i, dim);
                write_bounds(w->script, each);
                script_put(w->script, "), ");
            } else {
                script_put(w->script, "Dim.%s, ", member(each, "mark") ? "DYNAMIC" : "AUTO");
            }
        }
        script_put(w->script, "%s,\n", is_tensor ? "}" : "");
    }
    script_put(w->script, ")");
}
