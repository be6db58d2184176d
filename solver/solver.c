#include "solver/solver.h"

#include "base/clock.h"
#include "solver/float_code.h"

enum {
    QUICK_WORK = 50000,
    THOROUGH_WORK = 150000,
    WORK_PER_FACT = 5000,
    ALGEBRA_GROWTH_LIMIT = 48 << 20, /* bytes, after which its caches are dropped */
};

void solver_init(struct solver *s, jmp_buf *escape, const struct term_table *terms) {
    *s = (struct solver){.arena.escape = escape, .open_premise = LOGIC_TRUE};
    logic_init(&s->logic, &s->arena);
    meanings_init(&s->meanings, &s->logic, terms);
}

void solver_destroy(struct solver *s) {
    smt_destroy(s->smt);
    smt_destroy(s->audit.smt);
    algebra_destroy(&s->algebra);
    logic_destroy(&s->logic);
    arena_clear(&s->arena);
}

void solver_assume(struct solver *s, logic_id condition) {
    logic_conjuncts(&s->logic, condition, &s->fact_set, &s->facts);
}

static void list_conjuncts(struct solver *s, logic_id condition, id_list *parts) {
    id_set_clear(&s->seen);
    parts->count = 0;
    logic_conjuncts(&s->logic, condition, &s->seen, parts);
}

static void list_variables(struct solver *s, logic_id formula) {
    id_set_clear(&s->seen);
    s->nodes.count = s->variables.count = 0;
    walk_nodes(&s->arena, &s->logic.nodes, logic_arity, formula, &s->seen, &s->nodes);
    for (uint32_t i = 0; i < s->nodes.count; i++) {
        struct node node = logic_node(&s->logic, s->nodes.items[i]);
        if (node.op == L_VARIABLE)
            VEC_PUSH(&s->arena, s->variables, node.arg[0]);
    }
}

/* Of the formula that list_variables() last walked. */
static bool is_linear(const struct solver *s) {
    for (uint32_t i = 0; i < s->nodes.count; i++) {
        struct node node = logic_node(&s->logic, s->nodes.items[i]);
        bool divides = node.op == L_DIV || node.op == L_MOD;
        if (node.op >= L_BIT_AND ||
            ((divides || node.op == L_MUL) && !logic_is_constant(&s->logic, node.arg[1]) &&
             (divides || !logic_is_constant(&s->logic, node.arg[0]))))
            return false;
    }
    return true;
}

static void relax_slice(struct solver *s, logic_id goal) {
    list_variables(s, goal);
    id_set_clear(&s->goal_variables);
    for (uint32_t i = 0; i < s->variables.count; i++)
        id_set_add(&s->arena, &s->goal_variables, s->variables.items[i]);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < s->slice.count; i++) {
        list_variables(s, s->slice.items[i]);
        bool keep = is_linear(s);
        for (uint32_t j = 0; j < s->variables.count && keep; j++)
            keep = id_set_has(&s->goal_variables, s->variables.items[j]);
        if (keep)
            s->slice.items[kept++] = s->slice.items[i];
    }
    s->slice.count = kept;
}

/* Lists in `slice` the facts that are connected to the query. */
static void slice_facts(struct solver *s, struct query query) {
    while (s->links.variables_of.count < query.fact_count) {
        list_variables(s, s->facts.items[s->links.variables_of.count]);
        links_add(&s->arena, &s->links, &s->variables);
    }
    list_variables(s, query.goal);
    for (uint32_t i = 0; query.also && i < query.also->count; i++)
        VEC_PUSH(&s->arena, s->variables, query.also->items[i]);
    links_close(&s->arena, &s->links, query.fact_count, &s->variables, &s->slice);
    for (uint32_t i = 0; i < s->slice.count; i++)
        s->slice.items[i] = s->facts.items[s->slice.items[i]];
    if (query.relaxed)
        relax_slice(s, query.goal);
}

static void close_premise(struct solver *s) {
    if (s->open_premise != LOGIC_TRUE)
        algebra_leave(&s->algebra, s->premise_scope);
    s->open_premise = LOGIC_TRUE;
}

static bool compares_leaves(const struct logic *logic, logic_id condition) {
    struct node node = logic_node(logic, condition);
    if (node.op == L_NOT)
        return compares_leaves(logic, node.arg[0]);
    return logic_arity(node.op) == 2 && logic_node(logic, node.arg[0]).op <= L_VARIABLE &&
           logic_node(logic, node.arg[1]).op <= L_VARIABLE;
}

/* Plain bounds go first: without signs, the other facts would get poor normal forms. */
static void assume_in_algebra(struct solver *s, const logic_id *conditions, uint32_t count) {
    s->nodes.count = 0;
    for (int plain = 1; plain >= 0; plain--)
        for (uint32_t i = 0; i < count; i++)
            if (compares_leaves(&s->logic, conditions[i]) == plain)
                VEC_PUSH(&s->arena, s->nodes, conditions[i]);
    algebra_allow(&s->algebra, QUICK_WORK + (int64_t)count * WORK_PER_FACT);
    assume_all(&s->algebra, s->nodes.items, count);
}

