#include "check/search/traits.h"

#include "check/search/corners.h"

enum { MOST_TERMS = 400, MOST_PAIRED = 12, FEW_REMAINDERS = 4 };

static bool is_division(enum op op) {
    return op == OP_FLOORDIV || op == OP_MOD || op == OP_C_DIV || op == OP_C_MOD || op == OP_DIV;
}

static bool is_choice(enum op op) {
    return (op >= OP_EQ && op <= OP_GE) || (op >= OP_MIN && op <= OP_SYM_MAX);
}

/* Operands have smaller ids, so one pass sees each before its users. */
void traits_init(struct traits *traits, struct resizer *resizer) {
    enum { ON_CALL = 1, ON_MORE = 2 };
    const tv_graph *graph = resizer->trial.graph;
    struct arena *arena = resizer->trial.arena;
    *traits = (struct traits){.resizer = resizer};
    unsigned char *depends = arena_alloc(arena, terms_count(&graph->terms) + 1);
    for (uint32_t i = 0; i < graph->inputs.count; i++)
        depends[graph->inputs.items[i].term] =
            is_corner_input(&graph->inputs.items[i]) ? 0 : ON_MORE;
    for (uint32_t i = 0; i < resizer->extents.count; i++)
        depends[graph->inputs.items[resizer->extents.items[i]].term] = ON_CALL;
    for (term_id term = 1; term < terms_count(&graph->terms); term++) {
        struct node node = term_node(&graph->terms, term);
        for (int i = 0; i < operator_arity(node.op); i++)
            depends[term] |= depends[node.arg[i]];
        if (depends[term] == ON_CALL && (is_division(node.op) || is_choice(node.op)) &&
            traits->telling.count < MOST_TERMS)
            VEC_PUSH(arena, traits->telling, term);
    }
}

static int64_t remainder_class(int64_t dividend, int64_t divisor) {
    int64_t size = divisor < 0 ? -divisor : divisor;
    int64_t remainder = size ? (dividend % size + size) % size : 0;
    return remainder < FEW_REMAINDERS ? remainder : remainder == size - 1 ? -1 : -2;
}

static int64_t class_of_term(struct trial *trial, term_id term) {
    struct node node = term_node(&trial->graph->terms, term);
    struct outcome a = trial_evaluate(trial, node.arg[0]), b = trial_evaluate(trial, node.arg[1]);
    if (a.status != OUTCOME_EXACT || b.status != OUTCOME_EXACT)
        return 0;
    if (is_choice(node.op))
        return value_order(&trial->evaluator.integers, a.value, b.value);
    bool are_small = value_is_integer(a.value) && value_is_integer(b.value) &&
                     int_is_small(a.value.num) && int_is_small(b.value.num);
    return are_small ? remainder_class(int_small_value(a.value.num), int_small_value(b.value.num))
                     : 0;
}

/* Vectors have 8, 16 or 32 lanes. A loop has no whole one, or some with or without a tail. */
static int64_t tail_class(int64_t size, int64_t lanes) {
    return size < lanes ? 0 : size % lanes ? 1 : 2;
}

enum trait_kind { TRAIT_TERM, TRAIT_SMALL, TRAIT_TAIL, TRAIT_ORDER, TRAIT_OFFSET, TRAIT_GAP };

static void add(struct traits *traits, id_list *list, enum trait_kind kind, int64_t subject,
                int64_t class) {
    struct arena *arena = traits->resizer->trial.arena;
    const int64_t key[] = {kind, subject, class};
    VEC_PUSH(arena, *list, intern(arena, &traits->known, key, sizeof key));
}

static void add_extents(struct traits *traits, id_list *list) {
    const struct resizer *r = traits->resizer;
    for (uint32_t i = 0; i < r->extents.count; i++) {
        int64_t size = resizer_value(r, r->extents.items[i]);
        add(traits, list, TRAIT_SMALL, i, size < 0 ? -1 : size <= 3 ? size : 4 + size % 2);
        for (int64_t lanes = 8; lanes <= 32; lanes *= 2)
            add(traits, list, TRAIT_TAIL, i, lanes + tail_class(size, lanes));
        for (uint32_t j = 0; j < i && i < MOST_PAIRED; j++) {
            int64_t other = resizer_value(r, r->extents.items[j]);
            add(traits, list, TRAIT_ORDER, (int64_t)i * MOST_PAIRED + j,
                (size > other) - (size < other));
        }
    }
}

id_list traits_of_input(struct traits *traits) {
    struct resizer *r = traits->resizer;
    id_list list = {0};
    for (uint32_t i = 0; i < traits->telling.count; i++)
        add(traits, &list, TRAIT_TERM, i, class_of_term(&r->trial, traits->telling.items[i]));
    add_extents(traits, &list);
    for (uint32_t i = 0; i < r->offsets.count; i++)
        add(traits, &list, TRAIT_OFFSET, i, resizer_value(r, r->offsets.items[i]) % 2);
    for (uint32_t i = 0; i < r->axes.count; i++) {
        struct axis axis = r->axes.items[i], inner = r->axes.items[i ? i - 1 : 0];
        int64_t dense = i && inner.tensor == axis.tensor
                            ? resizer_value(r, inner.size) * resizer_value(r, inner.stride)
                            : 1;
        add(traits, &list, TRAIT_GAP, i, resizer_value(r, axis.stride) == dense);
    }
    return list;
}
