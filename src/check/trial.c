#include "check/trial.h"

static bool is_beyond(struct trial *t, struct value value, term_id bound, enum order side) {
    if (!bound)
        return false;
    enum order order =
        value_order(&t->evaluator.integers, value, term_value(&t->graph->terms, bound));
    return order == side || order == ORDER_NONE;
}

static struct value first_value(struct trial *t, const struct input *input) {
    struct value zero = input->kind == VALUE_FLOAT  ? value_float(0)
                        : input->kind == VALUE_BOOL ? value_bool(false)
                                                    : value_int(int_small(0));
    term_id constant = input->hint                                     ? input->hint
                       : is_beyond(t, zero, input->min, ORDER_LESS)    ? input->min
                       : is_beyond(t, zero, input->max, ORDER_GREATER) ? input->max
                                                                       : TERM_NONE;
    return constant ? term_value(&t->graph->terms, constant) : zero;
}

void trial_init(struct trial *t, struct arena *arena, const tv_graph *graph) {
    *t = (struct trial){.arena = arena, .graph = graph};
    integer_store_init(&t->integers, arena);
    evaluator_init(&t->evaluator, arena, &graph->terms);
    t->values = arena_alloc(arena, graph->inputs.count * sizeof *t->values);
    for (uint32_t i = 0; i < graph->inputs.count; i++)
        t->values[i] = first_value(t, &graph->inputs.items[i]);
    evaluator_reset(&t->evaluator, t->values);
    graph_link_conditions(arena, &t->links, graph);
}

void trial_destroy(struct trial *t) {
    evaluator_destroy(&t->evaluator);
    integer_store_destroy(&t->integers);
}

static void change(struct trial *t, uint32_t input, struct value value) {
    VEC_PUSH(t->arena, t->changes, (struct change){input, t->values[input]});
    t->values[input] = value_copy(&t->integers, value);
    evaluator_reset(&t->evaluator, t->values);
}

void trial_set(struct trial *t, uint32_t input, struct value value) {
    id_set_add(t->arena, &t->chosen, input);
    if (values_differ(value, t->values[input]))
        change(t, input, value);
}

/* For `input == other`, where the input is free to follow. */
static void follow_equation(struct trial *t, term_id condition, uint32_t changed) {
    const struct term_table *terms = &t->graph->terms;
    struct node equation = term_node(terms, condition);
    for (int side = 0; side < 2 && equation.op == OP_EQ; side++) {
        struct node lone = term_node(terms, equation.arg[side]);
        if (lone.op != OP_INPUT || lone.arg[0] == changed || id_set_has(&t->chosen, lone.arg[0]))
            continue;
        struct outcome other = trial_evaluate(t, equation.arg[1 - side]);
        if (other.status == OUTCOME_EXACT && other.value.kind == lone.arg[1] &&
            values_differ(other.value, t->values[lone.arg[0]]))
            change(t, lone.arg[0], other.value);
        return;
    }
}

void trial_trust_libm(struct trial *t, bool trusts) {
    t->evaluator.trusts_libm = trusts;
    evaluator_reset(&t->evaluator, t->values);
}

bool trial_within_bounds(struct trial *t, uint32_t input) {
    return !is_beyond(t, t->values[input], t->graph->inputs.items[input].min, ORDER_LESS) &&
           !is_beyond(t, t->values[input], t->graph->inputs.items[input].max, ORDER_GREATER);
}

static bool holds(struct trial *t, uint32_t condition) {
    return outcome_is_true(trial_evaluate(t, t->graph->conditions.items[condition].term));
}

bool trial_settle(struct trial *t) {
    size_t limit = 4 * (size_t)t->graph->inputs.count; /* equations may chase each other */
    for (uint32_t i = 0; i < t->changes.count && t->changes.count <= limit; i++) {
        uint32_t input = t->changes.items[i].input;
        id_list conditions = links_conditions_of(&t->links, input);
        t->evaluator.work += conditions.count;
        for (uint32_t j = 0; j < conditions.count; j++)
            follow_equation(t, t->graph->conditions.items[conditions.items[j]].term, input);
    }
    id_set_clear(&t->checked);
    for (uint32_t i = 0; i < t->changes.count; i++) {
        id_list conditions = links_conditions_of(&t->links, t->changes.items[i].input);
        if (!trial_within_bounds(t, t->changes.items[i].input))
            return false;
        for (uint32_t j = 0; j < conditions.count; j++)
            if (id_set_add(t->arena, &t->checked, conditions.items[j]) &&
                !holds(t, conditions.items[j]))
                return false;
    }
    return true;
}

