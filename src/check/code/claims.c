/* What is claimed of each effect. */
#include "check/code/examiner.h"

enum { MAX_NEEDS = 4000, MAX_NEED_DEPTH = 2000, MAX_HUNTED_OVERREADS = 12 };

static term_id differs(struct formulas *f, struct pair value) {
    return formula(f, OP_NE, value.ideal, value.machine);
}

struct need_walk {
    struct examiner *e;
    const struct effect *effect;
    struct interner needs;
    VEC(bool) are_plain; /* by the id in `needs` */
    uint32_t visits, depth;
    enum standing standing; /* the worst so far */
};

static struct question question_of(struct need_walk *w, const struct need *need,
                                   const struct context *context) {
    static const enum code_claim kinds[] = {
        [NEED_FITS] = CODE_FITS, [NEED_SIGNS] = CODE_SIGNS, [NEED_PRECISION] = CODE_PRECISION};
    return (struct question){kinds[need->kind],
                             w->effect,
                             need,
                             context,
                             w->effect->kind == EFFECT_RESULT,
                             need->holds,
                             .fails = differs(&w->e->f, need->value)};
}

/* Whether it holds without the conditions that guard its parts, as nearly all needs do. */
static bool is_plain(struct need_walk *w, const struct need *need) {
    struct examiner *e = w->e;
    if (!need || (w->effect->kind == EFFECT_RESULT && !need->is_meant))
        return true;
    uintptr_t key = (uintptr_t)need;
    uint32_t id = intern(&e->arena, &w->needs, &key, sizeof key);
    if (id < w->are_plain.count)
        return w->are_plain.items[id];
    VEC_PUSH(&e->arena, w->are_plain, false);
    bool holds = ++w->depth < MAX_NEED_DEPTH;
    if (holds && need->kind >= NEED_BOTH) {
        holds = is_plain(w, need->first) && is_plain(w, need->second);
    } else if (holds) {
        struct question question = question_of(w, need, w->effect->context);
        holds = (need->if_inside &&
                 prover_shows(&e->prover, e->f.truth, need->if_inside, EFFORT_QUICK)) ||
                is_quickly_proved(e, &question, need->holds) || is_proved_by_limits(e, &question);
    }
    w->depth--;
    return w->are_plain.items[id] = holds;
}

static enum standing examine_leaf(struct need_walk *w, const struct need *need,
                                  const struct context *context, struct pair observed) {
    struct formulas *f = &w->e->f;
    const struct effect *effect = w->effect;
    struct question question = question_of(w, need, effect->context);
    if (need->is_meant && joins_far_off(w->e, &question))
        return STANDING_OPEN;
    question.context = context;
    /* As far as the way is followed, the difference must show at its end. */
    if (observed.machine && formula_mentions(f, observed.machine, need->value.machine))
        question.fails = formula(f, OP_AND, question.fails, differs(f, observed));
    /* The program may mean this wrap, so only an access out of bounds shows a fault. */
    if (!need->is_meant)
        question.fails = effect->holds.machine
                             ? formula(f, OP_AND, question.fails,
                                       formula_unary(f, OP_NOT, effect->holds.machine))
                             : f->falsity;
    return settle_question(w->e, question);
}

/* Operands come before what is made of them, so the first to fail is the cause. */
static void examine_need(struct need_walk *w, const struct need *need,
                         const struct context *context, struct pair observed) {
    struct examiner *e = w->e;
    if (w->standing == STANDING_REFUTED || w->standing == STANDING_SKIPPED || is_plain(w, need))
        return;
    if (++w->visits > MAX_NEEDS || ++w->depth >= MAX_NEED_DEPTH) {
        effects_skip(&e->arena, &e->effects, "an integer that is computed in too many steps", 1);
        w->standing = STANDING_SKIPPED;
        return;
    }
    if (need->kind == NEED_BOTH || need->kind == NEED_CONNECTED) {
        /* An operand may guard the other only if it is right itself. */
        bool is_unguarded = need->kind == NEED_CONNECTED && !is_plain(w, need->second);
        examine_need(w, is_unguarded ? need->first->first : need->first, context, observed);
        examine_need(w, need->second, context, observed);
    } else if (need->kind == NEED_GUARDED) {
        examine_need(w, need->first, context_with(&e->arena, context, CONDITION_MASK, need->value),
                     observed);
    } else if (need->kind == NEED_OBSERVED) {
        examine_need(w, need->first, context, need->value);
    } else {
        enum standing standing = examine_leaf(w, need, context, observed);
        w->standing = standing == STANDING_PROVED ? w->standing : standing;
    }
    w->depth--;
}

static enum standing examine_needs(struct examiner *e, const struct effect *effect) {
    struct need_walk walk = {e, effect, .standing = STANDING_PROVED};
    examine_need(&walk, effect->needs, effect->context, effect->value);
    return walk.standing;
}

static enum standing examine_plainly(struct examiner *e, const struct effect *effect,
                                     enum code_claim kind) {
    return settle_question(
        e, (struct question){kind, effect, .context = effect->context, .claim = effect->holds.ideal,
                             .fails = formula_unary(&e->f, OP_NOT, effect->holds.machine)});
}

