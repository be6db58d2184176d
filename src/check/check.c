/* The stages of a check in order, and the verdict. */
#include "base/clock.h"
#include "base/deep_stack.h"
#include "check/checker.h"

#include <stdlib.h>
#include <string.h>

static tv_verdict verdict_of(const tv_result *result) {
    const struct code_outcome *code = &result->code;
    bool is_refuted = result->model || code->fault;
    if ((is_refuted && !(result->graph->incomplete & TV_GUARDS)) || result_wrong_run(result))
        return TV_DIVERGES;
    if ((result->rejects_hints || (result->acceptance == ACCEPTS_NONE && !result->audit.refuted)) &&
        !result->graph->set_aside.is_dead)
        return TV_DEAD;
    bool proved = !is_refuted && !result->audit.refuted && !result->undecided.count &&
                  !code->is_pending && !code->undecided.count && !code->far_off &&
                  result->acceptance == ACCEPTS_SOME && result->traced_failure.step == NO_STEP &&
                  !(result->graph->incomplete & TV_STEPS);
    return proved ? TV_VALID : TV_UNKNOWN;
}

static void conclude(struct checker *c) {
    tv_result *result = c->result;
    memset(result->settled, 0, sizeof result->settled);
    result->undecided.count = 0;
    id_set_clear(&result->exempt);
    result->assumes_exact_floats = false;
    result->sent_to_z3 = 0;
    for (uint32_t i = 0; i < c->graph->steps.count; i++) {
        const struct step_record *record = &c->steps[c->steps[i].original];
        enum step_state state = record->state;
        result->assumes_exact_floats |= record->exemption == EXEMPTION_PARTIAL;
        /* Such a step cannot diverge, so it casts no doubt on a divergence that comes later. */
        if (record->exemption == EXEMPTION_MAYBE_TOTAL && !result->model) {
            id_set_add(&result->arena, &result->exempt, i);
            state = STEP_OPEN;
        }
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
    result->solver = c->inquiry.solver.stats;
    result->out_of_time = c->inquiry.out_of_time || result->code.is_out_of_time;
    result->sampling_seconds = c->search.sampling_seconds;
    result->total_seconds = clock_seconds() - c->start;
}

static void report_progress(void *checker) {
    static const double INTERVAL = 0.2;
    struct checker *c = checker;
    tv_result *result = c->result;
    bool news = c->reported_model != result->model || c->reported_acceptance != result->acceptance;
    if (!c->options.on_progress || (!news && clock_seconds() < c->next_report))
        return;
    conclude(c);
    result->out_of_time = true;
    c->options.on_progress(result, c->options.context);
    c->reported_model = result->model;
    c->reported_acceptance = result->acceptance;
    c->next_report = clock_seconds() + INTERVAL;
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
    shrink(&c->search, step, RUN_DIVERGES);
    record_divergence(c, step);
}

/* The run has ended by then, so these do not change the verdict. */
static void list_lost_exceptions(struct checker *c) {
    enum { MAX_EXAMINED = 16 };
    for (uint32_t i = 0; i < c->may_lose_exception.count && i < MAX_EXAMINED; i++) {
        uint32_t step = c->may_lose_exception.items[i];
        struct lost_exception lost;
        if (step == c->result->traced_failure.step || !find_lost_exception(&c->search, step) ||
            !replay_lost_exception(c, step, &lost))
            continue;
        shrink(&c->search, step, RUN_RAISES);
        replay_lost_exception(c, step, &lost);
        VEC_PUSH(&c->result->arena, c->result->lost_exceptions, lost);
    }
}

static struct search view_for_searches(struct checker *c) {
    return (struct search){.graph = c->graph,
                           .options = &c->options,
                           .steps = c->steps,
                           .acceptance = &c->result->acceptance,
                           .arena = &c->arena,
                           .trial = &c->trial,
                           .meanings = &c->inquiry.solver.meanings,
                           .inquiry = &c->inquiry};
}

static void run_stages(struct checker *c) {
    tv_result *result = c->result;
    list_steps(c);
    report_progress(c);
    trial_init(&c->trial, &c->arena, c->graph);
    solver_init(&c->inquiry.solver, &result->escape, &c->graph->terms);
    c->inquiry.solver.may_assume_libm = true;
    c->inquiry.solver.audit.tally = result->is_audited ? &result->audit : NULL;
    c->search = view_for_searches(c);
    examine_traced_call(c);
    examine_acceptance(c);
    if (result->acceptance == ACCEPTS_SOME)
        record_divergence(c, NO_STEP);
    if (result->acceptance != ACCEPTS_NONE) {
        if (result->model)
            report_progress(c);
        scan_steps(c);
        if (c->graph->code.count && result->acceptance == ACCEPTS_SOME && !result->model) {
            c->code = examiner_create(&c->arena, result);
            examine_code(c->code, &c->inquiry, c->trial.values);
        }
        c->next_report = 0;
        decide_open_steps(c);
        if (c->code && !result->model)
            decide_open_code(c->code);
    }
    c->next_report = 0;
    if (result->model) {
        shrink_divergence(c);
    } else if (result->acceptance == ACCEPTS_SOME) {
        examine_exemptions(c);
        c->next_report = 0;
        list_lost_exceptions(c);
    }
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
    c.inquiry.query_seconds =
        c.options.step_timeout > 0 ? c.options.step_timeout : TV_DEFAULT_STEP_TIMEOUT;
    c.inquiry.deadline = c.start + (c.options.timeout > 0 ? c.options.timeout : TV_DEFAULT_TIMEOUT);
    c.inquiry.before_query = report_progress;
    c.inquiry.context = &c;
    c.arena.escape = result->arena.escape = &result->escape;
    integer_store_init(&result->integers, &result->arena);
    result->traced_failure.step = NO_STEP;
    result->code.is_pending = graph->code.count > 0;
    result->is_audited = c.options.audit;
    result->audit.seconds_left = (c.inquiry.deadline - c.start) * 3 / 4;
    result->seeks_first = !c.options.no_bisect;

    bool finished = run_on_deep_stack(run_check, &c);
    solver_destroy(&c.inquiry.solver);
    trial_destroy(&c.trial);
    examiner_destroy(c.code);
    arena_clear(&c.arena);
    if (finished)
        return result;
    tv_result_destroy(result);
    return NULL;
}
