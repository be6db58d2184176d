/* Takes the steps in order, settling what algebra and sampling can. */
#include "check/checker.h"

enum { FIRST_GUESSES = 48, ALL_GUESSES = 1500 };

static bool refute_by_sampling(struct checker *c, uint32_t step, unsigned first, unsigned last) {
    if (c->result->acceptance != ACCEPTS_SOME || (c->options.no_bisect && c->result->model))
        return false;
    return sample_divergence(&c->search, step, first, last) && record_divergence(c, step);
}

/* Tries without the exemption for huge integers first, so that the report can say if it counted. */
static bool prove(struct checker *c, uint32_t step, struct obligation obligation,
                  bool (*prover)(struct solver *, logic_id, logic_id)) {
    struct solver *solver = &c->inquiry.solver;
    if ((obligation.exact == LOGIC_TRUE || prover == solver_prove) &&
        prover(solver, obligation.premise, obligation.claim))
        return true;
    if (obligation.exact == LOGIC_TRUE ||
        !prover(solver, logic_and(&solver->logic, obligation.premise, obligation.exact),
                obligation.claim))
        return false;
    c->steps[step].exemption = EXEMPTION_MAYBE_TOTAL;
    return true;
}

/* The ranges of loops that a claim does not mention use up the work for its cases. */
static bool prove_outside_loops(struct checker *c, uint32_t index) {
    struct step bare = c->graph->steps.items[index];
    if (!bare.given_count || bare.check)
        return false;
    bare.given_count = 0;
    const id_list *inputs = trial_step_inputs(&c->trial, &bare);
    for (uint32_t i = 0; i < inputs->count; i++)
        if (id_set_has(&c->inquiry.solver.loop_indices, inputs->items[i]))
            return false;
    return prove(c, index, step_obligation(&c->inquiry.solver.meanings, &bare),
                 solver_prove_thoroughly);
}

static enum step_state settle(struct checker *c, uint32_t step, struct obligation obligation) {
    if (c->options.no_algebra)
        return STEP_OPEN;
    if (prove(c, step, obligation, solver_prove))
        return STEP_ALGEBRA;
    if (refute_by_sampling(c, step, 0, FIRST_GUESSES))
        return STEP_OPEN;
    if (prove(c, step, obligation, solver_prove_thoroughly) || prove_outside_loops(c, step))
        return STEP_CASES;
    if (refute_by_sampling(c, step, FIRST_GUESSES, ALL_GUESSES) ||
        (c->options.no_bisect && c->result->model))
        return STEP_OPEN;
    return settle_by_enumeration(c, step, obligation.premise) ? STEP_ENUMERATED : STEP_OPEN;
}

/* A check such as `n * 0.5 <= 100` fails wherever it is exempt. Said outright, that lets the
 * algebra take its floats as exact. */
static void learn_exactness(struct solver *solver, struct obligation check) {
    struct logic *logic = &solver->logic;
    logic_id exempt = logic_and(logic, check.premise, logic_not(logic, check.exact));
    if (check.exact != LOGIC_TRUE &&
        solver_prove(solver, logic_and(logic, exempt, check.goes_on), LOGIC_FALSE))
        solver_assume(solver, logic_implies(logic, check.premise, check.exact));
}

/* Later steps may rely on the run having got past this one. */
static void go_past(struct checker *c, uint32_t step, struct obligation obligation) {
    struct solver *solver = &c->inquiry.solver;
    bool certain = obligation.goes_on == LOGIC_TRUE ||
                   (!c->options.no_algebra && solver_prove(solver, LOGIC_TRUE, obligation.goes_on));
    c->steps[step].never_ends_run = certain;
    if (certain)
        return;
    if (obligation.loses_exception != LOGIC_FALSE &&
        (c->options.no_algebra || !solver_prove(solver, obligation.loses_exception, LOGIC_FALSE)))
        VEC_PUSH(&c->arena, c->may_lose_exception, step);
    if (c->graph->steps.items[step].check && !c->options.no_algebra)
        learn_exactness(solver, obligation);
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
            id_set_add(&c->inquiry.solver.arena, &c->inquiry.solver.loop_indices,
                       walk->inputs.items[i]);
    }
}

void scan_steps(struct checker *c) {
    mark_loop_indices(c);
    assume_accepted(&c->inquiry.solver, c->graph);
    /* From a contradiction everything follows. An accepted input shows that it would be ours. */
    if (!c->options.no_algebra && c->result->acceptance == ACCEPTS_SOME &&
        solver_prove(&c->inquiry.solver, LOGIC_TRUE, LOGIC_FALSE))
        c->options.no_algebra = c->result->algebra_failed = true;
    for (uint32_t i = 0; i < c->graph->steps.count && inquiry_has_time(&c->inquiry); i++) {
        struct step_record *record = &c->steps[i];
        record->fact_count = c->inquiry.solver.facts.count;
        if (i >= result_step(c->result))
            return;
        if (record->original != i)
            continue;
        struct obligation obligation =
            step_obligation(&c->inquiry.solver.meanings, &c->graph->steps.items[i]);
        if (record->state == STEP_OPEN)
            record->state = settle(c, i, obligation);
        if (record->state == STEP_OPEN)
            VEC_PUSH(&c->arena, c->open, i);
        go_past(c, i, obligation);
    }
}
