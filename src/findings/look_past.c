#include "findings/look_past.h"

#include "base/clock.h"
#include "findings/identity.h"

static const double LEAST_SECONDS = 1e-3;

struct rounds {
    struct arena *arena;
    tv_graph *graph;
    tv_options options;
    struct leniency leniency;
    double deadline;
    struct finding taken;
    const struct step *taken_step;
};

static const struct finding *set_aside_as(const struct rounds *r, const char *id) {
    for (uint32_t i = 0; i < r->graph->set_aside.findings.count; i++)
        if (same_text(r->graph->set_aside.findings.items[i].id, id))
            return &r->graph->set_aside.findings.items[i];
    return NULL;
}

static bool is_accepted(const struct rounds *r, const struct finding *finding) {
    return finding->id &&
           (accepted_find(r->leniency.accepted, finding->id) || set_aside_as(r, finding->id));
}

/* One wrong index is claimed, printed and run, and each shows on the same line. But two of the
 * program's own operations are two faults. */
static bool takes(struct rounds *r, const struct finding *finding, const struct step *step) {
    if (!r->leniency.takes_next || !finding->id)
        return false;
    if (!r->taken.id) {
        r->taken = *finding;
        r->taken_step = step;
        return true;
    }
    bool is_sibling = step ? r->taken_step && !step->internal && !r->taken_step->internal
                           : same_text(finding->evidence, r->taken.evidence);
    return finding->line && same_text(finding->line, r->taken.line) && !is_sibling;
}

static bool lets_pass(struct rounds *r, struct finding finding, const struct step *step) {
    if (!is_accepted(r, &finding) && !takes(r, &finding, step))
        return false;
    const struct accepted_entry *entry = accepted_find(r->leniency.accepted, finding.id);
    finding.reason = entry ? entry->reason : NULL;
    if (!set_aside_as(r, finding.id))
        VEC_PUSH(r->arena, r->graph->set_aside.findings, finding);
    return true;
}

/* Layers repeat a fault, and a round for each would take long. */
static void set_steps_aside(struct rounds *r, const struct step *wrong, const char *id) {
    for (uint32_t i = 0; i < r->graph->steps.count; i++) {
        struct step *step = &r->graph->steps.items[i];
        if (step->expr == step->compiled || !steps_may_be_alike(step, wrong) ||
            !same_text(finding_in_step(r->arena, r->graph, step).id, id))
            continue;
        step->compiled = step->expr;
        r->graph->set_aside.steps++;
    }
}

static void set_claims_aside(struct rounds *r, struct code_place place, const char *id) {
    struct set_aside *aside = &r->graph->set_aside;
    VEC_PUSH(
        r->arena, aside->claims,
        (struct waived_claim){place.claim, place.origin, arena_string(r->arena, place.kernel)});
    for (uint32_t i = 0; place.origin && i < r->graph->code.count; i++) {
        const struct code_module *module = &r->graph->code.items[i];
        for (uint32_t j = 0; j < module->buffers.count; j++) {
            struct code_place other = {place.claim, module->stage,
                                       .origin = &module->buffers.items[j]};
            if (same_text(finding_in_code(r->arena, r->graph, &other).id, id))
                VEC_PUSH(r->arena, aside->claims,
                         (struct waived_claim){other.claim, other.origin, NULL});
        }
    }
}

static void set_difference_aside(tv_graph *graph) {
    struct observation *seen = &graph->observation;
    seen->difference = seen->further.count ? *seen->further.items++ : NULL;
    seen->further.count -= seen->further.count > 0;
    graph->set_aside.has_difference = true;
}

/* Were time to run out now, an accepted finding would stop the job. */
static void report_progress(const tv_result *so_far, void *rounds) {
    struct rounds *r = rounds;
    struct finding finding = finding_of(r->arena, so_far);
    if (!is_accepted(r, &finding))
        r->options.on_progress(so_far, r->options.context);
}

