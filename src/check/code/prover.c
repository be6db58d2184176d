#include "check/code/prover.h"

#include "check/search/search.h"

static void take_in_variables(struct prover *p) {
    for (; p->values.count < p->f->input_roles.count;) {
        uint32_t input = p->values.count;
        VEC_PUSH(p->arena, p->values, value_int(int_small(0)));
        evaluator_reset(&p->evaluator, p->values.items);
        if (p->f->input_roles.items[input] & (ROLE_LOOP | ROLE_DATA)) {
            id_set_add(&p->inquiry.solver.arena, &p->inquiry.solver.loop_indices, input);
            id_set_add(&p->unlimited.arena, &p->unlimited.loop_indices, input);
        }
    }
}

void prover_try(struct prover *p, term_id variable, int64_t value) {
    take_in_variables(p);
    p->values.items[formula_node(p->f, variable).arg[0]] = value_int(int_small(value));
    evaluator_reset(&p->evaluator, p->values.items);
}

int64_t prover_sample(struct prover *p, term_id term, int64_t otherwise) {
    take_in_variables(p);
    struct outcome outcome = evaluate(&p->evaluator, term);
    bool is_small = outcome.status == OUTCOME_EXACT && value_is_integer(outcome.value) &&
                    int_bit_length(outcome.value.num) < 60;
    return is_small ? int_small_value(outcome.value.num) : otherwise;
}

/* The traced call shows what the limit cannot be asked of, such as a seed. */
static void add_limits(struct prover *p, id_list quantities) {
    struct formulas *f = p->f;
    for (uint32_t i = 0; i < quantities.count; i++) {
        term_id size = quantities.items[i],
                limit = formula(f, OP_LT, size, formula_power_of_two(f, SIZE_BITS));
        if (formula_roles(f, size) && id_set_add(p->arena, &p->quantities, size) &&
            prover_sample(p, limit, 1))
            VEC_PUSH(&f->graph->arena, f->graph->conditions,
                     (struct condition){TV_ASSUME, .term = limit});
    }
}

void prover_init(struct prover *p, struct formulas *f, const struct effects *effects,
                 const struct inquiry *timing, const struct value *accepted) {
    const tv_graph *graph = f->graph;
    *p = (struct prover){f->arena, f,
                         .inquiry = {.deadline = timing->deadline,
                                     .query_seconds = timing->query_seconds,
                                     .before_query = timing->before_query,
                                     .context = timing->context}};
    solver_init(&p->inquiry.solver, f->arena->escape, &graph->terms);
    solver_init(&p->unlimited, f->arena->escape, &graph->terms);
    p->inquiry.solver.audit.tally = p->unlimited.audit.tally = timing->solver.audit.tally;
    evaluator_init(&p->evaluator, f->arena, &graph->terms);
    take_in_variables(p);
    for (uint32_t i = 0; i < graph->inputs.count && f->input_roles.items[i] == ROLE_INPUT; i++) {
        term_id hint = graph->inputs.items[i].hint;
        p->values.items[i] = hint ? term_value(&graph->terms, hint) : accepted[i];
        solver_assume(&p->unlimited, input_bounds(&p->unlimited, &graph->inputs.items[i]));
    }
    for (uint32_t i = 0; i < graph->conditions.count; i++) {
        p->parts.count = 0;
        formula_conjuncts(f, graph->conditions.items[i].term, &p->parts);
        for (uint32_t j = 0; j < p->parts.count; j++)
            if (!formula_is_wide(f, p->parts.items[j]))
                solver_assume(&p->unlimited,
                              meaning_holds(&p->unlimited.meanings, p->parts.items[j]));
    }
    add_limits(p, effects->quantities);
    assume_accepted(&p->inquiry.solver, graph);
}

void prover_destroy(struct prover *p) {
    solver_destroy(&p->inquiry.solver);
    solver_destroy(&p->unlimited);
    evaluator_destroy(&p->evaluator);
}

static logic_id formula_for(struct prover *p, struct solver *solver, term_id condition) {
    logic_id all = LOGIC_TRUE;
    p->parts.count = 0;
    formula_conjuncts(p->f, condition, &p->parts);
    for (uint32_t i = 0; i < p->parts.count; i++)
        all = logic_and(&solver->logic, all, meaning_holds(&solver->meanings, p->parts.items[i]));
    return all;
}

static bool decide_with(struct prover *p, struct solver *solver, term_id premise, term_id claim,
                        enum effort effort) {
    logic_id given = formula_for(p, solver, premise), wanted = formula_for(p, solver, claim);
    if (effort < EFFORT_BRIEF_Z3)
        return (effort == EFFORT_QUICK ? solver_prove : solver_prove_thoroughly)(solver, given,
                                                                                 wanted);
    struct query query = {.goal =
                              logic_and(&solver->logic, given, logic_not(&solver->logic, wanted)),
                          .fact_count = solver->facts.count};
    return inquiry_ask(&p->inquiry, query, effort == EFFORT_FULL_Z3 ? FULL_EFFORT : BRIEF_EFFORT,
                       0) == ANSWER_NONE;
}

