/* The file of findings that a team knows of. */
#ifndef TV_FINDINGS_ACCEPTED_H
#define TV_FINDINGS_ACCEPTED_H

#include "base/text.h"

#define ACCEPTED_FILE "tv-accepted.json"

/* A field as it was read, so that those which people add are written back. */
struct stored_field {
    const char *key, *json;
};

typedef VEC(struct stored_field) field_list;

struct accepted_entry {
    const char *id;
    const char *what, *file, *graph, *reason; /* may be NULL */
    field_list fields;
    bool occurs; /* in the dumps that were checked so far */
};

struct accepted {
    const char *path;                   /* NULL if there is no file */
    VEC(struct accepted_entry) entries; /* sorted by id */
    field_list other_fields;
};

/* `option`, else TV_CHECK_ACCEPTED, else the file in the current folder or above. NULL if there is
 * none, or for "0". */
const char *accepted_path(struct arena *arena, const char *option);
/* Returns NULL, or what is wrong with the file; then there are no entries. */
const char *accepted_read(struct arena *arena, struct accepted *accepted);
struct accepted_entry *accepted_find(const struct accepted *accepted, const char *id);
/* The entry stays valid until the next one is added. */
struct accepted_entry *accepted_add(struct arena *arena, struct accepted *accepted, const char *id);
/* NULL changes nothing. */
void accepted_set(struct arena *arena, struct accepted_entry *entry, const char *key,
                  const char *text);
/* On failure, errno says why. */
bool accepted_write(struct arena *arena, const struct accepted *accepted);

#endif
