/* Z3 on the steps that are still open: a whole range at once, then its halves, lower half first. */
#include "check/checker.h"

enum { MAX_COMPLETIONS = 4, ATTEMPTS = 3 };

/* That one of the open steps from `first` up to `end` is reached and diverges. */
static logic_id some_divergence(struct checker *c, uint32_t first, uint32_t end) {
    struct solver *solver = &c->solver;
    if (end - first == 1)
        return obligation_divergence(
            solver, step_obligation(solver, &c->graph->steps.items[c->open.items[first]]));
    uint32_t middle = first + (end - first) / 2;
    uint32_t from = c->steps[c->open.items[first]].fact_count;
    uint32_t to = c->steps[c->open.items[middle]].fact_count;
    logic_id lower = some_divergence(c, first, middle), upper = some_divergence(c, middle, end);
    logic_id reached =
        to > from ? logic_all(&solver->logic, solver->facts.items + from, to - from) : LOGIC_TRUE;
    return logic_or(&solver->logic, lower, logic_and(&solver->logic, reached, upper));
}

/* Lists the inputs of whatever keeps the trial from being accepted or from getting to a step. */
static void list_obstacles(struct checker *c, uint32_t last_step, id_list *inputs) {
    const tv_graph *graph = c->graph;
    struct trial *trial = &c->trial;
    term_walk_reset(&trial->walk);
    for (uint32_t i = 0; i < graph->inputs.count; i++)
        if (!trial_within_bounds(trial, i))
            term_walk_add(&c->arena, &trial->walk, &graph->terms, graph->inputs.items[i].term);
    for (uint32_t i = 0; i < graph->conditions.count; i++)
        if (condition_is_enforced(&graph->conditions.items[i]) &&
            !outcome_is_true(trial_evaluate(trial, graph->conditions.items[i].term)))
            term_walk_add(&c->arena, &trial->walk, &graph->terms, graph->conditions.items[i].term);
    for (uint32_t i = 0; i < last_step; i++)
        if (trial_run_step(trial, &graph->steps.items[i]) > RUN_DIVERGES)
            graph_walk_step(&c->arena, &trial->walk, graph, &graph->steps.items[i]);
    for (uint32_t i = 0; i < trial->walk.inputs.count; i++)
        VEC_PUSH(&c->arena, *inputs, trial->walk.inputs.items[i]);
}

/* That some input differs from Z3's last model. */
static logic_id another_model(struct checker *c) {
    struct logic *logic = &c->solver.logic;
    logic_id differs = LOGIC_FALSE;
    for (uint32_t i = 0; i < c->solver.model.count && i < 16; i++) {
        struct binding binding = c->solver.model.items[i];
        bool is_float = c->graph->inputs.items[binding.input].kind == VALUE_FLOAT;
        logic_id same = logic_make(logic, L_EQ, logic_variable(logic, binding.input, is_float),
                                   logic_constant(logic, binding.value));
        differs = logic_or(logic, differs, logic_not(logic, same));
    }
    return differs;
}

bool complete_model(struct checker *c, struct query query, uint32_t last_step,
                    bool (*wanted)(struct checker *, uint32_t last_step)) {
    id_list obstacles = {0};
    query.also = &obstacles;
    for (int round = 1;; round++) {
        if (checker_load_model(c) && wanted(c, last_step)) {
            trial_keep(&c->trial);
            return true;
        }
        uint32_t known = obstacles.count;
        list_obstacles(c, last_step, &obstacles);
        trial_undo(&c->trial);
        /* With nothing new in the way, the model rested on something that Z3 was not told. */
        if (obstacles.count == known || round > 1)
            query.goal = logic_and(&c->solver.logic, query.goal, another_model(c));
        if (round == MAX_COMPLETIONS || checker_ask(c, query, FULL_EFFORT, 0) != ANSWER_FOUND)
            return false;
    }
}

static void mark_proved(struct checker *c, uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end; i++) {
        const struct step *step = &c->graph->steps.items[c->open.items[i]];
        c->steps[c->open.items[i]].state = STEP_Z3;
        c->result->assumes_exact_floats |= step_obligation(&c->solver, step).exact != LOGIC_TRUE;
    }
}

/* One question about a range; true if it settles the range. */
static bool examine(struct checker *c, uint32_t first, uint32_t end, unsigned effort,
                    unsigned attempt) {
    for (uint32_t i = first; i < end; i++)
        c->steps[c->open.items[i]].sent_to_z3 = true;
    struct query query = {.goal = some_divergence(c, first, end),
                          .fact_count = c->steps[c->open.items[first]].fact_count};
    enum answer answer = checker_ask(c, query, effort, attempt);
    if (answer == ANSWER_NONE)
        mark_proved(c, first, end);
    else if (answer == ANSWER_FOUND)
        complete_model(c, query, c->open.items[end - 1], record_divergence);
    return answer == ANSWER_NONE;
}

static bool is_wanted(struct checker *c, uint32_t position) {
    return c->open.items[position] < result_step(c->result) &&
           !(c->options.no_bisect && c->result->model) && checker_has_time(c);
}

static bool is_still_open(struct checker *c, uint32_t position) {
    return c->steps[c->open.items[position]].state == STEP_OPEN && is_wanted(c, position);
}

static void bisect(struct checker *c, uint32_t first, uint32_t end) {
    while (end > first && !is_wanted(c, end - 1))
        end--;
    if (end == first || examine(c, first, end, BRIEF_EFFORT, 0) || end - first == 1)
        return;
    uint32_t middle = first + (end - first) / 2;
    bisect(c, first, middle);
    bisect(c, middle, end);
}

/* Every step gets a brief try before any gets a long one, so that one hard step cannot use up the
 * time in which a later one would have been refuted. */
void bisect_open_steps(struct checker *c) {
    bisect(c, 0, c->open.count);
    for (uint32_t i = 0; i < c->open.count && !c->options.no_algebra; i++)
        if (c->result->acceptance == ACCEPTS_SOME && is_still_open(c, i))
            refute_by_flipping(c, c->open.items[i]);
    for (unsigned attempt = 1; attempt <= ATTEMPTS; attempt++)
        for (uint32_t i = 0; i < c->open.count; i++)
            if (is_still_open(c, i))
                examine(c, i, i + 1, attempt == 1 ? BRIEF_EFFORT : FULL_EFFORT, attempt);
}
