/* Any text of a generated module gets a verdict and a report. */
#include "target.h"

#include "base/text.h"
#include "json/writer.h"

#include <tv/tv.h>

#include <stdlib.h>
#include <string.h>

/* The arguments of the seeds: two sizes, and a tensor that has them. */
static const char start[] =
    "{\"format\": \"tv-dump\", \"version\": 1, \"steps\": [], \"guards\": [\"2 <= s77\", \"2 <= "
    "s27\"],"
    "\"inputs\": [{\"symbol\": \"s77\", \"hint\": 5, \"min\": 0}, {\"symbol\": \"s27\", \"hint\": "
    "19, \"min\": 0}],"
    "\"code\": [{\"vector_bytes\": 32, \"names\": [{\"name\": \"s77\", \"expr\": \"s77\"}],"
    "\"arguments\": [{\"name\": \"a\", \"expr\": \"s77\"}, {\"name\": \"b\", \"expr\": \"s27\"},"
    "{\"name\": \"c\", \"dtype\": \"float32\", \"sizes\": [\"s77\", \"s27\"], \"strides\": "
    "[\"s27\", \"1\"]}],"
    "\"text\": ";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    jmp_buf escape;
    struct arena arena = {.escape = &escape};
    if (setjmp(escape))
        abort();
    struct text module = {.arena = &arena}, dump = {.arena = &arena};
    text_append_bytes(&module, (const char *)data, size);
    text_append(&dump, start);
    json_quote(&dump, text_string(&module));
    text_append(&dump, "}]}");
    tv_graph *graph = tv_graph_parse(dump.bytes, dump.length);
    tv_result *result = tv_check(graph, &(tv_options){.timeout = 0.2, .step_timeout = 0.02});
    char *text = tv_result_text(result, NULL);
    if (!text || strchr(text, '\033') || tv_result_verdict(result) == TV_ERROR)
        abort();
    tv_string_free(text);
    tv_string_free(tv_result_json(result, NULL));
    tv_result_destroy(result);
    tv_graph_destroy(graph);
    arena_clear(&arena);
    return 0;
}
