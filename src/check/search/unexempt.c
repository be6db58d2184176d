/* Looks for an accepted input on which a step is claimed, and not exempt under the 2^53 rule. */
#include "check/search/sample.h"

enum { GUESSES = 300 };

static bool step_is_unexempt(struct search *s, uint32_t step) {
    return trial_is_claimed(s->trial, &s->graph->steps.items[step]);
}

static bool run_is_unexempt(struct search *s, uint32_t step) {
    return step_is_unexempt(s, step) && trial_first_end(s->trial, 0, step) == step &&
           trial_is_accepted(s->trial);
}

bool find_unexempt_input(struct search *s, uint32_t step) {
    if (sample_step(s, (struct sampling){0, GUESSES, step_is_unexempt, run_is_unexempt, step}))
        return true;
    struct obligation obligation = step_obligation(s->meanings, &s->graph->steps.items[step]);
    struct query query = {.goal =
                              logic_and(s->meanings->logic, obligation.premise, obligation.exact),
                          .fact_count = s->steps[step].fact_count};
    return search_ask(s, query, FULL_EFFORT) && complete_model(s, query, step, run_is_unexempt);
}
