/* Records effects, and keeps the context that they happen in. */
#include "kernels/reader.h"

enum { MAX_CONTEXT_DEPTH = 400, MAX_DEPTH = 2000, MAX_WORK = 10000000 };

struct effect *emit(struct reader *r, enum effect_kind kind, const char *name) {
    struct effect *effect = arena_alloc(r->arena, sizeof *effect);
    *effect =
        (struct effect){.kind = kind,
                        .site = {r->module, r->kernel ? r->kernel->name : NULL, r->statement, NULL},
                        .context = r->context,
                        .name = name};
    VEC_PUSH(r->arena, r->effects->list, effect);
    return effect;
}

bool is_in_loop(const struct reader *r, term_id counter) {
    const struct context *at = r->context;
    while (at && !(at->loop && at->loop->counter == counter))
        at = at->outer;
    return at;
}

struct pair use(struct reader *r, struct datum number) {
    number = exactly(r, number.kind == DATUM_NUMBER ? number : as_integer(r, number));
    if (!number.needs)
        return number.value;
    const struct context *outer = r->context;
    if (number.lanes && !is_in_loop(r, lane_variable(r)))
        enter_lanes(r, "lane", both(formula_integer(r->f, number.lanes)));
    struct effect *effect = emit(r, EFFECT_USE, NULL);
    effect->value = number.value;
    effect->needs = number.needs;
    r->context = outer;
    return number.value;
}

void enter_kept_lanes(struct reader *r) {
    const struct context *at = r->context;
    while (at && (!at->loop || at->loop->step == r->f->one))
        at = at->outer;
    if (!at)
        return;
    const struct loop *loop = at->loop;
    struct pair lane = both(lane_variable(r));
    if (!is_in_loop(r, lane.ideal))
        enter_lanes(r, "lane", both(loop->step));
    struct pair left = pair_apply(r, OP_SUB, loop->end, both(loop->counter));
    struct pair is_kept = pair_apply(r, OP_AND, pair_apply(r, OP_LT, lane, both(loop->step)),
                                     pair_apply(r, OP_LT, lane, left));
    r->context = context_with(r->arena, r->context, CONDITION_MASK, is_kept);
}

void use_as_result(struct reader *r, struct datum datum) {
    if (!datum.needs || datum.kind == DATUM_POINTER)
        return;
    const struct context *outer = r->context;
    if (r->dialect == DIALECT_CPP && datum.lanes && !is_in_loop(r, lane_variable(r)))
        enter_kept_lanes(r);
    emit(r, EFFECT_RESULT, NULL)->needs = needs_observed(r, datum);
    r->context = outer;
}

void promise(struct reader *r, enum effect_kind kind, const char *name, term_id value,
             term_id limit, term_id holds) {
    if (holds == r->f->truth)
        return;
    struct effect *effect = emit(r, kind, name);
    effect->value = both(value);
    effect->limit = limit;
    effect->holds = both(holds);
}

static bool has_room(struct reader *r) {
    if (r->context && r->context->depth >= MAX_CONTEXT_DEPTH)
        r->trouble = TOO_LARGE;
    return !r->trouble;
}

void enter_condition(struct reader *r, enum condition_kind kind, struct datum condition) {
    struct pair holds = use(r, as_truth(r, condition));
    if (kind == CONDITION_ASSERT && !r->kernel && !r->context)
        VEC_PUSH(r->arena, r->effects->facts, holds.ideal);
    else if ((holds.ideal != r->f->truth || holds.machine != r->f->truth) && has_room(r))
        r->context = context_with(r->arena, r->context, kind, holds);
}

void enter_loop(struct reader *r, struct loop loop) {
    loop.sure_end = loop.sure_end ? loop.sure_end : loop.end.ideal;
    loop.real_end = loop.real_end ? loop.real_end : loop.sure_end;
    if (is_in_loop(r, loop.counter))
        not_understood(r);
    if (has_room(r))
        r->context = context_with_loop(r->arena, r->context, loop);
}

void enter_lanes(struct reader *r, const char *name, struct pair count) {
    enter_loop(r, (struct loop){.counter = formula_variable(r->f, name, ROLE_LOOP, VALUE_INT),
                                .step = r->f->one,
                                .first = both(r->f->zero),
                                .end = count,
                                .is_lane = true});
}

void note_quantity(struct reader *r, term_id size) {
    if (formula_is_invariant(r->f, size))
        VEC_PUSH(r->arena, r->effects->quantities, size);
}

bool may_read_on(struct reader *r) {
    if (r->depth >= MAX_DEPTH || ++r->work > MAX_WORK)
        r->trouble = TOO_LARGE;
    return !r->trouble;
}

void not_understood(struct reader *r) {
    if (!r->kernel)
        effects_skip(r->arena, r->effects, "a statement of the wrapper that is not understood", 1);
    else if (!r->trouble)
        r->trouble = "an access in a kernel whose text is not understood";
}
