#include "record/dump_file.h"

#include "base/clock.h"
#include "base/file.h"
#include "record/graph.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

static tv_status refuse(struct dump_text *text, tv_status status, const char *cause) {
    snprintf(text->error, sizeof text->error, "%s", cause);
    return status;
}

static tv_status refuse_unreadable(struct dump_text *text) {
    char cause[120] = "unknown error";
    strerror_r(errno, cause, sizeof cause);
    snprintf(text->error, sizeof text->error, "cannot read it: %s", cause);
    return TV_IO_ERROR;
}

/* zlib passes a file that is not gzip through unchanged. */
static tv_status read_all(gzFile file, struct dump_text *text) {
    size_t capacity = 0;
    for (int got = 1; got > 0;) {
        if (text->size > DUMP_MAX_BYTES)
            return refuse(text, TV_INVALID, "the dump is larger than the limit of 512 MiB");
        if (text->size == capacity) {
            capacity =
                capacity < DUMP_MAX_BYTES / 2 ? 2 * capacity + (256 << 10) : DUMP_MAX_BYTES + 1;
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

static char *put_utf8(char *out, uint32_t code) {
    int tail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)((tail ? 0xff80U >> tail : 0) | code >> 6 * tail);
    while (tail-- > 0)
        *out++ = (char)(0x80 | (code >> 6 * tail & 0x3f));
    return out;
}

static tv_status convert_utf16(struct dump_text *text, bool big_endian) {
    const unsigned char *in = (const unsigned char *)text->buffer;
    char *converted = malloc(text->size / 2 * 3 + 1), *out = converted;
    if (!converted)
        return refuse(text, TV_NO_MEMORY, "out of memory");
    uint32_t high = 0;
    bool damaged = text->size % 2;
    for (size_t i = 0; i + 1 < text->size; i += 2) {
        uint32_t unit = (uint32_t)in[i + !big_endian] << 8 | in[i + big_endian];
        bool is_high = (unit & 0xfc00) == 0xd800, is_low = (unit & 0xfc00) == 0xdc00;
        damaged |= is_low != (high != 0);
        if (!is_high)
            out = put_utf8(out, high ? 0x10000 + ((high & 0x3ff) << 10 | (unit & 0x3ff)) : unit);
        high = is_high ? unit : 0;
    }
    free(text->buffer);
    text->buffer = converted;
    text->size = (size_t)(out - converted);
    return damaged ? refuse(text, TV_INVALID, "the UTF-16 text is damaged or cut short") : TV_OK;
}

static bool starts_with(const struct dump_text *text, const char *mark, size_t length) {
    return text->size >= length && memcmp(text->buffer, mark, length) == 0;
}

static tv_status decode(struct dump_text *text) {
    if (starts_with(text, "\xff\xfe\0\0", 4) || starts_with(text, "\0\0", 2))
        return refuse(text, TV_INVALID, "this is UTF-32 or not text; save the dump as UTF-8");
    bool big_endian = starts_with(text, "\xfe\xff", 2) || starts_with(text, "\0{", 2);
    bool little_endian = starts_with(text, "\xff\xfe", 2) || starts_with(text, "{\0", 2);
    tv_status status = big_endian || little_endian ? convert_utf16(text, big_endian) : TV_OK;
    size_t mark = starts_with(text, "\xef\xbb\xbf", 3) ? 3 : 0;
    text->utf8 = text->buffer + mark;
    text->size -= mark;
    return status;
}

tv_status dump_file_read(const char *path, struct dump_text *text) {
    *text = (struct dump_text){0};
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

tv_graph *tv_graph_read(const char *path) {
    struct dump_text text;
    double start = clock_seconds();
    tv_status status = dump_file_read(path, &text);
    tv_graph *graph = status == TV_OK ? tv_graph_parse(text.utf8, text.size) : tv_graph_create();
    if (graph && status != TV_OK)
        graph_fail(graph, status, "%s", text.error);
    if (graph)
        graph->load_seconds = clock_seconds() - start;
    free(text.buffer);
    return graph;
}

tv_status tv_graph_write(const tv_graph *graph, const char *path) {
    char *dump = tv_graph_dump(graph);
    if (!dump)
        return tv_graph_status(graph) == TV_OK ? TV_NO_MEMORY : tv_graph_status(graph);
    bool written = file_replace(path, dump, strlen(dump));
    int error = errno;
    free(dump);
    errno = error;
    return written ? TV_OK : TV_IO_ERROR;
}
