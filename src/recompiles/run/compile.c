#include "recompiles/run/compile.h"

#include "dump/claims.h"
#include "dump/dump.h"

struct compile *compile_read(struct arena *arena, const char *path, const char **error) {
    struct dump dump;
    if ((*error = dump_read(arena, path, DUMP_COMPILE, &dump)))
        return NULL;
    const char *id = dump.graph->description.id, *slash = strrchr(path, '/');
    const char *part = id ? strrchr(id, '/') : NULL;
    struct compile compile = {
        .path = path,
        .graph = dump.graph,
        .label = id      ? id
                 : slash ? slash + 1
                         : path,
        .is_late_part = dump.compile.is_backward || same_text(part, "/backward") ||
                        same_text(part, "/specialized"),
        .never_ran = (dump.graph->incomplete & TV_GUARDS) || dump.has_failed,
        .record = dump.compile,
    };
    return arena_copy(arena, &compile, sizeof compile);
}

uint32_t input_named(const tv_graph *graph, const char *name) {
    const struct input *input = graph_input(graph, names_find(&graph->names, name));
    return input && (same_text(input->source, name) || same_text(input->symbol, name))
               ? (uint32_t)(input - graph->inputs.items)
               : NO_INPUT;
}

uint32_t term_pins(const struct term_table *terms, term_id term) {
    struct node node = term_node(terms, term);
    for (int side = 0; node.op == OP_EQ && side < 2; side++)
        if (term_node(terms, node.arg[side]).op == OP_INPUT &&
            term_node(terms, node.arg[!side]).op == OP_CONSTANT)
            return term_node(terms, node.arg[side]).arg[0];
    return NO_INPUT;
}

uint32_t guard_pins(const struct compile *compile, const struct guard *guard) {
    return term_pins(&compile->graph->terms, guard->term);
}

bool is_static_size(const struct compile *compile, const struct guard *guard) {
    uint32_t input = guard_pins(compile, guard);
    return input != NO_INPUT && !compile_input(compile, input)->symbol;
}

bool guard_mentions(const struct guard *guard, uint32_t input) {
    for (uint32_t i = 0; i < guard->inputs.count; i++)
        if (guard->inputs.items[i] == input)
            return true;
    return false;
}

const char *text_for(const text_list *list, const char *source) {
    for (uint32_t i = 0; i < list->count; i++)
        if (same_text(list->items[i].source, source))
            return list->items[i].text;
    return NULL;
}

bool step_is_binding(const tv_graph *graph, const struct step *step) {
    const struct input *input = graph_input(graph, step->expr);
    return input && (step->kind ? claim_role(step->kind) == CLAIM_BINDS : !input->symbol);
}

struct indexer {
    struct arena *arena, scratch;
    struct compile *compile;
    struct term_walk walk;
    struct id_set added;
};

static void add_conjuncts(struct indexer *x, struct guard guard) {
    const tv_graph *graph = x->compile->graph;
    struct node node = term_node(&graph->terms, guard.term);
    if (!id_set_add(&x->scratch, &x->added, guard.term))
        return;
    if (node.op == OP_AND) {
        for (int side = 0; side < 2; side++) {
            guard.term = node.arg[side];
            add_conjuncts(x, guard);
        }
        return;
    }
    term_walk_reset(&x->walk);
    term_walk_add(&x->scratch, &x->walk, &graph->terms, guard.term);
    id_list_sort(&x->walk.inputs);
    for (uint32_t i = 0; i < x->walk.inputs.count; i++) {
        const struct input *input = &graph->inputs.items[x->walk.inputs.items[i]];
        if (!guard_is_checked(&guard) && !input->source && !input->hint)
            return; /* about data, which the caller does not choose by its sizes */
    }
    guard.inputs.count = guard.inputs.capacity = x->walk.inputs.count;
    guard.inputs.items = arena_alloc(x->arena, (guard.inputs.count + 1) * sizeof(uint32_t));
    for (uint32_t i = 0; i < guard.inputs.count; i++)
        guard.inputs.items[i] = x->walk.inputs.items[i];
    VEC_PUSH(x->arena, x->compile->guards, guard);
}

