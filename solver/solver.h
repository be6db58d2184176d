/* "Do these facts imply this claim?" Algebra first, which is quick; Z3 for the rest. */
#ifndef TV_SOLVER_SOLVER_H
#define TV_SOLVER_SOLVER_H

#include "base/links.h"
#include "solver/algebra/algebra.h"
#include "solver/meaning.h"
#include "solver/smt.h"

struct solver_stats {
    uint64_t fired[RULE_COUNT];
    size_t queries;
    bool z3_assumed_libm; /* in a proof */
    double algebra_seconds, smt_seconds;
};

static inline bool solver_assumed_libm(const struct solver_stats *stats) {
    return stats->z3_assumed_libm || stats->fired[RULE_LIBM_ROOT];
}

struct solver {
    struct arena arena;
    struct logic logic;
    struct meanings meanings;
    struct id_set loop_indices; /* inputs that only premises bound; set before the first proof */
    bool may_assume_libm;       /* set then too, and only where a report will say so */
    id_list facts;              /* in the order assumed */
    struct id_set fact_set;
    struct links links; /* of the facts, built on demand */

    struct algebra algebra;
    uint32_t algebra_facts; /* how many facts it has taken in */
    size_t algebra_size_limit;
    logic_id open_premise; /* stays assumed between proofs, or LOGIC_TRUE */
    struct scope premise_scope;

    struct audit audit; /* set its `tally` before the first proof to have one */

    struct smt *smt; /* started on demand */
    binding_list model;
    struct solver_stats stats;

    struct id_set seen, goal_variables; /* scratch, as are the lists */
    id_list parts, claims, nodes, variables, slice;
};

void solver_init(struct solver *solver, jmp_buf *escape, const struct term_table *terms);
/* Accepts a zeroed solver. */
void solver_destroy(struct solver *solver);

void solver_assume(struct solver *solver, logic_id condition);
/* Whether algebra shows that the facts and the premise imply the claim. */
bool solver_prove(struct solver *solver, logic_id premise, logic_id claim);
/* The same with case splits and a longer search: about a hundred times the work. */
bool solver_prove_thoroughly(struct solver *solver, logic_id premise, logic_id claim);

/* Constant bounds on an integer input under the facts and the premise, if both fit in 32 bits. */
bool solver_small_bounds(struct solver *solver, logic_id premise, uint32_t input, int64_t *least,
                         int64_t *greatest);

struct query {
    logic_id goal;
    uint32_t fact_count; /* only the first so many facts count, and of those the connected ones */
    const id_list *also; /* inputs to count as part of the goal, or NULL */
    bool relaxed; /* keep only linear facts on the goal's own inputs: a model is then a guess */
};

/* Asks Z3 for inputs that meet the goal. If it finds some, solver_model_value() has them. */
enum answer solver_search(struct solver *solver, struct query query, struct budget budget);
struct value solver_model_value(struct solver *solver, struct binding binding,
                                enum value_kind kind);
void solver_print(struct solver *solver, struct query query, struct text *out);

#endif
