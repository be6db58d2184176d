/* A proof that leaves out integers beyond ±2^53 may leave out every input. It counts only once an
 * input is found that it covers. */
#include "check/checker.h"

/* As a step that no input reaches does. */
static bool holds_without_exemption(struct checker *c, uint32_t step) {
    struct solver *solver = &c->inquiry.solver;
    struct obligation obligation = step_obligation(&solver->meanings, &c->graph->steps.items[step]);
    obligation.exact = LOGIC_TRUE;
    struct query query = {.goal = obligation_divergence(&solver->logic, obligation),
                          .fact_count = c->steps[step].fact_count};
    c->steps[step].sent_to_z3 = true;
    return inquiry_ask(&c->inquiry, query, BRIEF_EFFORT, 0) == ANSWER_NONE;
}

/* The trial is known to get as far as step `*reached`, so that one input serves many steps. */
static bool trial_is_covered(struct checker *c, uint32_t step, uint32_t *reached) {
    *reached = trial_first_end(&c->trial, *reached, step);
    return *reached == step && trial_is_claimed(&c->trial, &c->graph->steps.items[step]);
}

void examine_exemptions(struct checker *c) {
    /* As for acceptance, it is enough that the input does so with this machine's libm. */
    trial_trust_libm(&c->trial, true);
    uint32_t reached = 0;
    for (uint32_t i = 0; i < c->graph->steps.count; i++) {
        struct step_record *record = &c->steps[i];
        if (record->exemption != EXEMPTION_MAYBE_TOTAL)
            continue;
        bool covered = trial_is_covered(c, i, &reached);
        if (!covered && find_unexempt_input(&c->search, i)) {
            reached = 0;
            covered = trial_is_accepted(&c->trial) && trial_is_covered(c, i, &reached);
        }
        if (covered)
            record->exemption = EXEMPTION_PARTIAL;
        else if (holds_without_exemption(c, i))
            record->exemption = EXEMPTION_UNUSED;
    }
    trial_trust_libm(&c->trial, false);
}
