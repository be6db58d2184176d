#include "import/modules.h"

#include "import/numbers.h"
#include "import/places.h"
#include "import/python_text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct builder {
    struct arena *arena;
    tv_graph *graph;
    const struct fx_graph *captured;
    struct fx_graph lowered;
    struct code_module module;
    struct interner arguments, buffers; /* their names, in the order of the module's */
};

static const char *dtype_named(struct arena *arena, const char *type) {
    static const char *const dtypes[][2] = {{"f16", "float16"},       {"bf16", "bfloat16"},
                                            {"f32", "float32"},       {"f64", "float64"},
                                            {"i8", "int8"},           {"i16", "int16"},
                                            {"i32", "int32"},         {"i64", "int64"},
                                            {"u8", "uint8"},          {"u16", "uint16"},
                                            {"u32", "uint32"},        {"u64", "uint64"},
                                            {"b8", "bool"},           {"c64", "complex64"},
                                            {"c128", "complex128"},   {"f8e4m3fn", "float8_e4m3fn"},
                                            {"f8e5m2", "float8_e5m2"}};
    const char *word = text_before(arena, type, "[");
    for (size_t i = 0; i < COUNT_OF(dtypes); i++)
        if (same_text(word, dtypes[i][0]))
            return dtypes[i][1];
    return NULL;
}

static bool read_sizes(struct builder *b, const char *brackets, id_list *terms) {
    string_list texts = items_of(b->arena, brackets);
    for (uint32_t i = 0; i < texts.count; i++) {
        VEC_PUSH(b->arena, *terms, size_term(b->arena, b->graph, texts.items[i]));
        if (!terms->items[i])
            return false;
    }
    return brackets && (*brackets == '[' || *brackets == '(');
}

/* What cannot be read is left opaque, and each access to it is counted as skipped. */
static struct code_value tensor_value(struct builder *b, const char *name, const char *dtype,
                                      const char *sizes, const char *strides) {
    struct code_value value = {name, .dtype = dtype};
    bool is_read = dtype && read_sizes(b, sizes, &value.sizes) &&
                   read_sizes(b, strides, &value.strides) &&
                   value.sizes.count == value.strides.count;
    return is_read ? value : (struct code_value){.name = name};
}

static void add_arguments(struct builder *b) {
    for (uint32_t i = 0; i < b->lowered.parameter_count; i++) {
        const struct fx_node *node = &b->lowered.nodes.items[i];
        const char *sizes = strchr(node->type, '[');
        intern(b->arena, &b->arguments, node->name, strlen(node->name));
        VEC_PUSH(b->arena, b->module.arguments,
                 starts_with(node->type, "Sym(")
                     ? (struct code_value){node->name, .expr = size_term(b->arena, b->graph,
                                                                         strchr(node->type, '('))}
                     : tensor_value(b, node->name, dtype_named(b->arena, node->type), sizes,
                                    sizes ? end_of_group(sizes) : NULL));
    }
}

/* A backward graph is printed with the strides that were traced, and compiled for those that the
 * forward graph's kernels chose. */
static void take_layout(struct builder *b, const char *name, const char *sizes,
                        const char *strides) {
    uint32_t index = interner_find(&b->arguments, name, strlen(name));
    if (index >= b->module.arguments.count)
        return;
    struct code_value *argument = &b->module.arguments.items[index];
    *argument = tensor_value(b, name, argument->dtype, sizes, strides);
}

static void read_assert(struct builder *b, const char *line) {
    string_list parts = items_of(b->arena, strchr(line, '(')), each[3];
    if (parts.count < COUNT_OF(each))
        return;
    take_layout(b, parts.items[0], parts.items[1], parts.items[2]);
    for (size_t i = 0; i < COUNT_OF(each); i++) /* several at once */
        each[i] = items_of(b->arena, parts.items[i]);
    for (uint32_t i = 0; i < each[0].count && i < each[1].count && i < each[2].count; i++)
        take_layout(b, each[0].items[i], each[1].items[i], each[2].items[i]);
}

/* "_tensor_constant0 = None  # device(type='cpu') torch.float32 (10,) (1,) 7f13495dcf00" */
static void read_constant(struct builder *b, const char *line) {
    const char *dtype = text_after(line, ") torch."), *sizes = dtype ? strchr(dtype, '(') : NULL;
    if (sizes)
        VEC_PUSH(b->arena, b->module.names,
                 tensor_value(b, text_before(b->arena, line, " = "),
                              text_before(b->arena, dtype, " "), sizes,
                              strchr(end_of_group(sizes), '(')));
}

/* "# Topologically Sorted Source Nodes: [y, add], Original ATen: [aten.cos, aten.add]" */
static const struct fx_node *source_node(struct builder *b, const char *comment) {
    string_list names = items_of(b->arena, strchr(comment, '['));
    for (uint32_t i = 0; names.count && i < b->captured->nodes.count; i++)
        if (same_text(b->captured->nodes.items[i].name, names.items[names.count - 1]))
            return &b->captured->nodes.items[i];
    return NULL;
}

static void add_buffers(struct builder *b, const char *line, const struct fx_node *origin) {
    for (const char *at = line; (at = strstr(at, "buf")); at = end_of_word(at)) {
        if ((at > line && is_word_byte(at[-1])) || !isdigit((unsigned char)at[strlen("buf")]))
            continue;
        const char *name = copy_between(b->arena, at, end_of_word(at));
        uint32_t index = intern(b->arena, &b->buffers, name, strlen(name));
        struct code_buffer *buffer = VEC_AT(b->arena, b->module.buffers, index);
        buffer->name = name;
        if (!origin || buffer->node)
            continue;
        tv_frame frame = frame_of_comment(b->arena, origin->comment);
        buffer->node = text_print(b->arena, "%%%s", origin->name);
        buffer->stack = (struct stack){arena_copy(b->arena, &frame, sizeof frame), !!frame.file};
    }
}

