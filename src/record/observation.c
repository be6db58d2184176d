#include "record/observation.h"

#include <string.h>

const char *const aspect_names[ASPECT_COUNT] = {
#define X(name, spelling) spelling,
    ASPECTS(X)
#undef X
};

const char *const run_part_names[RUN_PART_COUNT] = {
#define X(name, spelling, lead) spelling,
    RUN_PARTS(X)
#undef X
};

const struct paired_run *observed_fault(const struct observation *observation) {
    const struct paired_run *run = observation->difference;
    return run && run->differs > ASPECT_STRIDES ? run : NULL;
}

const struct paired_run *observed_layout(const struct observation *observation) {
    const struct paired_run *run = observation->difference;
    return run && run->differs == ASPECT_STRIDES ? run : NULL;
}

const int64_t *paired_run_number(const struct paired_run *run, const char *source) {
    for (uint32_t i = 0; i < run->model.count; i++)
        if (strcmp(run->model.items[i].source, source) == 0)
            return &run->model.items[i].value;
    return NULL;
}
