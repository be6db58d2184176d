#include "check/search/iteration.h"

#include "check/search/sample.h"

#include <string.h>

enum {
    GUESSES = 48,
    SMALL_SIZES = 34,
    MAX_SIZES = 12,
    MIXED_SIZES = 40,
    MAX_DOUBLINGS = SIZE_BITS + 1
};

struct guesser {
    const struct hunt *hunt;
    struct trial *trial;
    context_list path;
    id_list bounds;      /* the masks' conjuncts */
    id_list comparisons; /* all those in what is wanted */
    id_list sizes, others;
};

id_list hunted_sizes(const struct hunt *hunt) {
    return formula_inputs(hunt->f, hunt->wanted, ROLE_INPUT);
}

static struct guesser guesser_of(const struct hunt *hunt) {
    struct formulas *f = hunt->f;
    struct guesser g = {
        hunt, hunt->search->trial, context_path(f->arena, NULL, hunt->question->context),
        .sizes = hunted_sizes(hunt),
        .others = formula_inputs(f, hunt->wanted, ROLE_BLOCK | ROLE_DATA | ROLE_UNKNOWN)};
    g.sizes.count = g.sizes.count < MAX_SIZES ? g.sizes.count : MAX_SIZES;
    for (uint32_t i = 0; i < f->walk.terms.count; i++)
        if (operators[formula_node(f, f->walk.terms.items[i]).op].precedence == PREC_COMPARE)
            VEC_PUSH(f->arena, g.comparisons, f->walk.terms.items[i]);
    for (uint32_t i = 0; i < g.path.count; i++)
        if (!g.path.items[i]->loop)
            formula_conjuncts(f, g.path.items[i]->condition.ideal, &g.bounds);
    return g;
}

static void put(struct guesser *g, uint32_t input, struct value value) {
    g->trial->values[input] = value;
    evaluator_reset(&g->trial->evaluator, g->trial->values);
}

static int64_t small_or(struct guesser *g, term_id term, int64_t otherwise) {
    struct outcome outcome = trial_evaluate(g->trial, term);
    bool is_small = outcome.status == OUTCOME_EXACT && value_is_integer(outcome.value) &&
                    int_bit_length(outcome.value.num) < 60;
    return is_small ? int_small_value(outcome.value.num) : otherwise;
}

/* An index from data is most likely wrong at an end of what its assert lets through. */
static struct value guess_other(struct guesser *g, uint32_t input, unsigned number,
                                uint64_t *state) {
    static const int64_t blocks[] = {16, 1, 1024, 4, 4096, 128};
    struct formulas *f = g->hunt->f;
    const struct input *declared = &f->graph->inputs.items[input];
    int64_t value = 0;
    if (declared->kind == VALUE_BOOL)
        return value_bool(number % 4 != 3 || random_below(state, 2));
    if (f->input_roles.items[input] == ROLE_BLOCK)
        return value_int(int_small(blocks[number / 2 % COUNT_OF(blocks)]));
    for (uint32_t i = 0; i < g->comparisons.count; i++) {
        struct node node = formula_node(f, g->comparisons.items[i]);
        for (int side = 0; side < 2; side++)
            if (node.arg[side] == declared->term && (number ? random_below(state, 2) : !side))
                value = small_or(g, node.arg[!side], 0) + (node.op == OP_LT) * (2 * side - 1);
    }
    return value_int(int_small(value));
}

/* The first guess is the last iteration of every loop, and the second the first. */
static bool guess_counter(struct guesser *g, const struct loop *loop, unsigned number,
                          uint64_t *state) {
    struct formulas *f = g->hunt->f;
    int64_t start = small_or(g, loop->first.machine, 0), step = small_or(g, loop->step, 1),
            first = start;
    int64_t end = small_or(g, g->hunt->question->is_real ? loop->real_end : loop->end.machine, 0);
    for (uint32_t i = 0; i < g->bounds.count; i++) {
        bool is_upper;
        term_id bound;
        if (!bounds_counter(f, g->bounds.items[i], loop->counter, &is_upper, &bound))
            continue;
        int64_t value = small_or(g, bound, 0);
        end = is_upper && value < end ? value : end;
        first = !is_upper && value > first ? value : first;
    }
    int64_t least = (first - start + step - 1) / step, most = (end - 1 - start) / step;
    if (end <= first || most < least)
        return false;
    int64_t kind = number < 2 ? number : random_below(state, 6), length = most - least + 1;
    int64_t some = random_below(state, (uint64_t)(kind == 3 || length < 4 ? length : 4));
    int64_t chosen = kind == 1                ? least
                     : kind == 0 || kind == 2 ? most
                     : kind == 5              ? most - some
                                              : least + some;
    put(g, formula_node(f, loop->counter).arg[0], value_int(int_small(start + chosen * step)));
    return true;
}

