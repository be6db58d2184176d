#include "recompiles/cover/chart.h"

enum { MAX_CHARTS = 6, MAX_GRAPHS = 64, LEAST_END = 64, FARTHEST_THRESHOLD = 1 << 24 };

struct extent {
    bool varies, was_zero, is_drawn;
    term_id traced; /* the first graph's value, in merged terms */
    int64_t largest;
};

static void reach(struct extent *extent, struct value value, int64_t limit) {
    if (value.kind != VALUE_INT || !int_is_small(value.num))
        return;
    int64_t number = int_small_value(value.num);
    if (number > extent->largest && number <= limit)
        extent->largest = number;
}

/* The traced values and the constants in the guards say how far the picture should go. */
static void measure(struct analysis *a, const struct merged_graphs *merged,
                    const struct member_graph *member, struct extent *extents) {
    const struct compile *compile = member->compile;
    const struct term_table *terms = &compile->graph->terms;
    for (uint32_t i = 0; i < compile->graph->inputs.count; i++) {
        const struct input *input = compile_input(compile, i);
        struct source source = compile->sources[i];
        struct extent *extent = &extents[member->inputs[i]];
        if (!input->hint || input->kind != VALUE_INT || source.of_base ||
            merged->graph->inputs.items[member->inputs[i]].kind != VALUE_INT ||
            (source.role != SOURCE_SIZE && source.role != SOURCE_SCALAR))
            continue;
        term_id traced = term_constant(&merged->graph->terms, term_value(terms, input->hint));
        extent->traced = extent->traced ? extent->traced : traced;
        extent->varies |= input->symbol || extent->traced != traced;
        extent->was_zero |= traced == term_integer(&merged->graph->terms, 0);
        reach(extent, term_value(terms, input->hint), OPEN_END);
    }
    for (uint32_t i = 0; i < compile->guards.count; i++) {
        const struct guard *guard = &compile->guards.items[i];
        if (analysis_inputs(a, terms, guard->term)->count != 1)
            continue;
        for (uint32_t j = 0; j < a->walk.terms.count; j++)
            if (term_node(terms, a->walk.terms.items[j]).op == OP_CONSTANT)
                reach(&extents[member->inputs[guard->inputs.items[0]]],
                      term_value(terms, a->walk.terms.items[j]), FARTHEST_THRESHOLD);
    }
}

static struct chart draw(struct analysis *a, const struct merged_graphs *merged,
                         const struct scenario *scenario) {
    struct axis axis = scenario->axes.items[0];
    struct chart chart = {arena_string(a->arena, graph_input_key(merged->graph, axis.input)),
                          .span = axis.span, .traced = scenario->traced.items[0],
                          .roles = scenario->roles};
    struct space space;
    space_init(&space, a, &merged->graph->terms, merged->graph->inputs.count, scenario->axes);
    formula_id rejected = FORMULA_TRUE;
    for (uint32_t i = scenario->pool.count; i-- > 0;) {
        struct entry_test test = entry_test_of(&space, merged, scenario, scenario->pool.items[i]);
        struct chart_row row = {test.member->compile, size_set_of(&space, test.accepts, 0)};
        if (row.accepted.segments.count || row.accepted.is_partial)
            VEC_PUSH(a->arena, chart.rows, row);
        rejected = formula_and(&space, rejected, formula_not(&space, test.accepts));
    }
    chart.gaps = size_set_of(&space, rejected, 0);
    space_destroy(&space);
    return chart;
}

static uint32_t new_rows(const struct chart *chart, const chart_list *shown, uint32_t first) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < chart->rows.count; i++) {
        bool is_new = true;
        for (uint32_t j = first; j < shown->count; j++)
            for (uint32_t k = 0; k < shown->items[j].rows.count; k++)
                is_new &= shown->items[j].rows.items[k].compile != chart->rows.items[i].compile;
        count += is_new;
    }
    return count;
}

/* Each traced call gives a picture of the input. Keeps the fewest that show every graph. */
static void keep_telling(struct arena *arena, const chart_list *drawn, chart_list *shown) {
    for (uint32_t first = shown->count;;) {
        const struct chart *best = NULL;
        for (uint32_t i = 0, most = 0; i < drawn->count; i++)
            if (new_rows(&drawn->items[i], shown, first) > most) {
                best = &drawn->items[i];
                most = new_rows(best, shown, first);
            }
        if (!best)
            return;
        VEC_PUSH(arena, *shown, *best);
    }
}

/* A size that follows the chart's would give the same picture. */
static void note_followers(struct arena *arena, const struct merged_graphs *merged,
                           struct chart *chart, struct extent *extents) {
    for (uint32_t i = 0; i < merged->graph->inputs.count; i++)
        if (extents[i].varies && chart->roles[i] == INPUT_FOLLOWS) {
            extents[i].is_drawn = true;
            VEC_PUSH(arena, chart->followers,
                     arena_string(arena, graph_input_key(merged->graph, i)));
        }
}

chart_list charts_of(struct analysis *a, const struct function *function, uint32_t *left_out) {
    chart_list charts = {0};
    *left_out = function->compiles.count > MAX_GRAPHS;
    if (*left_out)
        return charts;
    struct merged_graphs merged = merge_graphs(a->arena, &function->compiles, false);
    uint32_t count = merged.graph->inputs.count;
    struct extent *extents = arena_alloc(a->arena, (count + 1) * sizeof *extents);
    for (uint32_t i = 0; i < merged.members.count; i++)
        measure(a, &merged, &merged.members.items[i], extents);
    for (uint32_t i = 0; i < count; i++) {
        if (!extents[i].varies || extents[i].is_drawn)
            continue;
        struct axis axis = {i, {!extents[i].was_zero, LEAST_END}};
        while (axis.span.high < 2 * extents[i].largest)
            axis.span.high *= 2;
        scenario_list scenarios =
            scenarios_of(a, &merged, &(axis_list){&axis, 1, 1}, &(id_list){0});
        chart_list drawn = {0};
        for (uint32_t j = 0; j < scenarios.count; j++) {
            if (scenarios.items[j].unasked.count ||
                input_named(scenarios.items[j].traced.items[0]->graph,
                            graph_input_key(merged.graph, i)) == NO_INPUT)
                continue;
            if (charts.count >= MAX_CHARTS || scenarios.items[j].axes.count > 1 ||
                !analysis_has_time(a))
                ++*left_out;
            else
                VEC_PUSH(a->arena, drawn, draw(a, &merged, &scenarios.items[j]));
        }
        uint32_t first = charts.count;
        keep_telling(a->arena, &drawn, &charts);
        for (uint32_t j = first; j < charts.count; j++)
            note_followers(a->arena, &merged, &charts.items[j], extents);
    }
    merged_graphs_destroy(&merged);
    return charts;
}
