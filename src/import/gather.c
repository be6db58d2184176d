#include "import/gather.h"

#include "dump/vocabulary.h"
#include "import/places.h"
#include "import/python_text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_TENSOR = 3 };

struct logged_number *logged_number(struct logged_compile *c, const char *source) {
    uint32_t id = intern(&c->arena, &c->attempt.sources, source, strlen(source) + 1);
    struct logged_number *number = VEC_AT(&c->arena, c->attempt.numbers, id);
    number->source = c->attempt.sources.keys.items[id].bytes;
    return number;
}

static const char *number_text(struct arena *arena, const cJSON *number) {
    int64_t whole = json_whole_number(number);
    return whole < 0 ? NULL : text_print(arena, "%" PRId64, whole);
}

static string_list number_texts(struct arena *arena, const cJSON *numbers) {
    string_list texts = {0};
    const cJSON *each;
    cJSON_ArrayForEach(each, numbers) {
        VEC_PUSH(arena, texts, number_text(arena, each));
    }
    return texts;
}

static const char *tensor_id(struct arena *arena, const cJSON *fields, const cJSON *id) {
    return text_print(arena, "%" PRId64 " %" PRId64,
                      json_whole_number(json_member_of(fields, "describer_id")),
                      json_whole_number(id));
}

static struct logged_tensor *tensor_with(struct logged_compile *c, const char *id) {
    uint32_t index = intern(&c->arena, &c->attempt.tensor_ids, id, strlen(id));
    return VEC_AT(&c->arena, c->attempt.tensors, index);
}

static void take_tensor(struct logged_compile *c, const cJSON *fields) {
    struct arena *arena = &c->arena;
    const cJSON *offset = json_member_of(fields, "storage_offset"), *each;
    struct logged_tensor tensor = {number_texts(arena, json_member_of(fields, "size")),
                                   number_texts(arena, json_member_of(fields, "stride")),
                                   .offset = offset ? number_text(arena, offset) : "0"};
    if ((each = json_member_of(fields, "base")))
        VEC_PUSH(arena, tensor.parts, (struct named_text){"_base", tensor_id(arena, fields, each)});
    const cJSON *inner = json_member_of(fields, "attrs");
    cJSON_ArrayForEach(each, inner) {
        if (each->string)
            VEC_PUSH(arena, tensor.parts,
                     (struct named_text){arena_string(arena, each->string),
                                         tensor_id(arena, fields, each)});
    }
    *tensor_with(c, tensor_id(arena, fields, json_member_of(fields, "id"))) = tensor;
}

static void name_tensor(struct logged_compile *c, const char *source, const char *id, int depth) {
    struct arena *arena = &c->arena;
    struct logged_tensor tensor = *tensor_with(c, id);
    for (uint32_t i = 0; i < tensor.sizes.count; i++)
        logged_number(c, text_print(arena, "%s.size()[%u]", source, i))->value =
            tensor.sizes.items[i];
    for (uint32_t i = 0; i < tensor.strides.count; i++)
        logged_number(c, text_print(arena, "%s.stride()[%u]", source, i))->value =
            tensor.strides.items[i];
    logged_number(c, text_print(arena, "%s.storage_offset()", source))->value = tensor.offset;
    for (uint32_t i = 0; depth < DEEPEST_TENSOR && i < tensor.parts.count; i++)
        name_tensor(c, text_print(arena, "%s.%s", source, tensor.parts.items[i].source),
                    tensor.parts.items[i].text, depth + 1);
}

/* One reason may come as it is, and several as a JSON list. */
static void take_rejections(struct logged_compile *c, const char *payload) {
    cJSON *list = payload ? cJSON_Parse(payload) : NULL;
    if (payload && *payload != '[')
        VEC_PUSH(&c->arena, c->rejections, arena_string(&c->arena, payload));
    const cJSON *each;
    cJSON_ArrayForEach(each, list) {
        if (cJSON_IsString(each))
            VEC_PUSH(&c->arena, c->rejections, arena_string(&c->arena, each->valuestring));
    }
    cJSON_Delete(list);
}

static void take_cache_lookup(struct logged_compile *c, struct log *log) {
    struct cache_lookup lookup = {
        starts_with(log->kind, "fx_graph") ? "fx_graph" : "aot_autograd",
        text_before(&c->arena, text_after(log_payload(log), "\"key\": \""), "\""),
        ends_with(log->kind, "_hit")};
    if (lookup.key)
        VEC_PUSH(&c->arena, c->attempt.caches, lookup);
}

