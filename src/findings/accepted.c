#include "findings/accepted.h"

#include "base/file.h"
#include "json/stored_file.h"
#include "json/writer.h"

#include <stdlib.h>
#include <string.h>

#define ACCEPTED_FORMAT "tv-accepted"
enum { ACCEPTED_VERSION = 1 };

const char *accepted_path(struct arena *arena, const char *option) {
    const char *named = option ? option : getenv("TV_CHECK_ACCEPTED");
    if (named && *named)
        return same_text(named, "0") ? NULL : named;
    return file_here_or_above(arena, ACCEPTED_FILE);
}

static int by_id(const void *a, const void *b) {
    return strcmp(((const struct accepted_entry *)a)->id, ((const struct accepted_entry *)b)->id);
}

struct accepted_entry *accepted_find(const struct accepted *accepted, const char *id) {
    return id && accepted->entries.count
               ? bsearch(&(struct accepted_entry){.id = id}, accepted->entries.items,
                         accepted->entries.count, sizeof(struct accepted_entry), by_id)
               : NULL;
}

static void store(struct arena *arena, struct accepted_entry *entry, const char *key,
                  const char *json) {
    uint32_t at = 0;
    while (at < entry->fields.count && !same_text(entry->fields.items[at].key, key))
        at++;
    *VEC_AT(arena, entry->fields, at) = (struct stored_field){arena_string(arena, key), json};
}

void accepted_set(struct arena *arena, struct accepted_entry *entry, const char *key,
                  const char *text) {
    if (!text)
        return;
    struct text json = {.arena = arena};
    json_quote(&json, text);
    store(arena, entry, key, text_string(&json));
    const char **known = same_text(key, "what")     ? &entry->what
                         : same_text(key, "file")   ? &entry->file
                         : same_text(key, "graph")  ? &entry->graph
                         : same_text(key, "reason") ? &entry->reason
                                                    : NULL;
    if (known)
        *known = arena_string(arena, text);
}

static struct accepted_entry *append(struct arena *arena, struct accepted *accepted,
                                     const char *id) {
    VEC_PUSH(arena, accepted->entries, (struct accepted_entry){.id = arena_string(arena, id)});
    struct accepted_entry *entry = &accepted->entries.items[accepted->entries.count - 1];
    accepted_set(arena, entry, "id", id);
    return entry;
}

static void sort(struct accepted *accepted) {
    if (accepted->entries.count)
        qsort(accepted->entries.items, accepted->entries.count, sizeof(struct accepted_entry),
              by_id);
}

struct accepted_entry *accepted_add(struct arena *arena, struct accepted *accepted,
                                    const char *id) {
    struct accepted_entry *place = append(arena, accepted, id), added = *place;
    for (; place > accepted->entries.items && by_id(place - 1, &added) > 0; place--)
        *place = place[-1];
    *place = added;
    return place;
}

struct reading {
    struct arena *arena;
    struct accepted *accepted;
    struct json_reader *json;
};

static void read_entry(void *context, const cJSON *object) {
    const struct reading *r = context;
    const char *id =
        json_expect_object(r->json, object) ? json_required_string(r->json, object, "id") : NULL;
    if (!id)
        return;
    struct accepted_entry *entry = append(r->arena, r->accepted, id);
    for (const cJSON *field = object->child; field; field = field->next) {
        struct text json = {.arena = r->arena};
        json_put_tree(&json, NULL, field);
        store(r->arena, entry, field->string, text_string(&json));
        accepted_set(r->arena, entry, field->string, cJSON_GetStringValue(field));
    }
}

static void read_members(struct json_reader *json, void *context) {
    struct reading *r = context;
    r->json = json;
    json->member = NULL;
    if (!json_find(json, "findings"))
        json_fail(json, "findings", "this field is required");
    json_each(json, "findings", read_entry, r);
    for (uint32_t i = 0; i < json->members.count; i++) {
        const struct json_member *each = &json->members.items[i];
        if (!each->is_read)
            VEC_PUSH(r->arena, r->accepted->other_fields,
                     (struct stored_field){each->key, text_print(r->arena, "%.*s",
                                                                 (int)(each->end - each->start),
                                                                 each->start)});
    }
    json_skim_rest(json);
}

const char *accepted_read(struct arena *arena, struct accepted *accepted) {
    const char *error = stored_file_read(arena, accepted->path, ACCEPTED_FORMAT, ACCEPTED_VERSION,
                                         read_members, &(struct reading){arena, accepted, NULL});
    if (error)
        accepted->entries.count = 0;
    sort(accepted);
    return error;
}

static void write_fields(struct text *out, const field_list *fields, int indent) {
    for (uint32_t i = 0; i < fields->count; i++) {
        json_new_line(out, indent);
        json_quote(out, fields->items[i].key);
        text_format(out, ": %s", fields->items[i].json);
    }
}

/* A field to a line, so that two people's changes merge. */
bool accepted_write(struct arena *arena, const struct accepted *accepted) {
    struct text out = {.arena = arena};
    text_format(&out, "{\n  \"format\": \"" ACCEPTED_FORMAT "\",\n  \"version\": %d",
                ACCEPTED_VERSION);
    write_fields(&out, &accepted->other_fields, 2);
    json_new_line(&out, 2);
    json_begin(&out, "findings", '[');
    for (uint32_t i = 0; i < accepted->entries.count; i++) {
        json_new_line(&out, 4);
        json_begin(&out, NULL, '{');
        write_fields(&out, &accepted->entries.items[i].fields, 6);
        text_append(&out, "\n    }");
    }
    text_append(&out, "\n  ]\n}\n");
    return file_replace(accepted->path, out.bytes, out.length);
}
