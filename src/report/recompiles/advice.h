/* The change that ends the recompiles of one cause. */
#ifndef TV_REPORT_RECOMPILES_ADVICE_H
#define TV_REPORT_RECOMPILES_ADVICE_H

#include "recompiles/explain/explain.h"
#include "report/page.h"

#define NO_DUCK_SIZING "torch.fx.experimental._config.use_duck_shape = False"

struct advice {
    enum cause cause;
    const char *text;
    VEC(const char *) code; /* statements to run before a call, in the function's own names */
};

typedef VEC(struct advice) advice_list;

/* For the group's cause, then for each other that had a part in its recompiles. */
advice_list advice_for(struct page *page, const struct cause_group *group);

#endif
