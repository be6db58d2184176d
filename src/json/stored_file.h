/* Reads a small JSON file of ours that names its format and version. */
#ifndef TV_JSON_STORED_FILE_H
#define TV_JSON_STORED_FILE_H

#include "json/reader.h"

/* Calls `read` on the open file. Returns NULL, or what is wrong with the file. */
const char *stored_file_read(struct arena *arena, const char *path, const char *format, int version,
                             void (*read)(struct json_reader *json, void *context), void *context);

#endif
