/* The ways in which an input makes a graph behave: the side of each choice, each remainder, each
 * vector tail. Two inputs with the same traits are unlikely to show different faults. */
#ifndef TV_CHECK_SEARCH_TRAITS_H
#define TV_CHECK_SEARCH_TRAITS_H

#include "check/search/resize.h"

struct traits {
    struct resizer *resizer;
    id_list telling; /* the choices and divisions that depend on the call alone */
    struct interner known;
};

void traits_init(struct traits *traits, struct resizer *resizer);
/* Those of the resizer's present input, each as a small number. */
id_list traits_of_input(struct traits *traits);

#endif
