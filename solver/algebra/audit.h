/* A second opinion on the algebra. Each of its conclusions becomes a lemma, whose premises are the
 * conclusions that it called for and what is known of its atoms. Z3 then proves the lemma with no
 * help from the algebra. Only adding and multiplying polynomials is taken on trust. */
#ifndef TV_SOLVER_AUDIT_H
#define TV_SOLVER_AUDIT_H

#include "solver/algebra/poly.h"
#include "solver/smt.h"

/* Distinct lemmas. Several solvers may share one tally. */
struct audit_tally {
    size_t confirmed, undecided, refuted;
    const char *refuted_in; /* the rule that fired last before the first refutation, or NULL */
    double seconds_left;
};

struct statement {
    enum {
        SAYS_NONNEGATIVE, /* a >= 0 */
        SAYS_ZERO,
        SAYS_NONZERO,
        SAYS_SAME_SIGN, /* a >= 0 just where b >= 0 */
        SAYS_RESULT,    /* op(a, b) == result */
    } kind;
    poly_id a, b, result;
    enum logic_op op;
};

struct audit {
    struct audit_tally *tally;
    struct smt *smt;
    VEC(struct statement) premises; /* of the uses that are under way, outermost first */
    VEC(struct statement) given;    /* all that was assumed in the open scopes */
    const char *last_rule;
    struct id_set lemmas, seen; /* the second is scratch, as is all below */
    id_list atoms, conditions, definitions;
    binding_list model;
};

struct algebra;

/* Checks the conclusion against the premises from `first` on, which it leaves as they are. */
void audit_check(struct algebra *algebra, uint32_t first, struct statement conclusion);
/* The same for what the algebra learns from the latest assumption, before it changes its state. */
void audit_check_learnt(struct algebra *algebra, struct statement conclusion);
/* Makes it a premise of the use that is under way. */
void audit_state(struct algebra *algebra, struct statement statement);

#endif
