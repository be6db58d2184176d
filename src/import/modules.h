/* Adds a compile's generated modules to its graph, with what their text does not say. */
#ifndef TV_IMPORT_MODULES_H
#define TV_IMPORT_MODULES_H

#include "import/fx_text.h"
#include "import/gather.h"

/* `captured` is Dynamo's graph. `*vector_bytes` is the width that the process's earlier modules
 * showed, or 0; it is kept up to date. */
void add_modules(struct logged_compile *compile, const struct fx_graph *captured, tv_graph *graph,
                 int *vector_bytes);

#endif
