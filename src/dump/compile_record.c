#include "dump/compile_record.h"

#include <math.h>
#include <string.h>

enum { COMPILE_VERSION = 1, MAX_DIGITS = 100 };

struct reader {
    struct arena *arena;
    struct json_reader *json;
    tv_graph *graph;
};

static const char *copy_string(struct reader *r, const cJSON *object, const char *key) {
    return arena_string(r->arena, json_string(r->json, object, key));
}

static const char *copy_required(struct reader *r, const cJSON *object, const char *key) {
    const char *string = json_required_string(r->json, object, key);
    return arena_string(r->arena, string ? string : "");
}

/* Calls `visit` for each element of a list of objects, with the place set for messages. */
static void each_object(struct reader *r, const cJSON *object, const char *key,
                        void (*visit)(struct reader *, const cJSON *, void *), void *into) {
    const char *outer_list = r->json->list;
    long outer_index = r->json->inner, index = 0;
    const cJSON *list = json_array(r->json, object, key), *element;
    cJSON_ArrayForEach(element, list) {
        r->json->list = key;
        r->json->inner = index++;
        if (r->json->failed || !json_expect_object(r->json, element))
            break;
        visit(r, element, into);
    }
    r->json->list = outer_list;
    r->json->inner = outer_index;
}

static const cJSON *object_field(struct reader *r, const cJSON *object, const char *key) {
    const cJSON *field = json_field(object, key);
    if (field && !cJSON_IsObject(field))
        json_fail(r->json, key, "expected an object");
    return field && !r->json->failed && json_expect_object(r->json, field) ? field : NULL;
}

static double read_seconds(struct reader *r, const cJSON *object, const char *key) {
    const double most = 1e12;
    const cJSON *field = json_field(object, key);
    if (field && !(cJSON_IsNumber(field) && field->valuedouble >= 0 && field->valuedouble < most))
        json_fail(r->json, key, "expected a number of seconds");
    return field && !r->json->failed ? field->valuedouble : 0;
}

static void read_value(struct reader *r, const cJSON *entry, void *list) {
    struct integer_store *integers = &r->graph->terms.integers;
    struct named_value read = {copy_required(r, entry, "source"), value_int(int_small(0))};
    const cJSON *field = json_field(entry, "value");
    const char *text = cJSON_IsString(field) ? field->valuestring : "";
    const char *digits = text + (*text == '-');
    size_t length = strspn(digits, "0123456789");
    double non_finite;
    if (cJSON_IsNumber(field)) {
        double number = field->valuedouble;
        bool whole = number == floor(number) && fabs(number) <= ldexp(1, DOUBLE_BITS);
        read.value = whole ? value_int(int_small((int64_t)number)) : value_float(number);
    } else if (length && length <= MAX_DIGITS && !digits[length]) {
        read.value = value_int(int_parse(integers, text, 10));
    } else if (json_spells_non_finite(text, &non_finite)) {
        read.value = value_float(non_finite);
    } else {
        json_fail(r->json, "value", "expected a number");
    }
    VEC_PUSH(r->arena, *(value_list *)list, read);
}

static tv_frame read_frame(struct reader *r, const cJSON *object, const char *key) {
    const cJSON *frame = object_field(r, object, key);
    if (!frame)
        return (tv_frame){0};
    return (tv_frame){copy_string(r, frame, "file"), json_count(r->json, frame, "line"),
                      copy_string(r, frame, "function"), copy_string(r, frame, "code")};
}

static void read_other_guard(struct reader *r, const cJSON *entry, void *lookup) {
    struct other_guard guard = {.text = copy_required(r, entry, "guard")};
    guard.source = copy_string(r, entry, "source");
    guard.value = copy_string(r, entry, "value");
    guard.about = copy_string(r, entry, "about");
    guard.lifted = json_flag(r->json, entry, "lifted");
    guard.frame = read_frame(r, entry, "frame");
    VEC_PUSH(r->arena, ((struct lookup *)lookup)->other_guards, guard);
}

static void read_lookup(struct reader *r, const cJSON *entry, void *call) {
    struct lookup lookup = {.graph = copy_required(r, entry, "graph")};
    each_object(r, entry, "other_guards", read_other_guard, &lookup);
    VEC_PUSH(r->arena, ((struct failed_call *)call)->lookups, lookup);
}

