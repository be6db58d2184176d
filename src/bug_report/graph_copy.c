#include "bug_report/graph_copy.h"

#include "expr/ieee.h"

struct graph_copy graph_copy_begin(struct arena *arena, const tv_graph *from,
                                   struct redaction *redaction) {
    struct graph_copy copy = {arena, from, tv_graph_create(), redaction, {0}};
    tv_description description = from->description;
    if (redaction)
        description = (tv_description){
            .producer = redact_producer(redaction, description.producer),
            .name = redact_name(redaction, NAME_FUNCTION, description.name),
            .file = redact_name(redaction, NAME_FILE, description.file),
        };
    tv_graph_describe(copy.to, &description);
    for (uint32_t i = 0; i < from->skipped.count; i++)
        tv_graph_skip(copy.to, redaction ? "redacted" : from->skipped.items[i].reason,
                      from->skipped.items[i].count);
    for (tv_part part = TV_STEPS; part <= TV_GUARDS; part++)
        if (from->incomplete & part)
            tv_graph_mark_incomplete(copy.to, part);
    return copy;
}

static tv_expr copy_input(struct graph_copy *copy, const struct input *input) {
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

static void copy_arguments(struct graph_copy *copy, term_id list, id_list *arguments) {
    if (!list)
        return;
    struct node node = term_node(&copy->from->terms, list);
    copy_arguments(copy, node.arg[0], arguments);
    VEC_PUSH(copy->arena, *arguments, graph_copy_term(copy, node.arg[1]));
}

static tv_expr copy_operation(struct graph_copy *copy, term_id term) {
    const struct term_table *terms = &copy->from->terms;
    struct node node = term_node(terms, term);
    struct text text = {.arena = copy->arena};
    if (node.op == OP_CONSTANT) {
        value_print(&text, term_value(terms, term));
        return tv_expr_parse(copy->to, text_string(&text));
    }
    if (node.op == OP_INPUT)
        return copy_input(copy, &copy->from->inputs.items[node.arg[0]]);
    if (node.op == OP_UNKNOWN) {
        id_list arguments = {0};
        copy_arguments(copy, node.arg[0], &arguments);
        const char *name = term_function_name(terms, term);
        return tv_expr_call(copy->to, redact_name(copy->redaction, NAME_UNKNOWN_FUNCTION, name),
                            arguments.items, arguments.count);
    }
    const struct operator_info *info = &operators[node.op];
    tv_expr operands[COUNT_OF(node.arg)] = {0};
    for (int i = 0; i < info->arity; i++)
        operands[i] = graph_copy_term(copy, node.arg[i]);
    if (node.op == OP_IF)
        return tv_expr_if(copy->to, operands[0], operands[1], operands[2]);
    if (info->notation == NOTATION_PREFIX)
        return tv_expr_unary(copy->to, info->spelling, operands[0]);
    if (info->notation == NOTATION_INFIX)
        return tv_expr_binary(copy->to, operands[0], info->spelling, operands[1]);
    if (node.op == OP_LIBM)
        text_format(&text, "math.%s", libm_functions[node.arg[1]].name);
    return tv_expr_call(copy->to, text.length ? text_string(&text) : info->spelling, operands,
                        (size_t)info->arity);
}

tv_expr graph_copy_term(struct graph_copy *copy, term_id term) {
    if (!*VEC_AT(copy->arena, copy->copied, term) && tv_graph_status(copy->to) == TV_OK) {
        tv_expr made = copy_operation(copy, term);
        copy->copied.items[term] = made;
    }
    return copy->copied.items[term];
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
}

void graph_copy_step(struct graph_copy *copy, const struct step *step) {
    struct stack stack = copy_stack(copy, step->stack);
    tv_step made = {.given_count = step->given_count,
                    .internal = step->internal,
                    .check = step->check,
                    .node = redact_node(copy->redaction, step->node),
                    .stage = redact_word(copy->redaction, step->stage),
                    .kind = redact_word(copy->redaction, step->kind),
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
