/* Exact reasoning with polynomials. It proves or gives up, and never refutes.
 *
 * Every formula becomes a polynomial over atoms: variables, floor quotients, positive parts, truth
 * values of comparisons, and opaque operations. An atom always denotes the same function of the
 * inputs. Facts only let more polynomials be recognised as equal or as not negative, so giving up
 * anywhere, at any limit, is sound. Limits count work, never time: results repeat exactly. */
#ifndef TV_SOLVER_ALGEBRA_H
#define TV_SOLVER_ALGEBRA_H

#include "solver/algebra/audit.h"
#include "solver/algebra/poly.h"
#include "solver/algebra/rules.h"
#include "solver/logic.h"

enum atom_kind {
    ATOM_VARIABLE,    /* as L_VARIABLE; or no input, and in arg 2 a formula left unexpanded */
    ATOM_QUOTIENT,    /* arg 0 // arg 1; a remainder is p - q * (p // q) */
    ATOM_POSITIVE,    /* max(arg 0, 0); max(p, q) is q + max(p - q, 0) */
    ATOM_NONNEGATIVE, /* 1 if arg 0 >= 0, else 0 */
    ATOM_ZERO,        /* 1 if arg 0 == 0, else 0 */
    ATOM_OPAQUE,      /* the logic_op in arg 2, of args 0 and 1 */
};

struct range {
    integer lo, hi;
    bool has_lo, has_hi;
};

/* What the facts say of an atom. Leaving a scope restores it. */
struct atom_state {
    struct range bounds;
    poly_id replacement;
    bool replaced;
    bool frozen;    /* stands for a variable: its definition is not looked into */
    uint32_t facts; /* the latest that mentions it, or 0 */
};

/* A cached result holds while its epoch is the algebra's. */
struct cached {
    uint32_t epoch, value;
};

struct atom {
    struct atom_state state;
    bool local; /* depends on a loop index; such atoms are eliminated first */
    poly_id poly;
    struct cached current, ceiling;
    uint32_t range_epoch;
    struct range range;
};

/* poly >= 0, or poly == 0, in one atom's list. */
struct fact {
    poly_id poly;
    uint32_t next;
    bool is_equation;
    bool leads; /* the atom is the first to be eliminated from it */
};

struct poly_notes {
    struct cached refreshed, proved;
};

struct saved_state {
    atom_id atom;
    struct atom_state state;
};

struct scope {
    uint32_t trail, facts, epoch, given;
    bool contradiction, thorough;
};

struct algebra {
    struct arena arena;
    struct integer_store integers;
    struct logic *logic;
    const struct id_set *loop_indices;
    struct polys polys;
    struct node_table atom_keys;
    VEC(struct atom) atoms;
    VEC(struct poly_notes) notes;
    VEC(struct cached) normal_forms; /* by logic_id */
    VEC(struct fact) facts;
    VEC(struct saved_state) trail;
    struct id_set seen; /* for collect_atoms() */
    id_list collected;
    uint32_t epoch, last_epoch, open_scopes;
    bool contradiction;
    bool thorough;
    bool may_assume_libm;  /* to be as good as expr/ieee.h says */
    int64_t work;          /* left for the present request */
    size_t size_limit;     /* of the arena, for the present request */
    int steps;             /* left for the present inequality */
    int nesting, rewrites; /* depths of recursion */
    uint64_t *fired;       /* by rule */
    struct audit *audit;   /* or NULL */
};

enum { MAX_ATOMS = 48 }; /* looked at in one polynomial */

/* algebra.c: atoms and scopes */
void algebra_init(struct algebra *algebra, struct logic *logic, const struct id_set *loop_indices,
                  uint64_t fired[RULE_COUNT]);