/* The bound that a condition sets on a size; TERM_NONE unless it is such a limit. */
static term_id limit_of(struct prover *p, const struct condition *condition, bool is_near) {
    struct formulas *f = p->f;
    struct node node = formula_node(f, condition->term);
    if ((node.op != OP_LT && node.op != OP_LE) || formula_roles(f, node.arg[1]) ||
        !formula_is_wide(f, node.arg[1]))
        return TERM_NONE;
    return is_near && id_set_has(&p->quantities, node.arg[0])
               ? formula_power_of_two(f, FAR_OFF_BITS)
               : node.arg[1];
}

/* That a number is small enough, since it is at most a multiple of some size that is. */
static bool is_below_a_limit(struct prover *p, term_id premise, term_id claim, bool is_near) {
    enum { MAX_TRIED = 12, MAX_SPLIT = 4 };
    struct formulas *f = p->f;
    struct node node = formula_node(f, claim);
    if (node.op == OP_AND)
        return is_below_a_limit(p, premise, node.arg[0], is_near) &&
               is_below_a_limit(p, premise, node.arg[1], is_near);
    if (prover_shows(p, premise, claim, EFFORT_QUICK) ||
        prover_shows(p, premise, claim, EFFORT_CASES))
        return true;
    bool is_upper = node.op == OP_LT;
    if ((!is_upper && node.op != OP_LE) || formula_roles(f, node.arg[is_upper]) ||
        formula_is_wide(f, node.arg[!is_upper]))
        return false;
    term_id size = is_upper ? node.arg[0] : formula(f, OP_SUB, f->zero, node.arg[1]);
    term_id end = is_upper ? node.arg[1] : formula(f, OP_SUB, f->zero, node.arg[0]);
    int64_t sampled = prover_sample(p, size, 0);
    for (uint32_t i = 0, tried = 0; i < f->graph->conditions.count && tried < MAX_TRIED; i++) {
        term_id limit = limit_of(p, &f->graph->conditions.items[i], is_near);
        term_id limited = formula_node(f, f->graph->conditions.items[i].term).arg[0];
        int64_t times =
            limit ? prover_sample(
                        p, formula(f, OP_FLOORDIV, formula(f, OP_SUB, end, f->one), limit), 0)
                  : 0;
        if (times < 1 || prover_sample(p, limited, 0) < sampled / times)
            continue;
        tried++;
        term_id bound = formula(f, OP_MUL, formula_integer(f, times), limited);
        if (prover_shows(p, premise, formula(f, OP_LE, size, bound),
                         tried <= MAX_SPLIT ? EFFORT_CASES : EFFORT_QUICK))
            return true;
    }
    return false;
}

bool prover_shows_when_near(struct prover *p, term_id premise, term_id claim) {
    return is_below_a_limit(p, premise, claim, true);
}

static bool decide(struct prover *p, term_id premise, term_id claim, enum effort effort) {
    struct solver *whole = &p->inquiry.solver;
    bool is_wide = formula_is_wide(p->f, premise) || formula_is_wide(p->f, claim);
    take_in_variables(p);
    if (effort >= EFFORT_BRIEF_Z3)
        return decide_with(p, whole, premise, claim, effort);
    if (effort == EFFORT_QUICK)
        return decide_with(p, is_wide ? whole : &p->unlimited, premise, claim, effort);
    if (effort == EFFORT_CASES)
        return decide_with(p, &p->unlimited, premise, claim, effort);
    return (formula_is_wide(p->f, claim) && is_below_a_limit(p, premise, claim, false)) ||
           prover_shows(p, premise, claim, EFFORT_CASES) ||
           (is_wide && effort == EFFORT_THOROUGH && decide_with(p, whole, premise, claim, effort));
}

bool prover_shows(struct prover *p, term_id premise, term_id claim, enum effort effort) {
    if (p->f->is_too_deep)
        return false;
    if (claim == p->f->truth || premise == p->f->falsity)
        return true;
    uint32_t id = intern_node(p->arena, &p->asked, (struct node){effort, {premise, claim}});
    if (id == p->answers.count) {
        VEC_PUSH(p->arena, p->answers, false);
        bool answer = inquiry_has_time(&p->inquiry) && decide(p, premise, claim, effort);
        p->answers.items[id] = answer;
    }
    return p->answers.items[id];
}

bool prover_knows(struct prover *p, term_id premise, enum op comparison, term_id a, term_id b) {
    term_id claim = formula(p->f, comparison, a, b);
    return claim != p->f->falsity && (prover_shows(p, p->f->truth, claim, EFFORT_QUICK) ||
                                      prover_shows(p, premise, claim, EFFORT_QUICK));
}
