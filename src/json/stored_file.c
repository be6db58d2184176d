#include "json/stored_file.h"

#include "json/file.h"

#include <stdlib.h>
#include <string.h>

static bool has_header(struct json_reader *json, const char *format, int version) {
    const char *found = cJSON_GetStringValue(json_read(json, "format"));
    if (!found || strcmp(found, format) != 0)
        return json_fail(json, NULL, "expected \"%s\"", format);
    if (cJSON_GetNumberValue(json_read(json, "version")) != version)
        return json_fail(json, NULL, "tv-check %s reads only version %d; use a newer tv-check",
                         tv_version(), version);
    return true;
}

const char *stored_file_read(struct arena *arena, const char *path, const char *format, int version,
                             void (*read)(struct json_reader *json, void *context), void *context) {
    struct json_file text;
    struct json_reader json = {0};
    bool readable = json_file_read(path, &text) == TV_OK;
    if (readable && json_open(&json, arena, text.utf8, text.size) &&
        has_header(&json, format, version))
        read(&json, context);
    json_close(&json);
    free(text.buffer);
    return arena_string(arena, !readable ? text.error : json.failed ? json.error : NULL);
}
