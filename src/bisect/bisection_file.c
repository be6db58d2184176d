#include "bisect/bisection_file.h"

#include "base/file.h"
#include "json/stored_file.h"
#include "json/writer.h"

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

bool bisection_write(struct arena *arena, const char *path, const struct bisection *bisection) {
    struct text out = {.arena = arena};
    json_begin(&out, NULL, '{');
    json_put_string(&out, "format", FORMAT);
    json_put_integer(&out, "version", VERSION);
    json_put_integer(&out, "confirmations", bisection->confirmations);
    json_begin(&out, "runs", '[');
    for (uint32_t i = 0; i < bisection->runs.count; i++) {
        const struct run_record *run = &bisection->runs.items[i];
        json_new_line(&out, 1);
        json_begin(&out, NULL, '{');
        json_put_flag(&out, "good", run->good);
        json_put_optional(&out, "probe", run->probe);
        if (run->applications)
            json_put_integer(&out, "applications", run->applications);
        json_put_optional(&out, "name", run->name);
        json_put_optional(&out, "place", run->place);
        json_end(&out, '}');
    }
    json_end(&out, ']');
    json_end(&out, '}');
    text_append(&out, "\n");
    return file_replace(path, out.bytes, out.length);
}
