/* A JSON file's text, in the forms that people save them: gzip, UTF-16, with a byte-order mark. */
#ifndef TV_JSON_FILE_H
#define TV_JSON_FILE_H

#include "base/text.h"

#include <tv/record.h>

enum { JSON_MAX_BYTES = 512 << 20 };

struct json_file {
    char *buffer; /* to free */
    const char *utf8;
    size_t size;
    char error[200];
};

/* The path "-" is standard input. */
tv_status json_file_read(const char *path, struct json_file *text);

#endif
