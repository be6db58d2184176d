#include "check/search/sample.h"

#include "base/clock.h"

#include <float.h>
#include <math.h>

enum { SCANNED = 18, WORK_PER_GUESS = 400 };

static uint64_t next_random(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 31) * 0xd6e8feb86659fd93U;
    return bits ^ bits >> 32;
}

int64_t random_below(uint64_t *state, uint64_t limit) {
    return (int64_t)(next_random(state) % limit);
}

/* The value of some subterm: constants and loop bounds are where behaviour changes. */
static bool some_subterm(struct trial *t, uint64_t *state, struct value *value) {
    term_id term = t->walk.terms.items[random_below(state, t->walk.terms.count)];
    struct outcome outcome = trial_evaluate(t, term);
    if (outcome.status == OUTCOME_EXACT)
        *value = outcome.value;
    return outcome.status == OUTCOME_EXACT;
}

static integer guess_integer(struct trial *t, uint64_t *state, integer present) {
    struct integer_store *store = &t->evaluator.integers;
    integer nudge = int_small(random_below(state, 3) - 1);
    struct value seen;
    switch (random_below(state, 10)) {
    case 0:
        return int_add(store, present, int_small(random_below(state, 17) - 8));
    case 1:
        return int_mul(store, present, int_small(2 + random_below(state, 3)));
    case 2:
        return int_add(store, int_power_of_two(store, (size_t)random_below(state, 66)), nudge);
    case 3:
        return int_small(random_below(state, UINT64_C(1) << (4 + random_below(state, 12))));
    case 4:
        return int_small(random_below(state, 2)
                             ? -random_below(state, 10)
                             : (1 + random_below(state, 8)) << random_below(state, 7));
    case 5:
    case 6:
        if (some_subterm(t, state, &seen) && value_is_integer(seen))
            return int_add(store, int_abs(store, seen.num), nudge);
        return nudge;
    default:
        return int_small(random_below(state, 9));
    }
}

static double guess_float(struct trial *t, uint64_t *state, double present) {
    static const double notable[] = {0,       1,       -1,       0.5,       0.1,  0.3,
                                     2,       3,       1.5,      2.5,       1e-9, 1e16,
                                     DBL_MAX, DBL_MIN, INFINITY, -INFINITY, NAN};
    struct value seen;
    switch (random_below(state, 4)) {
    case 0:
        return (double)(random_below(state, 400) - 100) / 10;
    case 1:
        if (some_subterm(t, state, &seen))
            present = seen.kind == VALUE_FLOAT
                          ? seen.real
                          : ratio_to_double(&t->evaluator.integers, seen.num, seen.den);
        return random_below(state, 2)
                   ? present
                   : nextafter(present, random_below(state, 2) ? INFINITY : -INFINITY);
    default:
        return notable[random_below(state, COUNT_OF(notable))];
    }
}

static void guess(struct trial *t, unsigned number) {
    const id_list *inputs = &t->walk.inputs;
    uint64_t state = number;
    /* Every other early guess walks one input through the small values. */
    bool scanning = number % 2 == 0 && number / 2 < SCANNED * inputs->count;
    uint32_t surely =
        scanning ? number / 2 % inputs->count : (uint32_t)random_below(&state, inputs->count);
    for (uint32_t i = 0; i < inputs->count; i++) {
        if (i != surely && (scanning || random_below(&state, inputs->count) >= 1 + number % 4))
            continue;
        struct value value = t->values[inputs->items[i]];
        if (value.kind == VALUE_FLOAT)
            value.real = guess_float(t, &state, value.real);
        else if (value.kind == VALUE_BOOL)
            value = value_bool(!value_truth(value));
        else
            value.num = scanning ? int_small(number / 2 / inputs->count)
                                 : guess_integer(t, &state, value.num);
        trial_set(t, inputs->items[i], value);
    }
}

static bool make_guesses(struct search *search, const struct sampling *s) {
    struct trial *t = search->trial;
    uint64_t work_limit = t->evaluator.work + (uint64_t)(s->last - s->first) * WORK_PER_GUESS;
    for (unsigned number = s->first;
         number < s->last && t->walk.inputs.count && t->evaluator.work < work_limit; number++) {
        guess(t, number);
        /* Settling costs more, but may move inputs that the test reads, so do it now and then. */
        if ((s->promising(search, s->subject) || number % 4 == 3) && trial_settle(t) &&
            s->promising(search, s->subject) && s->wanted(search, s->subject)) {
            trial_keep(t);
            return true;
        }
        trial_undo(t);
    }
    return false;
}

bool sample(struct search *search, struct sampling sampling) {
    if (!search_may_evaluate(search))
        return false;
    double start = clock_seconds();
    bool found = make_guesses(search, &sampling);
    search->sampling_seconds += clock_seconds() - start;
    return found;
}

bool sample_step(struct search *search, struct sampling sampling) {
    trial_step_inputs(search->trial, &search->graph->steps.items[sampling.subject]);
    return sample(search, sampling);
}
