/* Which conditions mention which variables, and what is connected through them. */
#ifndef TV_BASE_LINKS_H
#define TV_BASE_LINKS_H

#include "base/walk.h"

struct links {
    VEC(id_list) variables_of;  /* by condition */
    VEC(id_list) conditions_of; /* by variable, ascending */
    struct id_set seen_variables, seen_conditions;
};

/* Adds the next condition; they are numbered from 0. */
void links_add(struct arena *arena, struct links *links, const id_list *variables);
id_list links_conditions_of(const struct links *links, uint32_t variable);
/* Extends `variables` by all that the first `limit` conditions connect to them, and lists those
 * conditions in ascending order. */
void links_close(struct arena *arena, struct links *links, uint32_t limit, id_list *variables,
                 id_list *conditions);

#endif
