/* One function may serve several kinds of call, as a decoder's `forward` does prompts and single
 * tokens. A range is asked only of the kind in which its input varies. */
#ifndef TV_RECOMPILES_COVER_KINDS_H
#define TV_RECOMPILES_COVER_KINDS_H

#include "recompiles/run/merged_graphs.h"

/* Whether the merged input is 0 or 1 in the member's traced call by the nature of that call: it has
 * a size, such as a cache's, that no call with a larger value of the input has. */
bool is_other_kind_of_call(const struct merged_graphs *merged, uint32_t member, uint32_t input);
/* The merged input in the member's traced call; negative if it has none. */
int64_t traced_size(const struct merged_graphs *merged, uint32_t member, uint32_t input);
/* Whether two traced calls have other values of it. */
bool differs_among_calls(const struct merged_graphs *merged, uint32_t input);

#endif
