/* The `code` field: the text of each generated module. */
#ifndef TV_DUMP_CODE_H
#define TV_DUMP_CODE_H

#include "record/graph.h"
#include "json/reader.h"

#define CODE_KEY "code"

void code_read(struct json_reader *json, tv_graph *graph);
void code_write(struct text *out, const tv_graph *graph, const struct printer *printer);

#endif
