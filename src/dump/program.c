#include "dump/program.h"

#include "json/writer.h"

#include <math.h>
#include <string.h>

enum { MAX_NODES = 10000000 };

int64_t node_id_of(const cJSON *value) {
    int64_t number = json_whole_number(value);
    return number < MAX_NODES ? number : -1;
}

/* 0 if the word is not there. */
static size_t index_of(const char *word, const char *const *words, size_t count) {
    for (size_t i = 0; word && i < count; i++)
        if (words[i] && strcmp(word, words[i]) == 0)
            return i;
    return 0;
}

static struct argument argument_of(struct arena *arena, const cJSON *value);

static argument_list arguments_of(struct arena *arena, const cJSON *listed) {
    argument_list arguments = {0};
    const cJSON *each;
    cJSON_ArrayForEach(each, listed) {
        struct argument argument = argument_of(arena, each);
        argument.name = each->string;
        VEC_PUSH(arena, arguments, argument);
    }
    return arguments;
}

/* The one member of an object, whose key says what the value is. */
static struct argument tagged_argument(struct arena *arena, const cJSON *tagged) {
    static const char *const tags[] = {
        [ARGUMENT_ELLIPSIS] = "ellipsis",    [ARGUMENT_NODE] = "node",
        [ARGUMENT_LONG_INTEGER] = "int",     [ARGUMENT_FLOAT] = "float",
        [ARGUMENT_TORCH_CONSTANT] = "torch", [ARGUMENT_DEVICE] = "device",
        [ARGUMENT_TUPLE] = "tuple",          [ARGUMENT_SLICE] = "slice",
        [ARGUMENT_COMPLEX] = "complex"};
    enum argument_kind kind = (enum argument_kind)index_of(tagged->string, tags, COUNT_OF(tags));
    bool has_items = kind >= ARGUMENT_LIST;
    if (has_items != (bool)cJSON_IsArray(tagged) ||
        (kind == ARGUMENT_NODE && node_id_of(tagged) < 0))
        return (struct argument){0};
    return (struct argument){.kind = kind,
                             .number = node_id_of(tagged),
                             .text = cJSON_GetStringValue(tagged),
                             .items = arguments_of(arena, has_items ? tagged : NULL)};
}

static struct argument argument_of(struct arena *arena, const cJSON *value) {
    if (cJSON_IsNull(value))
        return (struct argument){.kind = ARGUMENT_NONE};
    if (cJSON_IsBool(value))
        return (struct argument){.kind = ARGUMENT_FLAG, .number = cJSON_IsTrue(value)};
    if (cJSON_IsNumber(value) && fabs(value->valuedouble) < 1e15 &&
        value->valuedouble == floor(value->valuedouble))
        return (struct argument){.kind = ARGUMENT_INTEGER, .number = (int64_t)value->valuedouble};
    if (cJSON_IsString(value))
        return (struct argument){.kind = ARGUMENT_STRING, .text = value->valuestring};
    if (cJSON_IsArray(value))
        return (struct argument){.kind = ARGUMENT_LIST, .items = arguments_of(arena, value)};
    if (cJSON_IsObject(value) && value->child && !value->child->next)
        return tagged_argument(arena, value->child);
    return (struct argument){0};
}

static extent_list extents_of(struct arena *arena, const cJSON *listed) {
    extent_list extents = {0};
    const cJSON *each;
    cJSON_ArrayForEach(each, listed) {
        VEC_PUSH(arena, extents, json_whole_number(each));
    }
    return extents;
}

static struct shown_symbol symbol_of(const cJSON *stored) {
    static const char *const marks[] = {[MARK_DYNAMIC] = "dynamic", [MARK_UNBACKED] = "unbacked"};
    return (struct shown_symbol){
        .name = json_text_of(stored, "symbol"),
        .dimension = json_whole_number(json_member_of(stored, "dim")),
        .min = json_whole_number(json_member_of(stored, "min")),
        .max = json_whole_number(json_member_of(stored, "max")),
        .mark = (enum size_mark)index_of(json_text_of(stored, "mark"), marks, COUNT_OF(marks))};
}

static node_list nodes_of(struct arena *arena, const cJSON *owner);

