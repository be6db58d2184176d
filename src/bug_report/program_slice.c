#include "bug_report/program_slice.h"

#include "bug_report/vocabulary.h"

#include <string.h>

struct slicer {
    struct arena *arena;
    const tv_graph *question;
    struct id_set kept;
};

static bool has(const struct id_set *set, const cJSON *node) {
    int64_t id = node_number(member(node, "id"));
    return id >= 0 && id_set_has(set, (uint32_t)id);
}

/* Adds the nodes that `value` refers to. */
static void add_references(struct arena *arena, struct id_set *set, const cJSON *value) {
    if (is_among(value->string, "node") && node_number(value) >= 0)
        id_set_add(arena, set, (uint32_t)node_number(value));
    for (const cJSON *each = value->child; each; each = each->next)
        add_references(arena, set, each);
}

static bool refers_to(const struct id_set *set, const cJSON *value) {
    bool found = is_among(value->string, "node") && node_number(value) >= 0 &&
                 id_set_has(set, (uint32_t)node_number(value));
    for (const cJSON *each = value->child; each && !found; each = each->next)
        found = refers_to(set, each);
    return found;
}

static bool gives_asked_symbol(const tv_graph *question, const cJSON *node) {
    const cJSON *each;
    cJSON_ArrayForEach(each, member(node, "symbols")) {
        const char *symbol = member_text(each, "symbol");
        if (question && symbol && names_find(&question->names, symbol))
            return true;
    }
    return false;
}

/* A check or a change of mode bears on all that follows, and a change in place on its tensor. */
static bool has_effect(const struct slicer *s, const cJSON *node) {
    static const char *const lasting[] = {"_check", "_assert",  "constrain",
                                          "_set_",  "autocast", "_functorch"};
    const char *target = member_text(node, "target");
    if (!target || !*target)
        return false;
    for (size_t i = 0; i < COUNT_OF(lasting); i++)
        if (strstr(target, lasting[i]))
            return true;
    bool in_place = target[strlen(target) - 1] == '_' || strstr(target, "_.") ||
                    strstr(target, "operator.i") || strstr(target, "setitem");
    return in_place && refers_to(&s->kept, node);
}

static void end_with(struct arena *arena, cJSON *nodes, int64_t id) {
    struct text text = {.arena = arena};
    text_format(&text, "{\"id\": %lld, \"op\": \"output\", \"args\": [{\"node\": %lld}]}",
                (long long)id + 1, (long long)id);
    if (!cJSON_AddItemToArray(nodes, cJSON_Parse(text_string(&text))))
        arena_fail(arena);
}

void slice_program(struct arena *arena, struct evidence *evidence) {
    const cJSON *at = member(evidence->failure, "at");
    int64_t last = node_number(at ? at : member(evidence->failure, "tested"));
    cJSON *nodes = member(evidence->program, "nodes"), *node;
    if (last < 0 || !cJSON_IsArray(nodes))
        return;
    struct slicer s = {.arena = arena, .question = evidence->question};
    VEC(cJSON *) listed = {0};
    cJSON_ArrayForEach(node, nodes) {
        VEC_PUSH(arena, listed, node);
    }
    id_set_add(arena, &s.kept, (uint32_t)last);
    for (uint32_t i = listed.count; i-- > 0;) {
        node = listed.items[i];
        int64_t id = node_number(member(node, "id"));
        if (id <= last &&
            (has(&s.kept, node) || has_effect(&s, node) || gives_asked_symbol(s.question, node)))
            add_references(arena, &s.kept, node);
        else
            cJSON_Delete(cJSON_DetachItemViaPointer(nodes, node));
    }
    end_with(arena, nodes, last);
}
