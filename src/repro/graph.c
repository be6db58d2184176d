#include "repro/graph.h"

#include "dump/vocabulary.h"
#include "json/writer.h"

#include <inttypes.h>
#include <string.h>

static void refuse_malformed(struct graph_writer *w) {
    script_refuse(w->script, "the graph takes a value that a script cannot spell");
}

static void write_values(struct graph_writer *w, const argument_list *values, uint32_t first) {
    for (uint32_t i = first; i < values->count; i++) {
        script_put(w->script, "%s", i > first ? ", " : "");
        script_value(w, &values->items[i]);
    }
}

static void write_items(struct graph_writer *w, const struct argument *value) {
    bool is_list = value->kind == ARGUMENT_LIST;
    script_put(w->script, "%s",
               is_list                           ? "["
               : value->kind == ARGUMENT_SLICE   ? "slice("
               : value->kind == ARGUMENT_COMPLEX ? "complex("
                                                 : "(");
    write_values(w, &value->items, 0);
    script_put(w->script, "%s", is_list ? "]" : value->items.count == 1 ? ",)" : ")");
}

void script_value(struct graph_writer *w, const struct argument *value) {
    enum argument_kind kind = value->kind;
    const char *text = value->text;
    if (kind == ARGUMENT_NONE || kind == ARGUMENT_ELLIPSIS)
        script_put(w->script, "%s", kind == ARGUMENT_NONE ? "None" : "...");
    else if (kind == ARGUMENT_FLAG)
        script_put(w->script, "%s", value->number ? "True" : "False");
    else if (kind == ARGUMENT_INTEGER)
        script_put(w->script, "%" PRId64, value->number);
    else if (kind == ARGUMENT_NODE && id_set_has(&w->defined, (uint32_t)value->number))
        script_put(w->script, "v%" PRId64, value->number);
    else if (kind == ARGUMENT_STRING)
        json_quote(&w->script->text, text);
    else if ((kind == ARGUMENT_LONG_INTEGER || kind == ARGUMENT_FLOAT) &&
             is_number_text(text, kind == ARGUMENT_LONG_INTEGER))
        script_put(w->script, strchr(text, 'n') ? "float(\"%s\")" : "%s", text);
    else if (kind == ARGUMENT_TORCH_CONSTANT && is_torch_constant(text))
        script_put(w->script, "torch.%s", text);
    else if (kind == ARGUMENT_DEVICE && is_device(text))
        script_put(w->script, "torch.device(\"%s\")", text);
    else if (kind >= ARGUMENT_LIST)
        write_items(w, value);
    else
        refuse_malformed(w);
}

static void write_arguments(struct graph_writer *w, const struct program_node *node,
                            uint32_t first) {
    script_put(w->script, "(");
    write_values(w, &node->args, first);
    for (uint32_t i = 0; i < node->kwargs.count; i++) {
        const struct argument *each = &node->kwargs.items[i];
        script_put(w->script, "%s", i || first < node->args.count ? ", " : "");
        if (!is_identifier(each->name))
            refuse_malformed(w);
        else
            script_put(w->script, "%s=", each->name);
        script_value(w, each);
    }
    script_put(w->script, ")");
}

static const char *spelling_of(const char *target) {
    static const char builtins[] = "builtins.";
    if (is_among(target, "torch.ops.higher_order.tag_activation_checkpoint"))
        return "torch.utils.checkpoint.checkpoint"; /* the operator itself takes only FX graphs */
    return strncmp(target, builtins, strlen(builtins)) == 0 ? target + strlen(builtins) : target;
}

