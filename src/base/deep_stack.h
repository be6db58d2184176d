/* Passes over terms recurse as deep as the terms are, and so does Z3. A host's thread may have a
 * small stack, so they run on one of our own, of which only the pages in use take memory. */
#ifndef TV_BASE_DEEP_STACK_H
#define TV_BASE_DEEP_STACK_H

#include <stdbool.h>

/* Waits for the task. False if it says so, or could not be started. */
bool run_on_deep_stack(bool (*task)(void *context), void *context);

#endif
