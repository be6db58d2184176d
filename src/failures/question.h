/* What the prover knows of the condition that stopped a compile. */
#ifndef TV_FAILURES_QUESTION_H
#define TV_FAILURES_QUESTION_H

#include "check/result.h"

enum answer_kind {
    QUESTION_OPEN,     /* nothing was proved or found */
    QUESTION_HOLDS,    /* every step: the condition has the value that `compiled` says */
    QUESTION_FAILS,    /* `first` has an input for which it has another */
    QUESTION_CONSTANT, /* and it has that other value for every input */
    QUESTION_VARIES,   /* and `second` has an input for which it does not */
};

struct question_answer {
    enum answer_kind kind;
    const struct step *step;
    tv_result *first, *second;
    tv_graph *second_graph;
};

/* `question` may be NULL. */
struct question_answer answer_question(struct arena *arena, const tv_graph *question,
                                       double seconds);
void question_answer_destroy(struct question_answer *answer);

#endif
