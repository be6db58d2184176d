#include "check/search/search.h"

#include "check/inquiry.h"

static const uint64_t EVALUATION_WORK_LIMIT = 30000000;

bool search_may_evaluate(struct search *s) {
    return !s->options->no_algebra && s->trial->evaluator.work <= EVALUATION_WORK_LIMIT &&
           inquiry_has_time(s->inquiry);
}

bool search_ask(struct search *s, struct query query, unsigned effort) {
    return inquiry_ask(s->inquiry, query, effort, 0) == ANSWER_FOUND;
}

const binding_list *search_model(const struct search *s) {
    return &s->inquiry->solver.model;
}

bool search_load_model(struct search *s) {
    struct solver *solver = &s->inquiry->solver;
    for (uint32_t i = 0; i < solver->model.count; i++) {
        struct binding binding = solver->model.items[i];
        trial_set(s->trial, binding.input,
                  solver_model_value(solver, binding, s->graph->inputs.items[binding.input].kind));
    }
    return trial_settle(s->trial) &&
           (*s->acceptance == ACCEPTS_SOME || trial_is_accepted(s->trial));
}

uint32_t search_run(struct search *s, uint32_t last_step, enum step_run *how) {
    for (uint32_t i = 0; i <= last_step && i < s->graph->steps.count; i++) {
        const struct step_record *record = &s->steps[i];
        if (record->original != i || (record->never_ends_run && record->state != STEP_OPEN))
            continue;
        *how = trial_run_step(s->trial, &s->graph->steps.items[i]);
        if (*how != RUN_PASSES)
            return i;
    }
    *how = RUN_PASSES;
    return NO_STEP;
}

bool search_diverges(struct search *s, uint32_t last_step) {
    enum step_run how;
    search_run(s, last_step, &how);
    return how == RUN_DIVERGES && trial_is_accepted(s->trial);
}
