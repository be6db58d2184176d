/* The parts of a run's page. It has no script, and loads nothing. */
#ifndef TV_REPORT_HTML_HTML_H
#define TV_REPORT_HTML_HTML_H

#include "report/recompiles/phrases.h"
#include "report/recompiles/reports.h"

/* Our own markup. Whatever comes from a dump goes through escaped() first. */
void markup(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);
/* Safe in an element and in a quoted attribute. Keeps newlines; shows other control characters. */
const char *escaped(struct page *page, const char *text);

extern const char page_css[]; /* the text of page.css */

/* html_timeline.c */
void write_timeline(struct page *page, const struct explanation *explanation);
/* html_chart.c */
void write_chart(struct page *page, const struct chart *chart, bool names_call);

#endif