static void read_failed_call(struct reader *r, const cJSON *object, struct failed_call *call) {
    each_object(r, object, "lookups", read_lookup, call);
    each_object(r, object, "call", read_value, &call->values);
}

static void read_setting(struct reader *r, const cJSON *entry, void *list) {
    const char *source = copy_required(r, entry, "source");
    VEC_PUSH(r->arena, *(text_list *)list,
             (struct named_text){source, copy_required(r, entry, "value")});
}

static void read_mark(struct reader *r, const cJSON *entry, void *list) {
    const char *source = copy_required(r, entry, "source");
    VEC_PUSH(r->arena, *(text_list *)list,
             (struct named_text){source, copy_required(r, entry, "by")});
}

static void read_cache(struct reader *r, const cJSON *entry, void *record) {
    struct cache_lookup lookup = {.cache = copy_required(r, entry, "cache")};
    lookup.key = copy_required(r, entry, "key");
    lookup.hit = json_flag(r->json, entry, "hit");
    VEC_PUSH(r->arena, ((struct compile_record *)record)->caches, lookup);
}

static void check_constants(struct reader *r, const value_list *constants) {
    for (uint32_t i = 0; i < constants->count && !r->json->failed; i++) {
        struct named_value constant = constants->items[i];
        if (names_find(&r->graph->names, constant.source))
            continue;
        if (!is_usable_name(constant.source))
            json_fail(r->json, "constants", "\"%.100s\" cannot be used as a name", constant.source);
        if (constant.value.kind != VALUE_INT)
            json_fail(r->json, "constants", "%.200s is an int, and this value is not",
                      constant.source);
    }
}

static void read_context(struct reader *r, const cJSON *object, struct compile_record *c) {
    const char *called_by = json_string(r->json, object, "called_by");
    if (called_by && strcmp(called_by, "program") != 0)
        c->called_by = strcmp(called_by, "graph") == 0 ? CALLED_BY_GRAPH : CALLED_BY_LIBRARY;
    c->title = copy_string(r, object, "title");
    c->caller = read_frame(r, object, "caller");
    const cJSON *graph_break = object_field(r, object, "break");
    if (graph_break) {
        c->break_reason = copy_required(r, graph_break, "reason");
        c->break_frame = read_frame(r, graph_break, "frame");
    }
}

static void read_fields(struct reader *r, const cJSON *object, struct compile_record *c) {
    if (json_count(r->json, object, "version") > COMPILE_VERSION)
        json_fail(r->json, "version", "this tv-check reads up to %d; use a newer one",
                  COMPILE_VERSION);
    c->is_present = true;
    c->process = copy_string(r, object, "process");
    c->code = copy_string(r, object, "code");
    c->dynamism = copy_string(r, object, "dynamism");
    c->fingerprint = copy_string(r, object, "fingerprint");
    c->operations = copy_string(r, object, "operations");
    c->rank = json_count(r->json, object, "rank");
    c->is_timed = json_field(object, "seconds") != NULL;
    c->start = read_seconds(r, object, "start");
    c->seconds = read_seconds(r, object, "seconds");
    c->is_backward = json_flag(r->json, object, "backward");
    read_context(r, object, c);
    each_object(r, object, "settings", read_setting, &c->settings);
    each_object(r, object, "marks", read_mark, &c->marks);
    each_object(r, object, "caches", read_cache, c);
    read_failed_call(r, object, &c->failed_call);
    const cJSON *refused = object_field(r, object, "refused");
    if (refused) {
        c->limit = copy_required(r, refused, "limit");
        c->limit_value = json_count(r->json, refused, "value");
        read_failed_call(r, refused, &c->refused);
    }
    each_object(r, object, "constants", read_value, &c->constants);
    check_constants(r, &c->constants);
}

struct compile_record compile_record_read(struct arena *arena, struct json_reader *json,
                                          tv_graph *graph) {
    struct compile_record record = {0};
    const cJSON *fields = json_read(json, "compile");
    if (fields && json_expect_object(json, fields))
        read_fields(&(struct reader){arena, json, graph}, fields, &record);
    return record;
}
