#include "failures/program_slice.h"

#include <string.h>

static void list_references(struct arena *arena, const argument_list *arguments, id_list *ids) {
    for (uint32_t i = 0; i < arguments->count; i++) {
        if (arguments->items[i].kind == ARGUMENT_NODE)
            VEC_PUSH(arena, *ids, (uint32_t)arguments->items[i].number);
        list_references(arena, &arguments->items[i].items, ids);
    }
}

/* The nodes that this one is computed from. */
static void list_operands(struct arena *arena, const struct program_node *node, id_list *ids) {
    struct argument value = node->value;
    list_references(arena, &(argument_list){&value, 1, 1}, ids);
    list_references(arena, &node->args, ids);
    list_references(arena, &node->kwargs, ids);
    for (uint32_t i = 0; i < node->nodes.count; i++)
        list_operands(arena, &node->nodes.items[i], ids);
}

static bool has_any(const struct id_set *needed, const id_list *ids) {
    for (uint32_t i = 0; i < ids->count; i++)
        if (id_set_has(needed, ids->items[i]))
            return true;
    return false;
}

static bool gives_asked_symbol(const tv_graph *question, const struct program_node *node) {
    for (uint32_t i = 0; question && i < node->symbols.count; i++)
        if (node->symbols.items[i].name &&
            names_find(&question->names, node->symbols.items[i].name))
            return true;
    return false;
}

/* A check or a change of mode bears on all that follows, and a change in place on its tensor. */
static bool has_effect(const struct id_set *needed, const struct program_node *node,
                       const id_list *operands) {
    static const char *const lasting[] = {"_check", "_assert",  "constrain",
                                          "_set_",  "autocast", "_functorch"};
    const char *target = node->target;
    if (!target || !*target)
        return false;
    for (size_t i = 0; i < COUNT_OF(lasting); i++)
        if (strstr(target, lasting[i]))
            return true;
    bool in_place = target[strlen(target) - 1] == '_' || strstr(target, "_.") ||
                    strstr(target, "operator.i") || strstr(target, "setitem");
    return in_place && has_any(needed, operands);
}

void slice_program(struct arena *arena, struct dump *dump, int64_t last) {
    if (last < 0 || !dump->program)
        return;
    const node_list *nodes = &dump->program->nodes;
    bool *kept = arena_alloc(arena, (nodes->count + 1) * sizeof *kept);
    struct id_set needed = {0};
    id_list operands = {0};
    id_set_add(arena, &needed, (uint32_t)last);
    for (uint32_t i = nodes->count; i-- > 0;) {
        const struct program_node *node = &nodes->items[i];
        operands.count = 0;
        list_operands(arena, node, &operands);
        kept[i] = node->id <= last && ((node->id >= 0 && id_set_has(&needed, (uint32_t)node->id)) ||
                                       has_effect(&needed, node, &operands) ||
                                       gives_asked_symbol(dump->question, node));
        for (uint32_t j = 0; kept[i] && j < operands.count; j++)
            id_set_add(arena, &needed, operands.items[j]);
    }
    program_cut(arena, dump->program, kept, last);
}