static void read_wrapper(struct builder *b) {
    const char *rest = b->module.text;
    const struct fx_node *origin = NULL;
    bool is_in_subgraph = false;
    for (const char *line; (line = take_line(b->arena, &rest));) {
        line += strspn(line, " ");
        if (starts_with(line, "def "))
            is_in_subgraph =
                !starts_with(line, "def call(") && !starts_with(line, "def partition_");
        if (starts_with(line, "assert_size_stride") && !is_in_subgraph)
            read_assert(b, line);
        else if (starts_with(end_of_word(line), " = None  # device("))
            read_constant(b, line);
        if (starts_with(line, "# Topologically Sorted Source Nodes: ")) {
            origin = source_node(b, line);
        } else {
            add_buffers(b, line, origin);
            origin = strstr(line, "buf") ? NULL : origin;
        }
    }
}

static void add_use(struct builder *b, const char *word) {
    if (word && !code_uses(&b->module, word))
        VEC_PUSH(b->arena, b->module.uses, word);
}

/* Returns whether the program asks for a tensor that is not initialised. */
static bool read_operators(struct builder *b) {
    bool has_empty = false;
    for (uint32_t i = b->lowered.parameter_count; i < b->lowered.nodes.count; i++) {
        const struct fx_node *node = &b->lowered.nodes.items[i];
        const char *space = text_after(node->value, "torch.ops.");
        const char *name = text_before(b->arena, text_after(space, "."), ".");
        add_use(b, dtype_named(b->arena, node->type));
        if (!name)
            continue;
        if (starts_with(name, "as_strided") || starts_with(name, "_reshape_alias") ||
            starts_with(name, "resize") || same_text(name, "set_"))
            add_use(b, "as_strided");
        add_use(b, same_text(name, "fmod") ? name : NULL);
        has_empty |= starts_with(name, "empty") || starts_with(name, "new_empty") ||
                     starts_with(name, "resize");
    }
    return has_empty;
}

/* A log does not name the processor. But a kernel without short floats steps by as many elements as
 * a vector has float32. Returns 0 if no kernel shows it. */
static int vector_bytes_in(struct arena *arena, const char *text) {
    static const char entry[] = "extern \"C\"";
    long widest = 0;
    for (const char *next = text; (next = text_after(next, entry));) {
        const char *kernel = text_before(arena, next, entry);
        if (!strstr(kernel, "at::vec::") || strstr(kernel, "at::BFloat16") ||
            strstr(kernel, "at::Half") || strstr(kernel, "at::Float8"))
            continue;
        for (const char *at = kernel; (at = text_after(at, "+=static_cast<int64_t>("));) {
            long step = strtol(at, NULL, 10);
            widest = step > widest && (step == 4 || step == 8 || step == 16) ? step : widest;
        }
    }
    return (int)(widest * (long)sizeof(float));
}

/* Autotuning compiles pieces of a graph too, only to time them. */
static bool takes_parameters(const struct builder *b) {
    struct text names = {.arena = b->arena};
    for (uint32_t i = 0; i < b->lowered.parameter_count; i++)
        text_format(&names, "%s%s", i ? ", " : " ", b->lowered.nodes.items[i].name);
    text_append(&names, b->lowered.parameter_count == 1 ? ", = args\n" : " = args\n");
    return b->lowered.nodes.count &&
           (!b->lowered.parameter_count || strstr(b->module.text, text_string(&names)) ||
            strstr(b->module.text, "inductor_entry_impl("));
}

static void add_module(struct builder *b, int *vector_bytes) {
    add_arguments(b);
    read_wrapper(b);
    for (uint32_t i = 0; i < b->graph->inputs.count; i++) {
        const struct input *input = &b->graph->inputs.items[i];
        if (input->symbol && strstr(b->module.text, input->symbol))
            VEC_PUSH(b->arena, b->module.names,
                     (struct code_value){input->symbol, .expr = input->term});
    }
    if (read_operators(b)) {
        for (uint32_t i = 0; i < b->module.buffers.count; i++)
            b->module.buffers.items[i].is_uninitialised = true;
        graph_add_gap(b->graph, "which buffer the program left empty",
                      "so none is proved to be written before it is read");
    }
    int shown = vector_bytes_in(b->arena, b->module.text);
    *vector_bytes = shown ? shown : *vector_bytes;
    bool has_vectors = strstr(b->module.text, "at::vec::") != NULL;
    b->module.vector_bytes = has_vectors ? *vector_bytes : 0;
    if (has_vectors && !*vector_bytes)
        tv_graph_skip(b->graph, "a generated module whose vectors' width the log does not show", 1);
    else
        graph_add_code(b->graph, &b->module);
}

void add_modules(struct logged_compile *c, const struct fx_graph *captured, tv_graph *graph,
                 int *vector_bytes) {
    for (uint32_t i = 0; i < c->attempt.modules.count; i++) {
        struct logged_module each = c->attempt.modules.items[i];
        struct builder b = {&c->arena, graph, captured, fx_graph_read(&c->arena, each.graph),
                            .module.text = each.text};
        const char *heading = text_before(b.arena, text_after(each.text, "# AOT ID: "), "\n");
        b.module.stage = heading && strstr(heading, "backward") ? "backward" : "inductor";
        if (each.text && takes_parameters(&b))
            add_module(&b, vector_bytes);
        else
            tv_graph_skip(graph, "a generated module that the log lacks, or whose inputs it lacks",
                          1);
    }
}
