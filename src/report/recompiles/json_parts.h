/* Members that the JSON reports on recompiles share. */
#ifndef TV_REPORT_RECOMPILES_JSON_PARTS_H
#define TV_REPORT_RECOMPILES_JSON_PARTS_H

#include "recompiles/run/compile.h"
#include "report/page.h"
#include "json/writer.h"

/* null unless `known`. */
void put_seconds(struct page *page, const char *key, double seconds, bool known);
void put_frame(struct page *page, const char *key, const tv_frame *frame);
/* The members that name a graph's function, into an open object. */
void put_function(struct page *page, const struct compile *compile);

#endif
