#include "base/clock.h"
#include "solver/algebra/algebra.h"

enum { MOST_PREMISES = 48, MOST_FACTS = 24, EFFORT = 300000, FIRST_ATOM_VARIABLE = 1 << 30 };

/* How much of the atoms' definitions Z3 is shown. The less, the sooner it answers. */
enum depth { AS_VARIABLES, CONCLUSIONS_DEFINED, ALL_DEFINED, EXPANDED };

struct lemma {
    struct algebra *al;
    struct audit *audit;
    struct logic *logic;
    enum depth depth;
    bool is_exact; /* Z3 knows all of each operation in it, so a model is a real one */
};

#define MAKE(op, a, b) logic_make(l->logic, L_##op, a, b)

static logic_id of_poly(struct lemma *l, poly_id p);

static logic_id operation(struct lemma *l, enum logic_op op, poly_id a, poly_id b) {
    logic_id first = of_poly(l, a);
    l->is_exact &= op < L_BIT_AND;
    return logic_make(l->logic, op, first, of_poly(l, b));
}

static logic_id definition(struct lemma *l, atom_id atom) {
    struct node key = atom_key(l->al, atom);
    switch (key.op) {
    case ATOM_VARIABLE:
        l->is_exact &= key.arg[0] != UINT32_MAX && !key.arg[1];
        return key.arg[0] == UINT32_MAX ? key.arg[2]
                                        : logic_variable(l->logic, key.arg[0], key.arg[1]);
    case ATOM_QUOTIENT:
        return operation(l, L_DIV, key.arg[0], key.arg[1]);
    case ATOM_POSITIVE:
        return operation(l, L_MAX, key.arg[0], POLY_ZERO);
    case ATOM_NONNEGATIVE:
        return operation(l, L_LE, POLY_ZERO, key.arg[0]);
    case ATOM_ZERO:
        return operation(l, L_EQ, POLY_ZERO, key.arg[0]);
    default:
        return operation(l, key.arg[2], key.arg[0], key.arg[1]);
    }
}

static logic_id of_atom(struct lemma *l, atom_id atom) {
    struct audit *audit = l->audit;
    if (id_set_add(l->logic->arena, &audit->seen, atom)) {
        VEC_PUSH(l->logic->arena, audit->atoms, atom);
        logic_id formula = l->depth == EXPANDED || atom_key(l->al, atom).op == ATOM_VARIABLE
                               ? definition(l, atom)
                               : logic_variable(l->logic, FIRST_ATOM_VARIABLE + atom, false);
        *VEC_AT(l->logic->arena, audit->definitions, atom) = formula;
    }
    return audit->definitions.items[atom];
}

static logic_id of_poly(struct lemma *l, poly_id p) {
    struct poly poly = poly_get(&l->al->polys, p);
    logic_id sum = 0;
    for (uint32_t i = 0; i < poly.count; i++) {
        struct monomial monomial = monomial_get(&l->al->polys, poly.terms[i].monomial);
        logic_id product = 1;
        for (uint32_t j = 0; j < monomial.degree; j++)
            product = MAKE(MUL, product, of_atom(l, monomial.atoms[j]));
        sum =
            MAKE(ADD, sum, MAKE(MUL, logic_constant(l->logic, poly.terms[i].coefficient), product));
    }
    return sum;
}

static logic_id of_statement(struct lemma *l, struct statement s) {
    if (s.kind == SAYS_RESULT) {
        logic_id value = operation(l, s.op, s.a, s.b);
        return MAKE(EQ, value, of_poly(l, s.result));
    }
    logic_id holds =
        operation(l, s.kind == SAYS_ZERO || s.kind == SAYS_NONZERO ? L_EQ : L_LE, POLY_ZERO, s.a);
    if (s.kind == SAYS_SAME_SIGN)
        return MAKE(EQ, holds, operation(l, L_LE, POLY_ZERO, s.b));
    return s.kind == SAYS_NONZERO ? logic_not(l->logic, holds) : holds;
}

static void require(struct lemma *l, logic_id condition) {
    VEC_PUSH(l->logic->arena, l->audit->conditions, condition);
}

/* Nothing is worked out here, or an audit would change what the algebra can prove. */
static void require_range(struct lemma *l, atom_id atom) {
    const struct atom *known = &l->al->atoms.items[atom];
    struct range range = known->range_epoch == l->al->epoch ? known->range : known->state.bounds;
    if (range.has_lo)
        require(l, MAKE(LE, logic_constant(l->logic, range.lo), of_atom(l, atom)));
    if (range.has_hi)
        require(l, MAKE(LE, of_atom(l, atom), logic_constant(l->logic, range.hi)));
}