static bool finds_iteration(struct guesser *g) {
    if (!outcome_is_true(trial_evaluate(g->trial, g->hunt->scope)))
        return false;
    for (unsigned number = 0; number < GUESSES; number++) {
        uint64_t state = number;
        bool takes_place = true;
        for (uint32_t i = 0; i < g->others.count; i++)
            put(g, g->others.items[i], guess_other(g, g->others.items[i], number, &state));
        for (uint32_t i = 0; i < g->path.count && takes_place; i++)
            takes_place =
                !g->path.items[i]->loop || guess_counter(g, g->path.items[i]->loop, number, &state);
        if (takes_place && hunt_has_found(g->hunt))
            return true;
        if (!takes_place && !g->others.count)
            break;
    }
    return false;
}

bool guess_iteration(const struct hunt *hunt) {
    struct guesser g = guesser_of(hunt);
    return finds_iteration(&g);
}

/* Keeps the sizes that were set if they are accepted and have such an iteration. */
static bool finds_at_changed(struct guesser *g) {
    bool found =
        search_may_evaluate(g->hunt->search) && trial_settle(g->trial) && finds_iteration(g);
    (found ? trial_keep : trial_undo)(g->trial);
    return found;
}

static bool finds_at(struct guesser *g, uint32_t input, struct value value) {
    trial_set(g->trial, input, value);
    return finds_at_changed(g);
}

static bool moves_to(struct guesser *g, uint32_t input, integer value) {
    trial_set(g->trial, input, value_int(value));
    bool is_kept =
        trial_settle(g->trial) && outcome_is_true(trial_evaluate(g->trial, g->hunt->scope));
    (is_kept ? trial_keep : trial_undo)(g->trial);
    return is_kept;
}

/* Moves a number away from 0 by a power of two, or with a `direction` of -1 towards it. */
static integer further_out(struct integer_store *store, integer value, size_t bit, int direction) {
    bool rises = (int_sign(value) >= 0) == (direction > 0);
    return (rises ? int_add : int_sub)(store, value, int_power_of_two(store, bit));
}

/* As large as is accepted. Doubling, and adding powers of two, keeps what guards say of remainders.
 */
static void grow(struct guesser *g, const uint32_t *inputs, uint32_t count) {
    struct integer_store *store = &g->trial->integers;
    const struct value *values = g->trial->values;
    for (int round = 0; round < MAX_DOUBLINGS; round++)
        for (uint32_t i = 0; i < count; i++)
            if (values[inputs[i]].kind == VALUE_INT)
                moves_to(g, inputs[i],
                         int_add(store, values[inputs[i]].num, values[inputs[i]].num));
    for (size_t bit = SIZE_BITS; bit-- > 0;)
        for (uint32_t i = 0; i < count; i++)
            if (values[inputs[i]].kind == VALUE_INT)
                moves_to(g, inputs[i], further_out(store, values[inputs[i]].num, bit, 1));
}

static struct value *saved(struct guesser *g) {
    return arena_copy(g->hunt->f->arena, g->trial->values,
                      g->trial->graph->inputs.count * sizeof *g->trial->values);
}

static void restore(struct guesser *g, const struct value *values) {
    memcpy(g->trial->values, values, g->trial->graph->inputs.count * sizeof *values);
    evaluator_reset(&g->trial->evaluator, g->trial->values);
}

static bool finds_at_large_sizes(struct guesser *g) {
    const struct value *start = saved(g);
    for (uint32_t i = 0; i <= g->sizes.count && search_may_evaluate(g->hunt->search); i++) {
        bool all = i == g->sizes.count;
        grow(g, g->sizes.items + (all ? 0 : i), all ? g->sizes.count : 1);
        if (finds_iteration(g))
            return true;
        restore(g, start);
    }
    return false;
}

static bool finds_at_small_sizes(struct guesser *g, uint32_t input) {
    static const double reals[] = {0.1, 0.7, 1.3, 0.999999999, 16777217};
    struct value present = g->trial->values[input];
    for (size_t i = 0; i < COUNT_OF(reals) && present.kind == VALUE_FLOAT; i++)
        if (finds_at(g, input, value_float(reals[i])))
            return true;
    for (int64_t i = 0; i < SMALL_SIZES + SMALL_SIZES && present.kind == VALUE_INT; i++)
        if (finds_at(
                g, input,
                value_int(int_add(&g->trial->integers, i < SMALL_SIZES ? int_small(0) : present.num,
                                  int_small(i % SMALL_SIZES)))))
            return true;
    return present.kind == VALUE_INT &&
           finds_at(g, input, value_int(int_add(&g->trial->integers, present.num, present.num)));
}

