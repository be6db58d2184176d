/* Reads a dump together with its `compile` field. */
#include "cache/compile.h"
#include "record/dump_file.h"
#include "record/json_reader.h"

#include <math.h>
#include <stdlib.h>

enum { COMPILE_VERSION = 1, MAX_DIGITS = 100 };

struct reader {
    struct arena *arena;
    struct json_reader json;
    struct compile *compile;
};

static const char *copy_string(struct reader *r, const cJSON *object, const char *key) {
    return arena_string(r->arena, json_string(&r->json, object, key));
}

static const char *copy_required(struct reader *r, const cJSON *object, const char *key) {
    const char *string = json_required_string(&r->json, object, key);
    return arena_string(r->arena, string ? string : "");
}

/* Calls `visit` for each element of a list of objects, with the place set for messages. */
static void each_object(struct reader *r, const cJSON *object, const char *key,
                        void (*visit)(struct reader *, const cJSON *, void *), void *into) {
    const char *outer_list = r->json.list;
    long outer_index = r->json.inner, index = 0;
    const cJSON *list = json_array(&r->json, object, key), *element;
    cJSON_ArrayForEach(element, list) {
        r->json.list = key;
        r->json.inner = index++;
        if (r->json.failed || !json_expect_object(&r->json, element))
            break;
        visit(r, element, into);
    }
    r->json.list = outer_list;
    r->json.inner = outer_index;
}

static const cJSON *object_field(struct reader *r, const cJSON *object, const char *key) {
    const cJSON *field = json_field(object, key);
    if (field && !cJSON_IsObject(field))
        json_fail(&r->json, key, "expected an object");
    return field && !r->json.failed && json_expect_object(&r->json, field) ? field : NULL;
}

static double read_seconds(struct reader *r, const cJSON *object, const char *key) {
    const double most = 1e12;
    const cJSON *field = json_field(object, key);
    if (field && !(cJSON_IsNumber(field) && field->valuedouble >= 0 && field->valuedouble < most))
        json_fail(&r->json, key, "expected a number of seconds");
    return field && !r->json.failed ? field->valuedouble : 0;
}

static void read_value(struct reader *r, const cJSON *entry, void *list) {
    struct integer_store *integers = &r->compile->graph->terms.integers;
    struct named_value read = {copy_required(r, entry, "source"), value_int(int_small(0))};
    const cJSON *field = json_field(entry, "value");
    const char *text = cJSON_IsString(field) ? field->valuestring : "";
    const char *digits = text + (*text == '-');
    size_t length = strspn(digits, "0123456789");
    if (cJSON_IsNumber(field)) {
        double number = field->valuedouble;
        bool whole = number == floor(number) && fabs(number) <= ldexp(1, DOUBLE_BITS);
        read.value = whole ? value_int(int_small((int64_t)number)) : value_float(number);
    } else if (length && length <= MAX_DIGITS && !digits[length]) {
        read.value = value_int(int_parse(integers, text, 10));
    } else if (strcmp(digits, "inf") == 0 || strcmp(text, "nan") == 0) {
        read.value = value_float(strtod(text, NULL));
    } else {
        json_fail(&r->json, "value", "expected a number");
    }
    VEC_PUSH(r->arena, *(value_list *)list, read);
}

