/* Has a counterexample looked for, replays it, and says what it is. */
#include "check/code/examiner.h"
#include "check/search/iteration.h"

#include <string.h>

enum { LONGEST_LINE = 240 };

static const char *line_at(struct examiner *e, const struct code_module *module, struct span span) {
    const char *start = span.start ? span.start : module->text;
    while (start > module->text && start[-1] != '\n' && span.start - start < LONGEST_LINE)
        start--;
    start += strspn(start, " \t");
    size_t length = strcspn(start, "\r\n");
    return text_print(&e->result->arena, "%.*s%s",
                      (int)(length < LONGEST_LINE ? length : LONGEST_LINE), start,
                      length > LONGEST_LINE ? " ..." : "");
}

static const struct code_buffer *origin_of(const struct effect *effect) {
    const struct code_buffer *origin = code_buffer_named(effect->site.module, effect->site.buffer);
    return origin ? origin : code_buffer_named(effect->site.module, effect->name);
}

struct code_place place_of(struct examiner *e, const struct question *question) {
    const struct effect *effect = question->effect;
    struct arena *arena = &e->result->arena;
    struct span span = question->need ? question->need->span : effect->site.span;
    const struct code_buffer *written = question->kind == CODE_WRITTEN
                                            ? code_buffer_named(effect->site.module, effect->name)
                                            : NULL;
    return (struct code_place){
        .claim = question->kind,
        .stage = effect->site.module->stage,
        .kernel = arena_string(arena, effect->site.kernel),
        .line = span.line,
        .text = line_at(e, effect->site.module, span),
        .name = arena_string(arena, question->need ? question->need->type : effect->name),
        .origin = written ? written : origin_of(effect)};
}

/* At the hints, and at an accepted input where there are none. */
static void start_trial(struct examiner *e) {
    trial_destroy(&e->trial);
    trial_init(&e->trial, &e->arena, e->graph);
    const tv_graph *dumped = e->result->graph;
    for (int trusts_hints = 1; trusts_hints >= 0; trusts_hints--) {
        for (uint32_t i = 0; i < dumped->inputs.count; i++)
            if (!trusts_hints || !dumped->inputs.items[i].hint)
                trial_set(&e->trial, i, e->accepted[i]);
        trial_keep(&e->trial);
        if (trial_is_accepted(&e->trial))
            return;
    }
}

static term_id are_near(struct examiner *e, id_list sizes) {
    struct formulas *f = &e->f;
    term_id far = formula_power_of_two(f, FAR_OFF_BITS), near = f->truth;
    struct id_set seen = {0};
    for (uint32_t i = 0; i < sizes.count; i++)
        if (formula_roles(f, sizes.items[i]) && id_set_add(&e->arena, &seen, sizes.items[i]))
            near = formula(f, OP_AND, near, formula(f, OP_LT, sizes.items[i], far));
    return near;
}

/* That no integer argument and no tensor reaches 2^30, nor would if the kernel's loops made one. */
static term_id is_near(struct examiner *e, const struct question *question) {
    struct formulas *f = &e->f;
    term_id iterations = f->one;
    for (const struct context *at = question->context; at; at = at->outer)
        if (at->loop && !at->loop->is_lane && formula_is_invariant(f, at->loop->real_end))
            iterations = formula(f, OP_MUL, iterations, at->loop->real_end);
    return formula(f, OP_AND, are_near(e, e->effects.quantities),
                   are_near(e, (id_list){&iterations, 1, 1}));
}

static struct value kept_value(struct examiner *e, term_id term) {
    struct outcome outcome = trial_evaluate(&e->trial, term);
    return outcome.status == OUTCOME_EXACT ? value_copy(&e->result->integers, outcome.value)
                                           : value_int(int_small(0));
}

static void list_counters(struct examiner *e, const struct hunt *hunt, struct code_fault *fault) {
    struct formulas *f = &e->f;
    id_list variables = {0};
    context_list path = context_path(&e->arena, NULL, hunt->question->context);
    for (uint32_t i = 0; i < path.count; i++)
        if (path.items[i]->loop)
            VEC_PUSH(&e->arena, variables, path.items[i]->loop->counter);
    for (uint32_t i = 0; i < f->input_roles.count; i++) {
        term_id variable = e->graph->inputs.items[i].term;
        uint8_t role = f->input_roles.items[i];
        if ((role == ROLE_BLOCK || role == ROLE_DATA) &&
            formula_mentions(f, role == ROLE_DATA ? hunt->question->fails : hunt->wanted, variable))
            VEC_PUSH(&e->arena, variables, variable);
    }
    for (uint32_t i = 0; i < variables.count; i++) {
        bool is_loaded = formula_roles(f, variables.items[i]) == ROLE_DATA;
        const char *name =
            is_loaded ? "an index from data" : formula_variable_name(f, variables.items[i]);
        VEC_PUSH(&e->result->arena, fault->counters,
                 (struct counter_value){arena_string(&e->result->arena, name),
                                        kept_value(e, variables.items[i])});
    }
}

