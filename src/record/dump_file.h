/* A dump's bytes in the forms that people save them: gzip, UTF-16, with a byte-order mark. */
#ifndef TV_RECORD_DUMP_FILE_H
#define TV_RECORD_DUMP_FILE_H

#include "base/text.h"

#include <tv/record.h>

enum { DUMP_MAX_BYTES = 512 << 20 };

struct dump_text {
    char *buffer; /* to free */
    const char *utf8;
    size_t size;
    char error[200];
};

/* The path "-" is standard input. */
tv_status dump_file_read(const char *path, struct dump_text *text);

#endif
