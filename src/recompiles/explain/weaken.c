#include "recompiles/explain/weaken.h"

#include "base/clock.h"
#include "check/obligation.h"

#include <tv/check.h>

enum { NEIGHBOURHOOD = 64, MAX_MODULUS = 64, MAX_CONDITIONS = 4, MAX_INPUTS = 3 };

struct attempt {
    struct analysis *analysis;
    const struct rejection *rejection;
    const struct compile *compile;
    const struct guard *guard;
    struct call traced, trial;
    struct solver solver;
    id_list open;  /* steps that the other guards are not known to ensure */
    id_list needs; /* what those of them ask that are about the call alone, as terms */
};

static bool passes_others(struct attempt *w, const struct call *call) {
    for (uint32_t i = 0; i < w->compile->guards.count; i++) {
        const struct guard *other = &w->compile->guards.items[i];
        if (other != w->guard && call_knows(call, &other->inputs) &&
            !call_passes(w->analysis, call, other->term))
            return false;
    }
    return true;
}

static bool passes_all(struct analysis *a, const struct call *call, const id_list *conditions) {
    for (uint32_t i = 0; i < conditions->count; i++)
        if (!call_passes(a, call, conditions->items[i]))
            return false;
    return true;
}

/* Whether the guard alone keeps the trial out, for no reason. */
static bool is_needlessly_rejected(struct attempt *w, const id_list *weaker) {
    struct analysis *a = w->analysis;
    if (!call_fails(a, &w->trial, w->guard->term))
        return false;
    call_follow_equations(a, &w->trial, w->guard);
    if (weaker)
        return passes_all(a, &w->trial, weaker) && passes_others(w, &w->trial);
    return !(w->rejection->step && call_breaks(a, &w->trial, w->rejection->step)) &&
           passes_others(w, &w->trial) && !call_next_broken(a, &w->trial, NULL);
}

/* Looks at the rejected call, and around it and the traced one. With `weaker`, for an input that
 * this lets in; without, for one that breaks no step. */
static bool find_witness(struct attempt *w, const id_list *weaker) {
    const id_list *inputs = &w->guard->inputs;
    call_assign(&w->trial, &w->traced);
    for (uint32_t i = 0; i < inputs->count; i++)
        w->trial.values[inputs->items[i]] = w->rejection->call.values[inputs->items[i]];
    if (is_needlessly_rejected(w, weaker))
        return true;
    const struct call *centres[] = {&w->traced, &w->rejection->call};
    for (uint32_t i = 0; i < COUNT_OF(centres) * inputs->count && i < 2 * MAX_INPUTS; i++) {
        uint32_t input = inputs->items[i / 2];
        struct value centre = centres[i % 2]->values[input];
        for (int offset = -NEIGHBOURHOOD; centre.kind == VALUE_INT && offset <= NEIGHBOURHOOD;
             offset++) {
            call_assign(&w->trial, &w->traced);
            w->trial.values[input] =
                value_int(int_add(&w->analysis->integers, centre.num, int_small(offset)));
            if (is_needlessly_rejected(w, weaker))
                return true;
        }
    }
    return false;
}

static term_id negation(struct term_table *terms, term_id condition) {
    static const enum op opposites[OP_COUNT] = {[OP_EQ] = OP_NE, [OP_NE] = OP_EQ, [OP_LT] = OP_GE,
                                                [OP_GE] = OP_LT, [OP_GT] = OP_LE, [OP_LE] = OP_GT};
    struct node node = term_node(terms, condition);
    return opposites[node.op] ? term_make(terms, opposites[node.op], node.arg[0], node.arg[1], 0)
                              : term_make(terms, OP_NOT, condition, 0, 0);
}

static term_id need_of(struct term_table *terms, const struct step *step) {
    if (term_node(terms, step->compiled).op != OP_CONSTANT ||
        term_value(terms, step->compiled).kind != VALUE_BOOL)
        return term_make(terms, OP_EQ, step->expr, step->compiled, 0);
    return value_truth(term_value(terms, step->compiled)) ? step->expr
                                                          : negation(terms, step->expr);
}

static logic_id all_hold(struct attempt *w, const id_list *conditions, uint32_t left_out) {
    logic_id all = LOGIC_TRUE;
    for (uint32_t i = 0; i < conditions->count; i++)
        if (i != left_out)
            all = logic_and(&w->solver.logic, all,
                            meaning_holds(&w->solver.meanings, conditions->items[i]));
    return all;
}