static void require_facts(struct lemma *l, atom_id atom, uint32_t *room) {
    for (uint32_t at = atom_state(l->al, atom).facts; at && *room;
         at = l->al->facts.items[at].next) {
        struct fact fact = l->al->facts.items[at];
        require(l, operation(l, fact.is_equation ? L_EQ : L_LE, POLY_ZERO, fact.poly));
        --*room;
    }
}

static void require_knowledge(struct lemma *l, uint32_t concluded) {
    const id_list *atoms = &l->audit->atoms;
    uint32_t defined = l->depth == ALL_DEFINED ? atoms->count : l->depth ? concluded : 0;
    uint32_t room = MOST_FACTS;
    for (uint32_t i = 0; i < defined; i++) {
        logic_id value = definition(l, atoms->items[i]);
        require(l, MAKE(EQ, of_atom(l, atoms->items[i]), value));
    }
    for (uint32_t i = 0, count = l->depth ? atoms->count : concluded; i < count; i++)
        require_facts(l, atoms->items[i], &room);
    for (uint32_t i = 0; i < atoms->count; i++) {
        struct atom_state state = atom_state(l->al, atoms->items[i]);
        require_range(l, atoms->items[i]);
        logic_id value = state.replaced ? of_poly(l, state.replacement) : 0;
        require(l, state.replaced ? MAKE(EQ, of_atom(l, atoms->items[i]), value) : LOGIC_TRUE);
    }
}

/* Lists the conditions of a counterexample. Expanded, it rests only on what was assumed. */
static void build(struct lemma *l, uint32_t first, struct statement conclusion) {
    struct audit *audit = l->audit;
    id_set_clear(&audit->seen);
    audit->atoms.count = audit->conditions.count = 0;
    require(l, logic_not(l->logic, of_statement(l, conclusion)));
    uint32_t concluded = audit->atoms.count;
    if (l->depth == EXPANDED) {
        for (uint32_t i = 0; i < audit->given.count; i++)
            require(l, of_statement(l, audit->given.items[i]));
        return;
    }
    for (uint32_t i = audit->premises.count; i > first && audit->conditions.count < MOST_PREMISES;
         i--)
        require(l, of_statement(l, audit->premises.items[i - 1]));
    require_knowledge(l, concluded);
}

static enum answer ask(struct lemma *l, unsigned attempt) {
    struct audit *audit = l->audit;
    double start = clock_seconds();
    if (audit->tally->seconds_left <= 0)
        return ANSWER_UNKNOWN;
    if (!audit->smt)
        smt_create(&audit->smt, l->logic);
    struct budget budget = {EFFORT, audit->tally->seconds_left < 1 ? audit->tally->seconds_left : 1,
                            .attempt = attempt};
    enum answer answer = smt_solve(audit->smt, &audit->conditions, budget, &audit->model);
    audit->tally->seconds_left -= clock_seconds() - start;
    return answer;
}

void audit_check(struct algebra *al, uint32_t first, struct statement conclusion) {
    struct audit *audit = al->audit;
    enum depth first_depth = conclusion.kind == SAYS_RESULT ? CONCLUSIONS_DEFINED : AS_VARIABLES;
    struct lemma l = {al, audit, al->logic, .depth = first_depth};
    build(&l, first, conclusion);
    logic_id whole = logic_all(l.logic, audit->conditions.items, audit->conditions.count);
    if (whole == LOGIC_FALSE || !id_set_add(l.logic->arena, &audit->lemmas, whole))
        return;
    enum answer answer = ANSWER_UNKNOWN;
    for (; answer != ANSWER_NONE && l.depth <= EXPANDED && audit->tally->seconds_left > 0;
         l.depth++) {
        l.is_exact = l.depth == EXPANDED;
        if (l.depth != first_depth)
            build(&l, first, conclusion);
        if ((answer = ask(&l, 0)) == ANSWER_UNKNOWN)
            answer = ask(&l, 1);
    }
    bool is_refuted = answer == ANSWER_FOUND && l.is_exact;
    audit->tally->confirmed += answer == ANSWER_NONE;
    audit->tally->undecided += answer != ANSWER_NONE && !is_refuted;
    if (is_refuted && !audit->tally->refuted++)
        audit->tally->refuted_in = audit->last_rule;
}

void audit_check_learnt(struct algebra *al, struct statement conclusion) {
    if (al->audit->given.count)
        audit_state(al, al->audit->given.items[al->audit->given.count - 1]);
    audit_check(al, 0, conclusion);
}

void audit_state(struct algebra *al, struct statement statement) {
    struct audit *audit = al->audit;
    VEC_PUSH(al->logic->arena, audit->premises, statement);
}
