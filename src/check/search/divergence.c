/* Guesses at an input on which a step diverges. */
#include "check/search/sample.h"

static bool step_diverges(struct search *s, uint32_t step) {
    return trial_run_step(s->trial, &s->graph->steps.items[step]) == RUN_DIVERGES;
}

bool sample_divergence(struct search *s, uint32_t step, unsigned first, unsigned last) {
    return sample_step(s, (struct sampling){first, last, step_diverges, search_diverges, step});
}
