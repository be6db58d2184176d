/* Whether the element that is read has been written. */
#ifndef TV_CHECK_CODE_WRITTEN_H
#define TV_CHECK_CODE_WRITTEN_H

#include "check/code/boxes.h"
#include "check/trial.h"

/* For each contents: the stores whose loops have ended, as boxes. */
struct coverage {
    uint32_t stores;
    box_list boxes;
    bool is_full;
};

typedef VEC(struct coverage) coverage_list;

/* Conditions of which each implies that it has. Reads come in the order of the code. */
id_list ways_to_be_written(struct prover *p, coverage_list *coverages, const struct effect *read);

/* A store that may come before the read. */
struct earlier_store {
    struct region region; /* whose subject is its element */
    term_id is_later;     /* where this holds of the read's iteration, it does not */
};

typedef VEC(struct earlier_store) writer_list;

/* `blocks` gains the condition that their block sizes are ones that can be picked. */
writer_list possible_writers(struct prover *p, const struct effect *read, term_id *blocks);
/* Runs a writer on the trial's sizes. False only if no iteration of it has that element. */
bool may_write(struct formulas *f, struct trial *trial, const struct region *writer,
               integer element);

#endif
