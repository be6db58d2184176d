/* The one recommendation for a run, as steps from the least intrusive on. */
#ifndef TV_REPORT_RECOMPILES_RECOMMENDATION_H
#define TV_REPORT_RECOMPILES_RECOMMENDATION_H

#include "recompiles/explain/remedy.h"
#include "report/page.h"

struct recommended_step {
    const char *kind, *text;
    const char *code; /* a statement for the program's start, or NULL */
    VEC(const tv_frame *) lines;
};

typedef VEC(struct recommended_step) recommendation;

/* Empty for a run without recompiles. */
recommendation recommend(struct page *page, const struct explanation *explanation);
void write_recommendation(struct page *page, const struct explanation *explanation);
/* As a member of an open object. */
void put_recommendation(struct page *page, const struct explanation *explanation);

#endif