static bool proves_step(struct attempt *w, logic_id weaker, uint32_t step, bool with_z3) {
    struct logic *logic = &w->solver.logic;
    struct obligation o =
        step_obligation(&w->solver.meanings, &w->compile->graph->steps.items[step]);
    logic_id premise = logic_and(logic, weaker, logic_and(logic, o.premise, o.exact));
    /* The claim says nothing of an input on which the program raises. */
    logic_id raises_too = logic_not(logic, o.loses_exception);
    if (with_z3)
        return analysis_prove(w->analysis, &w->solver, premise, o.claim) &&
               analysis_prove(w->analysis, &w->solver, weaker, raises_too);
    return solver_prove(&w->solver, premise, o.claim) &&
           solver_prove(&w->solver, weaker, raises_too);
}

/* The inputs whose values the guard can bear on, through the other guards. */
static void find_reach(struct attempt *w, struct links *links) {
    struct arena *arena = &w->solver.arena;
    id_list inputs = {0}, guards = {0};
    for (uint32_t i = 0; i < w->compile->guards.count; i++)
        links_add(arena, links, &w->compile->guards.items[i].inputs);
    for (uint32_t i = 0; i < w->guard->inputs.count; i++)
        VEC_PUSH(arena, inputs, w->guard->inputs.items[i]);
    links_close(arena, links, UINT32_MAX, &inputs, &guards);
}

static bool find_open_steps(struct attempt *w) {
    struct analysis *a = w->analysis;
    tv_graph *graph = w->compile->graph;
    struct links links = {0};
    find_reach(w, &links);
    for (uint32_t i = 0; i < w->compile->guards.count; i++)
        if (&w->compile->guards.items[i] != w->guard)
            solver_assume(&w->solver,
                          meaning_holds(&w->solver.meanings, w->compile->guards.items[i].term));
    for (uint32_t i = 0; i < graph->inputs.count; i++)
        solver_assume(&w->solver, input_bounds(&w->solver, &graph->inputs.items[i]));
    for (uint32_t i = 0; i < graph->steps.count; i++) {
        const struct step *step = &graph->steps.items[i];
        term_walk_reset(&a->walk);
        graph_walk_step(a->arena, &a->walk, graph, step);
        bool reached = false;
        for (uint32_t j = 0; j < a->walk.inputs.count; j++)
            reached |= id_set_has(&links.seen_variables, a->walk.inputs.items[j]);
        if (!analysis_has_time(a))
            return false;
        if (!reached || proves_step(w, LOGIC_TRUE, i, false))
            continue;
        VEC_PUSH(a->arena, w->open, i);
        term_id need = step->given_count || step->check ? TERM_NONE : need_of(&graph->terms, step);
        if (need && call_knows(&w->traced, &a->walk.inputs) &&
            !analysis_prove(a, &w->solver, all_hold(w, &w->needs, UINT32_MAX),
                            meaning_holds(&w->solver.meanings, need)))
            VEC_PUSH(a->arena, w->needs, need);
    }
    for (uint32_t i = w->needs.count; i-- > 0;)
        if (solver_prove(&w->solver, all_hold(w, &w->needs, i),
                         meaning_holds(&w->solver.meanings, w->needs.items[i])))
            w->needs.items[i] = w->needs.items[--w->needs.count];
    return true;
}

static bool would_do(struct attempt *w, const id_list *weaker) {
    if (weaker->count > MAX_CONDITIONS || !passes_all(w->analysis, &w->traced, weaker) ||
        !find_witness(w, weaker))
        return false;
    for (uint32_t i = 0; i < w->open.count; i++)
        if (!proves_step(w, all_hold(w, weaker, UINT32_MAX), w->open.items[i], true))
            return false;
    return true;
}

/* `input % modulus == what it was`, if that agrees with the needs near the traced value. */
static term_id residue_condition(struct attempt *w, int modulus) {
    struct analysis *a = w->analysis;
    struct term_table *terms = &w->compile->graph->terms;
    uint32_t input = w->guard->inputs.items[0];
    integer traced = w->traced.values[input].num;
    for (int offset = 1; offset <= 2 * modulus && w->needs.count; offset++) {
        call_assign(&w->trial, &w->traced);
        w->trial.values[input] = value_int(int_add(&a->integers, traced, int_small(offset)));
        if (passes_all(a, &w->trial, &w->needs) != (offset % modulus == 0))
            return TERM_NONE;
    }
    term_id remainder = term_make(terms, OP_MOD, compile_input(w->compile, input)->term,
                                  term_constant(terms, value_int(int_small(modulus))), 0);
    integer residue = int_mod(&a->integers, traced, int_small(modulus));
    return term_make(terms, OP_EQ, remainder, term_constant(terms, value_int(residue)), 0);
}

