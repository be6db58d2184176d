/* Questions to Z3. Its models may rest on what it was not told (rounding, unknown functions), so
 * they are candidates until replayed; `unsat` is a proof. */
#ifndef TV_SOLVER_SMT_H
#define TV_SOLVER_SMT_H

#include "solver/logic.h"

struct smt;

enum answer { ANSWER_UNKNOWN, ANSWER_NONE, ANSWER_FOUND };

struct binding {
    uint32_t input;
    integer value; /* a code for a float; for a bool, true is 1 or more */
};

typedef VEC(struct binding) binding_list;

struct budget {
    unsigned effort; /* Z3's rlimit, which repeats exactly */
    double seconds;
    unsigned attempt; /* later attempts use other settings */
    bool may_assume_libm;
};

/* Starts Z3, which takes milliseconds. It lives in the logic's arena. */
void smt_create(struct smt **smt, struct logic *logic);
void smt_destroy(struct smt *smt);
/* Looks for values that make all the conditions true. */
enum answer smt_solve(struct smt *smt, const id_list *conditions, struct budget budget,
                      binding_list *model);
/* Whether the last question took libm to be as good as expr/ieee.h says. */
bool smt_assumed_libm(const struct smt *smt);
/* The same question as an SMT-LIB 2 script, in which input N is `inputN`. */
void smt_print(struct smt *smt, const id_list *conditions, struct text *out);

#endif
