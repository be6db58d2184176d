/* Makes a counterexample small, with the evaluator as the judge. */
#include "check/search/search.h"

#include <math.h>

enum { SCANNED = 64, MAX_PASSES = 6, WORK_LIMIT = 4000000 };

struct shrinker {
    struct search *search;
    uint32_t step;
    enum step_run how;
    uint64_t work_limit;
};

static bool stops_alike(struct shrinker *s) {
    struct search *search = s->search;
    enum step_run how;
    return trial_run_step(search->trial, &search->graph->steps.items[s->step]) == s->how &&
           (s->step == 0 || search_run(search, s->step - 1, &how) == NO_STEP);
}

static bool try_value(struct shrinker *s, uint32_t input, struct value value) {
    struct trial *trial = s->search->trial;
    if (trial->evaluator.work++ > s->work_limit)
        return false;
    trial_set(trial, input, value);
    bool kept = trial_settle(trial) && stops_alike(s);
    (kept ? trial_keep : trial_undo)(trial);
    return kept;
}

static bool shrink_integer(struct shrinker *s, uint32_t input) {
    struct trial *trial = s->search->trial;
    struct integer_store *store = &trial->integers;
    struct value value = trial->values[input];
    integer size = int_abs(store, value.num), sign = int_small(int_sign(value.num));
    for (int64_t small = 0; small <= SCANNED && int_compare(int_small(small), size) < 0; small++) {
        value.num = int_small(small);
        if (try_value(s, input, value))
            return true;
        value.num = int_small(-small);
        if (int_sign(sign) < 0 && small && try_value(s, input, value))
            return true;
    }
    value.num = size;
    if (int_sign(sign) < 0 && try_value(s, input, value))
        return true;
    /* Strides of powers of two keep remainders, on which a failure often turns. */
    bool shrunk = false;
    for (size_t bit = int_compare(size, int_small(SCANNED)) > 0 ? int_bit_length(size) : 0;
         bit-- > 0;) {
        integer smaller = int_sub(store, size, int_power_of_two(store, bit));
        integer top_only = int_power_of_two(store, int_bit_length(size) / 2);
        for (int halving = 1; halving >= 0; halving--) {
            integer candidate = halving ? top_only : smaller;
            value.num = int_mul(store, candidate, sign);
            if (int_sign(candidate) > 0 && int_compare(candidate, size) < 0 &&
                try_value(s, input, value)) {
                size = candidate;
                shrunk = true;
            }
        }
    }
    return shrunk;
}

static bool shrink_float(struct shrinker *s, uint32_t input) {
    static const double plain[] = {0, 1, 2, 0.5, -1, 3, 1.5, 0.1, 10};
    double present = s->search->trial->values[input].real;
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        if (plain[i] == present || try_value(s, input, value_float(plain[i])))
            return plain[i] != present;
    return isfinite(present) && round(present) != present &&
           try_value(s, input, value_float(round(present)));
}

static void shrink_inputs(struct shrinker *s, const id_list *inputs) {
    struct trial *trial = s->search->trial;
    s->work_limit = trial->evaluator.work + WORK_LIMIT;
    bool shrunk = true;
    for (int pass = 0; pass < MAX_PASSES && shrunk; pass++) {
        shrunk = false;
        for (uint32_t i = 0; i < inputs->count && trial->evaluator.work < s->work_limit; i++) {
            uint32_t input = inputs->items[i];
            shrunk |= trial->values[input].kind == VALUE_FLOAT ? shrink_float(s, input)
                                                               : shrink_integer(s, input);
        }
    }
}

static size_t most_bits(struct trial *trial, const id_list *inputs) {
    size_t most = 0;
    for (uint32_t i = 0; i < inputs->count; i++) {
        struct value value = trial->values[inputs->items[i]];
        if (value.kind == VALUE_INT && int_bit_length(value.num) > most)
            most = int_bit_length(value.num);
    }
    return most;
}

/* Inputs that only shrink together are beyond the search above, but not beyond Z3. */
static bool shrink_together(struct shrinker *s, const id_list *inputs) {
    static const size_t sizes[] = {4, 7, 12, 20};
    struct search *search = s->search;
    struct logic *logic = search->meanings->logic;
    logic_id divergence = obligation_divergence(
        logic, step_obligation(search->meanings, &search->graph->steps.items[s->step]));
    for (size_t k = 0; k < COUNT_OF(sizes) && most_bits(search->trial, inputs) > sizes[k] + 2;
         k++) {
        logic_id limit = logic_constant(logic, int_small(INT64_C(1) << sizes[k]));
        logic_id goal = divergence;
        for (uint32_t i = 0; i < inputs->count; i++) {
            if (search->graph->inputs.items[inputs->items[i]].kind != VALUE_INT)
                continue;
            logic_id variable = logic_variable(logic, inputs->items[i], false);
            goal = logic_and(logic, goal, logic_make(logic, L_LE, variable, limit));
            goal = logic_and(logic, goal,
                             logic_make(logic, L_LE, logic_make(logic, L_SUB, 0, limit), variable));
        }
        struct query query = {.goal = goal, .fact_count = search->steps[s->step].fact_count};
        if (!search_ask(search, query, BRIEF_EFFORT))
            continue;
        bool kept = search_load_model(search) && stops_alike(s);
        (kept ? trial_keep : trial_undo)(search->trial);
        if (kept)
            return true;
    }
    return false;
}

void shrink(struct search *search, uint32_t step, enum step_run how) {
    struct shrinker s = {.search = search, .step = step, .how = how};
    id_list own = {0}, all = {0};
    const id_list *inputs = trial_step_inputs(search->trial, &search->graph->steps.items[step]);
    for (uint32_t i = 0; i < inputs->count; i++)
        VEC_PUSH(search->arena, own, inputs->items[i]);
    id_list_sort(&own);
    for (uint32_t i = 0; i < search->graph->inputs.count; i++)
        VEC_PUSH(search->arena, all, i);
    shrink_inputs(&s, &own);
    if (how == RUN_DIVERGES && shrink_together(&s, &own))
        shrink_inputs(&s, &own);
    shrink_inputs(&s, &all);
}
