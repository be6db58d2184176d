/* SARIF 2.1.0. */
#include "report/ci/verdicts.h"
#include "json/writer.h"

#include <ctype.h>
#include <string.h>

static const struct {
    const char *id, *text;
} rules[] = {
    {"claim", "The compiler's size arithmetic is wrong for an input that the guards accept."},
    {"kernel", "Generated code fails for an input that the guards accept."},
    {"comparison", "The compiled graph was run, and differed from eager."},
    {"conditions", "The graph's conditions reject the call that it was compiled for."},
    {"unknown", "The graph was neither proved nor refuted."},
    {"unchecked", "The graph was not checked."},
    {"skipped", "Some of the graph's claims were not checked."},
    {"layout", "A result has other strides than eager's."},
    {"warning", "The graph is proved, with a warning."},
    {"error", "The dump cannot be read."},
};

/* Braces would make a placeholder, and `[a](b)` a link. */
static void put_message(struct text *out, const char *key, const char *text) {
    struct text plain = {.arena = out->arena};
    for (; *text; text++) {
        text_append(&plain, *text == ']' && text[1] == '(' ? "\\" : "");
        text_append_bytes(&plain, text, 1);
        text_append_bytes(&plain, text, *text == '{' || *text == '}');
    }
    json_begin(out, key, '{');
    json_put_string(out, "text", text_string(&plain));
    json_end(out, '}');
}

static void put_location(struct text *out, struct ci_place place) {
    struct text uri = {.arena = out->arena};
    text_append(&uri, *place.file == '/' ? "file://" : "");
    for (const char *at = place.file; *at; at++)
        text_format(&uri, isalnum((unsigned char)*at) || strchr("/-._~", *at) ? "%c" : "%%%02X",
                    (unsigned char)*at);
    json_begin(out, "locations", '[');
    json_begin(out, NULL, '{');
    json_begin(out, "physicalLocation", '{');
    json_begin(out, "artifactLocation", '{');
    json_put_string(out, "uri", text_string(&uri));
    json_put_optional(out, "uriBaseId", *place.file == '/' ? NULL : "%SRCROOT%");
    json_end(out, '}');
    if (place.line) {
        json_begin(out, "region", '{');
        json_put_integer(out, "startLine", place.line);
        json_end(out, '}');
    }
    text_append(out, "}}]");
}

/* `id` may be NULL. The caller ends the object. */
static void begin_result(struct text *out, const char *rule, const char *level, const char *message,
                         struct ci_place place, const char *id) {
    json_new_line(out, 2);
    json_begin(out, NULL, '{');
    json_put_string(out, "ruleId", rule);
    json_put_string(out, "level", level);
    put_message(out, "message", message);
    put_location(out, place);
    if (!id)
        return;
    json_begin(out, "partialFingerprints", '{');
    json_put_string(out, "tvCheckFinding/v1", id);
    json_end(out, '}');
}

static void put_results(struct text *out, const struct ci_verdict *verdict) {
    if (verdict->rule) {
        begin_result(out, verdict->rule, verdict->level == CI_FAILS ? "error" : "warning",
                     verdict->report, verdict->place, verdict->finding.id);
        json_end(out, '}');
    }
    for (uint32_t i = 0; !verdict->rule && i < verdict->warnings.count; i++) {
        begin_result(out, "warning", "warning", verdict->warnings.items[i], verdict->place, NULL);
        json_end(out, '}');
    }
    for (uint32_t i = 0; i < verdict->accepted.count; i++) {
        const struct ci_finding *finding = &verdict->accepted.items[i];
        begin_result(out, finding->evidence, "note", finding->what,
                     finding->place.file ? finding->place : verdict->place, finding->id);
        json_begin(out, "suppressions", '[');
        json_begin(out, NULL, '{');
        json_put_string(out, "kind", "external");
        json_put_optional(out, "justification", finding->reason);
        text_append(out, "}]}");
    }
}

void write_sarif(struct page *page, const void *subject) {
    const struct ci_run *run = subject;
    struct text *out = &page->text;
    text_append(out, "{\"version\": \"2.1.0\", \"$schema\": "
                     "\"https://json.schemastore.org/sarif-2.1.0.json\",\n"
                     " \"runs\": [{\"tool\": {\"driver\": {\"name\": \"tv-check\"");
    json_put_string(out, "version", tv_version());
    json_begin(out, "rules", '[');
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        json_new_line(out, 2);
        json_begin(out, NULL, '{');
        json_put_string(out, "id", rules[i].id);
        put_message(out, "shortDescription", rules[i].text);
        json_end(out, '}');
    }
    text_append(out, "]}}");
    json_new_line(out, 1);
    json_begin(out, "results", '[');
    for (uint32_t i = 0; i < run->verdicts.count; i++)
        put_results(out, &run->verdicts.items[i]);
    text_append(out, "]}]}\n");
}
