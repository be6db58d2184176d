#include "record/graph.h"

#include <string.h>

bool code_uses(const struct code_module *module, const char *word) {
    for (uint32_t i = 0; i < module->uses.count; i++)
        if (strcmp(module->uses.items[i], word) == 0)
            return true;
    return false;
}

const struct code_buffer *code_buffer_named(const struct code_module *module, const char *name) {
    for (uint32_t i = 0; name && i < module->buffers.count; i++)
        if (strcmp(module->buffers.items[i].name, name) == 0)
            return &module->buffers.items[i];
    return NULL;
}

static void list_terms(struct arena *arena, code_value_list values, id_list *terms) {
    for (uint32_t i = 0; i < values.count; i++) {
        const struct code_value *value = &values.items[i];
        if (value->expr)
            VEC_PUSH(arena, *terms, value->expr);
        for (uint32_t j = 0; j < value->sizes.count; j++) {
            VEC_PUSH(arena, *terms, value->sizes.items[j]);
            VEC_PUSH(arena, *terms, value->strides.items[j]);
        }
    }
}

void code_list_terms(struct arena *arena, const struct code_module *module, id_list *terms) {
    list_terms(arena, module->arguments, terms);
    list_terms(arena, module->names, terms);
}

static code_value_list copy_values(tv_graph *graph, code_value_list values) {
    code_value_list copies = {0};
    for (uint32_t i = 0; i < values.count; i++) {
        const struct code_value *value = &values.items[i];
        struct code_value copy = {.name = graph_string(graph, value->name),
                                  .dtype = graph_string(graph, value->dtype),
                                  .expr = value->expr};
        for (uint32_t j = 0; j < value->sizes.count; j++) {
            VEC_PUSH(&graph->arena, copy.sizes, value->sizes.items[j]);
            VEC_PUSH(&graph->arena, copy.strides, value->strides.items[j]);
        }
        VEC_PUSH(&graph->arena, copies, copy);
    }
    return copies;
}

static __attribute__((noinline)) void add_copy(tv_graph *graph, const struct code_module *module) {
    struct code_module copy = {.text = arena_string(&graph->arena, module->text),
                               .stage = graph_string(graph, module->stage),
                               .arguments = copy_values(graph, module->arguments),
                               .names = copy_values(graph, module->names),
                               .vector_bytes = module->vector_bytes};
    for (uint32_t i = 0; i < module->buffers.count; i++) {
        struct code_buffer buffer = module->buffers.items[i];
        buffer.name = graph_string(graph, buffer.name);
        buffer.node = graph_string(graph, buffer.node);
        buffer.stack = graph_stack(graph, buffer.stack.frames, buffer.stack.depth);
        VEC_PUSH(&graph->arena, copy.buffers, buffer);
    }
    for (uint32_t i = 0; i < module->uses.count; i++)
        VEC_PUSH(&graph->arena, copy.uses, graph_string(graph, module->uses.items[i]));
    VEC_PUSH(&graph->arena, graph->code, copy);
}

tv_status graph_add_code(tv_graph *graph, const struct code_module *module) {
    GRAPH_ENTER(graph, tv_graph_status(graph));
    add_copy(graph, module);
    return TV_OK;
}
