#include "json/file.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

static tv_status refuse(struct json_file *text, tv_status status, const char *cause) {
    snprintf(text->error, sizeof text->error, "%s", cause);
    return status;
}

static tv_status refuse_unreadable(struct json_file *text) {
    char cause[120] = "unknown error";
    strerror_r(errno, cause, sizeof cause);
    snprintf(text->error, sizeof text->error, "cannot read it: %s", cause);
    return TV_IO_ERROR;
}

/* zlib passes a file that is not gzip through unchanged. */
static tv_status read_all(gzFile file, struct json_file *text) {
    size_t capacity = 0;
    for (int got = 1; got > 0;) {
        if (text->size > JSON_MAX_BYTES)
            return refuse(text, TV_INVALID, "the dump is larger than the limit of 512 MiB");
        if (text->size == capacity) {
            capacity =
                capacity < JSON_MAX_BYTES / 2 ? 2 * capacity + (256 << 10) : JSON_MAX_BYTES + 1;
            char *grown = realloc(text->buffer, capacity);
            if (!grown)
                return refuse(text, TV_NO_MEMORY, "out of memory");
            text->buffer = grown;
        }
        got = gzread(file, text->buffer + text->size, (unsigned)(capacity - text->size));
        text->size += got > 0 ? (size_t)got : 0;
    }
    int code;
    gzerror(file, &code);
    if (code == Z_ERRNO)
        return refuse_unreadable(text);
    if (code == Z_MEM_ERROR)
        return refuse(text, TV_NO_MEMORY, "out of memory");
    return code == Z_OK ? TV_OK : refuse(text, TV_INVALID, "the gzip data is damaged or cut short");
}

static tv_status convert_utf16(struct json_file *text, bool big_endian) {
    iconv_t converter = iconv_open("UTF-8", big_endian ? "UTF-16BE" : "UTF-16LE");
    if ((intptr_t)converter == -1)
        return refuse_unreadable(text);
    size_t left = text->size, room = text->size / 2 * 3 + 1;
    char *in = text->buffer, *converted = malloc(room), *out = converted;
    bool whole = converted && iconv(converter, &in, &left, &out, &room) != (size_t)-1;
    iconv_close(converter);
    if (!converted)
        return refuse(text, TV_NO_MEMORY, "out of memory");
    free(text->buffer);
    text->buffer = converted;
    text->size = (size_t)(out - converted);
    return whole ? TV_OK : refuse(text, TV_INVALID, "the UTF-16 text is damaged or cut short");
}

static bool has_mark(const struct json_file *text, const char *mark, size_t length) {
    return text->size >= length && memcmp(text->buffer, mark, length) == 0;
}

static tv_status decode(struct json_file *text) {
    if (has_mark(text, "\xff\xfe\0\0", 4) || has_mark(text, "\0\0", 2))
        return refuse(text, TV_INVALID, "this is UTF-32 or not text; save the dump as UTF-8");
    bool big_endian = has_mark(text, "\xfe\xff", 2) || has_mark(text, "\0{", 2);
    bool little_endian = has_mark(text, "\xff\xfe", 2) || has_mark(text, "{\0", 2);
    tv_status status = big_endian || little_endian ? convert_utf16(text, big_endian) : TV_OK;
    size_t mark = has_mark(text, "\xef\xbb\xbf", 3) ? 3 : 0;
    text->utf8 = text->buffer + mark;
    text->size -= mark;
    return status;
}

tv_status json_file_read(const char *path, struct json_file *text) {
    *text = (struct json_file){0};
    int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return refuse_unreadable(text);
    gzFile file = gzdopen(descriptor, "rb");
    if (!file) {
        close(descriptor);
        return refuse(text, TV_NO_MEMORY, "out of memory");
    }
    tv_status status = read_all(file, text);
    gzclose(file);
    return status == TV_OK ? decode(text) : status;
}
