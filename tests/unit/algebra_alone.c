/* Prints, for each dump, a JSON list of the steps that the algebra proves and the rules that fired.
 * In tv-check, sampling refutes most false steps before the case splits see them, and would hide a
 * wrong proof from the tests. */
#include "check/obligation.h"

#include <stdio.h>
#include <stdlib.h>

static void prove_steps(struct solver *solver, const tv_graph *graph) {
    for (uint32_t i = 0; i < graph->inputs.count; i++) /* i, j and k are loop indices */
        if (input_short_name(&graph->inputs.items[i])[0] >= 'i' &&
            input_short_name(&graph->inputs.items[i])[0] <= 'k')
            id_set_add(&solver->arena, &solver->loop_indices, i);
    assume_accepted(solver, graph);
    printf("{\"proved\": [");
    for (uint32_t i = 0; i < graph->steps.count; i++) {
        struct obligation step = step_obligation(&solver->meanings, &graph->steps.items[i]);
        logic_id premise = logic_and(&solver->logic, step.premise, step.exact);
        printf("%s%d", i ? ", " : "", solver_prove_thoroughly(solver, premise, step.claim));
        solver_assume(solver, step.goes_on);
    }
    for (int rule = 0; rule < RULE_COUNT; rule++)
        printf("%s\"%s\": %d", rule ? ", " : "], \"fired\": {", rule_names[rule],
               solver->stats.fired[rule] > 0);
    puts("}}");
}

static bool prove_dump(const char *path) {
    static jmp_buf escape;
    static struct solver solver;
    tv_graph *graph = tv_graph_read(path);
    if (tv_graph_error(graph) || setjmp(escape))
        return false;
    solver_init(&solver, &escape, &graph->terms);
    solver.may_assume_libm = true;
    prove_steps(&solver, graph);
    solver_destroy(&solver);
    tv_graph_destroy(graph);
    return true;
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        if (!prove_dump(argv[i]))
            return 4;
    return EXIT_SUCCESS;
}