static enum standing examine_read(struct examiner *e, const struct effect *read) {
    struct formulas *f = &e->f;
    id_list ways = ways_to_be_written(&e->prover, &e->coverages, read);
    struct question question = {CODE_WRITTEN, read, .context = read->context, .claim = f->falsity};
    for (uint32_t i = 0; i < ways.count; i++)
        if (ways.items[i] == f->truth)
            return STANDING_PROVED;
    for (uint32_t i = 0; i < ways.count; i++) {
        if (is_quickly_proved(e, &question, ways.items[i]))
            return STANDING_PROVED;
        question.claim = formula(f, OP_OR, question.claim, ways.items[i]);
    }
    question.fails = formula(f, OP_AND, read->is_external ? f->truth : read->holds.machine,
                             formula_unary(f, OP_NOT, question.claim));
    question.writers = possible_writers(&e->prover, read, &question.fails);
    return settle_question(e, question);
}

static struct pair renamed(struct rewriter *rewriter, struct pair pair) {
    return (struct pair){formula_rewrite(rewriter, pair.ideal),
                         formula_rewrite(rewriter, pair.machine)};
}

/* Two iterations, the second with counters of its own. */
static enum standing examine_two_iterations(struct examiner *e, const struct effect *store) {
    struct formulas *f = &e->f;
    context_list path = context_path(&e->arena, NULL, store->context);
    struct substitution counters = {0};
    term_id are_two = f->falsity;
    for (uint32_t i = 0; i < path.count; i++) {
        const struct loop *loop = path.items[i]->loop;
        if (!loop)
            continue;
        const char *name =
            text_print(&e->arena, "then %s", formula_variable_name(f, loop->counter));
        term_id other = formula_variable(f, name, ROLE_LOOP, VALUE_INT);
        substitution_add(f, &counters, loop->counter, other);
        if (!loop->may_be_unused || formula_mentions(f, store->value.ideal, loop->counter))
            are_two = formula(f, OP_OR, are_two, formula(f, OP_NE, loop->counter, other));
    }
    struct rewriter rewriter = substitution_rewriter(f, &counters);
    const struct context *both = store->context;
    for (uint32_t i = 0; i < path.count; i++) {
        const struct context *at = path.items[i];
        if (!at->loop) {
            both = context_with(&e->arena, both, at->kind, renamed(&rewriter, at->condition));
            continue;
        }
        struct loop loop = *at->loop;
        loop.counter = formula_rewrite(&rewriter, loop.counter);
        loop.first = renamed(&rewriter, loop.first);
        loop.end = renamed(&rewriter, loop.end);
        both = context_with_loop(&e->arena, both, loop);
    }
    struct pair second = renamed(&rewriter, store->value);
    term_id clash =
        formula(f, OP_AND, are_two, formula(f, OP_EQ, store->value.ideal, second.ideal));
    return settle_question(
        e, (struct question){
               CODE_DISTINCT, store, .context = both, .claim = formula_unary(f, OP_NOT, clash),
               .fails = formula(f, OP_AND, are_two,
                                formula(f, OP_EQ, store->value.machine, second.machine))});
}

/* Where data chooses the element, as in a scatter, it is the program that may choose one twice. */
static enum standing examine_store(struct examiner *e, const struct effect *store) {
    if (formula_roles(&e->f, store->value.ideal) & ROLE_DATA)
        return STANDING_PROVED;
    struct region region = region_of(&e->prover, NULL, store->context, false, store->value.ideal);
    return region_is_distinct(&e->prover, &region) ? STANDING_PROVED
                                                   : examine_two_iterations(e, store);
}

/* PyTorch does this in everyday pooling and padding. The results are right, so it only warns. */
static void examine_discarded(struct examiner *e, const struct effect *load) {
    struct code_outcome *code = &e->result->code;
    struct question question = {CODE_DISCARDED, load, .context = load->with_discarded,
                                .claim = load->holds.ideal,
                                .fails = formula_unary(&e->f, OP_NOT, load->holds.machine)};
    if (is_quickly_proved(e, &question, question.claim))
        return;
    code->overreads++;
    if (!code->overread && code->overreads <= MAX_HUNTED_OVERREADS &&
        !(formula_roles(&e->f, question.claim) & ROLE_DATA))
        refute(e, &question, false);
}

static bool goes_on(enum standing standing) {
    return standing == STANDING_PROVED || standing == STANDING_OPEN;
}

static void examine_access(struct examiner *e, const struct effect *access) {
    bool is_scratch = access->storage->is_scratch;
    if (access->is_external) {
        if (access->kind == EFFECT_LOAD)
            examine_read(e, access);
        return;
    }
    enum standing standing =
        examine_plainly(e, access, access->kind == EFFECT_LOAD ? CODE_LOAD : CODE_STORE);
    if (goes_on(standing))
        standing = examine_needs(e, access);
    if (goes_on(standing) && !is_scratch)
        standing = (access->kind == EFFECT_STORE ? examine_store : examine_read)(e, access);
    if (goes_on(standing) && access->with_discarded)
        examine_discarded(e, access);
    e->result->code.accesses += !is_scratch && standing != STANDING_SKIPPED;
}

void examine_effect(struct examiner *e, const struct effect *effect) {
    static const enum code_claim plain[] = {
        [EFFECT_VIEW] = CODE_VIEW,           [EFFECT_SYMBOL] = CODE_SYMBOL,
        [EFFECT_DIVISIBLE] = CODE_DIVISIBLE, [EFFECT_ALIGNED] = CODE_ALIGNED,
        [EFFECT_CONSTANT] = CODE_CONSTANT,   [EFFECT_GRID] = CODE_GRID};
    if (effect->kind <= EFFECT_UPDATE)
        examine_access(e, effect);
    else if (effect->kind == EFFECT_USE || effect->kind == EFFECT_RESULT)
        examine_needs(e, effect);
    else
        examine_plainly(e, effect, plain[effect->kind]);
}
