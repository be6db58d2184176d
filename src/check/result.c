/* The public view of a result. */
#include "check/result.h"

#include <stdlib.h>

void tv_result_destroy(tv_result *result) {
    if (!result)
        return;
    tv_graph_destroy(result->code.arithmetic);
    integer_store_destroy(&result->integers);
    arena_clear(&result->arena);
    free(result);
}

tv_verdict tv_result_verdict(const tv_result *result) {
    return result ? result->verdict : TV_ERROR;
}

const char *tv_verdict_name(tv_verdict verdict) {
    static const char *const names[] = {[TV_VALID] = "valid",
                                        [TV_DIVERGES] = "diverges",
                                        [TV_DEAD] = "dead",
                                        [TV_UNKNOWN] = "unknown",
                                        [TV_ERROR] = "error"};
    return names[(unsigned)verdict < COUNT_OF(names) ? verdict : TV_ERROR];
}

size_t tv_result_step(const tv_result *result) {
    return tv_result_verdict(result) == TV_DIVERGES && result->model ? result_step(result)
                                                                     : SIZE_MAX;
}

size_t tv_result_undecided_count(const tv_result *result) {
    return result ? result->undecided.count : 0;
}

size_t tv_result_undecided_step(const tv_result *result, size_t index) {
    return index < tv_result_undecided_count(result) ? result->undecided.items[index] : SIZE_MAX;
}

size_t result_skipped_count(const tv_result *result) {
    size_t count = graph_skipped_count(result->graph);
    for (uint32_t i = 0; i < result->code.skipped.count; i++)
        count += result->code.skipped.items[i].count;
    return count;
}
