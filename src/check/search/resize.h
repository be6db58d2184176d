/* Moves a trial from one accepted call to another that real tensors can make. */
#ifndef TV_CHECK_SEARCH_RESIZE_H
#define TV_CHECK_SEARCH_RESIZE_H

#include "check/trial.h"
#include "dump/source.h"

/* One dimension of a tensor, by its inputs. */
struct axis {
    uint32_t tensor, size, stride;
    int64_t traced_stride;
};

struct resizer {
    struct trial trial;
    id_list extents;       /* the sizes and scalars that can change */
    id_list offsets;       /* all of them */
    VEC(struct axis) axes; /* by tensor, innermost first; without those that overlap as traced */
    id_list dropped_guards;
    struct value *traced;
};

void resizer_init(struct resizer *resizer, struct arena *arena, const tv_graph *graph);
/* Beyond 2^31 it saturates. */
int64_t resizer_value(const struct resizer *resizer, uint32_t input);
void resizer_return(struct resizer *resizer, const struct value *values);
/* Gives the input the first accepted value from `first` to `last`, upwards. */
bool resizer_move(struct resizer *resizer, uint32_t input, int64_t first, int64_t last);
/* Sets each stride that is free to `gap` more than it needs. False if a tensor still overlaps. */
bool resizer_fit_strides(struct resizer *resizer, int64_t gap);

#endif
