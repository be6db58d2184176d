/* A guard's own note names the first use of a size, and PyTorch merges the bounds on a size into
 * one guard. The steps tell more: just outside the guard, the step that it protects goes wrong. */
#include "cache/blame.h"

#include "cache/layout.h"

#include <math.h>

static bool has_kind(const struct step *step, const char *prefix) {
    return step->kind && strncmp(step->kind, prefix, strlen(prefix)) == 0;
}

static bool is_binding(const tv_graph *graph, const struct step *step) {
    const struct input *input = graph_input(graph, step->expr);
    return input && (step->kind ? has_kind(step, "input ") : !input->symbol);
}

/* The kinds of step that make guards. Other kinds only draw on them. */
static bool is_decision(const tv_graph *graph, const struct step *step) {
    if (step->kind)
        return has_kind(step, "branch") || has_kind(step, "specialisation");
    return !is_binding(graph, step) && term_node(&graph->terms, step->compiled).op == OP_CONSTANT;
}

static bool is_branch(const tv_graph *graph, const struct step *step) {
    return is_decision(graph, step) && term_node(&graph->terms, step->compiled).op == OP_CONSTANT &&
           term_value(&graph->terms, step->compiled).kind == VALUE_BOOL;
}

static bool is_in_pytorch(const tv_frame *frame) {
    return frame->file && strstr(frame->file, "-packages/torch/");
}

static bool is_users_branch(const tv_graph *graph, const struct step *step) {
    return is_branch(graph, step) && !step->internal &&
           !(step->stack.depth && is_in_pytorch(&step->stack.frames[step->stack.depth - 1]));
}

static bool is_rewrite(const tv_graph *graph, const struct step *step) {
    return !is_binding(graph, step) && !step->given_count;
}

