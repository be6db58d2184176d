/* The parts of a run's page. It has no script, and loads nothing. */
#ifndef TV_REPORT_HTML_HTML_H
#define TV_REPORT_HTML_HTML_H

#include "report/recompiles/phrases.h"
#include "report/recompiles/reports.h"

/* Our own markup. Whatever comes from a dump goes through escaped() first. */
void markup(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);
/* Safe in an element and in a quoted attribute. Keeps newlines; shows other control characters. */
const char *escaped(struct page *page, const char *text);

/* A frame's place, and its source line if that is known. */
void write_line(struct page *page, const tv_frame *frame);

extern const char page_css[]; /* the text of page.css */

/* names.c: a distinct name for each of the explanation's functions. */
const char **distinct_names(struct page *page, const struct explanation *explanation);
/* "forward, graph 0/1", ready for markup. */
const char *dump_title(struct page *page, const struct run_report *report, const char *const *names,
                       const struct checked_dump *dump);
/* findings.c */
void write_failures(struct page *page, const struct run_report *report, const char *const *names);
void write_comparison_notes(struct page *page, const struct run_report *report,
                            const char *const *names);
/* timeline.c */
void write_timeline(struct page *page, const struct explanation *explanation,
                    const char *const *names);
/* chart.c */
void write_chart(struct page *page, const struct chart *chart, bool names_call);

#endif
