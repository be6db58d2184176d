/* Takes the steps in order, settling what algebra and sampling can. */
#include "check/checker.h"

enum { FIRST_GUESSES = 48, ALL_GUESSES = 1500 };

struct target {
    struct checker *checker;
    uint32_t step;
};

static bool step_diverges(void *context) {
    struct target *target = context;
    struct checker *c = target->checker;
    return trial_run_step(&c->trial, &c->graph->steps.items[target->step]) == RUN_DIVERGES;
}

static bool run_diverges(void *context) {
    struct target *target = context;
    enum step_run how;
    replay(target->checker, target->step, &how);
    return how == RUN_DIVERGES && record_divergence(target->checker, target->step);
}

static bool refute_by_sampling(struct checker *c, uint32_t step, unsigned first, unsigned last) {
    if (c->result->acceptance != ACCEPTS_SOME || (c->options.no_bisect && c->result->model))
        return false;
    trial_step_inputs(&c->trial, &c->graph->steps.items[step]);
    return checker_sample(c, &(struct sampling){&c->trial, first, last, step_diverges, run_diverges,
                                                &(struct target){c, step}});
}

/* Tries without the exemption for huge integers first, so that the report can say if it counted. */
static bool prove(struct checker *c, struct obligation obligation,
                  bool (*prover)(struct solver *, logic_id, logic_id)) {
    struct solver *solver = &c->solver;
    if ((obligation.exact == LOGIC_TRUE || prover == solver_prove) &&
        prover(solver, obligation.premise, obligation.claim))
        return true;
    if (obligation.exact == LOGIC_TRUE ||
        !prover(solver, logic_and(&solver->logic, obligation.premise, obligation.exact),
                obligation.claim))
        return false;
    c->result->assumes_exact_floats = true;
    return true;
}

static enum step_state settle(struct checker *c, uint32_t step, struct obligation obligation) {
    if (c->options.no_algebra)
        return STEP_OPEN;
    if (prove(c, obligation, solver_prove))
        return STEP_ALGEBRA;
    if (refute_by_sampling(c, step, 0, FIRST_GUESSES))
        return STEP_OPEN;
    if (prove(c, obligation, solver_prove_thoroughly))
        return STEP_CASES;
    if (refute_by_sampling(c, step, FIRST_GUESSES, ALL_GUESSES) ||
        (c->options.no_bisect && c->result->model))
        return STEP_OPEN;
    return settle_by_enumeration(c, step, obligation.premise) ? STEP_ENUMERATED : STEP_OPEN;
}

/* Later steps may rely on the run having got past this one. */
static void go_past(struct checker *c, uint32_t step, struct obligation obligation) {
    struct solver *solver = &c->solver;
    bool certain = obligation.goes_on == LOGIC_TRUE ||
                   (!c->options.no_algebra && solver_prove(solver, LOGIC_TRUE, obligation.goes_on));
    c->steps[step].never_ends_run = certain;
    if (certain)
        return;
    if (obligation.loses_exception != LOGIC_FALSE &&
        (c->options.no_algebra || !solver_prove(solver, obligation.loses_exception, LOGIC_FALSE)))
        VEC_PUSH(&c->arena, c->may_lose_exception, step);
    solver_assume(solver, obligation.goes_on);
}

/* An input that only `given` bounds is a loop index, whatever the dump calls it. */
static void mark_loop_indices(struct checker *c) {
    struct term_walk *walk = &c->trial.walk;
    term_walk_reset(walk);
    for (uint32_t i = 0; i < c->graph->steps.count; i++)
        for (uint32_t j = 0; j < c->graph->steps.items[i].given_count; j++)
            term_walk_add(&c->arena, walk, &c->graph->terms, c->graph->steps.items[i].given[j]);
    struct term_walk outside = {0};
    for (uint32_t i = 0; i < c->graph->steps.count; i++)
        if (c->graph->steps.items[i].check)
            graph_walk_step(&c->arena, &outside, c->graph, &c->graph->steps.items[i]);
    for (uint32_t i = 0; i < walk->inputs.count; i++) {
        const struct input *input = &c->graph->inputs.items[walk->inputs.items[i]];
        if (!input->source && !links_conditions_of(&c->trial.links, walk->inputs.items[i]).count &&
            !id_set_has(&outside.seen, input->term))
            id_set_add(&c->solver.arena, &c->solver.loop_indices, walk->inputs.items[i]);
    }
}

void scan_steps(struct checker *c) {
    mark_loop_indices(c);
    assume_accepted(&c->solver, c->graph);
    /* From a contradiction everything follows. An accepted input shows that it would be ours. */
    if (!c->options.no_algebra && c->result->acceptance == ACCEPTS_SOME &&
        solver_prove(&c->solver, LOGIC_TRUE, LOGIC_FALSE))
        c->options.no_algebra = true;
    for (uint32_t i = 0; i < c->graph->steps.count && checker_has_time(c); i++) {
        struct step_record *record = &c->steps[i];
        record->fact_count = c->solver.facts.count;
        if (i >= result_step(c->result))
            return;
        if (record->original != i)
            continue;
        struct obligation obligation = step_obligation(&c->solver, &c->graph->steps.items[i]);
        if (record->state == STEP_OPEN)
            record->state = settle(c, i, obligation);
        if (record->state == STEP_OPEN)
            VEC_PUSH(&c->arena, c->open, i);
        go_past(c, i, obligation);
    }
}
