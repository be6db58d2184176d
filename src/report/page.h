/* Text for a terminal, built up piece by piece. Whatever comes from a dump is made printable. */
#ifndef TV_REPORT_PAGE_H
#define TV_REPORT_PAGE_H

#include "record/graph.h"

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_ERROR, STYLE_WARNING, STYLE_GOOD };

struct page {
    struct arena arena;
    jmp_buf escape;
    struct text text, scratch;
    bool color;
};

/* Runs `write` on a fresh page. The caller frees the text; NULL if memory ran out. */
char *page_render(bool color, void (*write)(struct page *page, const void *subject),
                  const void *subject);

/* Newlines that lead or end `format` are kept. Any other is escaped, as all control characters are.
 */
void say(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);
void say_styled(struct page *page, enum style style, const char *words);
/* "1 step", "2 steps" */
void say_count(struct page *page, size_t count, const char *noun);
/* These live as long as the page. */
const char *page_value(struct page *page, struct value value);
const char *page_term(struct page *page, const struct printer *printer, term_id term);
/* The source line of a frame: from the dump, or else from the file if it is here. NULL if neither.
 */
const char *page_source_line(struct page *page, const tv_frame *frame);

#endif
