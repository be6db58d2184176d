/* Finds accepted inputs on which the program raises and the compiled form returns, as for
 * (n - 4) // (n - 4). The run has ended by then, so they do not change the verdict. */
#include "check/checker.h"

enum { MAX_EXAMINED = 16, GUESSES = 200 };

struct target {
    struct checker *checker;
    uint32_t step;
};

static bool step_loses_exception(void *context) {
    struct target *target = context;
    struct trial *trial = &target->checker->trial;
    const struct step *step = &trial->graph->steps.items[target->step];
    return trial_run_step(trial, step) == RUN_RAISES &&
           trial_evaluate(trial, step->compiled).status == OUTCOME_EXACT;
}

static bool loses_exception(struct checker *c, uint32_t step) {
    enum step_run how;
    return step_loses_exception(&(struct target){c, step}) && replay(c, step, &how) == step &&
           trial_is_accepted(&c->trial);
}

static bool run_loses_exception(void *context) {
    struct target *target = context;
    return loses_exception(target->checker, target->step);
}

static bool find(struct checker *c, uint32_t step) {
    trial_step_inputs(&c->trial, &c->graph->steps.items[step]);
    if (checker_sample(c, &(struct sampling){&c->trial, 0, GUESSES, step_loses_exception,
                                             run_loses_exception, &(struct target){c, step}}))
        return true;
    struct query query = {
        .goal = step_obligation(&c->solver, &c->graph->steps.items[step]).loses_exception,
        .fact_count = c->steps[step].fact_count};
    return checker_ask(c, query, BRIEF_EFFORT, 0) == ANSWER_FOUND &&
           complete_model(c, query, step, loses_exception);
}

void find_lost_exceptions(struct checker *c) {
    for (uint32_t i = 0; i < c->may_lose_exception.count && i < MAX_EXAMINED; i++) {
        uint32_t step = c->may_lose_exception.items[i];
        if (step == c->result->traced_failure.step || !find(c, step))
            continue;
        struct lost_exception found = {describe_failure(c, step), copy_model(c)};
        shrink(c, step, RUN_RAISES);
        if (loses_exception(c, step))
            found = (struct lost_exception){describe_failure(c, step), copy_model(c)};
        VEC_PUSH(&c->result->arena, c->result->lost_exceptions, found);
    }
}
