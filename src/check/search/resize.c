#include "check/search/resize.h"

#include "check/search/corners.h"

#include <stdlib.h>
#include <string.h>

enum { NEARBY = 64 };
static const int64_t LARGEST = INT64_C(1) << 31;

bool is_corner_input(const struct input *input) {
    return input->source && input->hint && input->kind == VALUE_INT;
}

int64_t resizer_value(const struct resizer *r, uint32_t input) {
    integer number = r->trial.values[input].num;
    bool fits = int_is_small(number) && llabs(int_small_value(number)) < LARGEST;
    return fits ? int_small_value(number) : int_sign(number) * LARGEST;
}

void resizer_return(struct resizer *r, const struct value *values) {
    for (uint32_t i = 0; i < r->trial.graph->inputs.count; i++)
        trial_set(&r->trial, i, values[i]);
    trial_keep(&r->trial);
}

static bool keeps_dropped_guards(struct resizer *r) {
    for (uint32_t i = 0; i < r->dropped_guards.count; i++)
        if (!outcome_is_true(trial_evaluate(&r->trial, r->dropped_guards.items[i])))
            return false;
    return true;
}

static bool accepts(struct resizer *r, uint32_t input, int64_t value) {
    trial_set(&r->trial, input, value_int(int_small(value)));
    return trial_settle(&r->trial) && keeps_dropped_guards(r);
}

bool resizer_move(struct resizer *r, uint32_t input, int64_t first, int64_t last) {
    for (int64_t value = first; value <= last; value++) {
        bool is_accepted = accepts(r, input, value);
        (is_accepted ? trial_keep : trial_undo)(&r->trial);
        if (is_accepted)
            return true;
    }
    return false;
}

/* Whether the input can take `value` while every size stays. */
static bool move_alone(struct resizer *r, uint32_t input, int64_t value) {
    for (uint32_t i = 0; i < r->extents.count; i++)
        trial_set(&r->trial, r->extents.items[i], r->trial.values[r->extents.items[i]]);
    return resizer_move(r, input, value, value);
}

bool resizer_fit_strides(struct resizer *r, int64_t gap) {
    for (int checks_only = 0; checks_only < 2; checks_only++) {
        int64_t span = 1;
        for (uint32_t i = 0; i < r->axes.count; i++) {
            struct axis axis = r->axes.items[i];
            span = i && r->axes.items[i - 1].tensor == axis.tensor ? span : 1;
            int64_t size = resizer_value(r, axis.size);
            if (!checks_only && !move_alone(r, axis.stride, span + gap))
                (void)(move_alone(r, axis.stride, span) || move_alone(r, axis.stride, span + 1));
            int64_t stride = resizer_value(r, axis.stride);
            if (size > 1 && ((checks_only && stride < span) || stride < 0 || span >= LARGEST))
                return false;
            span += size > 1 ? (size - 1) * stride : 0;
        }
    }
    return true;
}

static bool can_change(struct resizer *r, uint32_t input) {
    int64_t traced = resizer_value(r, input);
    bool can = false;
    for (int64_t step = 1; step <= NEARBY + 2 && !can; step++) {
        int64_t value = step <= NEARBY       ? traced + (step % 2 ? step + 1 : -step) / 2
                        : step == NEARBY + 1 ? 2 * traced
                                             : traced / 2;
        can = value != traced && accepts(r, input, value);
        trial_undo(&r->trial);
    }
    return can;
}

static int by_place(const void *left, const void *right) {
    const struct axis *a = left, *b = right;
    if (a->tensor != b->tensor)
        return a->tensor < b->tensor ? -1 : 1;
    if (a->traced_stride != b->traced_stride)
        return a->traced_stride < b->traced_stride ? -1 : 1;
    return a->size > b->size ? -1 : 1;
}

static void add_axis(struct resizer *r, struct interner *tensors, uint32_t size,
                     struct source source) {
    const tv_graph *graph = r->trial.graph;
    struct arena *arena = r->trial.arena;
    term_id term = names_find(
        &graph->names, text_print(arena, "%s.stride()[%ld]", source.owner, source.dimension));
    const struct input *stride = term ? graph_input(graph, term) : NULL;
    if (!stride || !is_corner_input(stride))
        return;
    struct axis axis = {intern(arena, tensors, source.owner, strlen(source.owner)), size,
                        .stride = (uint32_t)(stride - graph->inputs.items)};
    axis.traced_stride = resizer_value(r, axis.stride);
    VEC_PUSH(arena, r->axes, axis);
}

static void drop_overlapping_axes(struct resizer *r) {
    uint32_t kept = 0, tensor = UINT32_MAX;
    int64_t span = 1;
    for (uint32_t i = 0; i < r->axes.count; i++) {
        struct axis axis = r->axes.items[i];
        int64_t size = resizer_value(r, axis.size);
        span = axis.tensor == tensor ? span : 1;
        tensor = axis.tensor;
        if (axis.traced_stride < span || span >= LARGEST || size < 1)
            continue;
        span += (size - 1) * axis.traced_stride;
        r->axes.items[kept++] = axis;
    }
    r->axes.count = kept;
}

void resizer_init(struct resizer *r, struct arena *arena, const tv_graph *graph) {
    *r = (struct resizer){0};
    trial_init(&r->trial, arena, graph);
    r->traced = arena_copy(arena, r->trial.values, graph->inputs.count * sizeof *r->traced);
    for (uint32_t i = 0; i < graph->conditions.count; i++) {
        const struct condition *each = &graph->conditions.items[i];
        if (!condition_is_enforced(each) && outcome_is_true(trial_evaluate(&r->trial, each->term)))
            VEC_PUSH(arena, r->dropped_guards, each->term);
    }
    struct interner tensors = {0};
    for (uint32_t i = 0; i < graph->inputs.count; i++) {
        const struct input *input = &graph->inputs.items[i];
        /* A size that is declared as 2 * n moves only with n. */
        if (!input->source && input->hint && input->kind == VALUE_INT && can_change(r, i))
            VEC_PUSH(arena, r->extents, i);
        if (!is_corner_input(input))
            continue;
        struct source source = source_parse(arena, input->source);
        if (source.role == SOURCE_SIZE && !source.of_base)
            add_axis(r, &tensors, i, source);
        if (source.role == SOURCE_OFFSET)
            VEC_PUSH(arena, r->offsets, i);
        else if (!source_is_layout(source) && can_change(r, i))
            VEC_PUSH(arena, r->extents, i);
    }
    if (r->axes.count)
        qsort(r->axes.items, r->axes.count, sizeof *r->axes.items, by_place);
    drop_overlapping_axes(r);
}
