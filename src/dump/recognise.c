#include "dump/recognise.h"

#include "dump/format.h"
#include "json/file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

enum { START_BYTES = 512 };

static size_t read_start(const char *path, char start[START_BYTES]) {
    struct stat kind;
    gzFile file = stat(path, &kind) == 0 && S_ISREG(kind.st_mode) ? gzopen(path, "rb") : NULL;
    int size = file ? gzread(file, start, START_BYTES) : 0;
    if (file)
        gzclose(file);
    return size > 0 ? (size_t)size : 0;
}

static bool mentions(const char *text, size_t size, const char *words) {
    size_t length = strlen(words);
    for (size_t i = 0; i + length <= size; i++)
        if (memcmp(text + i, words, length) == 0)
            return true;
    return false;
}

bool dump_may_be_in(const char *path) {
    char start[START_BYTES];
    if (mentions(start, read_start(path, start), "\"" DUMP_FORMAT "\""))
        return true;
    struct json_file file;
    size_t size = json_file_read(path, &file) == TV_OK ? file.size : 0;
    while (size && isspace((unsigned char)file.utf8[size - 1]))
        size--;
    bool is_whole = size && (file.utf8[size - 1] == '}' || file.utf8[size - 1] == ']');
    bool may_be = !is_whole || mentions(file.utf8, size, "\"" DUMP_FORMAT "\"") ||
                  mentions(file.utf8, size, "\"guards\"");
    free(file.buffer);
    return may_be;
}

bool is_trace_log_text(const char *text, size_t size) {
    size = size < START_BYTES ? size : START_BYTES;
    const char *brace = size ? memchr(text, '{', size) : NULL;
    return brace && mentions(text, (size_t)(brace - text), ".py:") && brace[-2] == ']';
}

bool trace_log_is_in(const char *path) {
    char start[START_BYTES];
    return is_trace_log_text(start, read_start(path, start));
}
