#include "bug_report/script_graph.h"

#include "bug_report/vocabulary.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static void refuse_malformed(struct graph_writer *w) {
    script_refuse(w->script, "the graph takes a value that a script cannot spell");
}

static void write_values(struct graph_writer *w, const cJSON *first, const char *between) {
    for (const cJSON *each = first; each; each = each->next) {
        script_value(w, each);
        script_put(w->script, "%s", each->next ? between : "");
    }
}

static void write_tagged_list(struct graph_writer *w, const cJSON *tagged) {
    if (is_among(tagged->string, "slice complex"))
        script_put(w->script, "%s", tagged->string);
    else if (!is_among(tagged->string, "tuple"))
        refuse_malformed(w);
    script_put(w->script, "(");
    write_values(w, tagged->child, ", ");
    script_put(w->script, "%s)", tagged->child && !tagged->child->next ? "," : "");
}

/* An object of one member, whose key says what the value is. */
static void write_tagged(struct graph_writer *w, const cJSON *tagged) {
    const char *tag = tagged->string, *text = cJSON_GetStringValue(tagged);
    int64_t node = is_among(tag, "node") ? node_number(tagged) : -1;
    if (node >= 0 && id_set_has(&w->defined, (uint32_t)node))
        script_put(w->script, "v%" PRId64, node);
    else if (cJSON_IsArray(tagged))
        write_tagged_list(w, tagged);
    else if (is_among(tag, "int float") && is_number_text(text, *tag == 'i'))
        script_put(w->script, strchr(text, 'n') ? "float(\"%s\")" : "%s", text);
    else if (is_among(tag, "torch") && is_torch_constant(text))
        script_put(w->script, "torch.%s", text);
    else if (is_among(tag, "device") && is_device(text))
        script_put(w->script, "torch.device(\"%s\")", text);
    else if (is_among(tag, "ellipsis"))
        script_put(w->script, "...");
    else
        refuse_malformed(w);
}

void script_value(struct graph_writer *w, const cJSON *value) {
    if (cJSON_IsNull(value) || cJSON_IsBool(value)) {
        script_put(w->script, "%s",
                   cJSON_IsNull(value)   ? "None"
                   : cJSON_IsTrue(value) ? "True"
                                         : "False");
    } else if (cJSON_IsNumber(value) && fabs(value->valuedouble) < 1e15 &&
               value->valuedouble == floor(value->valuedouble)) {
        script_put(w->script, "%" PRId64, (int64_t)value->valuedouble);
    } else if (cJSON_IsString(value)) {
        text_append_json(&w->script->text, value->valuestring); /* a Python literal too */
    } else if (cJSON_IsArray(value)) {
        script_put(w->script, "[");
        write_values(w, value->child, ", ");
        script_put(w->script, "]");
    } else if (cJSON_IsObject(value) && value->child && !value->child->next) {
        write_tagged(w, value->child);
    } else {
        refuse_malformed(w);
    }
}

