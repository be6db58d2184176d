#include "recompiles/plan/trials.h"

#include "json/stored_file.h"

#include <math.h>

enum { VERSION = 1 };

struct reader {
    struct json_reader *json;
    struct trials *trials;
};

static int64_t integer_of(struct reader *r, const cJSON *value) {
    double number = cJSON_GetNumberValue(value);
    if (number == floor(number) && fabs(number) <= ldexp(1, DOUBLE_BITS))
        return (int64_t)number;
    json_fail(r->json, NULL, "expected a whole number up to 2^53");
    return 0;
}

static uint32_t index_of(struct reader *r, const cJSON *value, uint32_t count, const char *what) {
    int64_t index = json_whole_number(value);
    if (index >= 0 && index < count)
        return (uint32_t)index;
    json_fail(r->json, NULL, "expected the index of %s", what);
    return 0;
}

static void read_size(void *context, const cJSON *object) {
    struct reader *r = context;
    struct arena *arena = r->json->arena;
    if (!json_expect_object(r->json, object))
        return;
    struct named_size size = {
        .name = arena_string(arena, json_required_string(r->json, object, "name"))};
    size.span.low = integer_of(r, json_field(object, "low"));
    size.span.high = integer_of(r, json_field(object, "high"));
    size.step = integer_of(r, json_field(object, "step"));
    const cJSON *values = json_array(r->json, object, "values"), *value;
    cJSON_ArrayForEach(value, values) VEC_PUSH(arena, size.values, integer_of(r, value));
    if (size.span.low > size.span.high || size.step < 1)
        json_fail(r->json, NULL, "the range is empty");
    if (r->trials->sizes.count == MAX_SIZES)
        json_fail(r->json, NULL, "at most %d sizes can vary", MAX_SIZES);
    VEC_PUSH(arena, r->trials->sizes, size);
}

static const char *text_of(struct reader *r, const cJSON *value) {
    if (!cJSON_IsString(value))
        json_fail(r->json, NULL, "expected a string");
    return arena_string(r->json->arena, cJSON_GetStringValue(value));
}

static void read_dump(void *context, const cJSON *path) {
    struct reader *r = context;
    VEC_PUSH(r->json->arena, r->trials->dumps, text_of(r, path));
}

static void read_earlier_dump(void *context, const cJSON *index) {
    struct reader *r = context;
    VEC_PUSH(r->json->arena, r->trials->earlier_dumps,
             index_of(r, index, r->trials->dumps.count, "a dump"));
}

static void read_source(void *context, const cJSON *source) {
    struct reader *r = context;
    VEC_PUSH(r->json->arena, r->trials->sources, text_of(r, source));
}

static void read_row(void *context, const cJSON *pairs) {
    struct reader *r = context;
    observed_row row = {0};
    const cJSON *pair;
    cJSON_ArrayForEach(pair, pairs) {
        uint32_t source =
            index_of(r, cJSON_GetArrayItem(pair, 0), r->trials->sources.count, "a source");
        VEC_PUSH(r->json->arena, row,
                 (struct observed_value){source, integer_of(r, cJSON_GetArrayItem(pair, 1))});
    }
    VEC_PUSH(r->json->arena, r->trials->rows, row);
}

static void read_call(struct reader *r, const cJSON *entries) {
    struct trials *t = r->trials;
    uint32_t first = t->entries.count;
    const cJSON *each;
    cJSON_ArrayForEach(each, entries) {
        struct graph_entry entry = {t->list.count, t->calls, .parent = NO_PARENT};
        entry.dump = index_of(r, cJSON_GetArrayItem(each, 0), t->dumps.count, "a dump");
        entry.row = index_of(r, cJSON_GetArrayItem(each, 1), t->rows.count, "a row");
        if (!cJSON_IsNull(cJSON_GetArrayItem(each, 2)))
            entry.parent = first + index_of(r, cJSON_GetArrayItem(each, 2),
                                            t->entries.count - first, "an earlier entry");
        VEC_PUSH(r->json->arena, t->entries, entry);
    }
    t->calls++;
}

static void read_trial(void *context, const cJSON *object) {
    struct reader *r = context;
    if (!json_expect_object(r->json, object))
        return;
    struct trial trial = {0};
    const cJSON *sizes = json_array(r->json, object, "sizes");
    for (uint32_t i = 0; i < r->trials->sizes.count; i++)
        trial.point[i] = integer_of(r, cJSON_GetArrayItem(sizes, (int)i));
    const cJSON *calls = json_array(r->json, object, "calls"), *call;
    cJSON_ArrayForEach(call, calls) {
        read_call(r, call);
        trial.calls++;
    }
    VEC_PUSH(r->json->arena, r->trials->list, trial);
}

static void read_trials(struct json_reader *json, void *trials) {
    struct reader r = {json, trials};
    int64_t limit = json_whole_number(json_read(json, "recompile_limit"));
    if (limit < 0)
        json_fail(json, NULL, "expected a count");
    r.trials->recompile_limit = limit < INT32_MAX ? (uint32_t)limit : INT32_MAX;
    json_each(json, "sizes", read_size, &r);
    json_each(json, "dumps", read_dump, &r);
    json_each(json, "earlier_dumps", read_earlier_dump, &r);
    json_each(json, "sources", read_source, &r);
    json_each(json, "rows", read_row, &r);
    json_each(json, "trials", read_trial, &r);
}

const char *trials_read(struct arena *arena, const char *path, struct trials *trials) {
    return stored_file_read(arena, path, "tv-warm-up", VERSION, read_trials, trials);
}

const char *trials_misfit(struct arena *arena, const struct trials *trials,
                          const compile_list *dumps) {
    for (uint32_t i = 0; i < trials->entries.count; i++) {
        const struct compile *entered = dumps->items[trials->entries.items[i].dump];
        if (entered->is_late_part || entered->never_ran || entered->graph->unchecked)
            return text_print(arena, "%s: a call entered this graph, and the dump lacks its guards",
                              entered->path);
    }
    for (uint32_t i = 0; i < trials->sizes.count; i++) {
        const char *name = trials->sizes.items[i].name;
        bool is_free = is_usable_name(name) && strcmp(name, STEP_NAME) != 0;
        for (uint32_t j = 0; j < i; j++)
            is_free &= strcmp(name, trials->sizes.items[j].name) != 0;
        for (uint32_t j = 0; j < dumps->count; j++) {
            uint32_t input = input_named(dumps->items[j]->graph, name);
            is_free &= input == NO_INPUT ||
                       strcmp(name, input_key(compile_input(dumps->items[j], input))) != 0;
        }
        if (!is_free)
            return text_print(arena, "a size cannot be named \"%.100s\"", name);
    }
    return trials->sizes.count ? NULL : "sizes: expected at least one";
}
