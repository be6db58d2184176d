/* Searches for sizes and an iteration at which a claim about generated code fails. On success the
 * trial holds them. */
#ifndef TV_CHECK_SEARCH_ITERATION_H
#define TV_CHECK_SEARCH_ITERATION_H

#include "check/code/question.h"

/* At the trial's sizes. */
bool guess_iteration(const struct hunt *hunt);
bool guess_sizes_and_iteration(const struct hunt *hunt);
/* With Z3. */
bool ask_for_iteration(const struct hunt *hunt);
/* Makes the sizes of what was found small. */
void shrink_sizes(const struct hunt *hunt);
/* The dump's inputs that the claim is about. */
id_list hunted_sizes(const struct hunt *hunt);

#endif
