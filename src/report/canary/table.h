/* The canary's table, and its rows as JSON. */
#ifndef TV_REPORT_CANARY_TABLE_H
#define TV_REPORT_CANARY_TABLE_H

#include "canary/pairing.h"
#include "report/page.h"

bool row_is_regression(const struct canary_row *row);
bool row_is_judged(const struct canary_row *row);
/* Each takes `canary_rows`. */
void write_canary_table(struct page *page, const void *rows);
void write_canary_json(struct page *page, const void *rows);

#endif
