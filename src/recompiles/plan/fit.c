/* Tries sums of products of axes, then such a product with its axes divided and rounded, as by
 * padding or a stride, then a sum that stops at a bound. Each needs more samples than it has
 * coefficients. */
#include "recompiles/plan/fit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEGREE = 3, MAX_FEATURES = 4, LARGEST_DIVISOR = 512, ANY_SHIFT_UP_TO = 32 };

/* A product of axes. Each factor that has its bit in `divided` is (axis + shift) // divisor. */
struct feature {
    uint32_t degree, axes[MAX_DEGREE], divided;
    int64_t divisor, shift;
};

struct sum {
    uint32_t count;
    struct feature features[MAX_FEATURES];
    double weights[MAX_FEATURES], constant;
    double cost; /* infinite until one fits */
};

struct search {
    struct space *space;
    sample_set samples;           /* at distinct points */
    VEC(struct feature) products; /* of the axes that vary; single axes first */
    uint32_t varying;
    struct sum best;
};

static double feature_at(const struct feature *feature, const struct sample *sample) {
    double product = 1;
    for (uint32_t i = 0; i < feature->degree; i++) {
        double factor = (double)sample->point[feature->axes[i]];
        product *= feature->divided >> i & 1
                       ? floor((factor + (double)feature->shift) / (double)feature->divisor)
                       : factor;
    }
    return product;
}

/* Elimination on the differences from the first sample. False if they leave a weight open. */
static bool solve(const sample_set *samples, struct sum *sum) {
    double rows[MAX_FEATURES][MAX_FEATURES + 1] = {0};
    uint32_t count = sum->count, found = 0;
    for (uint32_t i = 1; i < samples->count && found < count; i++) {
        double row[MAX_FEATURES + 1];
        for (uint32_t j = 0; j < count; j++)
            row[j] = feature_at(&sum->features[j], &samples->items[i]) -
                     feature_at(&sum->features[j], &samples->items[0]);
        row[count] = (double)(samples->items[i].value - samples->items[0].value);
        for (uint32_t j = 0; j < count; j++) {
            if (fabs(row[j]) < 1e-6)
                continue;
            if (rows[j][j] == 0) {
                memcpy(rows[j], row, (count + 1) * sizeof *row);
                found++;
                break;
            }
            double ratio = row[j] / rows[j][j];
            for (uint32_t k = j; k <= count; k++)
                row[k] -= ratio * rows[j][k];
        }
    }
    for (uint32_t j = count; found == count && j-- > 0;) {
        for (uint32_t k = j + 1; k < count; k++)
            rows[j][count] -= rows[j][k] * sum->weights[k];
        sum->weights[j] = round(rows[j][count] / rows[j][j]);
    }
    return found == count;
}

static double residual(const struct sum *sum, const struct sample *sample) {
    double rest = (double)sample->value;
    for (uint32_t i = 0; i < sum->count; i++)
        rest -= sum->weights[i] * feature_at(&sum->features[i], sample);
    return rest;
}

static void try_sum(struct search *s, struct sum sum, double oddness) {
    if (!solve(&s->samples, &sum))
        return;
    sum.constant = residual(&sum, &s->samples.items[0]);
    for (uint32_t i = 1; i < s->samples.count; i++)
        if (residual(&sum, &s->samples.items[i]) != sum.constant)
            return;
    sum.cost = oddness + log2(1 + fabs(sum.constant));
    for (uint32_t i = 0; i < sum.count; i++)
        sum.cost += log2(1 + fabs(sum.weights[i])) + sum.features[i].degree;
    if (sum.cost < s->best.cost && sum.cost < DOUBLE_BITS)
        s->best = sum;
}

/* Adds `more` of the products from `first` up to `end`, in every way. */
static void try_sums(struct search *s, struct sum sum, uint32_t more, uint32_t first,
                     uint32_t end) {
    if (!more)
        try_sum(s, sum, 0);
    for (uint32_t i = first, at = sum.count++; more && i < end; i++) {
        sum.features[at] = s->products.items[i];
        try_sums(s, sum, more - 1, i + 1, end);
    }
}

static bool has_fit(const struct search *s) {
    return isfinite(s->best.cost);
}

static void try_plain(struct search *s) {
    try_sums(s, (struct sum){0}, 1, 0, s->products.count);
    for (uint32_t count = 2; !has_fit(s) && count <= MAX_FEATURES && count + 1 < s->samples.count;
         count++)
        try_sums(s, (struct sum){0}, count, 0, s->varying);
}

static void try_divided(struct search *s, struct feature feature) {
    for (feature.divisor = 2; feature.divisor <= LARGEST_DIVISOR; feature.divisor++) {
        int64_t last = feature.divisor - 1;
        int64_t stride = feature.degree == 1 && feature.divisor <= ANY_SHIFT_UP_TO ? 1 : last;
        for (feature.shift = 0; feature.shift <= last; feature.shift += stride) {
            bool is_usual_shift = feature.shift == 0 || feature.shift == last;
            double oddness = 2 * !is_usual_shift + ((feature.divisor & last) != 0);
            try_sum(s, (struct sum){.count = 1, .features = {feature}}, oddness);
        }
    }
}

