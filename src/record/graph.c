#include "record/graph.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *tv_version(void) {
    return TV_VERSION;
}

void tv_string_free(char *string) {
    free(string);
}

static tv_status initialise(tv_graph *graph) {
    GRAPH_ENTER(graph, TV_NO_MEMORY);
    graph->arena.escape = &graph->escape;
    terms_init(&graph->terms, &graph->arena);
    parser_init(&graph->parser, &graph->terms, &graph->names);
    return TV_OK;
}

tv_graph *tv_graph_create(void) {
    tv_graph *graph = calloc(1, sizeof *graph);
    if (initialise(graph) == TV_OK)
        return graph;
    tv_graph_destroy(graph);
    return NULL;
}

void tv_graph_destroy(tv_graph *graph) {
    if (!graph)
        return;
    terms_destroy(&graph->terms);
    arena_clear(&graph->arena);
    free(graph);
}

tv_status tv_graph_status(const tv_graph *graph) {
    return graph ? graph->status : TV_NO_MEMORY;
}

const char *tv_graph_error(const tv_graph *graph) {
    return !graph ? "out of memory" : graph->status == TV_OK ? NULL : graph->error;
}

tv_status graph_fail(tv_graph *graph, tv_status status, const char *format, ...) {
    if (graph->status == TV_OK) {
        graph->status = status;
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(graph->error, sizeof graph->error, format, arguments);
        va_end(arguments);
    }
    return graph->status;
}

bool graph_owns(tv_graph *graph, tv_expr expr) {
    if (expr != TERM_NONE && expr < terms_count(&graph->terms) &&
        term_node(&graph->terms, expr).op != OP_ARGUMENTS)
        return true;
    graph_fail(graph, TV_INVALID, "%u is not an expression of this graph", expr);
    return false;
}

static const void *shared_copy(tv_graph *graph, struct interner *interner, const void *bytes,
                               size_t size) {
    uint32_t id = intern(&graph->arena, interner, bytes, size);
    return interner->keys.items[id].bytes;
}

/* Inlined after a setjmp, it makes GCC warn that its argument may be clobbered. */
__attribute__((noinline)) const char *graph_string(tv_graph *graph, const char *string) {
    return string ? shared_copy(graph, &graph->strings, string, strlen(string) + 1) : NULL;
}

bool is_usable_name(const char *name) {
    return name && name[strspn(name, "0123456789.+-~() \t\r\n")] && !is_keyword(name) &&
           !strchr(" \t\r\n", *name);
}

const char *graph_add_name(tv_graph *graph, const char *name, term_id term) {
    if (!is_usable_name(name))
        graph_fail(graph, TV_INVALID, "\"%.100s\" cannot be used as a name", name ? name : "");
    else if (names_find(&graph->names, name))
        graph_fail(graph, TV_INVALID, "the name %.200s is declared twice", name);
    else
        names_add(&graph->arena, &graph->names, name, term);
    return arena_string(&graph->arena, name);
}

tv_status tv_graph_describe(tv_graph *graph, const tv_description *description) {
    GRAPH_ENTER(graph, tv_graph_status(graph));
    graph->description = (tv_description){.producer = graph_string(graph, description->producer),
                                          .name = graph_string(graph, description->name),
                                          .id = graph_string(graph, description->id),
                                          .file = graph_string(graph, description->file),
                                          .line = description->line};
    return TV_OK;
}

tv_status tv_graph_define(tv_graph *graph, const char *name, tv_expr value) {
    GRAPH_ENTER(graph, tv_graph_status(graph));
    if (graph_owns(graph, value))
        VEC_PUSH(&graph->arena, graph->definitions,
                 (struct definition){graph_add_name(graph, name, value), value});
    return graph->status;
}

struct stack graph_stack(tv_graph *graph, const tv_frame *frames, size_t depth) {
    if (!depth)
        return (struct stack){0};
    graph->frame_buffer.count = 0;
    VEC_EXTEND(&graph->arena, graph->frame_buffer, depth); /* zeroes the padding, for hashing */
    tv_frame *copy = graph->frame_buffer.items;
    for (size_t i = 0; i < depth; i++) {
        copy[i].file = graph_string(graph, frames[i].file);
        copy[i].line = frames[i].line;
        copy[i].function = graph_string(graph, frames[i].function);
        copy[i].code = graph_string(graph, frames[i].code);
    }
    return (struct stack){shared_copy(graph, &graph->lists, copy, depth * sizeof *copy), depth};
}

tv_status tv_graph_step(tv_graph *graph, const tv_step *step) {
    GRAPH_ENTER(graph, tv_graph_status(graph));
    bool owned = graph_owns(graph, step->expr) && graph_owns(graph, step->compiled);
    for (size_t i = 0; owned && i < step->given_count; i++)
        owned = graph_owns(graph, step->given[i]);
    if (!owned)
        return graph->status;
    uint32_t given =
        intern(&graph->arena, &graph->lists, step->given, step->given_count * sizeof *step->given);
    const term_id *conditions = graph->lists.keys.items[given].bytes;
    VEC_PUSH(&graph->arena, graph->steps,
             (struct step){.expr = step->expr,
                           .compiled = step->compiled,
                           .given = conditions,
                           .given_list = given,
                           .given_count = (uint32_t)step->given_count,
                           .internal = step->internal || step->given_count > 0,
                           .check = step->check,
                           .node = graph_string(graph, step->node),
                           .stage = graph_string(graph, step->stage),
                           .kind = graph_string(graph, step->kind),
                           .stack = graph_stack(graph, step->stack, step->stack_depth)});
    return TV_OK;
}