static struct program_node node_of(struct arena *arena, const cJSON *stored) {
    static const char *const ops[] = {
        [NODE_TENSOR] = "tensor",       [NODE_NUMBER] = "number", [NODE_CONSTANT] = "constant",
        [NODE_CALL] = "call",           [NODE_METHOD] = "method", [NODE_GRAPH] = "graph",
        [NODE_PARAMETER] = "parameter", [NODE_OUTPUT] = "output"};
    struct program_node node = {
        .id = node_id_of(json_member_of(stored, "id")),
        .op = (enum node_op)index_of(json_text_of(stored, "op"), ops, COUNT_OF(ops)),
        .source = json_text_of(stored, "source"),
        .target = json_text_of(stored, "target"),
        .what = json_text_of(stored, "what"),
        .value = argument_of(arena, json_member_of(stored, "value")),
        .args = arguments_of(arena, json_member_of(stored, "args")),
        .kwargs = arguments_of(arena, json_member_of(stored, "kwargs")),
        .nodes = nodes_of(arena, stored),
        .sizes = extents_of(arena, json_member_of(stored, "sizes")),
        .strides = extents_of(arena, json_member_of(stored, "strides")),
        .offset = json_whole_number(json_member_of(stored, "offset")),
        .dtype = json_text_of(stored, "dtype"),
        .device = json_text_of(stored, "device"),
        .requires_grad = cJSON_IsTrue(json_member_of(stored, "requires_grad")),
        .is_leaf = !cJSON_IsFalse(json_member_of(stored, "leaf")),
    };
    const cJSON *each, *symbols = json_member_of(stored, "symbols");
    cJSON_ArrayForEach(each, symbols) {
        VEC_PUSH(arena, node.symbols, symbol_of(each));
    }
    return node;
}

static node_list nodes_of(struct arena *arena, const cJSON *owner) {
    node_list nodes = {0};
    const cJSON *listed = json_member_of(owner, "nodes");
    for (const cJSON *each = cJSON_IsArray(listed) ? listed->child : NULL; each; each = each->next)
        VEC_PUSH(arena, nodes, node_of(arena, each));
    return nodes;
}

struct program program_of(struct arena *arena, cJSON *stored) {
    const char *api = json_text_of(stored, "api");
    return (struct program){
        .backend = json_text_of(stored, "backend"),
        .is_export = api && strcmp(api, "export") == 0,
        .is_dynamic = cJSON_IsTrue(json_member_of(stored, "dynamic")),
        .is_fullgraph = cJSON_IsTrue(json_member_of(stored, "fullgraph")),
        .is_strict = cJSON_IsTrue(json_member_of(stored, "strict")),
        .has_grad = !cJSON_IsFalse(json_member_of(stored, "grad")),
        .autocast = arguments_of(arena, json_member_of(stored, "autocast")),
        .dynamo_settings = arguments_of(arena, json_member_of(stored, "dynamo")),
        .inductor_settings = arguments_of(arena, json_member_of(stored, "inductor")),
        .nodes = nodes_of(arena, stored),
        .stored = stored,
    };
}

static cJSON *output_node(struct arena *arena, int64_t result) {
    struct text text = {.arena = arena};
    json_begin(&text, NULL, '{');
    json_put_integer(&text, "id", result + 1);
    json_put_string(&text, "op", "output");
    json_begin(&text, "args", '[');
    json_begin(&text, NULL, '{');
    json_put_integer(&text, "node", result);
    json_end(&text, '}');
    json_end(&text, ']');
    json_end(&text, '}');
    return cJSON_Parse(text_string(&text));
}

void program_cut(struct arena *arena, struct program *program, const bool *kept, int64_t result) {
    cJSON *nodes = json_member_of(program->stored, "nodes");
    if (!cJSON_IsArray(nodes))
        return;
    for (cJSON *node = nodes->child, *next; node; node = next) {
        next = node->next;
        if (!*kept++)
            cJSON_Delete(cJSON_DetachItemViaPointer(nodes, node));
    }
    if (!cJSON_AddItemToArray(nodes, output_node(arena, result)))
        arena_fail(arena);
    program->nodes = nodes_of(arena, program->stored);
}
