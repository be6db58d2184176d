#include "canary/measurement.h"

#include "json/stored_file.h"

#include <math.h>
#include <stdlib.h>

enum { VERSION = 1, FEWEST_TIMES = 3 };

/* Two runs of one program differ by more than their calls do within a run. */
static const double TIME_MARGIN = 1.25, MEMORY_MARGIN = 1.1;
/* Entering any compiled function costs some time, and Python's own allocations vary. */
static const double LEAST_SECONDS = 250e-6, LEAST_BYTES = 1 << 20;

static int compare_doubles(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static const char *read_text(struct json_reader *json, const char *key, bool required) {
    const cJSON *value = json_read(json, key);
    if ((value || required) && !cJSON_IsString(value))
        json_fail(json, NULL, "expected a string");
    return arena_string(json->arena, cJSON_GetStringValue(value));
}

static sample_list read_samples(struct json_reader *json, const char *key) {
    const cJSON *list = json_read(json, key), *each;
    sample_list samples = {0};
    bool fine = cJSON_IsArray(list);
    cJSON_ArrayForEach(each, list) {
        fine &= cJSON_IsNumber(each) && each->valuedouble >= 0 && isfinite(each->valuedouble);
        VEC_PUSH(json->arena, samples, each->valuedouble);
    }
    if (!fine)
        json_fail(json, NULL, "expected a list of numbers from 0 up");
    else if (samples.count)
        qsort(samples.items, samples.count, sizeof *samples.items, compare_doubles);
    return samples;
}

static void read_measurement(struct json_reader *json, void *context) {
    struct measurement *out = context;
    out->function = read_text(json, "function", true);
    out->inputs = read_text(json, "inputs", true);
    out->machine = read_text(json, "machine", true);
    out->code = read_text(json, "code", true);
    out->backend = read_text(json, "backend", false);
    out->seconds = read_samples(json, "seconds");
    out->bytes = read_samples(json, "bytes");
}

const char *measurement_read(struct arena *arena, const char *path, struct measurement *out) {
    return stored_file_read(arena, path, "tv-canary", VERSION, read_measurement, out);
}

/* Noise only ever adds time, so the compiled function's fast calls meet eager's slow ones. */
enum cost_verdict compare_time(const struct measurement *eager,
                               const struct measurement *compiled) {
    sample_list before = eager->seconds, after = compiled->seconds;
    if (before.count < FEWEST_TIMES || after.count < FEWEST_TIMES)
        return TOO_FEW_CALLS;
    double slow = before.items[before.count - 1 - before.count / 4];
    double fast = after.items[(after.count - 1) / 4];
    return fast > slow * TIME_MARGIN + LEAST_SECONDS ? WORSE : NO_WORSE;
}

enum cost_verdict compare_memory(const struct measurement *eager,
                                 const struct measurement *compiled) {
    if (!eager->bytes.count || !compiled->bytes.count)
        return TOO_FEW_CALLS;
    double most = eager->bytes.items[eager->bytes.count - 1];
    return compiled->bytes.items[0] > most * MEMORY_MARGIN + LEAST_BYTES ? WORSE : NO_WORSE;
}

double typical_seconds(const struct measurement *measurement) {
    sample_list samples = measurement->seconds;
    return samples.count ? samples.items[(samples.count - 1) / 2] : -1;
}

double typical_bytes(const struct measurement *measurement) {
    return measurement->bytes.count ? measurement->bytes.items[0] : -1;
}