static void write_arguments(struct graph_writer *w, const cJSON *first, const cJSON *keywords) {
    script_put(w->script, "(");
    write_values(w, first, ", ");
    for (const cJSON *each = keywords ? keywords->child : NULL; each; each = each->next) {
        script_put(w->script, "%s", first || each != keywords->child ? ", " : "");
        if (!is_identifier(each->string))
            refuse_malformed(w);
        else
            script_put(w->script, "%s=", each->string);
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

static void write_call(struct graph_writer *w, const cJSON *node) {
    const char *target = member_text(node, "target");
    const cJSON *first = cJSON_GetArrayItem(member(node, "args"), 0);
    bool is_method = member_is(node, "op", "method");
    if (is_among(target, "builtins.getattr") && first &&
        is_tensor_attribute(cJSON_GetStringValue(first->next))) {
        script_value(w, first);
        script_put(w->script, ".%s", first->next->valuestring);
        return;
    }
    if (is_method ? !is_pure_method(target) || !first || !member(first, "node")
                  : !is_pure_function(target)) {
        script_refuse(w->script, "the graph calls %.100s, which is not one of PyTorch's operators",
                      target ? target : "nothing");
        return;
    }
    if (is_method)
        script_value(w, first);
    script_put(w->script, "%s%s", is_method ? "." : "", spelling_of(target));
    write_arguments(w, is_method ? first->next : first, member(node, "kwargs"));
    w->is_random |= strstr(target, "rand") || strstr(target, "drop") || strstr(target, "normal") ||
                    strstr(target, "bernoulli") || strstr(target, "uniform");
}

static int64_t define(struct graph_writer *w, const cJSON *node) {
    int64_t id = node_number(member(node, "id"));
    if (id < 0 || !id_set_add(w->script->arena, &w->defined, (uint32_t)id))
        script_refuse(w->script, "a node of the graph has no number of its own");
    return id;
}

static bool is_input(const cJSON *node) {
    return is_among(member_text(node, "op"), "tensor number");
}

static void write_return(struct graph_writer *w, const cJSON *nodes, int indent) {
    const cJSON *last = cJSON_GetArrayItem(nodes, cJSON_GetArraySize(nodes) - 1);
    script_put(w->script, "%*sreturn ", indent, "");
    if (member_is(last, "op", "output"))
        script_value(w, cJSON_GetArrayItem(member(last, "args"), 0));
    else if (node_number(member(last, "id")) >= 0) /* the trace stopped here */
        script_put(w->script, "v%" PRId64, node_number(member(last, "id")));
    script_put(w->script, "\n");
}

static void write_body(struct graph_writer *w, const cJSON *nodes, int indent);

static void write_subgraph(struct graph_writer *w, const cJSON *node, int indent) {
    const cJSON *nodes = member(node, "nodes"), *each;
    script_put(w->script, "%*sdef v%" PRId64 "(", indent, "", define(w, node));
    cJSON_ArrayForEach(each, nodes) {
        if (member_is(each, "op", "parameter"))
            script_put(w->script, "%sv%" PRId64, each == nodes->child ? "" : ", ", define(w, each));
    }
    script_put(w->script, "):\n");
    write_body(w, nodes, indent + 4);
    write_return(w, nodes, indent + 4);
}

static void write_body(struct graph_writer *w, const cJSON *nodes, int indent) {
    const cJSON *node;
    cJSON_ArrayForEach(node, nodes) {
        const char *op = member_text(node, "op"), *what = member_text(node, "what");
        if (is_among(op, "graph")) {
            write_subgraph(w, node, indent);
        } else if (is_among(op, "call method constant")) {
            script_put(w->script, "%*sv%" PRId64 " = ", indent, "",
                       node_number(member(node, "id")));
            if (is_among(op, "constant"))
                script_value(w, member(node, "value"));
            else
                write_call(w, node);
            define(w, node);
            script_put(w->script, "\n");
        } else if (!is_input(node) && !is_among(op, "parameter output")) {
            script_refuse(w->script, "the graph holds %.100s", what ? what : "an unknown object");
        }
    }
}

/* The constants of a subgraph are inputs too. */
static void list_inputs(struct graph_writer *w, const cJSON *nodes) {
    const cJSON *node;
    cJSON_ArrayForEach(node, nodes) {
        if (is_input(node)) {
            script_put(w->script, "%sv%" PRId64, w->inputs.count ? ", " : "", define(w, node));
            VEC_PUSH(w->script->arena, w->inputs, node);
        }
        list_inputs(w, member(node, "nodes"));
    }
}

void script_graph_begin(struct graph_writer *w, const cJSON *nodes) {
    if (!cJSON_IsArray(nodes) || !nodes->child)
        script_refuse(w->script, "the compile failed before there was anything in the graph");
    script_put(w->script, "\ndef program(");
    list_inputs(w, nodes);
    script_put(w->script, "):\n");
    write_body(w, nodes, 4);
}

void script_graph_return(struct graph_writer *w, const cJSON *nodes) {
    write_return(w, nodes, 4);
}
