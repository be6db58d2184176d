/* A graph's obligations as scripts for another solver. The algebra has no part in them. */
#include "base/deep_stack.h"
#include "check/obligation.h"

#include <tv/check.h>

struct emitter {
    jmp_buf escape;
    const tv_graph *graph;
    tv_smt2_receiver *receive;
    void *context;
    struct solver solver;
    tv_status status;
};

static void emit_steps(struct emitter *e) {
    struct solver *solver = &e->solver;
    solver_init(solver, &e->escape, &e->graph->terms);
    assume_accepted(solver, e->graph);
    struct node_table claims = {0};
    struct text script = {.arena = &solver->arena};
    for (uint32_t i = 0; i < e->graph->steps.count && e->status == TV_OK; i++) {
        const struct step *step = &e->graph->steps.items[i];
        uint32_t distinct = claims.nodes.count;
        if (intern_node(&solver->arena, &claims, step_key(step)) < distinct)
            continue;
        struct obligation obligation = step_obligation(&solver->meanings, step);
        text_truncate(&script, 0);
        text_format(&script, "; step %u holds if this is unsat; inputN is inputs[N] of the dump\n",
                    i);
        solver_print(solver,
                     (struct query){.goal = obligation_divergence(&solver->logic, obligation),
                                    .fact_count = solver->facts.count},
                     &script);
        if (!e->receive(i, text_string(&script), e->context))
            e->status = TV_IO_ERROR;
        solver_assume(solver, obligation.goes_on);
    }
}

static bool run_emitter(void *emitter) {
    struct emitter *e = emitter;
    if (setjmp(e->escape))
        return false;
    emit_steps(e);
    return true;
}

tv_status tv_graph_emit_smt2(const tv_graph *graph, tv_smt2_receiver *receive, void *context) {
    if (tv_graph_status(graph) != TV_OK)
        return tv_graph_status(graph);
    struct emitter emitter = {.graph = graph, .receive = receive, .context = context};
    bool finished = run_on_deep_stack(run_emitter, &emitter);
    solver_destroy(&emitter.solver);
    return finished ? emitter.status : TV_NO_MEMORY;
}
