/* The words for what stops a plan or a warm-up. */
#ifndef TV_REPORT_RECOMPILES_OBSTACLE_H
#define TV_REPORT_RECOMPILES_OBSTACLE_H

#include "recompiles/plan/obstacle.h"
#include "report/page.h"

/* The names of the axes that a caller chooses. */
struct axis_names {
    const tv_graph *merged;
    const struct axis *axes;
    uint32_t count;
};

/* "batch = 2, length = 7" */
const char *point_phrase(struct page *page, struct axis_names names, const int64_t *point);
void put_point(struct page *page, const char *key, struct axis_names names, const int64_t *point);
/* "`height` and `width` to a multiple of 8" */
const char *padding_phrase(struct page *page, struct axis_names names, const int64_t *multiples);
/* An object with the multiples above 1. They may be NULL. */
void put_multiples(struct page *page, struct axis_names names, const int64_t *multiples);

void write_obstacle(struct page *page, struct axis_names names, const struct obstacle *obstacle,
                    uint32_t limit);
/* As members of an open object. They are there, and empty, for no obstacle too. */
void put_obstacle(struct page *page, struct axis_names names, const struct obstacle *obstacle);

#endif
