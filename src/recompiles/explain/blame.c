#include "recompiles/explain/blame.h"

#include "dump/claims.h"
#include "recompiles/explain/origin.h"
#include "recompiles/run/strides.h"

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
        subject.layout |= source_is_layout(source);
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
    bool in_backend = step->stage && stage_part(step->stage) != PART_TRACER;
    if (step_is_decision(graph, step) && !step_is_branch(graph, step))
        return CAUSE_FIXED;
    if (subject.pins || subject.ties)
        return CAUSE_FIXED;
    if (subject.specialises_zero_or_one)
        return CAUSE_ZERO_ONE;
    return in_backend ? CAUSE_BACKEND : CAUSE_OPERATOR;
}

/* A dump from a log has no steps. There, a guard's note says which part of PyTorch asked. */
static bool is_noted_as_branch(const struct compile *compile, const struct guard *guard) {
    const tv_frame *frame = users_frame(guard->condition->stack);
    return !compile->graph->steps.count && frame && !is_in_pytorch(frame) &&
           (guard_note_says(guard, " in evaluate_expr)") ||
            guard_note_says(guard, "symbolic_convert.py"));
}

/* For a guard that no step shows the need of, other than the binding of an input. */
static enum cause cause_without_step(const struct compile *compile, const struct guard *guard,
                                     struct subject subject) {
    if (subject.specialises_zero_or_one)
        return CAUSE_ZERO_ONE;
    bool has_origin = compile->record.is_present || guard->condition->stack.depth;
    if (subject.ties)
        return guard_note_says(guard, "duck") || !has_origin ? CAUSE_DUCK : CAUSE_FIXED;
    bool is_noted = !compile->graph->steps.count && guard_note_says(guard, " (_");
    if (!subject.pins)
        return guard_note_says(guard, "_inductor") ? CAUSE_BACKEND
               : is_noted                          ? CAUSE_OPERATOR
                                                   : CAUSE_SIZE_GUARD;
    bool was_dynamic =
        compile->record.is_present && compile_input(compile, guard->inputs.items[0])->symbol;
    return was_dynamic || guard->condition->stack.depth ? CAUSE_FIXED : CAUSE_STATIC;
}

struct rejection blame_guard(struct analysis *a, const struct call *call,
                             const struct guard *guard) {
    return blame_within(a, call, guard, &(uint32_t){1});
}

struct rejection blame_within(struct analysis *a, const struct call *call,
                              const struct guard *guard, uint32_t *searches) {
    const struct compile *compile = call->compile;
    struct rejection r = {CAUSE_SIZE_GUARD, *call, guard, .step_of = compile};
    if (!guard_is_checked(guard))
        return r;
    struct subject subject = subject_of(call, guard);
    struct origin origin = {0};
    if (*searches && call_knows(call, &guard->inputs)) {
        origin = origin_of_guard(a, call, guard);
        --*searches;
    }
    r.distance = origin.distance;
    r.step = origin.is_shared && (subject.specialises_zero_or_one || subject.layout) ? NULL
                                                                                     : origin.step;
    if (r.step ? origin.is_users_branch : is_noted_as_branch(compile, guard))
        r.cause = CAUSE_BRANCH;
    else if (subject.layout && !subject.specialises_zero_or_one)
        r.cause = CAUSE_LAYOUT;
    else if (subject.floats)
        r.cause = CAUSE_NOT_SHAPES;
    else
        r.cause = r.step ? cause_of_step(compile->graph, r.step, subject)
                         : cause_without_step(compile, guard, subject);
    /* Under duck sizing two inputs are one symbol, whatever then breaks with it. */
    if (subject.ties && call_knows(call, &guard->inputs) &&
        guard_note_says(guard, "duck sizing added"))
        r.cause = CAUSE_DUCK;
    if (r.cause == CAUSE_ZERO_ONE || r.cause == CAUSE_DUCK)
        r.step = NULL; /* it would only be the first use of the size */
    r.to_zero_or_one = subject.to_zero_or_one;
    r.frame = r.step ? users_frame(r.step->stack) : NULL;
    r.frame = r.frame ? r.frame : users_frame(guard->condition->stack);
    return r;
}

bool guard_is_consequence(struct analysis *a, const struct call *call, const struct guard *guard) {
    uint32_t input = guard_pins(call->compile, guard);
    uint32_t strides = 0, following = 0;
    for (uint32_t i = 0; i < guard->inputs.count; i++) {
        uint32_t each = guard->inputs.items[i];
        bool follows = stride_follows_sizes(a, call, each);
        if (follows && call_changes(call, each))
            return true;
        strides += call->compile->sources[each].role == SOURCE_STRIDE;
        following += follows;
    }
    /* A stride's guard is written in the traced symbols, of which one may stand for two sizes. */
    if (following && following == strides)
        return true;
    const struct step *binding = input == NO_INPUT ? NULL : call->compile->links[input].binding;
    return binding && call->known[input] && !call_breaks(a, call, binding);
}
