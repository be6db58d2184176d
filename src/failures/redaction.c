#include "failures/redaction.h"

#include "base/text.h"
#include "dump/claims.h"
#include "dump/source.h"
#include "dump/vocabulary.h"

#include <string.h>

const char *redact_name(struct redaction *redaction, enum name_kind kind, const char *name) {
    static const char *const around[NAME_KIND_COUNT][2] = {
        [NAME_SOURCE] = {"L['arg", "']"},
        [NAME_SYMBOL] = {"sym", ""},
        [NAME_FILE] = {"file", ""},
        [NAME_FUNCTION] = {"function", ""},
        [NAME_UNKNOWN_FUNCTION] = {"opaque", ""},
    };
    if (!redaction || !name)
        return name;
    size_t length = strlen(kind == NAME_SOURCE ? source_parse(redaction->arena, name).owner : name);
    struct text text = {.arena = redaction->arena};
    text_format(&text, "%s%u%s%s", around[kind][0],
                intern(redaction->arena, &redaction->names[kind], name, length), around[kind][1],
                name + length);
    return text_string(&text);
}

static const char *part_of(struct arena *arena, const char *start, size_t length) {
    struct text text = {.arena = arena};
    text_append_bytes(&text, start, length);
    return text_string(&text);
}

const char *redact_node(struct redaction *redaction, const char *node) {
    static const char lead[] = "= call_function[target=";
    if (!redaction || !node)
        return node;
    const char *target = strstr(node, lead);
    if (target)
        target =
            part_of(redaction->arena, target + strlen(lead), strcspn(target + strlen(lead), "]"));
    struct text text = {.arena = redaction->arena};
    if (is_pure_function(target))
        text_format(&text, "%%node %s%s]", lead, target);
    return text.length ? text_string(&text) : "%node";
}

const char *redact_producer(struct redaction *redaction, const char *producer) {
    static const char lead[] = "torch ";
    if (!redaction || !producer)
        return producer;
    if (strncmp(producer, lead, strlen(lead)) != 0)
        return "redacted";
    return part_of(redaction->arena, producer,
                   strlen(lead) + strspn(producer + strlen(lead), "0123456789."));
}

static const char *kept_if(struct redaction *redaction, bool is_known, const char *word) {
    if (!redaction || !word || is_known)
        return word;
    intern(redaction->arena, &redaction->unknown_labels, word, strlen(word) + 1);
    return NULL;
}

const char *redact_stage(struct redaction *redaction, const char *stage) {
    return kept_if(redaction, stage_named(stage) != STAGE_UNKNOWN, stage);
}

const char *redact_claim_kind(struct redaction *redaction, const char *kind) {
    return kept_if(redaction, is_claim_kind(kind), kind);
}

const char *redact_failure_kind(struct redaction *redaction, const char *kind) {
    return kept_if(redaction, failure_kind_named(kind) != FAILURE_UNKNOWN, kind);
}
