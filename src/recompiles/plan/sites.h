/* The places at which a call enters compiled graphs. One function may have several, as a decoder
 * has its prefill and each of its steps, and each needs graphs for all sizes. */
#ifndef TV_RECOMPILES_PLAN_SITES_H
#define TV_RECOMPILES_PLAN_SITES_H

#include "recompiles/plan/demand.h"
#include "recompiles/plan/trials.h"
#include "recompiles/run/run.h"

/* Where a function is entered a varying number of times, the entries from this one on are one site,
 * and their number, counted from 1, is the last axis. */
enum { FIRST_STEP = 3 };

struct site {
    const struct function *function;
    uint32_t ordinal;             /* among the function's entries under one parent, from 1 */
    bool is_steps, has_step_axis; /* the second also for a site within one of steps */
    id_list entries;
    id_list pool; /* the dumps that served it. They differ only in their guards on numbers. */

    /* site_relations.c */
    id_list inputs;    /* merged ones */
    term_id *terms;    /* by `inputs`; TERM_NONE where one follows no size */
    bool is_confirmed; /* the latest trial that reached it was as the earlier ones foretold */

    /* site_demand.c */
    struct demand demand;
    bool is_conditional;        /* some calls did not reach it, and no guard says why */
    struct span hull[MAX_AXES]; /* of the calls that did */
    id_list unproved;           /* inputs that follow no size, and whose guards are taken to hold */
};

struct entry_place {
    uint32_t site;
    int64_t step;
    uint32_t siblings; /* entries of its function under its parent, with itself */
};

struct site_map {
    struct analysis *analysis;
    const struct trials *trials;
    function_list functions;
    struct merged_graphs merged;  /* its members are the dumps */
    struct space space;           /* the named sizes, and then the step */
    const struct span *sizes_box; /* with the step at 0 */
    formula_id asked;             /* the sizes that the user named */
    bool may_be_empty;            /* one of them can be 0 */
    bool keeps_state;             /* a call entered other graphs when it was made again */
    VEC(struct site) sites;       /* each after those that it lies within */
    struct entry_place *places;   /* by entry */
};

/* Sorts the entries into sites. */
void find_sites(struct site_map *map);
void relate_inputs(struct site_map *map, struct fitter *fitter, struct site *site);
void build_demand(struct site_map *map, struct fitter *fitter, struct site *site);

/* Where the entry took place, with the value 0. */
struct sample entry_sample(const struct site_map *map, uint32_t entry);

#endif
