/* Any bytes are refused with a report, or load as a graph that can be written and read again. */
#include "target.h"

#include <tv/tv.h>

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tv_graph *graph = tv_graph_parse((const char *)data, size);
    char *written = tv_graph_dump(graph);
    if (written) {
        tv_graph *again = tv_graph_parse(written, strlen(written));
        if (tv_graph_error(again) && !strstr(written, "\\ufffd")) /* two names may become one */
            abort();
        tv_graph_destroy(again);
    }
    /* No time for the solver: this is about the reader and the reports. */
    tv_result *result = tv_check(graph, &(tv_options){.timeout = 1e-9});
    char *text = tv_result_text(result, NULL);
    if (!text || strchr(text, '\033'))
        abort();
    tv_string_free(text);
    tv_string_free(tv_result_json(result, NULL));
    tv_result_destroy(result);
    tv_string_free(written);
    tv_graph_destroy(graph);
    return 0;
}
