#include "bug_report/evidence.h"

#include "record/dump_file.h"
#include "record/json_reader.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PROGRAM_VERSION = 1, MAX_NODES = 10000000 };

bool member_is(const cJSON *object, const char *key, const char *text) {
    const char *found = member_text(object, key);
    return found && strcmp(found, text) == 0;
}

int64_t whole_number(const cJSON *value) {
    double number = cJSON_IsNumber(value) ? value->valuedouble : -1;
    return number >= 0 && number <= 1e15 && number == floor(number) ? (int64_t)number : -1;
}

int64_t node_number(const cJSON *value) {
    int64_t number = whole_number(value);
    return number < MAX_NODES ? number : -1;
}

static cJSON *take_object(struct json_reader *json, const char *key) {
    const cJSON *value = json_read(json, key);
    if (!value || !json_expect_object(json, value))
        return NULL;
    cJSON *taken = json->piece;
    json->piece = NULL;
    return taken;
}

static void read_optional_fields(struct json_reader *json, struct evidence *evidence) {
    evidence->failure = take_object(json, "failure");
    evidence->program = take_object(json, "program");
    if (evidence->program && whole_number(member(evidence->program, "version")) != PROGRAM_VERSION)
        json_fail(json, "version", "tv-check %s reads only version %d; use a newer tv-check",
                  tv_version(), PROGRAM_VERSION);
    if (!json_read(json, "question"))
        return;
    const struct json_member *question = json_find(json, "question");
    evidence->question = tv_graph_parse(question->start, (size_t)(question->end - question->start));
    if (tv_graph_status(evidence->question) != TV_OK)
        json_fail(json, NULL, "%s", tv_graph_error(evidence->question));
}

bool evidence_read(struct arena *arena, const char *path, struct evidence *evidence) {
    *evidence = (struct evidence){0};
    struct dump_text text;
    struct json_reader json = {0};
    const char *error = text.error;
    if (dump_file_read(path, &text) == TV_OK) {
        evidence->graph = tv_graph_parse(text.utf8, text.size);
        error = tv_graph_error(evidence->graph);
    }
    if (!error && json_open(&json, arena, text.utf8, text.size))
        read_optional_fields(&json, evidence);
    if (json.failed)
        error = json.error;
    if (error)
        snprintf(evidence->error, sizeof evidence->error, "%s", error);
    json_close(&json);
    free(text.buffer);
    return !error;
}

void evidence_destroy(struct evidence *evidence) {
    tv_graph_destroy(evidence->graph);
    tv_graph_destroy(evidence->question);
    cJSON_Delete(evidence->failure);
    cJSON_Delete(evidence->program);
}

/* Takes over `json`, which is NULL if memory ran out. */
static void append_value(struct text *out, const char *lead, char *json) {
    if (!json)
        arena_fail(out->arena);
    size_t length = strlen(json);
    text_append(out, lead);
    text_append_bytes(out, json, length - (json[length - 1] == '\n'));
    free(json);
}

void evidence_write(struct text *out, const struct evidence *evidence) {
    append_value(out, "", tv_graph_dump(evidence->graph));
    text_truncate(out, out->length - 1); /* the closing brace */
    if (evidence->failure)
        append_value(out, ",\n \"failure\": ", cJSON_PrintUnformatted(evidence->failure));
    if (evidence->question)
        append_value(out, ",\n \"question\": ", tv_graph_dump(evidence->question));
    if (evidence->program)
        append_value(out, ",\n \"program\": ", cJSON_PrintUnformatted(evidence->program));
    text_append(out, "}\n");
}
