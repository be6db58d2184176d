#include "recompiles/cover/kinds.h"
#include "recompiles/cover/scenario_builder.h"
#include "recompiles/run/other_guards.h"

#include <stdlib.h>

/* A value of the traced call that its own graph has no input for. */
static term_id noted_value(struct scenario_builder *b, const struct input *input) {
    const struct compile *traced = b->traced->compile;
    const value_list *values = &traced->record.failed_call.values;
    for (uint32_t i = 0; i < values->count; i++)
        if (same_text(values->items[i].source, input->source) &&
            values->items[i].value.kind == input->kind)
            return term_constant(b->terms, values->items[i].value);
    const char *text = text_for(&traced->record.settings, input->source);
    char *end = NULL;
    double number = text && input->kind == VALUE_FLOAT ? strtod(text, &end) : 0;
    return end && end > text && !*end ? term_constant(b->terms, value_float(number)) : TERM_NONE;
}

static void take_values(struct scenario_builder *b, const struct member_graph *member) {
    const tv_graph *graph = member->compile->graph;
    for (uint32_t i = 0; i < graph->inputs.count; i++) {
        const struct input *input = &graph->inputs.items[i];
        struct value_origin *origin = &b->origins[member->inputs[i]];
        if (origin->member && (origin->value || !input->hint))
            continue;
        term_id value = member == b->traced ? TERM_NONE : noted_value(b, input);
        if (!value && input->hint)
            value = term_constant(b->terms, term_value(&graph->terms, input->hint));
        *origin = (struct value_origin){member, i, value};
        b->traced_terms[member->inputs[i]] = value;
    }
}

/* A dynamic view comes with guards on its base, so a dynamic tensor without any is no view. */
static bool is_absent(struct scenario_builder *b, const struct value_origin *origin) {
    const struct compile *traced = b->traced->compile;
    struct source base = origin->member->compile->sources[origin->input];
    if (!base.of_base || origin->member == b->traced ||
        noted_value(b, compile_input(origin->member->compile, origin->input)))
        return false;
    if (origin->member < b->traced && traced->record.failed_call.lookups.count)
        return true; /* the lookup asked the call for it */
    size_t length = strlen(base.owner) - strlen("._base");
    for (uint32_t i = 0; i < traced->graph->inputs.count; i++)
        if (compile_input(traced, i)->symbol && strlen(traced->sources[i].owner) == length &&
            strncmp(traced->sources[i].owner, base.owner, length) == 0)
            return true;
    return false;
}

static void assign_roles(struct scenario_builder *b) {
    struct scenario *s = &b->scenario;
    for (uint32_t i = 0; i < s->pool.count; i++) {
        const struct member_graph *member = pool_member(b, i);
        for (uint32_t j = 0; j < member->compile->guards.count; j++) {
            const id_list *inputs = &member->compile->guards.items[j].inputs;
            for (uint32_t k = 0; k < inputs->count; k++)
                s->roles[member->inputs[inputs->items[k]]] = INPUT_KEPT;
        }
    }
    for (uint32_t i = 0; i < b->input_count; i++) {
        if (s->roles[i] == INPUT_KEPT && is_absent(b, &b->origins[i]))
            s->roles[i] = INPUT_ABSENT;
        s->terms[i] = s->roles[i] == INPUT_ABSENT ? TERM_NONE : b->traced_terms[i];
    }
    for (uint32_t i = 0; i < s->axes.count; i++) {
        uint32_t input = s->axes.items[i].input;
        s->roles[input] = INPUT_RANGED;
        s->terms[input] = b->merged->graph->inputs.items[input].term;
    }
}

static void add_range(struct scenario_builder *b, struct axis axis) {
    struct scenario *s = &b->scenario;
    if (is_other_kind_of_call(b->merged, b->traced->index, axis.input)) {
        axis.span.low = axis.span.high = traced_size(b->merged, b->traced->index, axis.input);
        VEC_PUSH(b->analysis->arena, s->unasked, s->axes.count);
    }
    VEC_PUSH(b->analysis->arena, s->axes, axis);
}

static struct scenario build(struct analysis *a, const struct merged_graphs *merged,
                             uint32_t traced, const axis_list *ranges, const id_list *assumptions) {
    uint32_t count = merged->graph->inputs.count;
    struct scenario_builder b = {a, merged, &merged->graph->terms, count,
                                 .traced = &merged->members.items[traced]};
    struct scenario *s = &b.scenario;
    b.origins = arena_alloc(a->arena, (count + 1) * sizeof *b.origins);
    b.traced_terms = arena_alloc(a->arena, (count + 1) * sizeof *b.traced_terms);
    s->roles = arena_alloc(a->arena, (count + 1) * sizeof *s->roles);
    s->terms = arena_alloc(a->arena, (count + 1) * sizeof *s->terms);
    for (uint32_t i = 0; i < ranges->count; i++)
        add_range(&b, ranges->items[i]);
    for (uint32_t i = merged->members.count; i-- > 0;)
        if (!merged->members.items[i].compile->never_ran &&
            passes_other_guards(&merged->compiles, traced, i))
            VEC_PUSH(a->arena, s->pool, i);
    take_values(&b, b.traced);
    for (uint32_t i = 0; i < s->pool.count; i++)
        take_values(&b, pool_member(&b, i));
    assign_roles(&b);
    follow_relations(&b, assumptions);
    return b.scenario;
}