static struct code_fault *describe(struct examiner *e, const struct hunt *hunt) {
    const struct question *question = hunt->question;
    const struct effect *effect = question->effect;
    tv_result *result = e->result;
    struct code_fault *fault = arena_alloc(&result->arena, sizeof *fault);
    fault->module = effect->site.module;
    fault->place = place_of(e, question);
    fault->model = arena_alloc(&result->arena, result->graph->inputs.count * sizeof *fault->model);
    for (uint32_t i = 0; i < result->graph->inputs.count; i++)
        fault->model[i] = value_copy(&result->integers, e->trial.values[i]);
    id_list sizes = hunted_sizes(hunt);
    for (uint32_t i = 0; i < sizes.count; i++)
        VEC_PUSH(&result->arena, fault->relevant, sizes.items[i]);
    list_counters(e, hunt, fault);
    fault->value =
        kept_value(e, question->need ? question->need->value.machine : effect->value.machine);
    fault->limit = kept_value(e, question->need ? question->need->value.ideal : effect->limit);
    fault->is_external = effect->is_external;
    return fault;
}

/* The fault as a step of the formulas' graph, which diverges at its hints. */
static void add_as_step(struct examiner *e, const struct hunt *hunt) {
    tv_graph *graph = e->graph;
    for (uint32_t i = 0; i < graph->inputs.count; i++)
        graph->inputs.items[i].hint = term_constant(&graph->terms, e->trial.values[i]);
    term_id reached = question_is_reached(&e->f, hunt->question);
    VEC_PUSH(&graph->arena, graph->steps,
             (struct step){.expr = e->f.truth,
                           .compiled = formula_unary(&e->f, OP_NOT, hunt->question->fails),
                           .given = arena_copy(&graph->arena, &reached, sizeof reached),
                           .given_count = 1,
                           .internal = true,
                           .stage = hunt->question->effect->site.module->stage});
    graph->description = e->result->graph->description;
}

/* The least sizes at which the number wraps, though it may take larger ones to spoil a result. */
static struct code_fault *least_wrap(struct examiner *e, struct hunt hunt, term_id near) {
    struct formulas *f = &e->f;
    struct question wrap = *hunt.question;
    if (wrap.need && wrap.need->is_meant) {
        wrap.fails = formula(f, OP_NE, wrap.need->value.ideal, wrap.need->value.machine);
        hunt.question = &wrap;
        hunt.wanted = formula(f, OP_AND, question_is_reached(f, &wrap), wrap.fails);
        hunt.scope = formula_unary(f, OP_NOT, near);
        shrink_sizes(&hunt);
    }
    return hunt_has_found(&hunt) ? describe(e, &hunt) : NULL;
}

bool refute(struct examiner *e, struct question *question, bool asks_z3) {
    static const enum acceptance unsure = ACCEPTS_UNKNOWN;
    struct formulas *f = &e->f;
    struct code_outcome *code = &e->result->code;
    struct search search = {.graph = e->graph,
                            .options = &e->options,
                            .acceptance = &unsure,
                            .arena = &e->arena,
                            .trial = &e->trial,
                            .meanings = &e->prover.inquiry.solver.meanings,
                            .inquiry = &e->prover.inquiry};
    struct hunt hunt = {
        f,        question, formula(f, OP_AND, question_is_reached(f, question), question->fails),
        f->truth, &search,  e->prover.inquiry.solver.facts.count};
    bool (*find)(const struct hunt *) = asks_z3 ? ask_for_iteration : guess_sizes_and_iteration;
    term_id near = is_near(e, question);
    start_trial(e);
    /* What fails for the traced call is not far off, however large that is. Nor is anything but a
     * wrap or a limit of the hardware's. */
    bool is_far = false, found = !asks_z3 && trial_is_accepted(&e->trial) && guess_iteration(&hunt);
    if (!found && !question->is_far_off) {
        hunt.scope = near;
        found = find(&hunt);
    }
    if (!found && question->kind != CODE_DISCARDED) {
        hunt.scope = f->truth;
        found = find(&hunt);
        is_far = found && (question->kind == CODE_FITS || question->kind == CODE_GRID) &&
                 !outcome_is_true(trial_evaluate(&e->trial, near));
    }
    if (found && !(is_far && code->far_off))
        shrink_sizes(&hunt);
    if (!found || f->is_too_deep || !trial_is_accepted(&e->trial) || !hunt_has_found(&hunt))
        return false;
    struct code_fault *fault = describe(e, &hunt);
    if (question->kind == CODE_DISCARDED) {
        code->overread = fault;
    } else if (!is_far || outcome_is_true(trial_evaluate(&e->trial, near))) {
        code->fault = fault;
        add_as_step(e, &hunt);
    } else {
        const struct code_fault *least = code->far_off ? code->far_off : least_wrap(e, hunt, near);
        code->far_off = least ? least : fault;
        extend_remedy(e, question);
    }
    return true;
}
