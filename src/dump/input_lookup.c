#include "dump/input_lookup.h"

#include "dump/source.h"

#include <string.h>

struct part {
    struct source source;
    term_id term;
};

typedef VEC(struct part) part_list;

/* Every input of the owners that the name fits best. */
static part_list parts_named(struct arena *arena, const tv_graph *graph, struct source wanted) {
    part_list parts = {0};
    enum naming best = NAMED_AS_ARGUMENT;
    for (uint32_t i = 0; i < graph->inputs.count; i++) {
        const struct input *input = &graph->inputs.items[i];
        if (!input->source)
            continue;
        struct source source = source_parse(arena, input->source);
        enum naming naming = source_naming(source.owner, wanted.owner);
        if (naming > best || (source.role == SOURCE_SCALAR) != (wanted.role == SOURCE_SCALAR))
            continue;
        if (naming < best)
            parts.count = 0;
        best = naming;
        VEC_PUSH(arena, parts, (struct part){source, input->term});
    }
    return parts;
}

/* 0 if a dimension is missing, since the last ones may then be missing too. */
static long rank_of(struct arena *arena, const part_list *parts) {
    struct interner seen = {0};
    long rank = 0;
    for (uint32_t i = 0; i < parts->count; i++) {
        struct source source = parts->items[i].source;
        if (source.role == SOURCE_OFFSET)
            continue;
        intern(arena, &seen, &source.dimension, sizeof source.dimension);
        rank = source.dimension < rank ? rank : source.dimension + 1;
    }
    return seen.keys.count == rank ? rank : 0;
}

struct input_match input_lookup(struct arena *arena, const tv_graph *graph, const char *name) {
    struct input_match match = {0};
    struct source wanted = source_parse_typed(arena, name);
    part_list parts = parts_named(arena, graph, wanted);
    struct interner owners = {0};
    if (wanted.dimension < 0)
        wanted.dimension += rank_of(arena, &parts);
    for (uint32_t i = 0; i < parts.count; i++) {
        struct source source = parts.items[i].source;
        if (intern(arena, &owners, source.owner, strlen(source.owner)) == match.candidates.count)
            VEC_PUSH(arena, match.candidates, source.owner);
        if (source.role == wanted.role && source.dimension == wanted.dimension)
            match.term = parts.items[i].term;
    }
    if (match.candidates.count > 1)
        match.term = TERM_NONE;
    return match;
}
