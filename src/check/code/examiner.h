/* The state of the check of a dump's generated code. */
#ifndef TV_CHECK_CODE_EXAMINER_H
#define TV_CHECK_CODE_EXAMINER_H

#include "check/code/examine.h"
#include "check/code/question.h"
#include "check/search/search.h"

struct size_bound {
    term_id size;
    int64_t most;
};

struct examiner {
    struct arena arena;
    tv_result *result;
    tv_graph *graph; /* of the formulas; the result owns it */
    struct formulas f;
    struct effects effects;
    struct prover prover;
    coverage_list coverages;
    VEC(struct question) open;
    struct node_table put; /* the questions so far, since kernels repeat */
    VEC(uint8_t) standings;
    VEC(struct size_bound) remedy;
    bool lacks_remedy;            /* for some fault that is far off */
    const struct value *accepted; /* an input of the dump's graph */
    struct trial trial;
    tv_options options;
};

/* examine.c */
enum standing { STANDING_PROVED, STANDING_REFUTED, STANDING_SKIPPED, STANDING_OPEN };
enum standing settle_question(struct examiner *e, struct question question);
bool is_quickly_proved(struct examiner *e, const struct question *question, term_id claim);
bool is_proved_by_limits(struct examiner *e, const struct question *question);
/* Once something is known to be far off, a claim that holds near changes only the remedy. */
bool joins_far_off(struct examiner *e, const struct question *question);

/* claims.c: puts the questions that an effect raises */
void examine_effect(struct examiner *e, const struct effect *effect);

/* refute.c: true if a counterexample was replayed, and is in the result */
bool refute(struct examiner *e, struct question *question, bool asks_z3);
struct code_place place_of(struct examiner *e, const struct question *question);

/* remedy.c */
/* Makes it rule this out too. */
void extend_remedy(struct examiner *e, const struct question *question);
/* NULL unless it rules out all such faults. */
const char *remedy_text(struct examiner *e);

#endif
