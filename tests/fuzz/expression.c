/* Any text is refused, or parses to a term that prints back to itself and can be evaluated.
 * Built with WITH_ALGEBRA, which is far slower, the algebra must also agree with that value. */
#include "check/obligation.h"
#include "expr/eval.h"
#include "target.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PRINTED = 900, MAX_PROVED = 40, MAX_SPLIT = 14 };

static struct {
    jmp_buf escape;
    struct arena arena;
    struct evaluator evaluator;
    struct solver solver;
} state;

static void require_same_when_printed(tv_graph *graph, term_id term) {
    struct printer printer = graph_printer(&state.arena, graph, graph_input_key);
    struct text text = {.arena = &state.arena};
    if (graph->terms.extents.items[term].tree_size > MAX_PRINTED)
        return;
    print_term(&printer, &text, term);
    if (tv_expr_parse(graph, text_string(&text)) != term && !strstr(text_string(&text), "nan"))
        abort();
}

static void require_algebra_to_agree(tv_graph *graph, term_id term, struct outcome outcome) {
    struct solver *solver = &state.solver;
    solver_init(solver, &state.escape, &graph->terms);
    assume_accepted(solver, graph);
    logic_id holds = meaning_holds(&solver->meanings, term);
    /* Proofs about large terms would take nearly all of the fuzzer's time. */
    unsigned size = graph->terms.extents.items[term].tree_size;
    bool (*prove)(struct solver *, logic_id, logic_id) =
        size <= MAX_SPLIT ? solver_prove_thoroughly : solver_prove;
    if (size <= MAX_PROVED && ((outcome_is_true(outcome) && prove(solver, holds, LOGIC_FALSE)) ||
                               (outcome_is_false(outcome) && prove(solver, LOGIC_TRUE, holds))))
        abort();
}

static void examine(tv_graph *graph, const uint8_t *data, size_t size) {
    const struct value inputs[] = {value_int(int_small(7)), value_int(int_small(-3)),
                                   value_float(0.1), value_int(int_small(2))};
    tv_input_set_min(graph, tv_input_named(graph, "L['x'].size()[0]", "n", TV_INT),
                     tv_expr_int(graph, 2));
    tv_input_named(graph, NULL, "m", TV_INT);
    tv_input_named(graph, NULL, "f", TV_FLOAT);
    tv_input_set_max(graph, tv_input_named(graph, NULL, "k", TV_INT), tv_expr_int(graph, 5));
    term_id term = tv_expr_parse(graph, memcpy(arena_alloc(&state.arena, size + 1), data, size));
    if (!term)
        return;
    require_same_when_printed(graph, term);
    evaluator_init(&state.evaluator, &state.arena, &graph->terms);
    evaluator_reset(&state.evaluator, inputs);
    evaluate(&state.evaluator, term);
    if (WITH_ALGEBRA)
        require_algebra_to_agree(graph, term, evaluate(&state.evaluator, term));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    memset(&state, 0, sizeof state);
    state.arena.escape = &state.escape;
    if (setjmp(state.escape))
        abort();
    tv_graph *graph = tv_graph_create();
    examine(graph, data, size);
    solver_destroy(&state.solver);
    evaluator_destroy(&state.evaluator);
    arena_clear(&state.arena);
    tv_graph_destroy(graph);
    return 0;
}