static const tv_frame *users_frame(struct stack stack) {
    for (size_t i = stack.depth; i-- > 0;)
        if (!is_in_pytorch(&stack.frames[i]))
            return stack.frames[i].file ? &stack.frames[i] : NULL;
    return stack.depth ? &stack.frames[stack.depth - 1] : NULL;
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

struct subject {
    bool layout, floats;
    bool to_zero_or_one;
    bool pins, ties; /* the guard is `input == constant`, or `input == input` */
    bool specialises_zero_or_one;
};

static bool is_zero_or_one(struct value value) {
    return value.kind == VALUE_INT && (int_is(value.num, 0) || int_is(value.num, 1));
}

static bool is_two(const struct term_table *terms, term_id term) {
    return term_node(terms, term).op == OP_CONSTANT && term_value(terms, term).kind == VALUE_INT &&
           int_is(term_value(terms, term).num, 2);
}

static struct subject subject_of(const struct call *call, const struct guard *guard) {
    const struct compile *compile = call->compile;
    const struct term_table *terms = &compile->graph->terms;
    struct node node = term_node(terms, guard->term);
    struct subject subject = {.pins = guard_pins(compile, guard) != NO_INPUT};
    subject.ties = node.op == OP_EQ && graph_input(compile->graph, node.arg[0]) &&
                   graph_input(compile->graph, node.arg[1]);
    subject.specialises_zero_or_one = (node.op == OP_LE || node.op == OP_GE) &&
                                      is_two(terms, node.arg[node.op == OP_GE]) &&
                                      graph_input(compile->graph, node.arg[node.op == OP_LE]) &&
                                      is_zero_or_one(call->values[guard->inputs.items[0]]);
    for (uint32_t i = 0; i < guard->inputs.count; i++) {
        uint32_t index = guard->inputs.items[i];
        const struct input *input = compile_input(compile, index);
        struct source source = compile->sources[index];
        subject.layout |=
            source.of_base || source.role == SOURCE_STRIDE || source.role == SOURCE_OFFSET;
        subject.floats |= input->kind != VALUE_INT;
        if (source.role != SOURCE_SIZE || !call_changes(call, index))
            continue;
        bool was = input->hint && is_zero_or_one(term_value(terms, input->hint));
        subject.to_zero_or_one |= was || is_zero_or_one(call->values[index]);
        subject.specialises_zero_or_one |= was && subject.pins;
    }
    return subject;
}

static enum cause cause_of_step(const tv_graph *graph, const struct step *step,
                                struct subject subject) {
    bool in_backend =
        step->stage && !same_text(step->stage, "dynamo") && !same_text(step->stage, "export");
    if (is_decision(graph, step) && !is_branch(graph, step))
        return CAUSE_FIXED;
    if (subject.pins || subject.ties)
        return CAUSE_FIXED;
    if (subject.specialises_zero_or_one)
        return CAUSE_ZERO_ONE;
    return in_backend ? CAUSE_BACKEND : CAUSE_OPERATOR;
}

static bool reason_says(const struct guard *guard, const char *words) {
    return guard->condition && guard->condition->reason && strstr(guard->condition->reason, words);
}

/* For a guard that no step shows the need of, other than the binding of an input. */
static enum cause cause_without_step(const struct compile *compile, const struct guard *guard,
                                     struct subject subject) {
    if (subject.specialises_zero_or_one)
        return CAUSE_ZERO_ONE;
    if (subject.ties)
        return reason_says(guard, "duck") || !guard->condition->stack.depth ? CAUSE_DUCK
                                                                            : CAUSE_FIXED;
    if (!subject.pins)
        return reason_says(guard, "_inductor") ? CAUSE_BACKEND : CAUSE_SIZE_GUARD;
    bool was_dynamic = compile->recorded && compile_input(compile, guard->inputs.items[0])->symbol;
    return was_dynamic || guard->condition->stack.depth ? CAUSE_FIXED : CAUSE_STATIC;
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

static const struct step *find_origin(struct analysis *a, const struct call *probe) {
    const struct step *step = call_first_broken(a, probe, is_decision);
    /* The program's own branch needs the guard even if an operator asked first. */
    const struct step *own = step ? call_first_broken(a, probe, is_users_branch) : NULL;
    return own ? own : step ? step : call_first_broken(a, probe, is_rewrite);
}

struct rejection blame_guard(struct analysis *a, const struct call *call,
                             const struct guard *guard) {
    const struct compile *compile = call->compile;
    struct rejection r = {CAUSE_SIZE_GUARD, *call, guard, .step_of = compile};
    if (!guard_is_checked(guard))
        return r;
    struct subject subject = subject_of(call, guard);
    /* A size without a symbol was never an expression, so no decision can be about it. */
    bool is_static = subject.pins && compile->recorded &&
                     !compile_input(compile, guard->inputs.items[0])->symbol;
    if (call_knows(call, &guard->inputs)) {
        struct call probe = just_outside(a, call, guard);
        r.distance = distance_between(call, &probe, &guard->inputs);
        r.step = is_static ? NULL : find_origin(a, &probe);
    }
    if (r.step && is_users_branch(compile->graph, r.step))
        r.cause = CAUSE_BRANCH;
    else if (subject.layout)
        r.cause = CAUSE_LAYOUT;
    else if (subject.floats)
        r.cause = CAUSE_NOT_SHAPES;
    else
        r.cause = r.step ? cause_of_step(compile->graph, r.step, subject)
                         : cause_without_step(compile, guard, subject);
    /* Under duck sizing two inputs are one symbol, whatever then breaks with it. */
    if (subject.ties && !subject.layout && reason_says(guard, "duck sizing added"))
        r.cause = CAUSE_DUCK;
    if (r.cause == CAUSE_ZERO_ONE || r.cause == CAUSE_DUCK)
        r.step = NULL; /* it would only be the first use of the size */
    r.to_zero_or_one = subject.to_zero_or_one;
    r.frame = r.step ? users_frame(r.step->stack) : NULL;
    r.frame = r.frame ? r.frame : users_frame(guard->condition->stack);
    return r;
}

bool guard_is_consequence(struct analysis *a, const struct call *call, const struct guard *guard) {
    const tv_graph *graph = call->compile->graph;
    uint32_t input = guard_pins(call->compile, guard);
    for (uint32_t i = 0; i < guard->inputs.count; i++)
        if (call_changes(call, guard->inputs.items[i]) &&
            stride_follows_sizes(a, call, guard->inputs.items[i]))
            return true;
    for (uint32_t i = 0; input != NO_INPUT && i < graph->steps.count; i++) {
        const struct step *step = &graph->steps.items[i];
        if (step->expr == graph->inputs.items[input].term && is_binding(graph, step))
            return call->known[input] && !call_breaks(a, call, step);
    }
    return false;
}
