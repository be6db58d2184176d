/* A dump's `comparison` field. */
#ifndef TV_DUMP_OBSERVATION_H
#define TV_DUMP_OBSERVATION_H

#include "record/graph.h"
#include "json/reader.h"

/* Also the feature that a dump `requires` if that field refutes it. */
#define COMPARISON_KEY "comparison"

void observation_read(struct json_reader *json, tv_graph *graph);
/* Writes nothing for one that is empty. */
void observation_write(struct text *out, const struct observation *observation);
void paired_run_write_model(struct text *out, const struct paired_run *run);

#endif
