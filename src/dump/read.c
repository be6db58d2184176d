#include "dump/read.h"

#include "base/clock.h"
#include "dump/code.h"
#include "dump/format.h"
#include "dump/observation.h"
#include "dump/recognise.h"
#include "dump/stack.h"
#include "json/file.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct loader {
    struct arena arena;
    jmp_buf escape;
    struct json_reader json;
    tv_graph *graph;
    const struct section_reader *sections;
    tv_role role;
    frame_list frames;
    id_list given;
};

static const char *const required_keys[] = {"format", "version", "inputs", "steps", "guards"};
static const char *const optional_keys[] = {
    "requires",   "producer",       "graph", "defs",     "assume",    "asserts",      "skipped",
    "incomplete", "dropped_guards", "gaps",  "premises", "unchecked", COMPARISON_KEY, CODE_KEY};

/* Gives an error of the recorder's its place in the dump. */
static bool recorded(struct loader *l, const char *field) {
    if (l->graph->status == TV_NO_MEMORY)
        arena_fail(&l->arena);
    if (l->graph->status != TV_OK)
        json_fail(&l->json, field, "%s", l->graph->error);
    return !l->json.failed;
}

static tv_expr parse_text(struct loader *l, const char *text, const char *field) {
    tv_expr expr = text ? tv_expr_parse(l->graph, text) : TERM_NONE;
    return recorded(l, field) ? expr : TERM_NONE;
}

static tv_expr read_expression(struct loader *l, const cJSON *object, const char *key) {
    return parse_text(l, json_required_string(&l->json, object, key), key);
}

/* cJSON has read 2^53 + 1 as 2^53, so only the text can tell them apart. */
static bool piece_mentions(const struct json_reader *json, const char *digits) {
    size_t length = strlen(digits);
    for (const char *at = json->piece_start; at + length <= json->piece_end; at++)
        if (memcmp(at, digits, length) == 0 && at[length] != '"')
            return true;
    return false;
}

static tv_expr read_number(struct loader *l, const cJSON *field, tv_type type) {
    double number = field->valuedouble, limit = ldexp(1, DOUBLE_BITS);
    if (type == TV_FLOAT || number != floor(number))
        return tv_expr_float(l->graph, number);
    if (fabs(number) < limit ||
        (fabs(number) == limit && !piece_mentions(&l->json, "9007199254740993")))
        return tv_expr_int(l->graph, (int64_t)number);
    return json_fail(&l->json, field->string,
                     "a JSON number cannot hold an integer beyond 2^53; write it as a string");
}

static tv_expr read_constant(struct loader *l, const cJSON *field, tv_type type) {
    if (cJSON_IsBool(field))
        return tv_expr_bool(l->graph, cJSON_IsTrue(field));
    if (cJSON_IsNumber(field))
        return read_number(l, field, type);
    const char *text = cJSON_IsString(field) ? field->valuestring : "";
    const char *digits = text + (*text == '-');
    double non_finite;
    if (json_spells_non_finite(text, &non_finite))
        return tv_expr_float(l->graph, non_finite);
    if (*digits && !digits[strspn(digits, "0123456789")])
        return parse_text(l, text, field->string);
    return json_fail(&l->json, field->string,
                     "expected a number, an integer in a string, \"inf\", \"-inf\" or \"nan\"");
}

static void read_input(void *loader, const cJSON *entry) {
    static const struct {
        const char *key, *unbounded;
        tv_status (*set)(tv_graph *, tv_expr, tv_expr);
    } attributes[] = {{"hint", NULL, tv_input_set_hint},
                      {"min", "-inf", tv_input_set_min},
                      {"max", "inf", tv_input_set_max}};
    struct loader *l = loader;
    struct json_reader *json = &l->json;
    if (!json_expect_object(json, entry))
        return;
    const char *name = json_string(json, entry, "type");
    tv_type type = !name                        ? TV_INT
                   : strcmp(name, "float") == 0 ? TV_FLOAT
                   : strcmp(name, "bool") == 0  ? TV_BOOL
                                                : TV_INT;
    if (name && type == TV_INT && strcmp(name, "int") != 0)
        json_fail(json, "type", "expected \"int\", \"float\" or \"bool\"");
    const char *source = json_string(json, entry, "source");
    tv_expr input = tv_input_named(l->graph, source, json_string(json, entry, "symbol"), type);
    for (size_t i = 0; i < COUNT_OF(attributes) && recorded(l, NULL); i++) {
        const cJSON *field = json_field(entry, attributes[i].key);
        bool no_bound = type != TV_FLOAT && attributes[i].unbounded && cJSON_IsString(field) &&
                        strcmp(field->valuestring, attributes[i].unbounded) == 0;
        if (field && !no_bound)
            attributes[i].set(l->graph, input, read_constant(l, field, type));
        recorded(l, attributes[i].key);
    }
}

static void read_definition(void *loader, const cJSON *entry) {
    struct loader *l = loader;
    if (!json_expect_object(&l->json, entry))
        return;
    const char *name = json_required_string(&l->json, entry, "name");
    tv_graph_define(l->graph, name, read_expression(l, entry, "expr"));
    recorded(l, "name");
}