static bool choose(struct attempt *w, id_list *weaker) {
    if (!w->needs.count && would_do(w, weaker))
        return true;
    VEC_EXTEND(w->analysis->arena, *weaker, 1);
    bool of_one_integer = w->guard->inputs.count == 1 &&
                          compile_input(w->compile, w->guard->inputs.items[0])->kind == VALUE_INT;
    for (int modulus = 2; of_one_integer && modulus <= MAX_MODULUS; modulus++)
        if (analysis_has_time(w->analysis) && (weaker->items[0] = residue_condition(w, modulus)) &&
            would_do(w, weaker))
            return true;
    *weaker = w->needs;
    return weaker->count && would_do(w, weaker);
}

/* The steps that the guard has no bearing on are not looked at otherwise. */
static tv_verdict verdict_of(struct analysis *a, const struct compile *compile) {
    uintptr_t key = (uintptr_t)compile;
    uint32_t index = intern(a->arena, &a->checked_graphs, &key, sizeof key);
    if (index == a->verdicts.count) {
        double left = a->deadline - clock_seconds();
        tv_result *result = left > 0 ? tv_check(compile->graph, &(tv_options){.timeout = left}) : 0;
        VEC_PUSH(a->arena, a->verdicts, result ? tv_result_verdict(result) : TV_UNKNOWN);
        tv_result_destroy(result);
    }
    return (tv_verdict)a->verdicts.items[index];
}

static const struct weakening *weakening_of(struct analysis *a, struct weakening found) {
    return arena_copy(a->arena, &found, sizeof found);
}

const struct weakening *weaken_by_proof(struct analysis *a, const struct rejection *rejection) {
    const struct compile *compile = rejection->call.compile;
    const tv_graph *graph = compile->graph;
    const struct guard *guard = rejection->guard;
    /* With steps missing, or none at all, the need could lie in what was not recorded. */
    if (graph->incomplete || graph->skipped.count || !graph->steps.count || guard->from_constants ||
        !analysis_has_time(a))
        return NULL;
    struct attempt w = {a,
                        rejection,
                        compile,
                        guard,
                        .traced = call_traced(a->arena, compile),
                        .trial = call_traced(a->arena, compile)};
    if (!call_knows(&w.traced, &guard->inputs) || !find_witness(&w, NULL))
        return NULL;
    solver_init(&w.solver, a->arena->escape, &graph->terms);
    id_list weaker = {0};
    bool found = find_open_steps(&w) && choose(&w, &weaker);
    solver_destroy(&w.solver);
    found = found && verdict_of(a, compile) == TV_VALID;
    return found ? weakening_of(a, (struct weakening){compile, weaker,
                                                      passes_all(a, &rejection->call, &weaker)})
                 : NULL;
}

const struct weakening *weaken_by_next_graph(struct analysis *a, const struct rejection *rejection,
                                             const struct compile *next) {
    const struct compile *compile = rejection->call.compile;
    if (!next->record.operations || !same_text(next->record.operations, compile->record.operations))
        return NULL;
    value_list earlier = traced_values(a->arena, compile);
    struct call call = call_with(a->arena, next, &earlier, false);
    if (!call_is_accepted(a, &call) || verdict_of(a, next) != TV_VALID)
        return NULL;
    struct weakening weakening = {.shown_by = next, .accepts_call = true};
    for (uint32_t i = 0; i < next->guards.count; i++) {
        const struct guard *guard = &next->guards.items[i];

        bool shares_input = false, on_layout = false;
        for (uint32_t j = 0; j < guard->inputs.count; j++) {
            const char *name = input_key(compile_input(next, guard->inputs.items[j]));
            shares_input |= guard_mentions(rejection->guard, input_named(compile->graph, name));
            on_layout |= source_is_layout(next->sources[guard->inputs.items[j]]);
        }
        if (guard_is_checked(guard) && shares_input && !on_layout)
            VEC_PUSH(a->arena, weakening.conditions, guard->term);
    }
    return weakening_of(a, weakening);
}
