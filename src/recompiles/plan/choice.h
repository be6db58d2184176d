/* Among the points that would do for the next call, one that is small and wastes no graph. */
#ifndef TV_RECOMPILES_PLAN_CHOICE_H
#define TV_RECOMPILES_PLAN_CHOICE_H

#include "recompiles/cover/space.h"

typedef VEC(int64_t) number_list;
typedef VEC(const int64_t *) point_list;

struct choice {
    struct space *space;
    const struct span *box;
    uint32_t sizes; /* how many of the axes the caller chooses; they come first */
    formula_id allowed;
    int64_t *point;
};

/* Starts at the first point that is allowed. ANSWER_NONE proves that there is none. */
enum answer choice_begin(struct choice *choice);
/* Keeps to the points that meet the wish, if there are any. */
bool choice_prefer(struct choice *choice, formula_id wish);
/* The first graph is static, so it is spent on sizes of 1, which need their own in any case. */
void choice_for_first_call(struct choice *choice);
/* Sizes that the compiler takes as dynamic, and not for one another or for those in `taken`. */
void choice_for_later_call(struct choice *choice, const point_list *earlier,
                           const number_list *taken);

#endif
