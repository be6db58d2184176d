/* JSON to a graph, through the public recorder API. */
#ifndef TV_DUMP_READ_H
#define TV_DUMP_READ_H

#include "record/graph.h"
#include "json/reader.h"

/* Reads further members in the same pass, once the graph is whole. The reader's arena does not
 * outlive the call. */
struct section_reader {
    void (*read)(struct json_reader *json, tv_graph *graph, void *context);
    void *context;
};

/* As tv_graph_read(). A failure of `sections`, which may be NULL, is the graph's error. */
tv_graph *dump_read_graph(const char *path, const struct section_reader *sections);

#endif