static void update_algebra(struct solver *s) {
    bool restart = !s->algebra.logic || s->algebra.arena.size > s->algebra_size_limit;
    if (restart) {
        algebra_destroy(&s->algebra);
        s->open_premise = LOGIC_TRUE;
        s->algebra_facts = 0;
        algebra_init(&s->algebra, &s->logic, &s->loop_indices, s->stats.fired);
        s->algebra.may_assume_libm = s->may_assume_libm;
        s->algebra.audit = s->audit.tally ? &s->audit : NULL;
        s->audit.given.count = s->audit.premises.count = 0;
    }
    bool first_facts = s->algebra_facts == 0 && s->facts.count > 0;
    if (s->algebra_facts < s->facts.count) {
        close_premise(s);
        assume_in_algebra(s, s->facts.items + s->algebra_facts, s->facts.count - s->algebra_facts);
        s->algebra_facts = s->facts.count;
    }
    if (restart || first_facts)
        s->algebra_size_limit = 2 * s->algebra.arena.size + ALGEBRA_GROWTH_LIMIT;
}

/* Keeps in `parts` those that are not known to hold. */
static void drop_known(struct solver *s, id_list *parts) {
    uint32_t kept = 0;
    algebra_allow(&s->algebra, QUICK_WORK);
    for (uint32_t i = 0; i < parts->count && !s->algebra.contradiction; i++)
        if (!id_set_has(&s->fact_set, parts->items[i]) &&
            normalize(&s->algebra, parts->items[i]) != POLY_ONE)
            parts->items[kept++] = parts->items[i];
    parts->count = kept;
}

static void open_premise(struct solver *s, logic_id premise) {
    if (premise == s->open_premise)
        return;
    close_premise(s);
    list_conjuncts(s, premise, &s->parts);
    drop_known(s, &s->parts);
    if (!s->parts.count)
        return;
    s->premise_scope = algebra_enter(&s->algebra);
    s->open_premise = premise;
    assume_in_algebra(s, s->parts.items, s->parts.count);
}

/* Leaves in `claims` the parts of the claim that stay unproved. */
static bool prove_quickly(struct solver *s, logic_id premise, logic_id claim) {
    update_algebra(s);
    open_premise(s, premise);
    list_conjuncts(s, premise, &s->parts);
    s->claims.count = 0;
    logic_conjuncts(&s->logic, claim, &s->seen, &s->claims); /* without the premise's own parts */
    drop_known(s, &s->claims);
    return s->claims.count == 0;
}

bool solver_prove(struct solver *s, logic_id premise, logic_id claim) {
    if (claim == LOGIC_TRUE || premise == LOGIC_FALSE)
        return true;
    double start = clock_seconds();
    bool proved = prove_quickly(s, premise, claim);
    s->stats.algebra_seconds += clock_seconds() - start;
    return proved;
}

bool solver_prove_thoroughly(struct solver *s, logic_id premise, logic_id claim) {
    double start = clock_seconds();
    bool proved = true;
    prove_quickly(s, premise, claim);
    algebra_allow(&s->algebra, THOROUGH_WORK);
    for (uint32_t i = 0; i < s->claims.count && proved; i++) {
        logic_id goal = logic_and(&s->logic, premise, logic_not(&s->logic, s->claims.items[i]));
        slice_facts(s, (struct query){.goal = goal, .fact_count = s->facts.count});
        uint32_t fact_count = s->slice.count;
        id_set_clear(&s->seen);
        logic_conjuncts(&s->logic, goal, &s->seen, &s->slice);
        proved = refute_by_cases(&s->algebra, &s->slice, s->slice.count - fact_count);
    }
    s->stats.algebra_seconds += clock_seconds() - start;
    return proved;
}

bool solver_small_bounds(struct solver *s, logic_id premise, uint32_t input, int64_t *least,
                         int64_t *greatest) {
    update_algebra(s);
    open_premise(s, premise);
    algebra_allow(&s->algebra, QUICK_WORK);
    struct range range =
        poly_range(&s->algebra, normalize(&s->algebra, logic_variable(&s->logic, input, false)));
    if (!range_at_least(range, INT32_MIN) || !range_at_most(range, INT32_MAX) ||
        int_compare(range.lo, range.hi) > 0)
        return false;
    *least = int_small_value(range.lo);
    *greatest = int_small_value(range.hi);
    return true;
}

static void prepare_query(struct solver *s, struct query query) {
    if (!s->smt)
        smt_create(&s->smt, &s->logic);
    slice_facts(s, query);
    VEC_PUSH(&s->arena, s->slice, query.goal);
}

enum answer solver_search(struct solver *s, struct query query, struct budget budget) {
    double start = clock_seconds();
    prepare_query(s, query);
    budget.may_assume_libm = s->may_assume_libm;
    enum answer answer = smt_solve(s->smt, &s->slice, budget, &s->model);
    s->stats.queries++;
    s->stats.z3_assumed_libm |= answer == ANSWER_NONE && smt_assumed_libm(s->smt);
    s->stats.smt_seconds += clock_seconds() - start;
    return answer;
}

struct value solver_model_value(struct solver *s, struct binding binding, enum value_kind kind) {
    if (kind == VALUE_FLOAT)
        return value_float(float_decode(&s->logic.integers, &s->logic.codes, binding.value));
    return kind == VALUE_BOOL ? value_bool(int_sign(binding.value) > 0) : value_int(binding.value);
}

void solver_print(struct solver *s, struct query query, struct text *out) {
    prepare_query(s, query);
    smt_print(s->smt, &s->slice, out);
}