static term_id term_of_feature(struct space *space, const struct feature *feature) {
    struct term_table *terms = space->terms;
    term_id product = TERM_NONE;
    for (uint32_t i = 0; i < feature->degree; i++) {
        term_id factor = space_axis_term(space, feature->axes[i]);
        if (feature->divided >> i & 1) {
            if (feature->shift)
                factor = term_make(terms, OP_ADD, factor, term_integer(terms, feature->shift), 0);
            factor =
                term_make(terms, OP_FLOORDIV, factor, term_integer(terms, feature->divisor), 0);
        }
        product = i ? term_make(terms, OP_MUL, product, factor, 0) : factor;
    }
    return product;
}

static term_id term_of_sum(struct space *space, const struct sum *sum) {
    struct term_table *terms = space->terms;
    term_id total = TERM_NONE;
    for (uint32_t i = 0; i <= sum->count; i++) {
        int64_t weight = (int64_t)(i < sum->count ? sum->weights[i] : sum->constant);
        if (!weight)
            continue;
        int64_t shown = total ? llabs(weight) : weight;
        term_id part = term_integer(terms, shown);
        if (i < sum->count) {
            term_id feature = term_of_feature(space, &sum->features[i]);
            part = shown == 1 ? feature : term_make(terms, OP_MUL, part, feature, 0);
        }
        total = total ? term_make(terms, weight < 0 ? OP_SUB : OP_ADD, total, part, 0) : part;
    }
    return total;
}

/* As a sliding window: min(sum, bound), or the same with max. */
static term_id fit_bounded(struct search *s, enum op op) {
    int64_t sign = op == OP_MIN ? 1 : -1, bound = s->samples.items[0].value;
    for (uint32_t i = 1; i < s->samples.count; i++)
        if (sign * s->samples.items[i].value > sign * bound)
            bound = s->samples.items[i].value;
    struct search inner = *s;
    inner.samples = (sample_set){0};
    for (uint32_t i = 0; i < s->samples.count; i++)
        if (s->samples.items[i].value != bound)
            VEC_PUSH(s->space->analysis->arena, inner.samples, s->samples.items[i]);
    if (inner.samples.count > 2)
        try_plain(&inner);
    for (uint32_t i = 0; has_fit(&inner) && i < s->samples.count; i++)
        if ((double)sign * (residual(&inner.best, &s->samples.items[i]) - inner.best.constant) > 0)
            return TERM_NONE;
    return has_fit(&inner) ? term_make(s->space->terms, op, term_of_sum(s->space, &inner.best),
                                       term_integer(s->space->terms, bound), 0)
                           : TERM_NONE;
}

static void list_products(struct search *s) {
    struct arena *arena = s->space->analysis->arena;
    for (uint32_t axis = 0; axis < s->space->axes.count; axis++) {
        bool varies = false;
        for (uint32_t i = 1; i < s->samples.count; i++)
            varies |= s->samples.items[i].point[axis] != s->samples.items[0].point[axis];
        if (varies)
            VEC_PUSH(arena, s->products, (struct feature){.degree = 1, .axes = {axis}});
    }
    s->varying = s->products.count;
    for (uint32_t i = 0; i < s->products.count && s->products.items[i].degree < MAX_DEGREE; i++)
        for (uint32_t j = 0; j < s->varying; j++) {
            struct feature longer = s->products.items[i];
            longer.axes[longer.degree++] = s->products.items[j].axes[0];
            if (longer.axes[longer.degree - 1] >= longer.axes[longer.degree - 2])
                VEC_PUSH(arena, s->products, longer);
        }
}

static term_id search(struct search *s) {
    list_products(s);
    try_plain(s);
    bool is_plain = has_fit(s);
    for (uint32_t i = 0; !is_plain && s->samples.count > 2 && i < s->products.count; i++) {
        struct feature feature = s->products.items[i];
        for (feature.divided = 1; feature.divided < 1U << feature.degree; feature.divided++)
            try_divided(s, feature);
    }
    if (!has_fit(s) && s->samples.count > 3)
        try_sums(s, (struct sum){0}, 2, 0, s->products.count);
    if (has_fit(s))
        return term_of_sum(s->space, &s->best);
    term_id capped = fit_bounded(s, OP_MIN);
    return capped ? capped : fit_bounded(s, OP_MAX);
}

/* False if one point has two values. */
static bool take_distinct(struct search *s, const sample_set *samples) {
    struct arena *arena = s->space->analysis->arena;
    struct interner points = {0};
    for (uint32_t i = 0; i < samples->count; i++) {
        const struct sample *sample = &samples->items[i];
        uint32_t index = intern(arena, &points, sample->point, sizeof sample->point);
        if (index >= s->samples.count)
            VEC_PUSH(arena, s->samples, *sample);
        else if (s->samples.items[index].value != sample->value)
            return false;
    }
    return true;
}

term_id fit_relation(struct fitter *fitter, const sample_set *samples) {
    struct arena *arena = fitter->space->analysis->arena;
    bool is_constant = true;
    for (uint32_t i = 1; i < samples->count; i++)
        is_constant &= samples->items[i].value == samples->items[0].value;
    if (is_constant)
        return samples->count ? term_integer(fitter->space->terms, samples->items[0].value)
                              : TERM_NONE;
    uint32_t index =
        intern(arena, &fitter->asked, samples->items, samples->count * sizeof *samples->items);
    if (index == fitter->answers.count) {
        struct search s = {fitter->space, .best.cost = INFINITY};
        VEC_PUSH(arena, fitter->answers, take_distinct(&s, samples) ? search(&s) : TERM_NONE);
    }
    return fitter->answers.items[index];
}