static bool same_scenario(const struct scenario *a, const struct scenario *b, uint32_t inputs) {
    for (uint32_t i = 0; i < inputs; i++)
        if (a->roles[i] != b->roles[i] || (a->roles[i] && a->terms[i] != b->terms[i]))
            return false;
    return a->unasked.count == b->unasked.count && a->pool.count == b->pool.count &&
           (!a->pool.count ||
            memcmp(a->pool.items, b->pool.items, a->pool.count * sizeof *a->pool.items) == 0);
}

scenario_list scenarios_of(struct analysis *a, const struct merged_graphs *merged,
                           const axis_list *ranges, const id_list *assumptions) {
    scenario_list scenarios = {0};
    for (uint32_t traced = merged->members.count; traced-- > 0;) {
        struct scenario scenario = build(a, merged, traced, ranges, assumptions);
        uint32_t known = 0;
        while (known < scenarios.count &&
               !same_scenario(&scenarios.items[known], &scenario, merged->graph->inputs.count))
            known++;
        if (known == scenarios.count)
            VEC_PUSH(a->arena, scenarios, scenario);
        VEC_PUSH(a->arena, scenarios.items[known].traced, merged->members.items[traced].compile);
    }
    return scenarios;
}

/* A guard on a value that is merely not known, such as a float with no hint, stays undecided. */
static formula_id guard_without_value(struct space *space, const struct scenario *scenario,
                                      const struct member_graph *member,
                                      const struct guard *guard) {
    for (uint32_t i = 0; i < guard->inputs.count; i++)
        if (scenario->roles[member->inputs[guard->inputs.items[i]]] == INPUT_ABSENT)
            return FORMULA_FALSE;
    term_id identity = term_constant(space->terms, value_int(int_small(guard->term)));
    term_id graph = term_constant(space->terms, value_int(int_small(member->index)));
    return formula_holds(space,
                         term_call(space->terms, "unknown", (term_id[]){graph, identity}, 2));
}

struct entry_test entry_test_of(struct space *space, const struct merged_graphs *merged,
                                const struct scenario *scenario, uint32_t member) {
    struct arena *arena = space->analysis->arena;
    struct entry_test test = {.member = &merged->members.items[member], .accepts = FORMULA_TRUE};
    const struct compile *compile = test.member->compile;
    test.inputs = member_inputs(arena, merged, test.member, scenario->terms);
    test.terms = arena_alloc(arena, (compile->guards.count + 1) * sizeof *test.terms);
    test.guards = arena_alloc(arena, (compile->guards.count + 1) * sizeof *test.guards);
    for (uint32_t i = 0; i < compile->guards.count; i++) {
        const struct guard *guard = &compile->guards.items[i];
        test.terms[i] = term_substitute(space->analysis, space->terms, &compile->graph->terms,
                                        guard->term, test.inputs);
        test.guards[i] = test.terms[i] ? formula_holds(space, test.terms[i])
                                       : guard_without_value(space, scenario, test.member, guard);
        test.accepts = formula_and(space, test.accepts, test.guards[i]);
    }
    return test;
}

test_list scenario_tests(struct space *space, const struct merged_graphs *merged,
                         const struct scenario *scenario) {
    test_list tests = {0};
    for (uint32_t i = 0; i < scenario->pool.count; i++)
        VEC_PUSH(space->analysis->arena, tests,
                 entry_test_of(space, merged, scenario, scenario->pool.items[i]));
    return tests;
}

static void add_assumed(struct space *space, id_list *assumed, term_id term) {
    struct node node = term_node(space->terms, term);
    if (node.op == OP_AND) {
        add_assumed(space, assumed, node.arg[0]);
        add_assumed(space, assumed, node.arg[1]);
    } else if (term) { /* one on a value that these calls lack says nothing of them */
        VEC_PUSH(space->analysis->arena, *assumed, term);
    }
}

formula_id scenario_domain(struct space *space, const struct scenario *scenario,
                           const id_list *assumptions, id_list *assumed) {
    for (uint32_t i = 0; i < assumptions->count; i++)
        add_assumed(space, assumed,
                    term_substitute(space->analysis, space->terms, space->terms,
                                    assumptions->items[i], scenario->terms));
    formula_id domain = FORMULA_TRUE;
    for (uint32_t i = 0; i < assumed->count; i++)
        domain = formula_and(space, domain, formula_holds(space, assumed->items[i]));
    return domain;
}

struct call entry_test_call(struct space *space, const struct entry_test *test,
                            const int64_t *point) {
    struct analysis *a = space->analysis;
    struct call call = call_traced(a->arena, test->member->compile);
    space_move_to(space, point);
    for (uint32_t i = 0; i < call.compile->graph->inputs.count; i++) {
        struct outcome value =
            test->inputs[i] ? evaluate(&a->evaluator, test->inputs[i]) : outcome_undecided();
        if ((call.known[i] = value.status == OUTCOME_EXACT))
            call.values[i] = value_copy(&a->integers, value.value);
    }
    return call;
}