/* A condition may leave out an iteration that only a size past its constant has. */
static id_list list_constants(const struct hunt *hunt) {
    struct formulas *f = hunt->f;
    id_list constants = {0};
    int64_t value;
    formula_walk(f, hunt->wanted);
    for (uint32_t i = 0; i < hunt->question->writers.count; i++)
        for (uint32_t j = 0; j < hunt->question->writers.items[i].region.conditions.count; j++)
            term_walk_add(f->arena, &f->walk, &f->graph->terms,
                          hunt->question->writers.items[i].region.conditions.items[j]);
    for (uint32_t i = 0; i < f->walk.terms.count && constants.count < MAX_SIZES; i++)
        if (formula_is_small(f, f->walk.terms.items[i], &value) && value >= SMALL_SIZES &&
            value < INT32_MAX)
            VEC_PUSH(f->arena, constants, (uint32_t)value);
    return constants;
}

bool guess_sizes_and_iteration(const struct hunt *hunt) {
    struct guesser g = guesser_of(hunt);
    for (uint32_t i = 0; i < g.sizes.count; i++)
        if (finds_at_small_sizes(&g, g.sizes.items[i]))
            return true;
    id_list constants = list_constants(hunt);
    for (uint32_t i = 0; i < g.sizes.count; i++)
        for (uint32_t j = 0;
             j < constants.count && g.trial->values[g.sizes.items[i]].kind == VALUE_INT; j++)
            if (finds_at(&g, g.sizes.items[i],
                         value_int(int_small(constants.items[j] + INT64_C(1)))))
                return true;
    for (uint64_t round = 0; round < MIXED_SIZES && g.sizes.count > 1; round++) {
        uint64_t state = round;
        for (uint32_t i = 0; i < g.sizes.count; i++)
            if (g.trial->values[g.sizes.items[i]].kind == VALUE_INT && random_below(&state, 4))
                trial_set(g.trial, g.sizes.items[i],
                          value_int(int_small(2 + random_below(&state, round % 2 ? 70 : 8))));
        if (finds_at_changed(&g))
            return true;
    }
    return finds_at_large_sizes(&g);
}

static bool finds_by_z3(struct guesser *g, term_id also) {
    const struct hunt *hunt = g->hunt;
    struct formulas *f = hunt->f;
    term_id goal = formula(f, OP_AND, formula(f, OP_AND, hunt->wanted, hunt->scope), also);
    struct query query = {.goal = meaning_holds(hunt->search->meanings, goal),
                          .fact_count = hunt->fact_count};
    if (!search_ask(hunt->search, query, BRIEF_EFFORT))
        return false;
    bool found = search_load_model(hunt->search) && hunt_has_found(hunt);
    (found ? trial_keep : trial_undo)(g->trial);
    return found;
}

/* With the sizes fixed the question is linear, and Z3 is sure to answer. */
bool ask_for_iteration(const struct hunt *hunt) {
    struct guesser g = guesser_of(hunt);
    struct formulas *f = hunt->f;
    term_id fixed = f->truth;
    for (uint32_t i = 0; i < g.sizes.count; i++)
        fixed =
            formula(f, OP_AND, fixed,
                    formula(f, OP_EQ, f->graph->inputs.items[g.sizes.items[i]].term,
                            term_constant(&f->graph->terms, g.trial->values[g.sizes.items[i]])));
    return finds_by_z3(&g, fixed) || (fixed != f->truth && finds_by_z3(&g, f->truth));
}

static bool shrinks_to(struct guesser *g, uint32_t input, integer value) {
    const struct value *before = saved(g);
    if (finds_at(g, input, value_int(value)))
        return true;
    restore(g, before);
    return false;
}

static void shrink_size(struct guesser *g, uint32_t input) {
    struct integer_store *store = &g->trial->integers;
    const struct value *value = &g->trial->values[input];
    for (int64_t small = 0; small < SMALL_SIZES && int_compare(int_small(small), value->num) < 0;
         small++)
        if (shrinks_to(g, input, int_small(small)))
            return;
    for (size_t bit = int_bit_length(value->num); bit-- > 0;) {
        integer smaller = further_out(store, value->num, bit, -1);
        if (int_sign(smaller) == int_sign(value->num) &&
            int_compare(int_abs(store, smaller), int_small(SMALL_SIZES)) >= 0)
            shrinks_to(g, input, smaller);
    }
}

void shrink_sizes(const struct hunt *hunt) {
    struct guesser g = guesser_of(hunt);
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t i = 0; i < g.sizes.count; i++)
            if (g.trial->values[g.sizes.items[i]].kind == VALUE_INT)
                shrink_size(&g, g.sizes.items[i]);
}
