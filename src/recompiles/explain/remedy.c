#include "recompiles/explain/remedy.h"

#include "recompiles/cover/kinds.h"
#include "recompiles/run/other_guards.h"

/* Each graph is held against this many others, which keeps the work linear. */
enum { NEIGHBOURS = 16, MOST_RANGES = 3 };

static bool is_size(const struct compile *compile, uint32_t input) {
    return !source_is_layout(compile->sources[input]) &&
           compile_input(compile, input)->kind == VALUE_INT && compile_input(compile, input)->hint;
}

/* A static graph has no input for a view's base or offset, so guards on those are passed over. */
static bool supersedes(struct analysis *a, const struct compile *later,
                       const struct compile *earlier, const value_list *earlier_call) {
    struct call call = call_with(a->arena, later, earlier_call, false);
    bool frees_a_size = false;
    for (uint32_t i = 0; i < later->graph->inputs.count; i++) {
        uint32_t before = input_named(earlier->graph, input_key(compile_input(later, i)));
        frees_a_size |= is_size(later, i) && compile_input(later, i)->symbol &&
                        before != NO_INPUT && !compile_input(earlier, before)->symbol;
    }
    for (uint32_t i = 0; frees_a_size && i < later->guards.count; i++) {
        const struct guard *guard = &later->guards.items[i];
        if (call_knows(&call, &guard->inputs) && !call_passes(a, &call, guard->term))
            return false;
    }
    return frees_a_size && !later->never_ran;
}

static bool has_coincidence(struct analysis *a, const struct compile *compile,
                            const struct compile *other) {
    struct arena scratch = {.escape = a->arena->escape};
    value_list values = traced_values(&scratch, other);
    struct call call = call_with(&scratch, compile, &values, false);
    id_list first_with = {0}; /* by traced value, one more than the input */
    bool found = false;
    for (uint32_t i = 0; i < compile->graph->inputs.count && !found; i++) {
        term_id hint = compile_input(compile, i)->hint;
        if (compile->sources[i].role != SOURCE_SIZE || !is_size(compile, i) || !call.known[i] ||
            int_is(term_value(&compile->graph->terms, hint).num, 1))
            continue;
        uint32_t *first = VEC_AT(&scratch, first_with, hint);
        *first = *first ? *first : i + 1;
        found = values_differ(call.values[i], call.values[*first - 1]);
    }
    arena_clear(&scratch);
    return found;
}

static void weigh_static_graphs(struct analysis *a, struct remedy *remedy,
                                const compile_list *compiles) {
    for (uint32_t i = 0; i < compiles->count; i++) {
        const struct compile *compile = compiles->items[i];
        bool is_automatic = same_text(compile->record.dynamism, "automatic"), is_spared = false;
        value_list call = traced_values(a->arena, compile);
        for (uint32_t j = i + 1; j < compiles->count && j <= i + NEIGHBOURS; j++) {
            if (!passes_other_guards(compiles, i, j))
                continue;
            is_spared =
                is_spared || (is_automatic && supersedes(a, compiles->items[j], compile, &call));
            remedy->has_coincidences =
                remedy->has_coincidences || has_coincidence(a, compile, compiles->items[j]);
        }
        remedy->superseded += is_spared;
    }
}

static void note_costliest(const struct cause_group **costliest, const struct cause_group *next) {
    if (!*costliest || next->seconds > (*costliest)->seconds)
        *costliest = next;
}

static bool has_graph_per_value(const struct cause_group *group) {
    return group->cause == CAUSE_FIXED && group->recompiles.count > 1;
}

static void weigh_group(struct remedy *remedy, const struct cause_group *group) {
    uint32_t count = group->recompiles.count;
    const struct compile *first = group->recompiles.items[0].compile;
    if (group->cause == CAUSE_STATIC && same_text(first->record.dynamism, "static")) {
        remedy->static_by_option += count;
    } else if (group->cause == CAUSE_DUCK) {
        remedy->by_duck_sizing += count;
    } else if (group->cause == CAUSE_LAYOUT) {
        remedy->by_layout += count;
        note_costliest(&remedy->layout, group);
    } else if (has_graph_per_value(group)) {
        remedy->by_fixed_size += count;
        note_costliest(&remedy->fixed_size, group);
    }
}

static bool is_comparable(const struct merged_graphs *merged, uint32_t base, uint32_t other,
                          uint32_t input) {
    return traced_size(merged, other, input) >= 0 &&
           passes_other_guards(&merged->compiles, base, other) &&
           !is_other_kind_of_call(merged, other, input);
}

static bool move_together(const struct merged_graphs *merged, uint32_t base, uint32_t a,
                          uint32_t b) {
    int64_t gap = traced_size(merged, base, a) - traced_size(merged, base, b);
    for (uint32_t i = 0; i < merged->members.count && i <= base + NEIGHBOURS; i++)
        if (is_comparable(merged, base, i, a) && is_comparable(merged, base, i, b) &&
            traced_size(merged, i, a) - traced_size(merged, i, b) != gap)
            return false;
    return true;
}