static void read_other_guard(struct reader *r, const cJSON *entry, void *lookup) {
    struct other_guard guard = {.text = copy_required(r, entry, "guard")};
    guard.source = copy_string(r, entry, "source");
    guard.value = copy_string(r, entry, "value");
    guard.about = copy_string(r, entry, "about");
    guard.lifted = json_flag(&r->json, entry, "lifted");
    const cJSON *frame = object_field(r, entry, "frame");
    if (frame)
        guard.frame = (tv_frame){copy_string(r, frame, "file"), json_count(&r->json, frame, "line"),
                                 copy_string(r, frame, "function"), copy_string(r, frame, "code")};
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

static void read_cache(struct reader *r, const cJSON *entry, void *compile) {
    struct cache_lookup lookup = {.cache = copy_required(r, entry, "cache")};
    lookup.key = copy_required(r, entry, "key");
    lookup.hit = json_flag(&r->json, entry, "hit");
    VEC_PUSH(r->arena, ((struct compile *)compile)->caches, lookup);
}

/* A specialised integer becomes an input with a guard, like a static size. */
static void add_constants(struct reader *r, const value_list *constants) {
    tv_graph *graph = r->compile->graph;
    for (uint32_t i = 0; i < constants->count && !r->json.failed; i++) {
        struct named_value constant = constants->items[i];
        if (names_find(&graph->names, constant.source))
            continue;
        tv_expr input = tv_input_named(graph, constant.source, NULL, TV_INT);
        tv_expr value = term_constant(&graph->terms, constant.value);
        tv_input_set_hint(graph, input, value);
        tv_condition guard = {.expr = tv_expr_binary(graph, input, "==", value)};
        if (tv_graph_condition(graph, TV_GUARD, &guard) != TV_OK)
            json_fail(&r->json, "constants", "%s", tv_graph_error(graph));
    }
}

static void read_fields(struct reader *r, const cJSON *object) {
    struct compile *c = r->compile;
    if (json_count(&r->json, object, "version") > COMPILE_VERSION)
        json_fail(&r->json, "version", "this tv-check reads up to %d; use a newer one",
                  COMPILE_VERSION);
    c->recorded = true;
    c->process = copy_string(r, object, "process");
    c->code = copy_string(r, object, "code");
    c->dynamism = copy_string(r, object, "dynamism");
    c->fingerprint = copy_string(r, object, "fingerprint");
    c->operations = copy_string(r, object, "operations");
    c->rank = json_count(&r->json, object, "rank");
    c->is_timed = json_field(object, "seconds") != NULL;
    c->start = read_seconds(r, object, "start");
    c->seconds = read_seconds(r, object, "seconds");
    c->is_backward |= json_flag(&r->json, object, "backward");
    each_object(r, object, "settings", read_setting, &c->settings);
    each_object(r, object, "marks", read_mark, &c->marks);
    each_object(r, object, "caches", read_cache, c);
    read_failed_call(r, object, &c->failed_call);
    const cJSON *refused = object_field(r, object, "refused");
    if (refused) {
        c->limit = copy_required(r, refused, "limit");
        c->limit_value = json_count(&r->json, refused, "value");
        read_failed_call(r, refused, &c->refused);
    }
    value_list constants = {0};
    each_object(r, object, "constants", read_value, &constants);
    add_constants(r, &constants);
}

/* Returns the error, if any. */
static const char *read_text(struct arena *arena, struct compile *c, const struct dump_text *text) {
    tv_graph *graph = c->graph = tv_graph_parse(text->utf8, text->size);
    if (tv_graph_status(graph) != TV_OK)
        return arena_string(arena, tv_graph_error(graph));
    graph->arena.escape = arena->escape; /* the analysis adds terms outside the recorder's API */
    const char *id = graph->description.id, *slash = strrchr(c->path, '/');
    c->label = id ? id : slash ? slash + 1 : c->path;
    c->is_backward = id && same_text(strrchr(id, '/'), "/backward");
    uint32_t own_conditions = graph->conditions.count;
    struct arena scratch = {.escape = arena->escape};
    struct reader r = {.arena = arena, .compile = c};
    json_open(&r.json, &scratch, text->utf8, text->size);
    c->never_ran = (graph->incomplete & TV_GUARDS) || json_find(&r.json, "failure");
    const cJSON *fields = json_read(&r.json, "compile");
    if (fields && json_expect_object(&r.json, fields))
        read_fields(&r, fields);
    json_close(&r.json);
    arena_clear(&scratch);
    if (r.json.failed)
        return arena_string(arena, r.json.error);
    compile_index(arena, c, own_conditions);
    return NULL;
}

struct compile *compile_read(struct arena *arena, const char *path, const char **error) {
    struct compile *compile = arena_alloc(arena, sizeof *compile);
    compile->path = path;
    struct dump_text text;
    *error = dump_file_read(path, &text) == TV_OK ? read_text(arena, compile, &text)
                                                  : arena_string(arena, text.error);
    free(text.buffer);
    if (!*error)
        return compile;
    tv_graph_destroy(compile->graph);
    return NULL;
}
