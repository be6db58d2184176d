#include "dump/code.h"

#include "dump/stack.h"
#include "json/writer.h"

struct code_reader {
    struct json_reader *json;
    tv_graph *graph;
};

static term_id read_term(const struct code_reader *reader, const cJSON *text, const char *field) {
    if (!cJSON_IsString(text))
        return json_fail(reader->json, field, "expected an expression, in a string");
    term_id term =
        reader->json->failed ? TERM_NONE : tv_expr_parse(reader->graph, text->valuestring);
    if (reader->graph->status == TV_NO_MEMORY)
        arena_fail(reader->json->arena);
    if (reader->graph->status != TV_OK)
        json_fail(reader->json, field, "%s", reader->graph->error);
    return term;
}

static id_list read_terms(const struct code_reader *reader, const cJSON *object, const char *key) {
    id_list terms = {0};
    const cJSON *list = json_array(reader->json, object, key), *each;
    cJSON_ArrayForEach(each, list) {
        VEC_PUSH(reader->json->arena, terms, read_term(reader, each, key));
    }
    return terms;
}

static code_value_list read_values(const struct code_reader *reader, const cJSON *module,
                                   const char *key) {
    struct json_reader *json = reader->json;
    code_value_list values = {0};
    const cJSON *list = json_array(json, module, key), *each;
    json->list = key;
    cJSON_ArrayForEach(each, list) {
        json->inner = values.count;
        if (!json_expect_object(json, each))
            break;
        const cJSON *expr = json_field(each, "expr");
        struct code_value value = {.name = json_required_string(json, each, "name")};
        value.dtype = json_string(json, each, "dtype");
        value.expr = expr ? read_term(reader, expr, "expr") : TERM_NONE;
        value.sizes = read_terms(reader, each, "sizes");
        value.strides = read_terms(reader, each, "strides");
        if (value.sizes.count != value.strides.count)
            json_fail(json, "strides", "expected as many as there are sizes");
        VEC_PUSH(json->arena, values, value);
    }
    json->list = NULL;
    return values;
}

static void read_buffers(struct json_reader *json, const cJSON *entry, struct code_module *module) {
    const cJSON *list = json_array(json, entry, "buffers"), *each;
    cJSON_ArrayForEach(each, list) {
        json->list = "buffers";
        json->inner = module->buffers.count;
        if (!json_expect_object(json, each))
            break;
        struct code_buffer buffer = {.name = json_required_string(json, each, "name")};
        buffer.node = json_string(json, each, "node");
        buffer.is_uninitialised = json_flag(json, each, "uninitialised");
        buffer.stack = stack_read(json, each, &(frame_list){0});
        VEC_PUSH(json->arena, module->buffers, buffer);
    }
    json->list = NULL;
}

static void read_module(void *context, const cJSON *entry) {
    const struct code_reader *reader = context;
    struct json_reader *json = reader->json;
    if (!json_expect_object(json, entry))
        return;
    struct code_module module = {.text = json_required_string(json, entry, "text")};
    module.stage = json_string(json, entry, "stage");
    module.vector_bytes = json_count(json, entry, "vector_bytes");
    module.arguments = read_values(reader, entry, "arguments");
    module.names = read_values(reader, entry, "names");
    read_buffers(json, entry, &module);
    const cJSON *uses = json_array(json, entry, "uses"), *each;
    cJSON_ArrayForEach(each, uses) {
        if (cJSON_IsString(each))
            VEC_PUSH(json->arena, module.uses, each->valuestring);
        else
            json_fail(json, "uses", "expected strings");
    }
    if (!json->failed && graph_add_code(reader->graph, &module) != TV_OK)
        arena_fail(json->arena);
}

void code_read(struct json_reader *json, tv_graph *graph) {
    json_each(json, CODE_KEY, read_module, &(struct code_reader){json, graph});
}

static void write_term(struct text *out, const char *key, const struct printer *printer,
                       term_id term) {
    struct text text = {.arena = out->arena};
    print_term(printer, &text, term);
    json_put_string(out, key, text_string(&text));
}

static void write_terms(struct text *out, const char *key, const struct printer *printer,
                        id_list terms) {
    json_begin(out, key, '[');
    for (uint32_t i = 0; i < terms.count; i++)
        write_term(out, NULL, printer, terms.items[i]);
    json_end(out, ']');
}

static void write_values(struct text *out, const char *key, const struct printer *printer,
                         code_value_list values) {
    json_new_line(out, 3);
    json_begin(out, key, '[');
    for (uint32_t i = 0; i < values.count; i++) {
        const struct code_value *value = &values.items[i];
        json_begin(out, NULL, '{');
        json_put_string(out, "name", value->name);
        if (value->expr)
            write_term(out, "expr", printer, value->expr);
        if (value->dtype) {
            json_put_string(out, "dtype", value->dtype);
            write_terms(out, "sizes", printer, value->sizes);
            write_terms(out, "strides", printer, value->strides);
        }
        json_end(out, '}');
    }
    json_end(out, ']');
}

static void write_buffers(struct text *out, const struct code_module *module) {
    json_new_line(out, 3);
    json_begin(out, "buffers", '[');
    for (uint32_t i = 0; i < module->buffers.count; i++) {
        const struct code_buffer *buffer = &module->buffers.items[i];
        json_begin(out, NULL, '{');
        json_put_string(out, "name", buffer->name);
        json_put_optional(out, "node", buffer->node);
        if (buffer->is_uninitialised)
            json_put_flag(out, "uninitialised", true);
        stack_write(out, buffer->stack);
        json_end(out, '}');
    }
    json_end(out, ']');
}

void code_write(struct text *out, const tv_graph *graph, const struct printer *printer) {
    if (!graph->code.count)
        return;
    json_new_line(out, 1);
    json_begin(out, CODE_KEY, '[');
    for (uint32_t i = 0; i < graph->code.count; i++) {
        const struct code_module *module = &graph->code.items[i];
        json_new_line(out, 2);
        json_begin(out, NULL, '{');
        json_put_optional(out, "stage", module->stage);
        json_put_integer(out, "vector_bytes", module->vector_bytes);
        json_begin(out, "uses", '[');
        for (uint32_t j = 0; j < module->uses.count; j++)
            json_put_string(out, NULL, module->uses.items[j]);
        json_end(out, ']');
        write_values(out, "arguments", printer, module->arguments);
        write_values(out, "names", printer, module->names);
        write_buffers(out, module);
        json_new_line(out, 3);
        json_put_string(out, "text", module->text);
        json_end(out, '}');
    }
    json_end(out, ']');
}
