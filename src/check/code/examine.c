/* Settles the questions about generated code: each by algebra and by guessing, and then the rest
 * with Z3. */
#include "base/clock.h"
#include "check/code/examiner.h"
#include "kernels/read.h"

static struct region region_for(struct examiner *e, const struct question *question,
                                term_id claim) {
    struct region region = region_of(&e->prover, NULL, question->context, question->is_real, claim);
    region.likely_bounds = question->effect->sizes;
    return region;
}

bool is_quickly_proved(struct examiner *e, const struct question *question, term_id claim) {
    if (formula_is_invariant(&e->f, claim) &&
        prover_shows(&e->prover, e->f.truth, claim, EFFORT_QUICK))
        return true;
    struct region region = region_for(e, question, claim);
    return region_proves(&e->prover, &region, EFFORT_QUICK);
}

bool is_proved_by_limits(struct examiner *e, const struct question *question) {
    struct region region = region_for(e, question, question->claim);
    return question->kind == CODE_FITS && region_proves(&e->prover, &region, EFFORT_LIMITS);
}

/* Nothing else is known of an index from data, so the masks and asserts must bound it. */
static bool is_bounded(struct examiner *e, const struct question *question,
                       const struct input *input) {
    struct formulas *f = &e->f;
    term_id far = formula_power_of_two(f, 62), variable = input->term;
    return input->kind == VALUE_INT &&
           is_quickly_proved(e, question,
                             formula_within(f, variable, formula_unary(f, OP_NEGATE, far), far));
}

/* The claim, and all that says where it is made but for asserts and the wrapper's branches. */
static id_list list_subjects(struct examiner *e, const struct question *question) {
    struct formulas *f = &e->f;
    struct term_walk walk = {0};
    term_walk_add(&e->arena, &walk, &f->graph->terms, question->claim);
    for (const struct context *at = question->context; at; at = at->outer) {
        if (at->loop) {
            term_walk_add(&e->arena, &walk, &f->graph->terms, at->loop->first.ideal);
            term_walk_add(&e->arena, &walk, &f->graph->terms, at->loop->end.ideal);
        } else if (at->kind == CONDITION_MASK) {
            term_walk_add(&e->arena, &walk, &f->graph->terms, at->condition.ideal);
        }
    }
    return walk.inputs;
}

/* Why a counterexample to the claim need be none to the code; NULL if it would be. */
static const char *beyond_the_text(struct examiner *e, const struct question *question) {
    struct formulas *f = &e->f;
    const struct effect *effect = question->effect;
    if (effect->storage && effect->storage->may_be_wider && question->kind <= CODE_VIEW)
        return "an access that as_strided may take beyond its tensor, into a storage of unknown "
               "size";
    if (question->fails == f->falsity)
        return "a mask or a size in arithmetic that the program itself may wrap";
    id_list inputs = list_subjects(e, question);
    for (uint32_t i = 0; i < inputs.count; i++) {
        uint32_t input = inputs.items[i];
        if (f->input_roles.items[input] == ROLE_UNKNOWN &&
            f->graph->inputs.items[input].kind != VALUE_BOOL)
            return "an access that depends on a number of which the wrapper says too little";
        if (f->input_roles.items[input] != ROLE_DATA)
            continue;
        /* A mask that was loaded may be just what keeps an index in bounds. It keeps none from
         * wrapping. */
        const struct input data = f->graph->inputs.items[input];
        if (formula_mentions(f, question->claim, data.term) ? !is_bounded(e, question, &data)
                                                            : !question->need)
            return "an index or a mask from data, or from floats, that no assert bounds";
    }
    for (uint32_t i = 0; i < question->writers.count; i++)
        if (formula_roles(f, question->writers.items[i].region.subject) &
            (ROLE_DATA | ROLE_UNKNOWN))
            return "a read of what only a store at indices from data may have written";
    return NULL;
}

static bool holds_near(struct examiner *e, const struct question *question) {
    struct region region = region_for(e, question, question->claim);
    return question->kind == CODE_FITS &&
           prover_shows_when_near(&e->prover, region_premise(&e->f, &region), region.subject);
}

bool joins_far_off(struct examiner *e, const struct question *question) {
    bool joins = e->result->code.far_off && holds_near(e, question);
    if (joins)
        extend_remedy(e, question);
    return joins;
}

static bool is_waived(struct examiner *e, const struct question *question) {
    const struct set_aside *aside = &e->result->graph->set_aside;
    if (!aside->claims.count)
        return false;
    struct code_place place = place_of(e, question);
    for (uint32_t i = 0; i < aside->claims.count; i++) {
        struct waived_claim waived = aside->claims.items[i];
        if (waived.kind == place.claim && waived.origin == place.origin &&
            (place.origin || same_text(waived.kernel, place.kernel)))
            return true;
    }
    return false;
}

