#include "failures/graph_copy.h"

#include "dump/vocabulary.h"

#include <string.h>

static tv_expr copy_input(void *context, uint32_t index) {
    struct graph_copy *copy = context;
    const struct input *input = &copy->from->inputs.items[index];
    tv_expr made =
        tv_input_named(copy->to, redact_name(copy->redaction, NAME_SOURCE, input->source),
                       redact_name(copy->redaction, NAME_SYMBOL, input->symbol), input_type(input));
    if (input->hint)
        tv_input_set_hint(copy->to, made, graph_copy_term(copy, input->hint));
    if (input->min)
        tv_input_set_min(copy->to, made, graph_copy_term(copy, input->min));
    if (input->max)
        tv_input_set_max(copy->to, made, graph_copy_term(copy, input->max));
    return made;
}

static const char *rename_function(void *copy, const char *name) {
    return redact_name(((struct graph_copy *)copy)->redaction, NAME_UNKNOWN_FUNCTION, name);
}

static const char *sentence(const struct graph_copy *copy, const char *text) {
    return copy->redaction ? "redacted" : text;
}

static void copy_caveats(const struct graph_copy *copy) {
    const tv_graph *from = copy->from;
    for (uint32_t i = 0; i < from->skipped.count; i++)
        tv_graph_skip(copy->to, sentence(copy, from->skipped.items[i].reason),
                      from->skipped.items[i].count);
    for (tv_part part = TV_STEPS; part <= TV_GUARDS; part++)
        if (from->incomplete & part)
            tv_graph_mark_incomplete(copy->to, part);
    for (uint32_t i = 0; i < from->gaps.count; i++)
        graph_add_gap(copy->to, sentence(copy, from->gaps.items[i].what),
                      sentence(copy, from->gaps.items[i].why));
    for (uint32_t i = 0; i < from->premises.count; i++)
        graph_add_premise(copy->to, sentence(copy, from->premises.items[i]));
    if (from->unchecked)
        graph_mark_unchecked(copy->to, sentence(copy, from->unchecked));
}

struct graph_copy graph_copy_begin(struct arena *arena, const tv_graph *from,
                                   struct redaction *redaction) {
    tv_graph *to = tv_graph_create();
    if (!to)
        arena_fail(arena);
    to->arena.escape = arena->escape; /* terms are added outside the recorder's API */
    struct graph_copy copy = {
        arena,
        from,
        to,
        redaction,
        {arena, &to->terms, &from->terms, .input = copy_input, .rename_function = rename_function}};
    tv_description description = from->description;
    if (redaction)
        description = (tv_description){
            .producer = redact_producer(redaction, description.producer),
            .name = redact_name(redaction, NAME_FUNCTION, description.name),
            .file = redact_name(redaction, NAME_FILE, description.file),
        };
    tv_graph_describe(copy.to, &description);
    copy_caveats(&copy);
    return copy;
}

tv_expr graph_copy_term(struct graph_copy *copy, term_id term) {
    copy->terms.context = copy; /* it may have moved since it began */
    return term_copy(&copy->terms, term);
}

/* Of a redacted stack only the last frame is left: its depth says something of the model too. */
static struct stack copy_stack(struct graph_copy *copy, struct stack stack) {
    if (!copy->redaction || !stack.depth)
        return stack;
    const tv_frame *last = &stack.frames[stack.depth - 1];
    tv_frame frame = {.file = redact_name(copy->redaction, NAME_FILE, last->file),
                      .function = redact_name(copy->redaction, NAME_FUNCTION, last->function)};
    return (struct stack){arena_copy(copy->arena, &frame, sizeof frame), 1};
}

void graph_copy_condition(struct graph_copy *copy, const struct condition *condition) {
    struct stack stack = copy_stack(copy, condition->stack);
    tv_graph_condition(copy->to, condition->role,
                       &(tv_condition){.expr = graph_copy_term(copy, condition->term),
                                       .reason = copy->redaction ? NULL : condition->reason,
                                       .node = redact_node(copy->redaction, condition->node),
                                       .stack = stack.frames,
                                       .stack_depth = stack.depth});
    if (copy->to->status == TV_OK)
        copy->to->conditions.items[copy->to->conditions.count - 1].is_for_steps_only =
            condition->is_for_steps_only;
}

