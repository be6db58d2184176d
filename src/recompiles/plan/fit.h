/* The simplest formula in the axes that gives each observed value. It is a guess, never a proof. */
#ifndef TV_RECOMPILES_PLAN_FIT_H
#define TV_RECOMPILES_PLAN_FIT_H

#include "recompiles/cover/space.h"

enum { MAX_AXES = 9 };

struct sample {
    int64_t point[MAX_AXES], value;
};

typedef VEC(struct sample) sample_set;

struct fitter {
    struct space *space;
    struct interner asked;
    id_list answers;
};

/* TERM_NONE if nothing fits, or there is no sample. */
term_id fit_relation(struct fitter *fitter, const sample_set *samples);

#endif
