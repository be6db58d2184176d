/* Z3 on the steps that are still open: a whole range at once, then its halves, lower half first. */
#include "check/checker.h"

enum { ATTEMPTS = 3 };

/* That one of the open steps from `first` up to `end` is reached and diverges. */
static logic_id some_divergence(struct checker *c, uint32_t first, uint32_t end) {
    struct solver *solver = &c->inquiry.solver;
    if (end - first == 1)
        return obligation_divergence(
            &solver->logic,
            step_obligation(&solver->meanings, &c->graph->steps.items[c->open.items[first]]));
    uint32_t middle = first + (end - first) / 2;
    uint32_t from = c->steps[c->open.items[first]].fact_count;
    uint32_t to = c->steps[c->open.items[middle]].fact_count;
    logic_id lower = some_divergence(c, first, middle), upper = some_divergence(c, middle, end);
    logic_id reached =
        to > from ? logic_all(&solver->logic, solver->facts.items + from, to - from) : LOGIC_TRUE;
    return logic_or(&solver->logic, lower, logic_and(&solver->logic, reached, upper));
}

static void mark_proved(struct checker *c, uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end; i++) {
        const struct step *step = &c->graph->steps.items[c->open.items[i]];
        c->steps[c->open.items[i]].state = STEP_Z3;
        if (step_obligation(&c->inquiry.solver.meanings, step).exact != LOGIC_TRUE)
            c->steps[c->open.items[i]].exemption = EXEMPTION_MAYBE_TOTAL;
    }
}

/* One question about a range; true if it settles the range. */
static bool examine(struct checker *c, uint32_t first, uint32_t end, unsigned effort,
                    unsigned attempt) {
    for (uint32_t i = first; i < end; i++)
        c->steps[c->open.items[i]].sent_to_z3 = true;
    struct query query = {.goal = some_divergence(c, first, end),
                          .fact_count = c->steps[c->open.items[first]].fact_count};
    enum answer answer = inquiry_ask(&c->inquiry, query, effort, attempt);
    uint32_t last_step = c->open.items[end - 1];
    if (answer == ANSWER_NONE)
        mark_proved(c, first, end);
    else if (answer == ANSWER_FOUND &&
             complete_model(&c->search, query, last_step, search_diverges))
        record_divergence(c, last_step);
    return answer == ANSWER_NONE;
}

static bool is_wanted(struct checker *c, uint32_t position) {
    return c->open.items[position] < result_step(c->result) &&
           !(c->options.no_bisect && c->result->model) && inquiry_has_time(&c->inquiry);
}

static bool is_still_open(struct checker *c, uint32_t position) {
    return c->steps[c->open.items[position]].state == STEP_OPEN && is_wanted(c, position);
}

static void examine_by_halves(struct checker *c, uint32_t first, uint32_t end) {
    while (end > first && !is_wanted(c, end - 1))
        end--;
    if (end == first || examine(c, first, end, BRIEF_EFFORT, 0) || end - first == 1)
        return;
    uint32_t middle = first + (end - first) / 2;
    examine_by_halves(c, first, middle);
    examine_by_halves(c, middle, end);
}

/* Every step gets a brief try before any gets a long one, so that one hard step cannot use up the
 * time in which a later one would have been refuted. */
void decide_open_steps(struct checker *c) {
    examine_by_halves(c, 0, c->open.count);
    for (uint32_t i = 0; i < c->open.count && !c->options.no_algebra; i++)
        if (c->result->acceptance == ACCEPTS_SOME && is_still_open(c, i) &&
            flip_to_divergence(&c->search, c->open.items[i]))
            record_divergence(c, c->open.items[i]);
    for (unsigned attempt = 1; attempt <= ATTEMPTS; attempt++)
        for (uint32_t i = 0; i < c->open.count; i++)
            if (is_still_open(c, i))
                examine(c, i, i + 1, attempt == 1 ? BRIEF_EFFORT : FULL_EFFORT, attempt);
}