void algebra_destroy(struct algebra *algebra);
struct scope algebra_enter(struct algebra *algebra);
void algebra_leave(struct algebra *algebra, struct scope scope);
/* Starts a new epoch: what is known has changed. */
void algebra_changed(struct algebra *algebra);
struct atom_state *atom_change(struct algebra *algebra, atom_id atom);
atom_id atom_make(struct algebra *algebra, enum atom_kind kind, uint32_t a, uint32_t b, uint32_t c);
/* The atom, or what the facts have replaced it with. */
poly_id atom_poly(struct algebra *algebra, atom_id atom);
/* Its definition, worked out again from what is known now. */
poly_id atom_rebuild(struct algebra *algebra, atom_id atom);
/* Applies the replacements made since the polynomial was built. */
poly_id refresh(struct algebra *algebra, poly_id p);
/* In the order in which to eliminate them. */
uint32_t ranked_atoms(const struct algebra *algebra, poly_id p, atom_id atoms[MAX_ATOMS]);
/* Appends the atoms of p, and those in their definitions, that are not in `seen`. */
void collect_atoms(struct algebra *algebra, poly_id p, id_list *atoms);
void add_fact(struct algebra *algebra, poly_id p, bool is_equation, bool leading_atom_only);

static inline struct node atom_key(const struct algebra *algebra, atom_id atom) {
    return algebra->atom_keys.nodes.items[atom];
}
static inline struct atom_state atom_state(const struct algebra *algebra, atom_id atom) {
    return algebra->atoms.items[atom].state;
}
/* ATOM_VARIABLE for a frozen atom. */
static inline enum atom_kind atom_kind(const struct algebra *algebra, atom_id atom) {
    return atom_state(algebra, atom).frozen ? ATOM_VARIABLE : atom_key(algebra, atom).op;
}
static inline bool atom_is_truth(const struct algebra *algebra, atom_id atom) {
    return atom_key(algebra, atom).op == ATOM_NONNEGATIVE ||
           atom_key(algebra, atom).op == ATOM_ZERO;
}
static inline struct poly_notes *poly_notes(struct algebra *algebra, poly_id p) {
    return VEC_AT(&algebra->arena, algebra->notes, p);
}
/* Starts a request. One unit of work on huge coefficients can cost megabytes, so both count. */
static inline void algebra_allow(struct algebra *algebra, int64_t work) {
    enum { BYTES_PER_WORK = 256 };
    algebra->work = work;
    algebra->size_limit = algebra->arena.size + (size_t)work * BYTES_PER_WORK;
}
static inline bool algebra_is_full(const struct algebra *algebra) {
    return algebra->arena.size > algebra->size_limit;
}
/* False when the request's budget is used up. */
static inline bool algebra_spend(struct algebra *algebra) {
    algebra->work = algebra_is_full(algebra) ? -1 : algebra->work - 1;
    return algebra->work >= 0;
}
static inline poly_id fire(struct algebra *algebra, enum rule rule, poly_id result) {
    algebra->fired[rule]++;
    if (algebra->audit)
        algebra->audit->last_rule = rule_names[rule];
    return result;
}

/* For the audit: a use of the algebra begins, and ends in a conclusion that its caller may use. */
static inline uint32_t use_begin(const struct algebra *algebra) {
    return algebra->audit ? algebra->audit->premises.count : 0;
}
static inline void use_drop(struct algebra *algebra, uint32_t use) {
    if (algebra->audit)
        algebra->audit->premises.count = use;
}
static inline void use_end(struct algebra *algebra, uint32_t use, struct statement conclusion) {
    if (!algebra->audit)
        return;
    audit_check(algebra, use, conclusion);
    use_drop(algebra, use);
    audit_state(algebra, conclusion);
}
static inline poly_id use_gives(struct algebra *algebra, uint32_t use, enum logic_op op, poly_id a,
                                poly_id b, poly_id result) {
    use_end(algebra, use, (struct statement){SAYS_RESULT, a, b, result, op});
    return result;
}
static inline void note_learnt(struct algebra *algebra, bool is_equation, poly_id p) {
    if (algebra->audit)
        audit_check_learnt(algebra,
                           (struct statement){is_equation ? SAYS_ZERO : SAYS_NONNEGATIVE, .a = p});
}

/* normalize.c: formulas to polynomials */
poly_id normalize(struct algebra *algebra, logic_id formula);
poly_id multiply(struct algebra *algebra, poly_id a, poly_id b);
poly_id operate_opaquely(struct algebra *algebra, enum logic_op op, poly_id a, poly_id b);