tv_status tv_graph_condition(tv_graph *graph, tv_role role, const tv_condition *condition) {
    GRAPH_ENTER(graph, tv_graph_status(graph));
    if ((unsigned)role >= ROLE_COUNT)
        return graph_fail(graph, TV_INVALID, "%d is not a role", (int)role);
    if (graph_owns(graph, condition->expr))
        VEC_PUSH(&graph->arena, graph->conditions,
                 (struct condition){
                     .role = role,
                     .term = condition->expr,
                     .reason = graph_string(graph, condition->reason),
                     .node = graph_string(graph, condition->node),
                     .stack = graph_stack(graph, condition->stack, condition->stack_depth)});
    return graph->status;
}

tv_status tv_graph_skip(tv_graph *graph, const char *reason, size_t count) {
    GRAPH_ENTER(graph, tv_graph_status(graph));
    struct skip skip = {graph_string(graph, reason ? reason : "no reason given"), count};
    uint32_t entries = graph->skipped.count;
    if (entries && graph->skipped.items[entries - 1].reason == skip.reason)
        graph->skipped.items[entries - 1].count += count;
    else if (count)
        VEC_PUSH(&graph->arena, graph->skipped, skip);
    return TV_OK;
}

tv_status tv_graph_mark_incomplete(tv_graph *graph, tv_part part) {
    GRAPH_ENTER(graph, tv_graph_status(graph));
    if (part != TV_STEPS && part != TV_GUARDS)
        return graph_fail(graph, TV_INVALID, "%d is not a part of a graph", (int)part);
    graph->incomplete |= part;
    return TV_OK;
}

tv_status graph_add_gap(tv_graph *graph, const char *what, const char *why) {
    GRAPH_ENTER(graph, tv_graph_status(graph));
    struct unrecorded gap = {graph_string(graph, what), graph_string(graph, why)};
    VEC_PUSH(&graph->arena, graph->gaps, gap);
    return TV_OK;
}

tv_status graph_add_premise(tv_graph *graph, const char *premise) {
    GRAPH_ENTER(graph, tv_graph_status(graph));
    const char *kept = graph_string(graph, premise);
    VEC_PUSH(&graph->arena, graph->premises, kept);
    return TV_OK;
}

tv_status graph_mark_unchecked(tv_graph *graph, const char *reason) {
    GRAPH_ENTER(graph, tv_graph_status(graph));
    graph->unchecked = graph_string(graph, reason);
    graph->incomplete |= TV_STEPS;
    return TV_OK;
}

size_t graph_skipped_count(const tv_graph *graph) {
    size_t count = 0;
    for (uint32_t i = 0; i < graph->skipped.count; i++)
        count += graph->skipped.items[i].count;
    return count;
}

void graph_walk_step(struct arena *arena, struct term_walk *walk, const tv_graph *graph,
                     const struct step *step) {
    term_walk_add(arena, walk, &graph->terms, step->expr);
    term_walk_add(arena, walk, &graph->terms, step->compiled);
    for (uint32_t i = 0; i < step->given_count; i++)
        term_walk_add(arena, walk, &graph->terms, step->given[i]);
}

void graph_link_conditions(struct arena *arena, struct links *links, const tv_graph *graph) {
    struct term_walk walk = {0};
    for (uint32_t i = 0; i < graph->conditions.count; i++) {
        term_walk_reset(&walk);
        if (condition_is_enforced(&graph->conditions.items[i]))
            term_walk_add(arena, &walk, &graph->terms, graph->conditions.items[i].term);
        links_add(arena, links, &walk.inputs);
    }
}

static const struct paired_run *copy_run(tv_graph *graph, const struct paired_run *run) {
    if (!run)
        return NULL;
    struct paired_run *copy = arena_copy(&graph->arena, run, sizeof *run);
    const char **texts[] = {&copy->name, &copy->eager, &copy->compiled,       &copy->first_wrong,
                            &copy->node, &copy->stage, &copy->custom_operator};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = graph_string(graph, *texts[i]);
    copy->stack = graph_stack(graph, run->stack.frames, run->stack.depth);
    memset(&copy->model, 0, sizeof copy->model);
    for (uint32_t i = 0; i < run->model.count; i++) {
        struct named_number each = run->model.items[i];
        each.source = graph_string(graph, each.source);
        VEC_PUSH(&graph->arena, copy->model, each);
    }
    return copy;
}

tv_status graph_observe(tv_graph *graph, const struct observation *observation) {
    GRAPH_ENTER(graph, tv_graph_status(graph));
    graph->observation =
        (struct observation){.calls = observation->calls,
                             .has_gradients = observation->has_gradients,
                             .has_rest = observation->has_rest,
                             .difference = copy_run(graph, observation->difference),
                             .counterexample = copy_run(graph, observation->counterexample)};
    for (uint32_t i = 0; i < observation->further.count; i++)
        VEC_PUSH(&graph->arena, graph->observation.further,
                 copy_run(graph, observation->further.items[i]));
    for (uint32_t i = 0; i < observation->left_out.count; i++) {
        struct skip each = observation->left_out.items[i];
        each.reason = graph_string(graph, each.reason);
        VEC_PUSH(&graph->arena, graph->observation.left_out, each);
    }
    return TV_OK;
}
