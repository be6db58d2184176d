/* How each input of a site's graphs follows the named sizes. */
#include "recompiles/plan/sites.h"

#include <stdlib.h>

#define ABSENT INT64_MIN

enum { FEWEST_POINTS = 3 };

struct column {
    struct source source;
    int64_t *values; /* by the site's entries */
    bool is_settled;
};

struct table {
    struct site_map *map;
    struct fitter *fitter;
    struct site *site;
    struct arena *scratch;
    struct column *columns;
    uint32_t earlier; /* how many of the entries came before the latest trial among them */
    sample_set samples;
    bool was_surprised, has_unrelated;
};

static void list_columns(struct table *t) {
    struct site *site = t->site;
    const struct trials *trials = t->map->trials;
    const tv_graph *merged = t->map->merged.graph;
    uint32_t *numbers = arena_alloc(t->scratch, (merged->inputs.count + 1) * sizeof *numbers);
    VEC(struct column) columns = {0};
    for (uint32_t i = 0; i < site->pool.count; i++) {
        const struct member_graph *member = &t->map->merged.members.items[site->pool.items[i]];
        for (uint32_t j = 0; j < member->compile->graph->inputs.count; j++) {
            const struct input *input = compile_input(member->compile, j);
            if (numbers[member->inputs[j]] || !input->source || input->kind != VALUE_INT)
                continue;
            int64_t *values = arena_alloc(t->scratch, site->entries.count * sizeof *values);
            for (uint32_t k = 0; k < site->entries.count; k++)
                values[k] = ABSENT;
            VEC_PUSH(t->scratch, columns, (struct column){member->compile->sources[j], values, 0});
            VEC_PUSH(t->map->analysis->arena, site->inputs, member->inputs[j]);
            numbers[member->inputs[j]] = columns.count;
        }
    }
    for (uint32_t i = 0; columns.count && i < site->entries.count; i++) {
        observed_row row = trials->rows.items[trials->entries.items[site->entries.items[i]].row];
        for (uint32_t j = 0; j < row.count; j++) {
            uint32_t input = input_named(merged, trials->sources.items[row.items[j].source]);
            if (input != NO_INPUT && numbers[input])
                columns.items[numbers[input] - 1].values[i] = row.items[j].value;
        }
    }
    t->columns = columns.items;
}

static term_id fit_first(struct table *t, uint32_t column, uint32_t count) {
    t->samples.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct sample sample = entry_sample(t->map, t->site->entries.items[i]);
        if ((sample.value = t->columns[column].values[i]) != ABSENT)
            VEC_PUSH(t->scratch, t->samples, sample);
    }
    return fit_relation(t->fitter, &t->samples);
}

static void settle(struct table *t, uint32_t column, term_id term) {
    t->site->terms[column] = term;
    t->columns[column].is_settled = true;
    t->has_unrelated |= !term;
}

static void fit_column(struct table *t, uint32_t column) {
    term_id before = fit_first(t, column, t->earlier);
    settle(t, column, fit_first(t, column, t->site->entries.count));
    t->was_surprised |= before != t->site->terms[column];
}

static bool is_product(const struct table *t, uint32_t product, uint32_t a, uint32_t b) {
    for (uint32_t i = 0; i < t->site->entries.count; i++) {
        int64_t whole = t->columns[product].values[i], size = t->columns[a].values[i], expected;
        if (whole != ABSENT &&
            (__builtin_mul_overflow(size ? size : 1, t->columns[b].values[i], &expected) ||
             expected != whole))
            return false;
    }
    return true;
}

static bool is_of_tensor(const struct table *t, uint32_t column, enum source_role role,
                         struct source tensor) {
    struct source source = t->columns[column].source;
    return source.role == role && t->columns[column].is_settled &&
           strcmp(source.owner, tensor.owner) == 0;
}

/* A stride is another dimension's size times its stride. Guards say just that, so it must hold of
 * the formulas too, whatever was guessed of the sizes. */
static bool follow_layout(struct table *t, uint32_t stride) {
    struct term_table *terms = t->map->space.terms;
    struct source own = t->columns[stride].source;
    for (uint32_t inner = 0; inner < t->site->inputs.count; inner++) {
        if (!is_of_tensor(t, inner, SOURCE_STRIDE, own))
            continue;
        for (uint32_t size = 0; size < t->site->inputs.count; size++) {
            if (t->columns[size].source.dimension != t->columns[inner].source.dimension ||
                !is_of_tensor(t, size, SOURCE_SIZE, own) || !is_product(t, stride, size, inner))
                continue;
            term_id one = term_integer(terms, 1), factor = t->site->terms[size];
            if (t->map->may_be_empty)
                factor = term_make(terms, OP_MAX, one, factor, 0);
            term_id unit = t->site->terms[inner];
            settle(t, stride, unit == one ? factor : term_make(terms, OP_MUL, unit, factor, 0));
            return true;
        }
    }
    return false;
}

static bool varies(const struct table *t, uint32_t column, int64_t *largest) {
    int64_t least = INT64_MAX;
    *largest = ABSENT;
    for (uint32_t i = 0; i < t->site->entries.count; i++) {
        int64_t value = t->columns[column].values[i];
        least = value != ABSENT && value < least ? value : least;
        *largest = value > *largest ? value : *largest;
    }
    return least < *largest;
}

struct waiting_stride {
    int64_t largest;
    long dimension;
    uint32_t column;
};

static int innermost_first(const void *first, const void *second) {
    const struct waiting_stride *a = first, *b = second;
    if (a->largest != b->largest)
        return a->largest < b->largest ? -1 : 1;
    return (a->dimension < b->dimension) - (a->dimension > b->dimension);
}

static void settle_columns(struct table *t) {
    VEC(struct waiting_stride) strides = {0};
    for (uint32_t i = 0; t->columns && i < t->site->inputs.count; i++) {
        struct source source = t->columns[i].source;
        int64_t largest;
        if (source.role == SOURCE_STRIDE && varies(t, i, &largest))
            VEC_PUSH(t->scratch, strides, (struct waiting_stride){largest, source.dimension, i});
        else
            fit_column(t, i);
    }
    if (strides.count)
        qsort(strides.items, strides.count, sizeof *strides.items, innermost_first);
    for (uint32_t i = 0; i < strides.count; i++)
        if (!follow_layout(t, strides.items[i].column))
            fit_column(t, strides.items[i].column);
}

void relate_inputs(struct site_map *map, struct fitter *fitter, struct site *site) {
    struct arena scratch = {.escape = map->analysis->arena->escape};
    struct table t = {map, fitter, site, .scratch = &scratch};
    const struct graph_entry *entries = map->trials->entries.items;
    uint32_t points = 1;
    for (uint32_t i = 1; i < site->entries.count; i++)
        if (entries[site->entries.items[i]].trial != entries[site->entries.items[i - 1]].trial) {
            t.earlier = i;
            points++;
        }
    list_columns(&t);
    site->terms = arena_alloc(map->analysis->arena, (site->inputs.count + 1) * sizeof *site->terms);
    settle_columns(&t);
    /* With few points, a sum of all the sizes is not even tried. */
    uint32_t needed = FEWEST_POINTS + (t.has_unrelated ? map->trials->sizes.count : 0);
    site->is_confirmed = !t.was_surprised && points >= needed;
    arena_clear(&scratch);
}