/* Of a function that a library calls, only the first tensor is likely to be the user's. */
static void find_ranges(struct arena *arena, struct remedy *remedy,
                        const struct merged_graphs *merged, uint32_t base) {
    const struct member_graph *member = &merged->members.items[base];
    const struct compile *compile = member->compile;
    uint32_t chosen[MOST_RANGES], count = 0;
    for (uint32_t i = 0; i < compile->graph->inputs.count && count < MOST_RANGES; i++) {
        if (!is_size(compile, i) ||
            (count && compile->record.called_by != CALLED_BY_PROGRAM &&
             strcmp(compile->sources[i].owner, compile->sources[chosen[0]].owner) != 0))
            continue;
        struct span span = {INT64_MAX, 0};
        for (uint32_t j = 0; j < merged->members.count && j <= base + NEIGHBOURS; j++)
            if (is_comparable(merged, base, j, member->inputs[i]))
                span_include(&span, traced_size(merged, j, member->inputs[i]));
        bool is_new = span.low < span.high;
        for (uint32_t j = 0; is_new && j < count; j++)
            is_new = strcmp(compile->sources[i].owner, compile->sources[chosen[j]].owner) == 0 ||
                     !move_together(merged, base, member->inputs[i], member->inputs[chosen[j]]);
        if (!is_new)
            continue;
        chosen[count++] = i;
        VEC_PUSH(arena, remedy->ranges,
                 (struct seen_range){input_key(compile_input(compile, i)), span});
    }
}

static void choose_ranges(struct arena *arena, struct remedy *remedy,
                          const struct function *function) {
    if (remedy->ranges.count || function->compiles.count < 2 ||
        function->compiles.items[0]->record.called_by == CALLED_BY_GRAPH)
        return;
    struct merged_graphs merged = merge_graphs(arena, &function->compiles, false);
    for (uint32_t i = 0; i < merged.members.count && i < NEIGHBOURS && !remedy->ranges.count; i++)
        find_ranges(arena, remedy, &merged, i);
    merged_graphs_destroy(&merged);
    remedy->outermost = function;
}

enum fit { FIT_NONE, FIT_MAY_LEAD_TO_IT, FIT_NEEDS_IT };

static enum fit fit_for_warm_up(const struct function_causes *causes) {
    enum fit fit = FIT_MAY_LEAD_TO_IT;
    for (uint32_t i = 0; i < causes->groups.count; i++) {
        const struct cause_group *group = &causes->groups.items[i];
        if (has_graph_per_value(group))
            return FIT_NONE;
        if (!cause_is_avoidable(group->cause) || group->cause == CAUSE_ZERO_ONE)
            fit = FIT_NEEDS_IT;
    }
    return fit;
}

static void note_breaks(struct arena *arena, struct remedy *remedy, struct interner *lines,
                        const struct function_causes *causes) {
    const compile_list *compiles = &causes->function->compiles;
    if (compiles->items[0]->record.called_by == CALLED_BY_GRAPH) {
        remedy->pieces++;
        remedy->piece_recompiles += causes->recompiles;
    }
    for (uint32_t i = 0; i < compiles->count; i++) {
        const struct compile_record *record = &compiles->items[i]->record;
        if (!record->break_reason || !record->break_frame.file)
            continue;
        const char *line =
            text_print(arena, "%s:%d", record->break_frame.file, record->break_frame.line);
        if (intern(arena, lines, line, strlen(line)) == remedy->breaks.count)
            VEC_PUSH(arena, remedy->breaks, compiles->items[i]);
    }
}

void explain_remedy(struct analysis *a, struct explanation *e) {
    struct remedy remedy = {0};
    struct interner lines = {0};
    for (uint32_t i = 0; i < e->functions.count && e->recompiles; i++) {
        const struct function_causes *causes = &e->functions.items[i];
        weigh_static_graphs(a, &remedy, &causes->function->compiles);
        for (uint32_t j = 0; j < causes->groups.count; j++)
            weigh_group(&remedy, &causes->groups.items[j]);
        note_breaks(a->arena, &remedy, &lines, causes);
    }
    for (int fit = FIT_NEEDS_IT; fit > FIT_NONE; fit--)
        for (uint32_t i = 0; i < e->functions.count; i++)
            if ((int)fit_for_warm_up(&e->functions.items[i]) == fit)
                choose_ranges(a->arena, &remedy, e->functions.items[i].function);
    uint32_t ended = remedy.superseded + remedy.static_by_option + remedy.by_duck_sizing +
                     remedy.by_layout + remedy.by_fixed_size;
    remedy.needed = e->recompiles > ended ? e->recompiles - ended : 0;
    e->remedy = arena_copy(a->arena, &remedy, sizeof remedy);
}