void graph_copy_step(struct graph_copy *copy, const struct step *step) {
    struct stack stack = copy_stack(copy, step->stack);
    tv_step made = {.given_count = step->given_count,
                    .internal = step->internal,
                    .check = step->check,
                    .node = redact_node(copy->redaction, step->node),
                    .stage = redact_stage(copy->redaction, step->stage),
                    .kind = redact_claim_kind(copy->redaction, step->kind),
                    .stack = stack.frames,
                    .stack_depth = stack.depth};
    made.expr = graph_copy_term(copy, step->expr);
    made.compiled = graph_copy_term(copy, step->compiled);
    id_list given = {0};
    for (uint32_t i = 0; i < step->given_count; i++)
        VEC_PUSH(copy->arena, given, graph_copy_term(copy, step->given[i]));
    made.given = given.items;
    tv_graph_step(copy->to, &made);
}

void graph_copy_facts(struct graph_copy *copy) {
    for (uint32_t i = 0; i < copy->from->inputs.count; i++)
        graph_copy_term(copy, copy->from->inputs.items[i].term);
    for (uint32_t i = 0; i < copy->from->conditions.count; i++)
        graph_copy_condition(copy, &copy->from->conditions.items[i]);
}

static id_list copy_terms(struct graph_copy *copy, id_list terms) {
    id_list copies = {0};
    for (uint32_t i = 0; i < terms.count; i++)
        VEC_PUSH(copy->arena, copies, graph_copy_term(copy, terms.items[i]));
    return copies;
}

static code_value_list copy_values(struct graph_copy *copy, code_value_list values) {
    code_value_list copies = {0};
    for (uint32_t i = 0; i < values.count; i++) {
        struct code_value value = values.items[i];
        value.expr = value.expr ? graph_copy_term(copy, value.expr) : TERM_NONE;
        value.sizes = copy_terms(copy, value.sizes);
        value.strides = copy_terms(copy, value.strides);
        VEC_PUSH(copy->arena, copies, value);
    }
    return copies;
}

void graph_copy_module(struct graph_copy *copy, const struct code_module *module) {
    struct code_module made = *module;
    made.arguments = copy_values(copy, module->arguments);
    made.names = copy_values(copy, module->names);
    if (!copy->redaction)
        graph_add_code(copy->to, &made);
}

/* An answer is made of dtypes, numbers and a few words, unless it names an exception. */
static const char *redact_answer(struct graph_copy *copy, const char *answer) {
    static const char separators[] = " ,[]()";
    char *rest = NULL, *words = arena_string(copy->arena, answer ? answer : "");
    for (char *word = strtok_r(words, separators, &rest); word;
         word = strtok_r(NULL, separators, &rest))
        if (!is_number_text(word, true) && !is_torch_constant(word) &&
            !is_among(word,
                      "returns raises strides storage IndexError RuntimeError AssertionError"))
            return "redacted";
    return answer;
}

static void redact_run(struct graph_copy *copy, struct paired_run *run) {
    struct redaction *redaction = copy->redaction;
    run->name = run->of == OF_RESULT ? redact_answer(copy, run->name)
                                     : redact_name(redaction, NAME_SOURCE, run->name);
    run->eager = redact_answer(copy, run->eager);
    run->compiled = redact_answer(copy, run->compiled);
    run->first_wrong = redact_answer(copy, run->first_wrong);
    run->node = redact_node(redaction, run->node);
    run->stage = redact_stage(redaction, run->stage);
    run->stack = copy_stack(copy, run->stack);
    run->custom_operator = run->custom_operator ? "redacted.operator" : NULL;
    const struct named_number *numbers = run->model.items;
    uint32_t count = run->model.count;
    memset(&run->model, 0, sizeof run->model);
    for (uint32_t i = 0; i < count; i++)
        VEC_PUSH(copy->arena, run->model,
                 (struct named_number){redact_name(redaction, NAME_SOURCE, numbers[i].source),
                                       numbers[i].value});
}

void graph_copy_difference(struct graph_copy *copy) {
    const struct observation *seen = &copy->from->observation;
    struct paired_run run = *seen->difference;
    if (copy->redaction)
        redact_run(copy, &run);
    graph_observe(copy->to, &(struct observation){.calls = seen->calls,
                                                  .has_gradients = seen->has_gradients,
                                                  .difference = &run});
}