static tv_result *check_in_time(struct rounds *r, const tv_graph *graph, bool reports) {
    tv_options options = r->options;
    double left = r->deadline - clock_seconds();
    options.timeout = left > LEAST_SECONDS ? left : LEAST_SECONDS;
    options.on_progress = reports && options.on_progress ? report_progress : NULL;
    options.context = r;
    return tv_check(graph, &options);
}

/* Whether an accepted step or claim fails at the run's own input, and so accounts for it. `before`
 * is the graph with nothing set aside. */
static bool is_explained(struct rounds *r, tv_graph before, const struct paired_run *run) {
    if (!r->graph->set_aside.findings.count || r->graph->set_aside.has_difference)
        return false;
    struct term_table *terms = &r->graph->terms;
    __typeof__(before.conditions) conditions = {0};
    for (uint32_t i = 0; i < before.conditions.count; i++)
        VEC_PUSH(r->arena, conditions, before.conditions.items[i]);
    for (uint32_t i = 0; i < before.inputs.count; i++) {
        const struct input *input = &before.inputs.items[i];
        const int64_t *number = input->source ? paired_run_number(run, input->source) : NULL;
        term_id value = number                     ? term_integer(terms, *number)
                        : input->kind != VALUE_INT ? input->hint
                                                   : TERM_NONE;
        if (value)
            VEC_PUSH(r->arena, conditions,
                     (struct condition){.role = TV_GUARD,
                                        .term = term_make(terms, OP_EQ, input->term, value, 0)});
    }
    before.terms = *terms;
    before.conditions = conditions;
    before.observation = (struct observation){0};
    tv_result *result = check_in_time(r, &before, false);
    bool explains = tv_result_verdict(result) == TV_DIVERGES;
    tv_result_destroy(result);
    return explains;
}

static bool sets_aside(struct rounds *r, const tv_result *result, const tv_graph *before) {
    struct finding finding = finding_of(r->arena, result);
    if (!finding.id)
        return false;
    const struct step *step = result->model ? &r->graph->steps.items[result_step(result)] : NULL;
    const struct paired_run *run = result_wrong_run(result);
    if (!(run && !is_accepted(r, &finding) && is_explained(r, *before, run)) &&
        !lets_pass(r, finding, step))
        return false;
    if (result->verdict == TV_DEAD)
        r->graph->set_aside.is_dead = true;
    else if (step)
        set_steps_aside(r, step, finding.id);
    else if (run)
        set_difference_aside(r->graph);
    else
        set_claims_aside(r, result->code.fault->place, finding.id);
    return true;
}

tv_graph graph_before_setting_aside(struct arena *arena, const tv_graph *graph) {
    tv_graph before = *graph;
    if (graph->steps.count)
        before.steps.items =
            arena_copy(arena, graph->steps.items, graph->steps.count * sizeof(struct step));
    return before;
}

tv_result *check_past_accepted(struct arena *arena, tv_graph *graph, tv_options options,
                               struct leniency leniency) {
    if (tv_graph_status(graph) != TV_OK || !leniency.accepted ||
        !(leniency.accepted->entries.count || leniency.takes_next))
        return tv_check(graph, &options);
    double seconds = options.timeout > 0 ? options.timeout : TV_DEFAULT_TIMEOUT;
    struct rounds r = {arena, graph, options, leniency, .deadline = clock_seconds() + seconds};
    graph->arena.escape = arena->escape;
    tv_graph before = graph_before_setting_aside(arena, graph);
    /* These need no round. */
    for (const struct paired_run *run; (run = observed_fault(&graph->observation));) {
        struct finding finding = finding_in_run(arena, graph, run);
        if (!is_accepted(&r, &finding) || !lets_pass(&r, finding, NULL))
            break;
        set_difference_aside(graph);
    }
    for (;;) {
        tv_result *result = check_in_time(&r, graph, true);
        if (!sets_aside(&r, result, &before))
            return result;
        tv_result_destroy(result);
    }
}