enum standing settle_question(struct examiner *e, struct question question) {
    if (is_quickly_proved(e, &question, question.claim))
        return STANDING_PROVED;
    if (is_waived(e, &question))
        return STANDING_SKIPPED;
    struct region region = region_for(e, &question, question.claim);
    question.is_far_off = holds_near(e, &question);
    if (region_proves(&e->prover, &region, question.is_far_off ? EFFORT_LIMITS : EFFORT_THOROUGH))
        return STANDING_PROVED;
    const char *reason =
        inquiry_has_time(&e->prover.inquiry) ? beyond_the_text(e, &question) : NULL;
    if (reason) {
        effects_skip(&e->arena, &e->effects, reason, 1);
        return STANDING_SKIPPED;
    }
    if (joins_far_off(e, &question))
        return STANDING_OPEN;
    /* For a warning, the wrap itself is enough. The few iterations that it spoils are hard to find.
     */
    if (question.is_far_off && question.need->is_meant)
        question.fails =
            formula(&e->f, OP_NE, question.need->value.ideal, question.need->value.machine);
    /* Layers repeat, and so would the search. */
    uint32_t id = intern_node(
        &e->arena, &e->put,
        (struct node){question.kind,
                      {region_premise(&e->f, &region), region.subject, question.fails}});
    if (id == e->standings.count)
        VEC_PUSH(&e->arena, e->standings,
                 refute(e, &question, false) ? STANDING_REFUTED : STANDING_OPEN);
    if (e->standings.items[id] == STANDING_OPEN)
        VEC_PUSH(&e->arena, e->open, question);
    return e->result->code.fault ? STANDING_REFUTED : STANDING_OPEN;
}

static void publish(struct examiner *e) {
    struct code_outcome *code = &e->result->code;
    code->trusts_layouts = e->effects.trusts_layouts;
    code->remedy = remedy_text(e);
    code->is_out_of_time = e->prover.inquiry.out_of_time;
    code->skipped.count = code->undecided.count = 0;
    for (uint32_t i = 0; i < e->effects.skipped.count; i++)
        VEC_PUSH(&e->result->arena, code->skipped, e->effects.skipped.items[i]);
    for (uint32_t i = 0; i < e->open.count && !code->fault; i++)
        VEC_PUSH(&e->result->arena, code->undecided, place_of(e, &e->open.items[i]));
}

struct examiner *examiner_create(struct arena *arena, tv_result *result) {
    struct examiner *e = arena_alloc(arena, sizeof *e);
    e->arena.escape = &result->escape;
    e->result = result;
    return e;
}

void examine_code(struct examiner *e, const struct inquiry *timing, const struct value *accepted) {
    double start = clock_seconds();
    tv_result *result = e->result;
    e->accepted = arena_copy(&e->arena, accepted, result->graph->inputs.count * sizeof *accepted);
    if (!(e->graph = result->code.arithmetic = tv_graph_create()) || e->graph->status != TV_OK)
        arena_fail(&e->arena);
    e->graph->arena.escape = &result->escape;
    formulas_init(&e->f, &e->arena, e->graph);
    read_generated_code(&e->f, result->graph, &e->effects);
    prover_init(&e->prover, &e->f, &e->effects, timing, e->accepted);
    /* From a contradiction everything would follow. */
    if (solver_prove(&e->prover.inquiry.solver, LOGIC_TRUE, LOGIC_FALSE)) {
        effects_skip(&e->arena, &e->effects, "generated code whose asserts no input passes", 1);
        e->effects.list.count = 0;
    }
    uint32_t done = 0;
    for (; done < e->effects.list.count && !result->code.fault &&
           inquiry_has_time(&e->prover.inquiry);
         done++)
        examine_effect(e, e->effects.list.items[done]);
    result->code.is_pending = done < e->effects.list.count && !result->code.fault;
    publish(e);
    result->code.seconds += clock_seconds() - start;
}

static bool is_settled_by_z3(struct examiner *e, struct question *question, enum effort effort) {
    struct region region = region_for(e, question, question->claim);
    if (joins_far_off(e, question) || region_proves(&e->prover, &region, effort) ||
        (effort == EFFORT_BRIEF_Z3 && refute(e, question, true)))
        return true;
    /* A need may fail without harm, as where `-1 % 2` is only compared with 0. */
    if (question->need && question->need->is_meant) {
        region = region_for(e, question, formula_unary(&e->f, OP_NOT, question->fails));
        return region_proves(&e->prover, &region, effort);
    }
    if (!question->need || !inquiry_has_time(&e->prover.inquiry))
        return false;
    effects_skip(&e->arena, &e->effects, "an index in arithmetic that the program itself may wrap",
                 1);
    return true;
}

void decide_open_code(struct examiner *e) {
    double start = clock_seconds();
    for (enum effort effort = EFFORT_BRIEF_Z3; effort <= EFFORT_FULL_Z3; effort++) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < e->open.count && !e->result->code.fault; i++)
            if (!inquiry_has_time(&e->prover.inquiry) ||
                !is_settled_by_z3(e, &e->open.items[i], effort))
                e->open.items[kept++] = e->open.items[i];
        e->open.count = kept;
    }
    publish(e);
    e->result->code.seconds += clock_seconds() - start;
}

void examiner_destroy(struct examiner *e) {
    if (!e)
        return;
    prover_destroy(&e->prover);
    trial_destroy(&e->trial);
    arena_clear(&e->arena);
}