/* divide.c */
poly_id divide(struct algebra *algebra, poly_id p, poly_id q);

/* compare.c: the results are truth values, or for positive_part max(p, 0) */
poly_id is_nonnegative(struct algebra *algebra, poly_id p);
poly_id is_zero(struct algebra *algebra, poly_id p);
poly_id positive_part(struct algebra *algebra, poly_id p);
poly_id truth_or(struct algebra *algebra, poly_id a, poly_id b);
/* A simpler polynomial that is not negative exactly where p is not. */
poly_id simplify_inequality(struct algebra *algebra, poly_id p);
bool find_factor(struct algebra *algebra, poly_id p, poly_id *factor, poly_id *cofactor);
/* Equal to p, by the equations that could not be solved for an atom. */
poly_id reduce_by_equations(struct algebra *algebra, poly_id p);

/* floats.c */
poly_id float_operation(struct algebra *algebra, enum logic_op op, poly_id a, poly_id b);
/* (the code of a rounded quotient + offset) // the code of 1.0, if no rounding shows in it. */
bool floor_of_quotient(struct algebra *algebra, poly_id p, poly_id *result);
/* For the code of a rounded quotient: none, or one on each side. */
uint32_t rounding_facts(struct algebra *algebra, atom_id atom, poly_id facts[2]);
struct range float_range(struct algebra *algebra, struct node key);

/* roots.c */
bool root_of_square(struct algebra *algebra, poly_id code, poly_id *result);
bool power_of_square(struct algebra *algebra, poly_id base, poly_id exponent, poly_id *result);
/* (the code of a power + offset) // the code of 1.0, if a square root would give the same. */
bool floor_of_power(struct algebra *algebra, poly_id p, poly_id *result);
/* For the floor or the ceiling of a root: none, or one on each side. */
uint32_t root_facts(struct algebra *algebra, atom_id quotient, poly_id facts[2]);

/* float_forms.c */
bool is_result_of(struct algebra *algebra, poly_id code, enum logic_op op, struct node *key);
/* Whether p is the code of a result of `op`, plus what makes p // 1.0 its floor or its ceiling. */
bool is_rounded_result(struct algebra *algebra, poly_id p, enum logic_op op, struct node *key,
                       bool *is_ceiling);
poly_id float_unresolved(struct algebra *algebra, enum logic_op op, poly_id a, poly_id b);
poly_id float_negation(struct algebra *algebra, poly_id code);
/* Zero exactly where p is. */
poly_id without_negation(struct algebra *algebra, poly_id p);
/* For + * and / of which it is not known that their operands are finite. */
poly_id float_in_one_form(struct algebra *algebra, enum logic_op op, poly_id a, poly_id b);

/* range.c: constant bounds */
struct range atom_range(struct algebra *algebra, atom_id atom);
struct range poly_range(struct algebra *algebra, poly_id p);

static inline bool range_at_least(struct range range, int64_t value) {
    return range.has_lo && int_compare(range.lo, int_small(value)) >= 0;
}
static inline bool range_at_most(struct range range, int64_t value) {
    return range.has_hi && int_compare(range.hi, int_small(value)) <= 0;
}

/* bounds.c: symbolic bounds */
bool prove_nonnegative(struct algebra *algebra, poly_id p);
/* 1 or -1 if p is provably positive or negative, else 0. */
int prove_sign(struct algebra *algebra, poly_id p);
enum { MAX_DEFINING_FACTS = 5 };
/* Polynomials that the atom's definition keeps from being negative. */
uint32_t defining_facts(struct algebra *algebra, atom_id atom, poly_id facts[MAX_DEFINING_FACTS]);

/* assume.c: taking in facts */
void assume_nonnegative(struct algebra *algebra, poly_id p);
void assume_zero(struct algebra *algebra, poly_id p);
/* Goes over the conditions until they teach nothing new, since each may sharpen the others. */
void assume_all(struct algebra *algebra, const logic_id *conditions, uint32_t count);

/* cases.c: whether the conditions, of which the last `goals` are the goal's, contradict the facts
 */
bool refute_by_cases(struct algebra *algebra, id_list *conditions, uint32_t goals);

#endif
