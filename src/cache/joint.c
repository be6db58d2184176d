#include "cache/joint.h"

static bool is_taken(const struct member *member, uint32_t count, uint32_t input) {
    for (uint32_t i = 0; i < count; i++)
        if (member->inputs[i] == input)
            return true;
    return false;
}

static uint32_t spare_input(const tv_graph *joint, const struct member *member, uint32_t index) {
    for (uint32_t i = 0; i < joint->inputs.count; i++) {
        const struct input *spare = &joint->inputs.items[i];
        if (!spare->source && input_named(member->compile->graph, spare->symbol) == NO_INPUT &&
            !is_taken(member, index, i))
            return i;
    }
    return NO_INPUT;
}

static uint32_t joint_input(struct arena *arena, tv_graph *joint, const struct member *member,
                            uint32_t index, bool renames) {
    const struct input *input = compile_input(member->compile, index);
    uint32_t found = input_named(joint, input_key(input));
    if (found == NO_INPUT && !input->source && renames)
        found = spare_input(joint, member, index);
    if (found != NO_INPUT)
        return found;
    if (!tv_input_named(joint, input->source, input->source ? NULL : input->symbol,
                        input_type(input)))
        arena_fail(arena); /* the name was good in its own graph, and is free here */
    return joint->inputs.count - 1;
}

struct joint joint_create(struct arena *arena, const compile_list *compiles, bool renames) {
    struct joint joint = {.graph = tv_graph_create()};
    if (!joint.graph)
        arena_fail(arena);
    joint.graph->arena.escape = arena->escape;
    for (uint32_t i = 0; i < compiles->count; i++) {
        uint32_t count = compiles->items[i]->graph->inputs.count;
        struct member member = {compiles->items[i], i,
                                arena_alloc(arena, (count + 1) * sizeof *member.inputs)};
        for (uint32_t j = 0; j < count; j++)
            member.inputs[j] = joint_input(arena, joint.graph, &member, j, renames);
        VEC_PUSH(arena, joint.members, member);
    }
    return joint;
}

void joint_destroy(struct joint *joint) {
    tv_graph_destroy(joint->graph);
}

struct substitution {
    struct arena scratch;
    struct term_table *to;
    const struct term_table *from;
    const term_id *inputs;
    struct interner copied;
    id_list copies; /* by the id in `copied` */
};

static term_id copy(struct substitution *s, term_id term);

static void copy_arguments(struct substitution *s, term_id list, id_list *arguments) {
    if (!list)
        return;
    struct node node = term_node(s->from, list);
    copy_arguments(s, node.arg[0], arguments);
    VEC_PUSH(&s->scratch, *arguments, copy(s, node.arg[1]));
}

static bool is_integer(const struct term_table *terms, term_id term) {
    return term_node(terms, term).op == OP_CONSTANT && term_value(terms, term).kind == VALUE_INT;
}

/* Folds the `max(1, size)` of a stride where the size is a number, for the reader's sake. */
static term_id rebuild(struct substitution *s, term_id term, struct node node) {
    if (node.op == OP_UNKNOWN) {
        id_list arguments = {0};
        copy_arguments(s, node.arg[0], &arguments);
        return term_call(s->to, term_function_name(s->from, term), arguments.items,
                         arguments.count);
    }
    for (int i = 0; i < operators[node.op].arity; i++)
        node.arg[i] = copy(s, node.arg[i]);
    if (node.op == OP_MAX && is_integer(s->to, node.arg[0]) && is_integer(s->to, node.arg[1]))
        return node.arg[int_compare(term_value(s->to, node.arg[0]).num,
                                    term_value(s->to, node.arg[1]).num) < 0];
    return term_make(s->to, node.op, node.arg[0], node.arg[1], node.arg[2]);
}

static term_id copy(struct substitution *s, term_id term) {
    struct node node = term_node(s->from, term);
    if (node.op == OP_INPUT)
        return s->inputs[node.arg[0]];
    if (node.op == OP_CONSTANT)
        return term_constant(s->to, term_value(s->from, term));
    uint32_t index = intern(&s->scratch, &s->copied, &term, sizeof term);
    if (index == s->copies.count) {
        VEC_PUSH(&s->scratch, s->copies, TERM_NONE);
        term_id rebuilt = rebuild(s, term, node);
        s->copies.items[index] = rebuilt;
    }
    return s->copies.items[index];
}

term_id term_substitute(struct analysis *analysis, struct term_table *to,
                        const struct term_table *from, term_id term, const term_id *inputs) {
    struct substitution s = {
        .scratch.escape = analysis->arena->escape, .to = to, .from = from, .inputs = inputs};
    term_id result = term ? copy(&s, term) : TERM_NONE;
    arena_clear(&s.scratch);
    return result;
}

term_id *member_inputs(struct arena *arena, const struct joint *joint, const struct member *member,
                       const term_id *joint_inputs) {
    uint32_t count = member->compile->graph->inputs.count;
    term_id *terms = arena_alloc(arena, (count + 1) * sizeof *terms);
    for (uint32_t i = 0; i < count; i++)
        terms[i] = joint_inputs ? joint_inputs[member->inputs[i]]
                                : joint->graph->inputs.items[member->inputs[i]].term;
    return terms;
}
