#include "kernels/addresses.h"

#include "expr/eval.h"
#include "kernels/read.h"

#include <stdlib.h>

enum { MAX_ITERATIONS = 1 << 22 };

struct run {
    struct formulas f;
    struct evaluator evaluator;
    struct value *values;
    context_list path;
    struct touched touched;
    size_t iterations;
};

static bool is_known(struct run *r, term_id term) {
    id_list inputs = formula_inputs(&r->f, term, ROLE_INPUT | ROLE_UNKNOWN | ROLE_DATA);
    for (uint32_t i = 0; i < inputs.count; i++)
        if (!r->f.graph->inputs.items[inputs.items[i]].hint)
            return false;
    return true;
}

static int64_t integer_of(struct run *r, term_id term) {
    struct outcome outcome = evaluate(&r->evaluator, term);
    bool is_small = outcome.status == OUTCOME_EXACT && value_is_integer(outcome.value) &&
                    int_bit_length(outcome.value.num) < 62;
    r->touched.is_listed &= is_small;
    return is_small ? int_small_value(outcome.value.num) : 0;
}

static void iterate(struct run *r, uint32_t depth) {
    r->touched.is_listed &= ++r->iterations <= MAX_ITERATIONS;
    if (depth == r->path.count) {
        VEC_PUSH(r->f.arena, r->touched.elements, integer_of(r, r->touched.access->value.machine));
        return;
    }
    const struct context *at = r->path.items[depth];
    if (!at->loop) {
        if (at->kind == CONDITION_ASSERT || integer_of(r, at->condition.machine))
            iterate(r, depth + 1);
        return;
    }
    int64_t end = integer_of(r, at->loop->end.machine), step = integer_of(r, at->loop->step);
    for (int64_t i = integer_of(r, at->loop->first.machine); i < end && r->touched.is_listed;
         i += step) {
        r->values[formula_node(&r->f, at->loop->counter).arg[0]] = value_int(int_small(i));
        evaluator_reset(&r->evaluator, r->values);
        iterate(r, depth + 1);
    }
}

static int by_value(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static void run_access(struct run *r, const struct effect *access) {
    struct touched *touched = &r->touched;
    r->path = context_path(r->f.arena, NULL,
                           access->with_discarded ? access->with_discarded : access->context);
    r->iterations = touched->elements.count = 0;
    touched->access = access;
    touched->is_listed = is_known(r, access->value.machine) && is_known(r, access->limit);
    for (uint32_t i = 0; i < r->path.count; i++) {
        const struct context *at = r->path.items[i];
        touched->is_listed &=
            at->loop ? is_known(r, at->loop->first.machine) && is_known(r, at->loop->end.machine)
                     : at->kind == CONDITION_ASSERT || is_known(r, at->condition.machine);
    }
    touched->extent = integer_of(r, access->limit);
    if (touched->is_listed)
        iterate(r, 0);
    if (touched->elements.count)
        qsort(touched->elements.items, touched->elements.count, sizeof(int64_t), by_value);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < touched->elements.count; i++)
        if (!kept || touched->elements.items[kept - 1] != touched->elements.items[i])
            touched->elements.items[kept++] = touched->elements.items[i];
    touched->elements.count = kept;
}

void list_addresses(struct arena *arena, const tv_graph *graph, int64_t block,
                    void (*receive)(const struct touched *touched, void *context), void *context) {
    struct run r = {0};
    struct effects effects = {0};
    tv_graph *terms = tv_graph_create();
    if (tv_graph_status(terms) != TV_OK)
        arena_fail(arena);
    terms->arena.escape = arena->escape;
    formulas_init(&r.f, arena, terms);
    read_generated_code(&r.f, graph, &effects);
    r.values = arena_alloc(arena, terms->inputs.count * sizeof *r.values);
    for (uint32_t i = 0; i < terms->inputs.count; i++) {
        term_id hint = terms->inputs.items[i].hint;
        r.values[i] =
            hint ? term_value(&terms->terms, hint)
                 : value_int(int_small(r.f.input_roles.items[i] == ROLE_BLOCK ? block : 0));
    }
    evaluator_init(&r.evaluator, arena, &terms->terms);
    evaluator_reset(&r.evaluator, r.values);
    for (uint32_t i = 0; i < effects.list.count; i++) {
        const struct effect *effect = effects.list.items[i];
        if (effect->kind <= EFFECT_UPDATE && !effect->is_external && !effect->storage->is_scratch) {
            run_access(&r, effect);
            receive(&r.touched, context);
        }
    }
    evaluator_destroy(&r.evaluator);
    tv_graph_destroy(terms);
}
