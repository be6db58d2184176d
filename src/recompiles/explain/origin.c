/* A guard's own note names the first use of a size, and PyTorch merges the bounds on a size into
 * one guard. The steps tell more: just outside the guard, the step that it protects goes wrong. */
#include "recompiles/explain/origin.h"

#include "dump/claims.h"

#include <math.h>

enum { NEAR = 8, FAR = 4096, MAX_SAMPLED_INPUTS = 3 };

typedef VEC(struct call) call_list;

/* The kinds of step that make guards. Other kinds only draw on them. */
bool step_is_decision(const tv_graph *graph, const struct step *step) {
    if (step->kind)
        return claim_role(step->kind) == CLAIM_DECIDES;
    return !step_is_binding(graph, step) &&
           term_node(&graph->terms, step->compiled).op == OP_CONSTANT;
}

bool step_is_branch(const tv_graph *graph, const struct step *step) {
    return step_is_decision(graph, step) &&
           term_node(&graph->terms, step->compiled).op == OP_CONSTANT &&
           term_value(&graph->terms, step->compiled).kind == VALUE_BOOL;
}

bool guard_note_says(const struct guard *guard, const char *words) {
    return guard->condition && guard->condition->reason && strstr(guard->condition->reason, words);
}

static bool is_small_int(struct value value) {
    return value.kind == VALUE_INT && int_is_small(value.num);
}

/* Moves one input towards its traced value for as long as the guard keeps failing. */
static void approach(struct analysis *a, struct call *probe, const struct guard *guard,
                     uint32_t input, struct value traced) {
    struct value *value = &probe->values[input], called = *value;
    *value = traced;
    if (call_fails(a, probe, guard->term))
        return;
    *value = called;
    if (!is_small_int(called) || !is_small_int(traced))
        return;
    int64_t failing = int_small_value(called.num), passing = int_small_value(traced.num);
    for (int64_t half; (half = (passing - failing) / 2) != 0;) {
        *value = value_int(int_small(failing + half));
        *(call_fails(a, probe, guard->term) ? &failing : &passing) = failing + half;
    }
    *value = value_int(int_small(failing));
}

/* The traced call, changed just enough to fail the guard as `call` does. */
static struct call just_outside(struct analysis *a, const struct call *call,
                                const struct guard *guard) {
    struct call probe = call_traced(a->arena, call->compile);
    for (uint32_t i = 0; i < guard->inputs.count; i++) {
        probe.values[guard->inputs.items[i]] = call->values[guard->inputs.items[i]];
        probe.known[guard->inputs.items[i]] = true;
    }
    for (uint32_t i = 0; i < guard->inputs.count; i++) {
        term_id hint = compile_input(call->compile, guard->inputs.items[i])->hint;
        if (hint)
            approach(a, &probe, guard, guard->inputs.items[i],
                     term_value(&call->compile->graph->terms, hint));
    }
    call_follow_equations(a, &probe, guard);
    return probe;
}

static double distance_between(const struct call *a, const struct call *b, const id_list *inputs) {
    double sum = 0;
    for (uint32_t i = 0; i < inputs->count; i++) {
        struct value first = a->values[inputs->items[i]], second = b->values[inputs->items[i]];
        if (is_small_int(first) && is_small_int(second))
            sum += fabs((double)(int_small_value(first.num) - int_small_value(second.num)));
    }
    return sum;
}

/* Dynamo tests the truth of an integer by itself, in its interpreter and outside any node. */
static bool is_users_branch(const tv_graph *graph, const struct step *step,
                            const struct guard *guard) {
    bool tests_integer = !step->node && stage_named(step->stage) == STAGE_DYNAMO &&
                         guard_note_says(guard, "symbolic_convert.py");
    return step_is_branch(graph, step) && (!step->internal || tests_integer) &&
           !(step->stack.depth && is_in_pytorch(&step->stack.frames[step->stack.depth - 1]));
}

static bool fails_another(struct analysis *a, const struct call *call, const struct guard *guard) {
    for (uint32_t i = 0; i < call->compile->guards.count; i++) {
        const struct guard *other = &call->compile->guards.items[i];
        if (other != guard && call_knows(call, &other->inputs) && call_fails(a, call, other->term))
            return true;
    }
    return false;
}

static void add_sample(struct analysis *a, call_list *samples, const struct call *centre,
                       const struct guard *guard, uint32_t input, int64_t offset) {
    struct value value = centre->values[input];
    if (!is_small_int(value) || (int_sign(value.num) >= 0 && int_small_value(value.num) < -offset))
        return;
    struct call sample = call_traced(a->arena, centre->compile);
    for (uint32_t i = 0; i < guard->inputs.count; i++)
        sample.values[guard->inputs.items[i]] = centre->values[guard->inputs.items[i]];
    sample.values[input] = value_int(int_add(&a->integers, value.num, int_small(offset)));
    if (!call_passes(a, &sample, guard->term))
        return;
    call_follow_equations(a, &sample, guard);
    VEC_PUSH(a->arena, *samples, sample);
}

/* Calls that pass the guard, whatever they do to the others. */
static call_list samples_within(struct analysis *a, const struct call *probe,
                                const struct guard *guard) {
    call_list samples = {0};
    struct call traced = call_traced(a->arena, probe->compile);
    for (uint32_t i = 0; i < guard->inputs.count && i < MAX_SAMPLED_INPUTS; i++)
        for (int64_t offset = 1; offset <= FAR; offset = offset < NEAR ? offset + 1 : 2 * offset)
            for (int sign = -1; sign <= 1; sign += 2)
                add_sample(a, &samples, offset <= NEAR ? probe : &traced, guard,
                           guard->inputs.items[i], sign * offset);
    return samples;
}

static bool breaks_on_any(struct analysis *a, const call_list *samples, const struct step *step) {
    for (uint32_t i = 0; i < samples->count; i++)
        if (call_breaks(a, &samples->items[i], step))
            return true;
    return false;
}

/* The higher, the likelier it is to be what the guard is there for. The program's own branch needs
 * the guard even if an operator asked first. */
static int standing(const tv_graph *graph, struct origin origin) {
    return 1 + origin.is_users_branch + step_is_decision(graph, origin.step) * 2 +
           !origin.is_shared * 4;
}

struct origin origin_of_guard(struct analysis *a, const struct call *call,
                              const struct guard *guard) {
    const struct compile *compile = call->compile;
    const tv_graph *graph = compile->graph;
    struct call probe = just_outside(a, call, guard);
    struct origin best = {.distance = distance_between(call, &probe, &guard->inputs)};
    /* A size without a symbol was never an expression, so no decision can be about it. */
    uint32_t pinned = guard_pins(compile, guard);
    if (pinned != NO_INPUT && compile->record.is_present && !compile_input(compile, pinned)->symbol)
        return best;
    /* A step that can go wrong where this guard holds may be broken for another guard's sake. */
    call_list samples = {0};
    if (fails_another(a, &probe, guard))
        samples = samples_within(a, &probe, guard);
    for (const struct step *step = NULL; (step = call_next_broken(a, &probe, step));) {
        struct origin found = {step, is_users_branch(graph, step, guard), false, best.distance};
        if (step_is_binding(graph, step) || step->given_count ||
            (best.step && standing(graph, found) <= standing(graph, best)))
            continue;
        found.is_shared = breaks_on_any(a, &samples, step);
        if (!best.step || standing(graph, found) > standing(graph, best))
            best = found;
    }
    return best;
}
