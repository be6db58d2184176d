/* Looks for an accepted input on which the program raises and the compiled form returns, as for
 * (n - 4) // (n - 4). */
#include "check/search/sample.h"

enum { GUESSES = 200 };

static bool step_loses_exception(struct search *s, uint32_t index) {
    const struct step *step = &s->graph->steps.items[index];
    return trial_run_step(s->trial, step) == RUN_RAISES &&
           !trial_evaluate(s->trial, step->expr).widens &&
           trial_evaluate(s->trial, step->compiled).status == OUTCOME_EXACT;
}

static bool run_loses_exception(struct search *s, uint32_t step) {
    enum step_run how;
    return step_loses_exception(s, step) && search_run(s, step, &how) == step &&
           trial_is_accepted(s->trial);
}

bool find_lost_exception(struct search *s, uint32_t step) {
    if (sample_step(s,
                    (struct sampling){0, GUESSES, step_loses_exception, run_loses_exception, step}))
        return true;
    struct query query = {
        .goal = step_obligation(s->meanings, &s->graph->steps.items[step]).loses_exception,
        .fact_count = s->steps[step].fact_count};
    return search_ask(s, query, BRIEF_EFFORT) &&
           complete_model(s, query, step, run_loses_exception);
}