static tv_expr read_condition_expression(struct loader *l, const cJSON *entry) {
    if (cJSON_IsString(entry))
        return parse_text(l, entry->valuestring, NULL);
    if (!cJSON_IsObject(entry))
        return json_fail(&l->json, NULL, "expected a string, or an object with \"expr\"");
    return json_expect_object(&l->json, entry) ? read_expression(l, entry, "expr") : TERM_NONE;
}

static void read_condition(void *loader, const cJSON *entry) {
    struct loader *l = loader;
    tv_condition condition = {.expr = read_condition_expression(l, entry)};
    condition.reason = json_string(&l->json, entry, "reason");
    condition.node = json_string(&l->json, entry, "node");
    condition.stack_depth = stack_read(&l->json, entry, &l->frames).depth;
    condition.stack = l->frames.items;
    bool is_for_steps_only = json_flag(&l->json, entry, "steps_only");
    tv_graph_condition(l->graph, l->role, &condition);
    if (recorded(l, NULL))
        l->graph->conditions.items[l->graph->conditions.count - 1].is_for_steps_only =
            is_for_steps_only;
}

static void read_step(void *loader, const cJSON *entry) {
    struct loader *l = loader;
    struct json_reader *json = &l->json;
    if (!json_expect_object(json, entry))
        return;
    tv_step step = {.expr = read_expression(l, entry, "expr")};
    step.compiled = read_expression(l, entry, "compiled");
    const cJSON *given = json_array(json, entry, "given"), *condition;
    l->given.count = 0;
    json->list = "given";
    cJSON_ArrayForEach(condition, given) {
        json->inner = l->given.count;
        VEC_PUSH(&l->arena, l->given, read_condition_expression(l, condition));
    }
    json->list = NULL;
    step.given = l->given.items;
    step.given_count = l->given.count;
    step.internal = given != NULL;
    step.check = json_flag(json, entry, "check");
    step.node = json_string(json, entry, "node");
    step.stage = json_string(json, entry, "stage");
    step.kind = json_string(json, entry, "kind");
    step.stack_depth = stack_read(&l->json, entry, &l->frames).depth;
    step.stack = l->frames.items;
    tv_graph_step(l->graph, &step);
    recorded(l, NULL);
}

static void read_skip(void *loader, const cJSON *entry) {
    struct loader *l = loader;
    if (!json_expect_object(&l->json, entry))
        return;
    int count = json_field(entry, "count") ? json_count(&l->json, entry, "count") : 1;
    tv_graph_skip(l->graph, json_required_string(&l->json, entry, "reason"), (size_t)count);
    recorded(l, NULL);
}

static void read_incomplete(void *loader, const cJSON *entry) {
    struct loader *l = loader;
    const char *part = cJSON_IsString(entry) ? entry->valuestring : "";
    if (strcmp(part, "steps") == 0 || strcmp(part, "guards") == 0)
        tv_graph_mark_incomplete(l->graph, *part == 's' ? TV_STEPS : TV_GUARDS);
    else
        json_fail(&l->json, NULL, "expected \"steps\" or \"guards\"");
}

static void read_gap(void *loader, const cJSON *entry) {
    struct loader *l = loader;
    if (!json_expect_object(&l->json, entry))
        return;
    const char *what = json_required_string(&l->json, entry, "what");
    graph_add_gap(l->graph, what, json_required_string(&l->json, entry, "why"));
    recorded(l, NULL);
}

static void read_sentence(struct loader *l, const cJSON *entry,
                          tv_status (*record)(tv_graph *, const char *)) {
    if (cJSON_IsString(entry))
        record(l->graph, entry->valuestring);
    else if (entry)
        json_fail(&l->json, NULL, "expected a string");
    recorded(l, NULL);
}

static void read_premise(void *loader, const cJSON *entry) {
    read_sentence(loader, entry, graph_add_premise);
}

static void read_feature(void *loader, const cJSON *entry) {
    if (cJSON_IsString(entry) && strcmp(entry->valuestring, COMPARISON_KEY) == 0)
        return;
    json_fail(&((struct loader *)loader)->json, NULL,
              "this dump needs \"%.60s\", which tv-check %s does not know; use a newer tv-check",
              cJSON_IsString(entry) ? entry->valuestring : "?", tv_version());
}

static bool is_listed(const char *key, const char *const *keys, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(key, keys[i]) == 0)
            return true;
    return false;
}

static bool is_known(const char *key) {
    return is_listed(key, required_keys, COUNT_OF(required_keys)) ||
           is_listed(key, optional_keys, COUNT_OF(optional_keys));
}

/* Whether two words have the same letters, but for case and one added, dropped or changed. */
static bool resembles(const char *a, const char *b) {
    int surplus[32] = {0}, difference = 0;
    for (; *a; a++)
        surplus[*a & 31]++;
    for (; *b; b++)
        surplus[*b & 31]--;
    for (size_t i = 0; i < COUNT_OF(surplus); i++)
        difference += abs(surplus[i]);
    return difference <= 2;
}

