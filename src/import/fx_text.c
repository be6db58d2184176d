#include "import/fx_text.h"

#include "base/intern.h"
#include "dump/compile_record.h"
#include "import/python_text.h"

#include <ctype.h>
#include <sha2.h>
#include <string.h>

/* `name: "type" = value;  used = None`, in which only the name is certain. */
static struct fx_node node_of(struct arena *arena, const char *text) {
    const char *at = end_of_word(text);
    struct fx_node node = {copy_between(arena, text, at), .type = ""};
    if (starts_with(at, ": \"")) {
        node.type = text_before(arena, at + strlen(": \""), "\"");
        at = end_of_group(at + strlen(": "));
    }
    node.value = starts_with(at, " = ") ? text_before(arena, at + strlen(" = "), ";  ") : NULL;
    return node;
}

struct fx_graph fx_graph_read(struct arena *arena, const char *text) {
    struct fx_graph graph = {0};
    const char *comment = NULL;
    bool has_signature = false;
    for (const char *line; (line = take_line(arena, &text));) {
        line += strspn(line, " ");
        struct fx_node node = node_of(arena, line);
        if (*line == '#') {
            comment = line;
        } else if (starts_with(line, "def forward(")) {
            /* A long signature may go on over several lines. */
            const char *start = strchr(line, '(');
            struct text signature = {.arena = arena};
            for (text_append(&signature, start);
                 !ends_with(text_string(&signature), ":") && (line = take_line(arena, &text));)
                text_append(&signature, line);
            string_list parameters = items_of(arena, text_string(&signature));
            for (uint32_t i = 1; i < parameters.count; i++)
                VEC_PUSH(arena, graph.nodes, node_of(arena, parameters.items[i]));
            graph.parameter_count = has_signature ? graph.parameter_count : graph.nodes.count;
            has_signature = true;
        } else if (starts_with(line, "return ")) {
            VEC_PUSH(arena, graph.nodes, (struct fx_node){"", "", line + strlen("return "), NULL});
        } else if (node.value) {
            node.comment = comment;
            VEC_PUSH(arena, graph.nodes, node);
        }
    }
    return graph;
}

static bool is_symbol(const char *word, const char *end) {
    size_t letters = strspn(word, "suzf");
    return letters && word + letters < end &&
           word + letters + strspn(word + letters, "0123456789") == end;
}

/* Nodes and symbols are numbered as they come, or with `is_rough` left out, as numbers are. */
static void append_nameless(struct text *out, struct interner *names, const char *text,
                            bool is_rough) {
    for (const char *at = text, *end; *at; at = end) {
        end = is_word_byte(*at) ? end_of_word(at) : at + 1;
        uint32_t id = 0;
        bool is_attribute = at > text && at[-1] == '.';
        bool is_name =
            !is_attribute && *end != '(' &&
            (is_symbol(at, end) || interner_find(names, at, (size_t)(end - at)) != NOT_INTERNED);
        if (is_name)
            id = intern(out->arena, names, at, (size_t)(end - at));
        if (is_rough && (is_name || isdigit((unsigned char)*at)))
            text_append(out, "_");
        else if (is_name)
            text_format(out, "%%%u", id);
        else
            text_append_bytes(out, at, (size_t)(end - at));
    }
}

static const char *hash_of(struct arena *arena, const struct fx_graph *graph, bool is_rough) {
    struct text all = {.arena = arena};
    struct interner names = {0};
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        const struct fx_node *node = &graph->nodes.items[i];
        bool is_tensor = *node->type && !starts_with(node->type, "Sym(");
        if (node->value && (is_tensor || !is_rough)) {
            append_nameless(&all, &names, node->value, is_rough);
            text_append(&all, "\n");
        }
        intern(arena, &names, node->name, strlen(node->name));
    }
    char digest[SHA256_DIGEST_STRING_LENGTH];
    return text_print(arena, LOG_FINGERPRINT "%.16s",
                      SHA256Data((const uint8_t *)text_string(&all), all.length, digest));
}

const char *fx_fingerprint(struct arena *arena, const struct fx_graph *graph) {
    return hash_of(arena, graph, false);
}

const char *fx_operations(struct arena *arena, const struct fx_graph *graph) {
    return hash_of(arena, graph, true);
}
