/* Why each function of a run was compiled again. */
#ifndef TV_RECOMPILES_EXPLAIN_EXPLAIN_H
#define TV_RECOMPILES_EXPLAIN_EXPLAIN_H

#include "recompiles/explain/weaken.h"
#include "recompiles/run/run.h"

/* Of one recompile, so many guards are searched for their step and for a weaker form. Each search
 * goes through the whole graph. */
enum { MOST_EXAMINED_GUARDS = 32 };

/* A call that found no graph. */
struct recompile {
    const struct compile *compile; /* what it led to; NULL past the recompile limit */
    const char *nearest;           /* the earlier graph that came closest to taking it */
    uint32_t graphs_tried;
    rejection_list rejections; /* by that graph, the main cause first; none if it is unrecorded */
    bool inferred;             /* no lookups were recorded, so the call is the traced one */
};

struct cause_group {
    enum cause cause;
    const tv_frame *frame;
    const struct function *function;
    const char *subject;           /* for a guard that is not about shapes: the guarded value */
    const struct compile *limited; /* for CAUSE_LIMIT: the dump that tells of it */
    VEC(struct recompile) recompiles;
    double seconds;
    uint32_t order; /* of first sight */
};

struct function_causes {
    const struct function *function;
    VEC(struct cause_group) groups; /* the costliest first */
    uint32_t recompiles, inferred, untimed;
    double seconds;
    uint32_t order;
};

struct explanation {
    const struct run *run;
    VEC(struct function_causes) functions; /* all of them, the costliest first */
    uint32_t graphs, recompiles, untimed;
    double total_seconds, lost_seconds;
    const struct remedy *remedy; /* NULL until explain_remedy() */
    bool has_many_guards;        /* some recompile has more than MOST_EXAMINED_GUARDS */
    bool out_of_time;            /* before every guard was examined for a weaker one */
};

struct explanation explain_run(struct analysis *analysis, const struct run *run);
void explain_remedy(struct analysis *analysis, struct explanation *explanation);
/* Adds the weaker guards that would have done, as far as time allows. */
void explain_weaker_guards(struct analysis *analysis, struct explanation *explanation);

/* rejections.c */
/* `earlier` compiles of the function came before the call. `failed` may have no lookups. */
struct recompile explain_call(struct analysis *analysis, const struct function *function,
                              uint32_t earlier, const struct failed_call *failed,
                              const struct compile *next);

#endif