static void require(struct json_reader *json, const char *key) {
    const struct json_member *member = json_find(json, key);
    json->member = NULL;
    if (member && *member->start != 'n')
        return;
    for (uint32_t i = 0; i < json->members.count; i++) {
        const char *other = json->members.items[i].key;
        if (!is_known(other) && resembles(key, other))
            json_fail(json, key, "this field is required; is \"%s\" a misspelling of it?", other);
    }
    json_fail(json, key, "this field is required");
}

static void read_header(struct loader *l) {
    struct json_reader *json = &l->json;
    require(json, "format");
    const char *format = cJSON_GetStringValue(json_read(json, "format"));
    if (!format || strcmp(format, DUMP_FORMAT) != 0)
        json_fail(json, NULL, "expected \"%s\"; this file is not a dump", DUMP_FORMAT);
    require(json, "version");
    double version = cJSON_GetNumberValue(json_read(json, "version"));
    if (version > DUMP_VERSION)
        json_fail(json, NULL,
                  "this dump has version %g, and tv-check %s reads up to %d; use a "
                  "newer tv-check",
                  version, tv_version(), DUMP_VERSION);
    else if (version != DUMP_VERSION)
        json_fail(json, NULL, "expected the number %d", DUMP_VERSION);
    json_each(json, "requires", read_feature, l);
    for (size_t i = 0; i < COUNT_OF(required_keys); i++)
        require(json, required_keys[i]);
}

static void read_description(struct loader *l) {
    struct json_reader *json = &l->json;
    const cJSON *producer = json_read(json, "producer");
    if (producer && !cJSON_IsString(producer))
        json_fail(json, NULL, "expected a string");
    tv_description description = {.producer =
                                      arena_string(&l->arena, cJSON_GetStringValue(producer))};
    const cJSON *graph = json_read(json, "graph");
    if (graph && json_expect_object(json, graph)) {
        description.name = json_string(json, graph, "name");
        description.id = json_string(json, graph, "id");
        description.file = json_string(json, graph, "file");
        description.line = json_count(json, graph, "line");
    }
    tv_graph_describe(l->graph, &description);
    recorded(l, NULL);
}

static void read_dump(struct loader *l) {
    struct json_reader *json = &l->json;
    read_header(l);
    read_description(l);
    json_each(json, "inputs", read_input, l);
    json_each(json, "defs", read_definition, l);
    for (l->role = 0; (int)l->role < ROLE_COUNT; l->role++)
        json_each(json, dump_role_key(l->role), read_condition, l);
    json_each(json, "steps", read_step, l);
    json_each(json, "skipped", read_skip, l);
    json_each(json, "incomplete", read_incomplete, l);
    json_each(json, "gaps", read_gap, l);
    json_each(json, "premises", read_premise, l);
    read_sentence(l, json_read(json, "unchecked"), graph_mark_unchecked);
    observation_read(json, l->graph);
    code_read(json, l->graph);
    if (l->sections && !json->failed)
        l->sections->read(json, l->graph, l->sections->context);
    json_skim_rest(json);
}

static tv_status load(struct loader *l, const char *dump, size_t size) {
    if (setjmp(l->escape))
        return TV_NO_MEMORY;
    l->arena.escape = &l->escape;
    if (json_open(&l->json, &l->arena, dump, size))
        read_dump(l);
    return l->json.failed ? TV_INVALID : TV_OK;
}

static tv_graph *parse(const char *dump, size_t size, const struct section_reader *sections) {
    struct loader loader = {.graph = tv_graph_create(), .sections = sections};
    if (!loader.graph)
        return NULL;
    tv_status status = load(&loader, dump, size);
    if (status != TV_OK) {
        loader.graph->status = TV_OK; /* the reader's message replaces the recorder's */
        graph_fail(loader.graph, status, "%s",
                   status == TV_INVALID ? loader.json.error : "out of memory");
    }
    json_close(&loader.json);
    arena_clear(&loader.arena);
    return loader.graph;
}

tv_graph *tv_graph_parse(const char *dump, size_t size) {
    return parse(dump, size, NULL);
}

tv_graph *dump_read_graph(const char *path, const struct section_reader *sections) {
    struct json_file file = {0};
    double start = clock_seconds();
    /* A log may be too large to read whole. */
    bool is_log = trace_log_is_in(path);
    tv_status status = is_log ? TV_INVALID : json_file_read(path, &file);
    if (is_log || (status == TV_OK && is_trace_log_text(file.utf8, file.size))) {
        status = TV_INVALID;
        snprintf(file.error, sizeof file.error,
                 "this is a TORCH_TRACE log; `tv-check import LOG -o FOLDER` makes dumps from it");
    }
    tv_graph *graph = status == TV_OK ? parse(file.utf8, file.size, sections) : tv_graph_create();
    if (graph && status != TV_OK)
        graph_fail(graph, status, "%s", file.error);
    if (graph)
        graph->load_seconds = clock_seconds() - start;
    free(file.buffer);
    return graph;
}

tv_graph *tv_graph_read(const char *path) {
    return dump_read_graph(path, NULL);
}