/* A specialised integer becomes an input with a guard, like a static size. */
static void add_constants(struct arena *arena, tv_graph *graph, const value_list *constants) {
    for (uint32_t i = 0; i < constants->count; i++) {
        struct named_value constant = constants->items[i];
        if (names_find(&graph->names, constant.source))
            continue;
        tv_expr input = tv_input_named(graph, constant.source, NULL, TV_INT);
        tv_expr value = term_constant(&graph->terms, constant.value);
        tv_input_set_hint(graph, input, value);
        tv_condition guard = {.expr = tv_expr_binary(graph, input, "==", value)};
        if (tv_graph_condition(graph, TV_GUARD, &guard) != TV_OK)
            arena_fail(arena); /* the reader has ruled out any other error */
    }
}

static void index_inputs(struct indexer *x) {
    struct compile *compile = x->compile;
    const tv_graph *graph = compile->graph;
    struct input_links *links = compile->links =
        arena_alloc(x->arena, (graph->inputs.count + 1) * sizeof *links);
    struct interner owners = {0};
    VEC(id_list *) by_owner = {0};
    for (uint32_t i = 0; i < graph->inputs.count; i++) {
        const char *owner = compile->sources[i].owner;
        uint32_t id = intern(&x->scratch, &owners, owner, strlen(owner));
        if (id >= by_owner.count)
            VEC_PUSH(&x->scratch, by_owner, arena_alloc(x->arena, sizeof(id_list)));
        VEC_PUSH(x->arena, *by_owner.items[id], i);
        links[i].siblings = by_owner.items[id];
    }
    for (uint32_t i = 0; i < compile->guards.count; i++)
        for (uint32_t j = 0; j < compile->guards.items[i].inputs.count; j++)
            VEC_PUSH(x->arena, links[compile->guards.items[i].inputs.items[j]].guards, i);
    for (uint32_t i = graph->steps.count; i-- > 0;) {
        const struct step *step = &graph->steps.items[i];
        if (step_is_binding(graph, step))
            links[graph_input(graph, step->expr) - graph->inputs.items].binding = step;
    }
}

void compile_index(struct arena *arena, struct compile *compile) {
    tv_graph *graph = compile->graph;
    uint32_t own_conditions = graph->conditions.count;
    graph->arena.escape = arena->escape; /* the analysis adds terms outside the recorder's API */
    add_constants(arena, graph, &compile->record.constants);
    struct indexer x = {.arena = arena, .scratch.escape = arena->escape, .compile = compile};
    compile->sources = arena_alloc(arena, (graph->inputs.count + 1) * sizeof *compile->sources);
    for (int checked = 1; checked >= 0; checked--)
        for (uint32_t i = 0; i < graph->conditions.count; i++) {
            const struct condition *each = &graph->conditions.items[i];
            if (condition_is_enforced(each) && (each->role == TV_GUARD) == checked)
                add_conjuncts(&x, (struct guard){.term = each->term,
                                                 .condition = each,
                                                 .from_constants = i >= own_conditions});
        }
    for (uint32_t i = 0; i < graph->inputs.count; i++) {
        const struct input *input = &graph->inputs.items[i];
        compile->sources[i] = source_parse(arena, input_key(input));
        const term_id bounds[] = {term_make(&graph->terms, OP_LE, input->min, input->term, 0),
                                  term_make(&graph->terms, OP_LE, input->term, input->max, 0)};
        for (size_t j = 0; j < COUNT_OF(bounds); j++)
            if (bounds[j])
                add_conjuncts(&x, (struct guard){.term = bounds[j]});
    }
    index_inputs(&x);
    arena_clear(&x.scratch);
}