void trial_keep(struct trial *t) {
    t->changes.count = 0;
    id_set_clear(&t->chosen);
}

void trial_undo(struct trial *t) {
    for (uint32_t i = t->changes.count; i-- > 0;)
        t->values[t->changes.items[i].input] = t->changes.items[i].before;
    evaluator_reset(&t->evaluator, t->values);
    trial_keep(t);
}

bool trial_is_accepted(struct trial *t) {
    for (uint32_t i = 0; i < t->graph->inputs.count; i++)
        if (!trial_within_bounds(t, i))
            return false;
    for (uint32_t i = 0; i < t->graph->conditions.count; i++)
        if (condition_is_enforced(&t->graph->conditions.items[i]) && !holds(t, i))
            return false;
    return true;
}

enum step_run trial_run_step(struct trial *t, const struct step *step) {
    enum step_run in_doubt = step->check ? RUN_MAY_END : RUN_PASSES;
    bool surely_given = true;
    t->evaluator.work++;
    for (uint32_t i = 0; i < step->given_count; i++) {
        struct outcome given = trial_evaluate(t, step->given[i]);
        if (outcome_is_false(given))
            return RUN_PASSES;
        surely_given &= given.status == OUTCOME_EXACT;
    }
    struct outcome expr = trial_evaluate(t, step->expr);
    if (expr.status == OUTCOME_RAISES)
        return step->internal ? RUN_PASSES : RUN_RAISES;
    if (expr.status == OUTCOME_UNDECIDED && !step->internal)
        return RUN_MAY_END;
    if (expr.status != OUTCOME_EXACT || !surely_given)
        return in_doubt;
    if (expr.widens) /* the sides are not compared, but the program still makes its check */
        return step->check && !value_truth(expr.value) ? RUN_FAILS_CHECK : RUN_PASSES;
    struct outcome compiled = trial_evaluate(t, step->compiled);
    if (compiled.status == OUTCOME_RAISES)
        return RUN_DIVERGES;
    if (compiled.status != OUTCOME_EXACT)
        return value_truth(expr.value) ? RUN_PASSES : in_doubt;
    if (!step->check)
        return values_differ(expr.value, compiled.value) ? RUN_DIVERGES : RUN_PASSES;
    if (value_truth(expr.value) != value_truth(compiled.value))
        return RUN_DIVERGES;
    return value_truth(expr.value) ? RUN_PASSES : RUN_FAILS_CHECK;
}

uint32_t trial_run(struct trial *t, uint32_t last, enum step_run *how) {
    uint32_t step = 0;
    for (*how = RUN_PASSES; step <= last && step < t->graph->steps.count; step++)
        if ((*how = trial_run_step(t, &t->graph->steps.items[step])) != RUN_PASSES)
            break;
    return step;
}

uint32_t trial_first_end(struct trial *t, uint32_t first, uint32_t end) {
    for (; first < end; first++) {
        const struct step *step = &t->graph->steps.items[first];
        enum step_run how = step->internal && !step->check ? RUN_PASSES : trial_run_step(t, step);
        if (how == RUN_RAISES || how == RUN_FAILS_CHECK)
            break;
    }
    return first;
}

bool trial_is_claimed(struct trial *t, const struct step *step) {
    for (uint32_t i = 0; i < step->given_count; i++)
        if (!outcome_is_true(trial_evaluate(t, step->given[i])))
            return false;
    struct outcome expr = trial_evaluate(t, step->expr);
    return expr.status < OUTCOME_UNDECIDED && !expr.widens;
}

const id_list *trial_step_inputs(struct trial *t, const struct step *step) {
    term_walk_reset(&t->walk);
    graph_walk_step(t->arena, &t->walk, t->graph, step);
    return &t->walk.inputs;
}

bool all_have_hints(const tv_graph *graph, const id_list *inputs) {
    for (uint32_t i = 0; i < inputs->count; i++)
        if (!graph->inputs.items[inputs->items[i]].hint)
            return false;
    return true;
}
