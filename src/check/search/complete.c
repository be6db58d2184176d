/* Z3 is told only the facts that are connected to a question. The rest of the graph may reject its
 * model, or end the run before the step. */
#include "check/search/search.h"

enum { MAX_COMPLETIONS = 4 };

/* Lists the inputs of whatever keeps the trial from being accepted or from getting to a step. */
static void list_obstacles(struct search *s, uint32_t last_step, id_list *inputs) {
    const tv_graph *graph = s->graph;
    struct trial *trial = s->trial;
    term_walk_reset(&trial->walk);
    for (uint32_t i = 0; i < graph->inputs.count; i++)
        if (!trial_within_bounds(trial, i))
            term_walk_add(s->arena, &trial->walk, &graph->terms, graph->inputs.items[i].term);
    for (uint32_t i = 0; i < graph->conditions.count; i++)
        if (condition_is_enforced(&graph->conditions.items[i]) &&
            !outcome_is_true(trial_evaluate(trial, graph->conditions.items[i].term)))
            term_walk_add(s->arena, &trial->walk, &graph->terms, graph->conditions.items[i].term);
    for (uint32_t i = 0; i < last_step; i++)
        if (trial_run_step(trial, &graph->steps.items[i]) > RUN_DIVERGES)
            graph_walk_step(s->arena, &trial->walk, graph, &graph->steps.items[i]);
    for (uint32_t i = 0; i < trial->walk.inputs.count; i++)
        VEC_PUSH(s->arena, *inputs, trial->walk.inputs.items[i]);
}

/* That some input differs from Z3's last model. */
static logic_id another_model(struct search *s) {
    struct logic *logic = s->meanings->logic;
    const binding_list *model = search_model(s);
    logic_id differs = LOGIC_FALSE;
    for (uint32_t i = 0; i < model->count && i < 16; i++) {
        struct binding binding = model->items[i];
        bool is_float = s->graph->inputs.items[binding.input].kind == VALUE_FLOAT;
        logic_id same = logic_make(logic, L_EQ, logic_variable(logic, binding.input, is_float),
                                   logic_constant(logic, binding.value));
        differs = logic_or(logic, differs, logic_not(logic, same));
    }
    return differs;
}

bool complete_model(struct search *s, struct query query, uint32_t last_step, trial_test *wanted) {
    id_list obstacles = {0};
    query.also = &obstacles;
    for (int round = 1;; round++) {
        if (search_load_model(s) && wanted(s, last_step)) {
            trial_keep(s->trial);
            return true;
        }
        uint32_t known = obstacles.count;
        list_obstacles(s, last_step, &obstacles);
        trial_undo(s->trial);
        /* With nothing new in the way, the model rested on something that Z3 was not told. */
        if (obstacles.count == known || round > 1)
            query.goal = logic_and(s->meanings->logic, query.goal, another_model(s));
        if (round == MAX_COMPLETIONS || !search_ask(s, query, FULL_EFFORT))
            return false;
    }
}
