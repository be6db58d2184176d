/* Guards that come and go with a size's remainder, and the multiple on which they stay put. */
#ifndef TV_RECOMPILES_COVER_PERIOD_H
#define TV_RECOMPILES_COVER_PERIOD_H

#include "recompiles/cover/scenario.h"

/* The least number along whose multiples the condition settles: 1 if it does so anyway, and 0 if
 * none is found. It is sampled, so only a proposal. */
int64_t settling_multiple(struct space *space, term_id condition, uint32_t axis);
/* By axis, one for all the guards of the tests. Only the first `sizes` axes can be padded. NULL if
 * each would be 1. */
int64_t *settling_multiples(struct space *space, const test_list *tests, uint32_t sizes);

#endif
