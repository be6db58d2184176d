/* What Z3 is told of the operations that it cannot compute. */
#ifndef TV_SOLVER_LEMMAS_H
#define TV_SOLVER_LEMMAS_H

#include "solver/logic.h"

/* A condition that always holds of this power, mask, float operation or float variable. */
logic_id lemma_about(struct logic *logic, logic_id operation);
/* The same under what expr/ieee.h assumes of libm; LOGIC_TRUE if that says nothing of it. */
logic_id libm_lemma_about(struct logic *logic, logic_id operation);

#endif
