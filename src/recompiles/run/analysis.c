#include "recompiles/run/analysis.h"

#include "base/clock.h"

#include <math.h>
#include <string.h>

enum { EFFORT = 2000000, ATTEMPTS = 2 };

void analysis_init(struct analysis *analysis, struct arena *arena, double seconds) {
    *analysis = (struct analysis){.arena = arena};
    evaluator_init(&analysis->evaluator, arena, NULL);
    integer_store_init(&analysis->integers, arena);
    analysis_allow(analysis, seconds);
}

void analysis_destroy(struct analysis *analysis) {
    evaluator_destroy(&analysis->evaluator);
    integer_store_destroy(&analysis->integers);
}

void analysis_allow(struct analysis *analysis, double seconds) {
    analysis->deadline = clock_seconds() + seconds;
}

bool analysis_has_time(const struct analysis *analysis) {
    return clock_seconds() < analysis->deadline;
}

void analysis_focus(struct analysis *analysis, const struct term_table *terms,
                    const struct value *inputs) {
    analysis->evaluator.terms = terms;
    evaluator_reset(&analysis->evaluator, inputs);
}

static bool is_same_value(struct value a, struct value b) {
    if (a.kind != b.kind || a.kind == VALUE_FLOAT)
        return a.kind == b.kind && a.real == b.real && !signbit(a.real) == !signbit(b.real);
    return a.num.bits == b.num.bits && a.den.bits == b.den.bits;
}

void analysis_focus_on_call(struct analysis *a, const struct term_table *terms,
                            const struct value *inputs, uint32_t count) {
    enum { MOST_COMPARED = 256 }; /* Beyond it, telling calls apart costs more than it saves. */
    if (count > MOST_COMPARED) {
        analysis_focus(a, terms, inputs);
        return;
    }
    bool same = count && a->evaluator.terms == terms && a->evaluator.inputs == a->last_call.items;
    for (uint32_t i = 0; same && i < count; i++)
        same = is_same_value(inputs[i], a->last_call.items[i]);
    if (same)
        return;
    VEC_EXTEND(a->arena, a->last_call, count + 1);
    memcpy(a->last_call.items, inputs, count * sizeof *inputs);
    analysis_focus(a, terms, a->last_call.items);
}

const id_list *analysis_inputs(struct analysis *analysis, const struct term_table *terms,
                               term_id term) {
    term_walk_reset(&analysis->walk);
    term_walk_add(analysis->arena, &analysis->walk, terms, term);
    id_list_sort(&analysis->walk.inputs);
    return &analysis->walk.inputs;
}

enum answer analysis_search(const struct analysis *analysis, struct solver *solver, logic_id goal) {
    enum answer answer = ANSWER_UNKNOWN;
    for (unsigned attempt = 0; attempt < ATTEMPTS && answer == ANSWER_UNKNOWN; attempt++) {
        double left = analysis->deadline - clock_seconds();
        if (left <= 0)
            break;
        /* A share of the time stays for what can still be done without Z3. */
        answer =
            solver_search(solver, (struct query){.goal = goal, .fact_count = solver->facts.count},
                          (struct budget){EFFORT, left / 4, .attempt = attempt});
    }
    return answer;
}

bool analysis_prove(const struct analysis *analysis, struct solver *solver, logic_id premise,
                    logic_id claim) {
    struct logic *logic = &solver->logic;
    return solver_prove(solver, premise, claim) ||
           solver_prove_thoroughly(solver, premise, claim) ||
           analysis_search(analysis, solver, logic_and(logic, premise, logic_not(logic, claim))) ==
               ANSWER_NONE;
}
