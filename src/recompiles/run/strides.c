#include "recompiles/run/strides.h"

enum { MAX_RANK = 64, UNKNOWN = -1 };

struct dimension {
    uint32_t size_input;
    int64_t size, stride; /* as traced, or UNKNOWN; a size is at least 1 */
};

struct tensor {
    struct dimension dimensions[MAX_RANK];
    long rank;
};

static int64_t traced_extent(const struct compile *compile, uint32_t input) {
    const struct input *each = compile_input(compile, input);
    if (!each->hint || each->kind != VALUE_INT)
        return UNKNOWN;
    integer value = term_value(&compile->graph->terms, each->hint).num;
    return int_is_small(value) && int_sign(value) >= 0 ? int_small_value(value) : UNKNOWN;
}

static void read_tensor(const struct compile *compile, const id_list *inputs,
                        struct tensor *tensor) {
    for (int i = 0; i < MAX_RANK; i++)
        tensor->dimensions[i] = (struct dimension){NO_INPUT, UNKNOWN, UNKNOWN};
    tensor->rank = 0;
    for (uint32_t k = 0; k < inputs->count; k++) {
        uint32_t i = inputs->items[k];
        struct source source = compile->sources[i];
        if ((source.role != SOURCE_SIZE && source.role != SOURCE_STRIDE) ||
            source.dimension >= MAX_RANK)
            continue;
        struct dimension *dimension = &tensor->dimensions[source.dimension];
        int64_t value = traced_extent(compile, i);
        if (source.role == SOURCE_STRIDE)
            dimension->stride = value;
        else
            *dimension = (struct dimension){i, value ? value : 1, dimension->stride};
        tensor->rank = source.dimension >= tensor->rank ? source.dimension + 1 : tensor->rank;
    }
}

static bool is_row_major(const struct tensor *tensor, long outer) {
    int64_t rest = tensor->dimensions[outer].stride;
    for (long i = outer + 1; i < tensor->rank; i++) {
        int64_t size = tensor->dimensions[i].size;
        if (size == UNKNOWN || rest % size != 0)
            return false;
        rest /= size;
    }
    return rest == 1;
}

/* The order in memory. Dimensions of size 1 share a stride with the next one out. */
static bool lies_within(const struct tensor *tensor, long a, long b) {
    struct dimension first = tensor->dimensions[a], second = tensor->dimensions[b];
    if (first.stride != second.stride)
        return first.stride < second.stride;
    return (first.size == 1) != (second.size == 1) ? first.size == 1 : a > b;
}

/* The dimension that `outer` is packed around, or UNKNOWN. */
static long next_inner(const struct tensor *tensor, long outer) {
    long next = UNKNOWN;
    for (long i = 0; i < tensor->rank; i++)
        if (i != outer && tensor->dimensions[i].stride > 0 && lies_within(tensor, i, outer) &&
            (next == UNKNOWN || lies_within(tensor, next, i)))
            next = i;
    if (next == UNKNOWN)
        return UNKNOWN;
    struct dimension inner = tensor->dimensions[next];
    int64_t stride = tensor->dimensions[outer].stride;
    return stride % inner.stride == 0 && stride / inner.stride == inner.size ? next : UNKNOWN;
}

bool stride_rule_of(struct arena *arena, const struct compile *compile, uint32_t stride,
                    struct stride_rule *rule) {
    struct source source = compile->sources[stride];
    if (source.role != SOURCE_STRIDE || source.dimension >= MAX_RANK ||
        traced_extent(compile, stride) <= 0)
        return false;
    struct tensor tensor;
    read_tensor(compile, compile->links[stride].siblings, &tensor);
    *rule = (struct stride_rule){.unit = 1};
    bool contiguous = true;
    for (long i = 0; i < tensor.rank; i++)
        contiguous &= tensor.dimensions[i].stride == UNKNOWN || is_row_major(&tensor, i);
    if (contiguous) {
        for (long i = source.dimension + 1; i < tensor.rank; i++)
            VEC_PUSH(arena, rule->sizes, tensor.dimensions[i].size_input);
        return rule->sizes.count > 0;
    }
    for (long i = source.dimension; (i = next_inner(&tensor, i)) != UNKNOWN;) {
        VEC_PUSH(arena, rule->sizes, tensor.dimensions[i].size_input);
        rule->unit = tensor.dimensions[i].stride;
    }
    return rule->sizes.count > 0;
}

bool stride_follows_sizes(struct analysis *a, const struct call *call, uint32_t stride) {
    struct stride_rule rule;
    if (!stride_rule_of(a->arena, call->compile, stride, &rule) || !call->known[stride] ||
        !call_knows(call, &rule.sizes))
        return false;
    integer expected = int_small(rule.unit);
    for (uint32_t i = 0; i < rule.sizes.count; i++) {
        struct value size = call->values[rule.sizes.items[i]];
        if (size.kind != VALUE_INT || !int_is_small(size.num))
            return false;
        if (int_sign(size.num) > 0)
            expected = int_mul(&a->integers, expected, size.num);
    }
    return !values_differ(value_int(expected), call->values[stride]);
}
