#include "bug_report/bisection_file.h"

#include "base/file.h"
#include "bug_report/stored_file.h"

#define FORMAT "tv-bisect"
enum { VERSION = 1 };

struct loader {
    struct json_reader *json;
    struct bisection *bisection;
};

static void read_run(void *context, const cJSON *entry) {
    const struct loader *loader = context;
    struct json_reader *json = loader->json;
    if (!json_expect_object(json, entry))
        return;
    struct run_record run = {
        .probe = arena_string(json->arena, json_required_string(json, entry, "probe")),
        .good = json_flag(json, entry, "good"),
        .applications = json_count(json, entry, "applications"),
        .name = arena_string(json->arena, json_string(json, entry, "name")),
        .place = arena_string(json->arena, json_string(json, entry, "place")),
    };
    VEC_PUSH(json->arena, loader->bisection->runs, run);
}

static void read_bisection(struct json_reader *json, void *context) {
    struct bisection *bisection = context;
    const cJSON *confirmations = json_read(json, "confirmations");
    if (!cJSON_IsNumber(confirmations) || confirmations->valueint < 1)
        json_fail(json, NULL, "expected a positive whole number");
    else
        bisection->confirmations = confirmations->valueint;
    json_each(json, "runs", read_run, &(struct loader){json, bisection});
}

const char *bisection_read(struct arena *arena, const char *path, struct bisection *bisection) {
    *bisection = (struct bisection){0};
    const char *problem = stored_file_read(arena, path, FORMAT, VERSION, read_bisection, bisection);
    if (!problem && !bisection_position(arena, bisection).is_consistent)
        return "its runs are not those that this tv-check asks for";
    return problem;
}

static void write_optional(struct text *out, const char *key, const char *value) {
    if (value) {
        text_format(out, ", \"%s\": ", key);
        text_append_json(out, value);
    }
}

bool bisection_write(struct arena *arena, const char *path, const struct bisection *bisection) {
    struct text out = {.arena = arena};
    text_format(&out, "{\"format\": \"%s\", \"version\": %d, \"confirmations\": %ld, \"runs\": [",
                FORMAT, VERSION, bisection->confirmations);
    for (uint32_t i = 0; i < bisection->runs.count; i++) {
        const struct run_record *run = &bisection->runs.items[i];
        text_format(&out, "%s\n {\"good\": %s", i ? "," : "", run->good ? "true" : "false");
        write_optional(&out, "probe", run->probe);
        if (run->applications)
            text_format(&out, ", \"applications\": %ld", run->applications);
        write_optional(&out, "name", run->name);
        write_optional(&out, "place", run->place);
        text_append(&out, "}");
    }
    text_append(&out, "]}\n");
    return file_replace(path, out.bytes, out.length);
}