static double seconds_in(const cJSON *fields, const char *key) {
    const double most = 1e11;
    double seconds = cJSON_GetNumberValue(json_member_of(fields, key)) / 1e6;
    return seconds > 0 && seconds < most ? seconds : 0;
}

static int limit_in(const cJSON *settings, const char *key) {
    int64_t limit = json_whole_number(json_member_of(settings, key));
    return limit > 0 && limit < INT32_MAX ? (int)limit : 0;
}

static void take_ending(struct logged_compile *c, const cJSON *fields) {
    c->has_ended = true;
    c->start = seconds_in(fields, "start_time_us");
    c->seconds = seconds_in(fields, "duration_us");
    if (json_text_of(fields, "fail_type"))
        c->failure = text_print(
            &c->arena, "%s: %s", json_text_of(fields, "fail_type"),
            json_text_of(fields, "fail_reason") ? json_text_of(fields, "fail_reason") : "");
    cJSON *settings = cJSON_Parse(json_text_of(fields, "dynamo_config"));
    c->dynamism = !settings                                                             ? NULL
                  : cJSON_IsFalse(json_member_of(settings, "assume_static_by_default")) ? "dynamic"
                  : cJSON_IsFalse(json_member_of(settings, "automatic_dynamic_shapes"))
                      ? "static"
                      : "automatic";
    c->limit = limit_in(settings, "recompile_limit");
    c->accumulated_limit = limit_in(settings, "accumulated_recompile_limit");
    cJSON_Delete(settings);
}

static void take_fields(struct logged_compile *c, const struct log *log, const string_list *files) {
    struct arena *arena = &c->arena;
    const cJSON *fields = log->fields, *stack = json_member_of(fields, "stack"), *each;
    const char *source = json_text_of(fields, "source");
    if (same_text(log->kind, "dynamo_start")) {
        c->has_start = true;
        cJSON_ArrayForEach(each, stack) {
            VEC_PUSH(arena, c->stack, frame_of_record(arena, files, each));
        }
    } else if (same_text(log->kind, "describe_tensor")) {
        take_tensor(c, fields);
    } else if (source && same_text(log->kind, "describe_source")) {
        name_tensor(c, source, tensor_id(arena, fields, json_member_of(fields, "id")), 0);
    } else if (source && same_text(log->kind, "create_symbol")) {
        struct logged_number *number = logged_number(c, source);
        number->symbol = arena_string(arena, json_text_of(fields, "symbol"));
        number->value = arena_string(arena, json_text_of(fields, "val"));
    } else if (is_among(log->kind, "compilation_metrics bwd_compilation_metrics")) {
        take_ending(c, fields);
    }
}

void gather(struct logged_compile *c, struct log *log, const string_list *files) {
    struct logged_attempt *attempt = &c->attempt;
    int64_t number = json_whole_number(json_member_of(log->header, "attempt"));
    if (number > attempt->number)
        *attempt = (struct logged_attempt){.number = number};
    if (c->rank < 0)
        c->rank = json_whole_number(json_member_of(log->header, "rank"));
    const char *kind = log->kind;
    const char **text = same_text(kind, "dynamo_output_graph")         ? &attempt->graph
                        : same_text(kind, "dynamo_cpp_guards_str")     ? &attempt->guards
                        : same_text(kind, "dynamo_graph_break_reason") ? &c->graph_break
                        : is_among(kind, "inductor_post_grad_graph after_post_grad_graph")
                            ? &attempt->lowered_graph
                            : NULL;
    if (text)
        *text = arena_string(&c->arena, log_payload(log));
    else if (same_text(kind, "inductor_output_code"))
        VEC_PUSH(&c->arena, attempt->modules,
                 (struct logged_module){arena_string(&c->arena, log_payload(log)),
                                        attempt->lowered_graph});
    else if (same_text(kind, "recompile_reasons"))
        take_rejections(c, log_payload(log));
    else if (is_among(kind, "fx_graph_cache_hit fx_graph_cache_miss aotautograd_cache_hit "
                            "aotautograd_cache_miss"))
        take_cache_lookup(c, log);
    else
        take_fields(c, log, files);
}