static void write_call(struct graph_writer *w, const struct program_node *node) {
    const char *target = node->target;
    const struct argument *args = node->args.items;
    bool is_method = node->op == NODE_METHOD;
    if (is_among(target, "builtins.getattr") && node->args.count > 1 &&
        args[1].kind == ARGUMENT_STRING && is_tensor_attribute(args[1].text)) {
        script_value(w, &args[0]);
        script_put(w->script, ".%s", args[1].text);
        return;
    }
    if (is_method ? !is_pure_method(target) || !node->args.count || args[0].kind != ARGUMENT_NODE
                  : !is_pure_function(target)) {
        script_refuse(w->script, "the graph calls %.100s, which is not one of PyTorch's operators",
                      target ? target : "nothing");
        return;
    }
    if (is_method)
        script_value(w, &args[0]);
    script_put(w->script, "%s%s", is_method ? "." : "", spelling_of(target));
    write_arguments(w, node, is_method);
    w->is_random |= strstr(target, "rand") || strstr(target, "drop") || strstr(target, "normal") ||
                    strstr(target, "bernoulli") || strstr(target, "uniform");
}

static int64_t define(struct graph_writer *w, const struct program_node *node) {
    int64_t id = node->id;
    if (id < 0 || !id_set_add(w->script->arena, &w->defined, (uint32_t)id))
        script_refuse(w->script, "a node of the graph has no number of its own");
    return id;
}

static bool is_input(const struct program_node *node) {
    return node->op == NODE_TENSOR || node->op == NODE_NUMBER;
}

static void write_return(struct graph_writer *w, const node_list *nodes, int indent) {
    const struct program_node *last = nodes->count ? &nodes->items[nodes->count - 1] : NULL;
    script_put(w->script, "%*sreturn ", indent, "");
    if (last && last->op == NODE_OUTPUT && last->args.count)
        script_value(w, &last->args.items[0]);
    else if (last && last->op == NODE_OUTPUT)
        refuse_malformed(w);
    else if (last && last->id >= 0) /* the trace stopped here */
        script_put(w->script, "v%" PRId64, last->id);
    script_put(w->script, "\n");
}

static void write_body(struct graph_writer *w, const node_list *nodes, int indent);

static void write_subgraph(struct graph_writer *w, const struct program_node *node, int indent) {
    const node_list *nodes = &node->nodes;
    script_put(w->script, "%*sdef v%" PRId64 "(", indent, "", define(w, node));
    for (uint32_t i = 0; i < nodes->count; i++) {
        const struct program_node *each = &nodes->items[i];
        if (each->op == NODE_PARAMETER)
            script_put(w->script, "%sv%" PRId64, i ? ", " : "", define(w, each));
    }
    script_put(w->script, "):\n");
    write_body(w, nodes, indent + 4);
    write_return(w, nodes, indent + 4);
}

static void write_body(struct graph_writer *w, const node_list *nodes, int indent) {
    for (uint32_t i = 0; i < nodes->count; i++) {
        const struct program_node *node = &nodes->items[i];
        enum node_op op = node->op;
        if (op == NODE_GRAPH) {
            write_subgraph(w, node, indent);
        } else if (op == NODE_CALL || op == NODE_METHOD || op == NODE_CONSTANT) {
            script_put(w->script, "%*sv%" PRId64 " = ", indent, "", node->id);
            if (op == NODE_CONSTANT)
                script_value(w, &node->value);
            else
                write_call(w, node);
            define(w, node);
            script_put(w->script, "\n");
        } else if (op == NODE_OPAQUE) {
            script_refuse(w->script, "the graph holds %.100s",
                          node->what ? node->what : "an unknown object");
        }
    }
}

/* The constants of a subgraph are inputs too. */
static void list_inputs(struct graph_writer *w, const node_list *nodes) {
    for (uint32_t i = 0; i < nodes->count; i++) {
        const struct program_node *node = &nodes->items[i];
        if (is_input(node)) {
            script_put(w->script, "%sv%" PRId64, w->inputs.count ? ", " : "", define(w, node));
            VEC_PUSH(w->script->arena, w->inputs, node);
        }
        list_inputs(w, &node->nodes);
    }
}

void script_graph_begin(struct graph_writer *w, const node_list *nodes) {
    if (!nodes->count)
        script_refuse(w->script, "the compile failed before there was anything in the graph");
    script_put(w->script, "\ndef program(");
    list_inputs(w, nodes);
    script_put(w->script, "):\n");
    write_body(w, nodes, 4);
}

void script_graph_return(struct graph_writer *w, const node_list *nodes) {
    write_return(w, nodes, 4);
}
