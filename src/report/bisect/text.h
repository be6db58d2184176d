/* What a bisection tells its user. */
#ifndef TV_REPORT_BISECT_TEXT_H
#define TV_REPORT_BISECT_TEXT_H

#include "bisect/probe_setup.h"
#include "report/page.h"

struct bisect_view {
    struct bisect_position position;
    struct probe_setup setup; /* for the position's probe */
    uint32_t runs;            /* so far */
};

/* Each takes a `struct bisect_view`. */

/* "run 3: backend aot_eager", with no end of line. */
void write_bisect_progress(struct page *page, const void *view);
/* For a shell to evaluate: the next run's settings, or in comments the conclusion. */
void write_bisect_script(struct page *page, const void *view);
/* For a shell to evaluate: takes the settings off again. */
void write_bisect_end(struct page *page, const void *view);
void write_bisect_conclusion(struct page *page, const void *view);
void write_bisect_json(struct page *page, const void *view);

#endif
