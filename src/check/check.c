/* The stages of a check in order, and the verdict. */
#include "base/clock.h"
#include "base/deep_stack.h"
#include "check/checker.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const uint64_t SAMPLING_WORK_LIMIT = 30000000;

static tv_verdict verdict_of(const tv_result *result) {
    if (result->model)
        return result->graph->incomplete & TV_GUARDS ? TV_UNKNOWN : TV_DIVERGES;
    if (result->rejects_hints || result->acceptance == ACCEPTS_NONE)
        return TV_DEAD;
    bool proved = !result->undecided.count && result->acceptance == ACCEPTS_SOME &&
                  result->traced_failure.step == NO_STEP && !(result->graph->incomplete & TV_STEPS);
    return proved ? TV_VALID : TV_UNKNOWN;
}

static void conclude(struct checker *c) {
    tv_result *result = c->result;
    memset(result->settled, 0, sizeof result->settled);
    result->undecided.count = 0;
    result->sent_to_z3 = 0;
    for (uint32_t i = 0; i < c->graph->steps.count; i++) {
        enum step_state state = c->steps[c->steps[i].original].state;
        if (i >= result_step(result) || result->acceptance == ACCEPTS_NONE)
            state = i == result_step(result) ? STEP_REFUTED : STEP_UNEXAMINED;
        else if (state == STEP_OPEN)
            VEC_PUSH(&result->arena, result->undecided, i);
        else if (c->steps[i].original != i)
            state = STEP_REPEATED;
        result->settled[state]++;
        result->sent_to_z3 += c->steps[i].sent_to_z3;
    }
    result->verdict = verdict_of(result);
    result->solver = c->solver.stats;
    result->total_seconds = clock_seconds() - c->start;
}

static void report_progress(struct checker *c) {
    static const double INTERVAL = 0.2;
    tv_result *result = c->result;
    bool news = c->reported_model != result->model || c->reported_acceptance != result->acceptance;
    if (!c->options.on_progress || (!news && clock_seconds() < c->next_report))
        return;
    bool out_of_time = result->out_of_time;
    result->out_of_time = true;
    conclude(c);
    c->options.on_progress(result, c->options.context);
    result->out_of_time = out_of_time;
    c->reported_model = result->model;
    c->reported_acceptance = result->acceptance;
    c->next_report = clock_seconds() + INTERVAL;
}

bool checker_has_time(struct checker *c) {
    c->result->out_of_time |= clock_seconds() >= c->deadline;
    return !c->result->out_of_time;
}

enum answer checker_ask(struct checker *c, struct query query, unsigned effort, unsigned attempt) {
    if (!checker_has_time(c))
        return ANSWER_UNKNOWN;
    report_progress(c);
    double seconds = fmin(c->options.step_timeout, c->deadline - clock_seconds());
    enum answer answer =
        solver_search(&c->solver, query, (struct budget){effort, seconds, attempt});
    checker_has_time(c);
    return answer;
}

bool checker_load_model(struct checker *c) {
    for (uint32_t i = 0; i < c->solver.model.count; i++) {
        struct binding binding = c->solver.model.items[i];
        trial_set(
            &c->trial, binding.input,
            solver_model_value(&c->solver, binding, c->graph->inputs.items[binding.input].kind));
    }
    return trial_settle(&c->trial) &&
           (c->result->acceptance == ACCEPTS_SOME || trial_is_accepted(&c->trial));
}

bool checker_may_evaluate(struct checker *c) {
    return !c->options.no_algebra && c->trial.evaluator.work <= SAMPLING_WORK_LIMIT &&
           checker_has_time(c);
}

bool checker_sample(struct checker *c, const struct sampling *sampling) {
    if (!checker_may_evaluate(c))
        return false;
    double start = clock_seconds();
    bool found = sample(sampling);
    c->result->sampling_seconds += clock_seconds() - start;
    return found;
}

static void list_steps(struct checker *c) {
    struct node_table claims = {0};
    id_list first_with_claim = {0};
    c->steps = arena_alloc(&c->arena, c->graph->steps.count * sizeof *c->steps);
    for (uint32_t i = 0; i < c->graph->steps.count; i++) {
        const struct step *step = &c->graph->steps.items[i];
        uint32_t claim = intern_node(&c->arena, &claims, step_key(step));
        if (claim >= first_with_claim.count)
            VEC_PUSH(&c->arena, first_with_claim, i);
        c->steps[i].original = first_with_claim.items[claim];
        c->steps[i].state = step->expr == step->compiled ? STEP_IDENTICAL : STEP_OPEN;
    }
}

static void shrink_divergence(struct checker *c) {
    uint32_t step = result_step(c->result);
    for (uint32_t i = 0; i < c->graph->inputs.count; i++)
        trial_set(&c->trial, i, c->result->model[i]);
    trial_keep(&c->trial);
    report_progress(c);
    shrink(c, step, RUN_DIVERGES);
    record_divergence(c, step);
}

static void run_stages(struct checker *c) {
    tv_result *result = c->result;
    list_steps(c);
    report_progress(c);
    trial_init(&c->trial, &c->arena, c->graph);
    solver_init(&c->solver, &result->escape, &c->graph->terms);
    examine_acceptance(c);
    if (result->acceptance == ACCEPTS_SOME)
        record_divergence(c, NO_STEP);
    if (result->acceptance != ACCEPTS_NONE) {
        if (result->model)
            report_progress(c);
        scan_steps(c);
        c->next_report = 0;
        bisect_open_steps(c);
    }
    c->next_report = 0;
    if (result->model)
        shrink_divergence(c);
    else if (result->acceptance == ACCEPTS_SOME)
        find_lost_exceptions(c);
    conclude(c);
}

static bool run_check(void *checker) {
    struct checker *c = checker;
    if (setjmp(c->result->escape))
        return false;
    run_stages(c);
    return true;
}

tv_result *tv_check(const tv_graph *graph, const tv_options *options) {
    tv_result *result = graph ? calloc(1, sizeof *result) : NULL;
    if (!result)
        return NULL;
    result->graph = graph;
    result->verdict = TV_ERROR;
    if (graph->status != TV_OK)
        return result;
    struct checker c = {.graph = graph, .result = result, .start = clock_seconds()};
    c.options = options ? *options : (tv_options){0};
    c.options.step_timeout =
        c.options.step_timeout > 0 ? c.options.step_timeout : TV_DEFAULT_STEP_TIMEOUT;
    c.deadline = c.start + (c.options.timeout > 0 ? c.options.timeout : TV_DEFAULT_TIMEOUT);
    c.arena.escape = result->arena.escape = &result->escape;
    integer_store_init(&result->integers, &result->arena);
    result->traced_failure.step = NO_STEP;
    result->bisected = !c.options.no_bisect;

    bool finished = run_on_deep_stack(run_check, &c);
    solver_destroy(&c.solver);
    trial_destroy(&c.trial);
    arena_clear(&c.arena);
    if (finished)
        return result;
    tv_result_destroy(result);
    return NULL;
}
