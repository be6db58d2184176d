#include "import/log.h"

#include <md5.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK = 1 << 16, LONGEST_HEADER = 8 << 20, LARGEST_PAYLOAD = 128 << 20 };

/* What goes beyond `longest` is dropped. */
static bool read_line(struct log *log, size_t longest) {
    char chunk[CHUNK];
    bool has_text = false, has_end = false;
    text_truncate(&log->line, 0);
    while (!has_end && gzgets(log->file, chunk, sizeof chunk)) {
        size_t length = strlen(chunk);
        has_text = true;
        has_end = length && chunk[length - 1] == '\n';
        if (log->line.length < longest)
            text_append_bytes(&log->line, chunk, length - has_end);
    }
    if (log->line.length && log->line.bytes[log->line.length - 1] == '\r')
        text_truncate(&log->line, log->line.length - 1);
    int error = Z_OK;
    gzerror(log->file, &error);
    log->is_cut |= error != Z_OK;
    log->line_number += has_text;
    return has_text;
}

static int next_byte(struct log *log) {
    return gzungetc(gzgetc(log->file), log->file);
}

/* An editor may have taken the tab from an empty line. */
static bool is_in_payload(struct log *log) {
    int first = next_byte(log);
    return first == '\t' || first == '\n' || first == '\r';
}

static void note_damage(struct log *log) {
    if (next_byte(log) < 0)
        log->is_cut = true;
    else if (!log->damaged_count++)
        log->first_damaged = log->line_number;
}

/* "V1230 03:21:08.957000 23520 torch/_dynamo/utils.py:2363] {...}" */
static bool read_header(struct log *log) {
    const char *line = text_string(&log->line), *end = strstr(line, "] {");
    log->header = end ? cJSON_Parse(end + 2) : NULL;
    if (!log->header || !log->header->child)
        return false;
    const char *time = strchr(line, ' '), *process = time ? strchr(time + 1, ' ') : NULL;
    log->process_id = process ? strtol(process, NULL, 10) : 0;
    log->fields = log->header->child;
    const char *name = json_text_of(log->fields, "name");
    log->kind = same_text(log->fields->string, "artifact") && name ? name : log->fields->string;
    return true;
}

bool log_next(struct log *log) {
    for (;;) {
        cJSON_Delete(log->header);
        log->header = NULL;
        while (is_in_payload(log))
            read_line(log, 0);
        if (!read_line(log, LONGEST_HEADER))
            return false;
        if (read_header(log))
            return true;
        note_damage(log);
    }
}

const char *log_payload(struct log *log) {
    text_truncate(&log->payload, 0);
    for (bool is_first = true; is_in_payload(log); is_first = false) {
        if (log->payload.length >= LARGEST_PAYLOAD)
            return NULL;
        read_line(log, LARGEST_PAYLOAD - log->payload.length);
        text_append(&log->payload, is_first ? "" : "\n");
        text_append(&log->payload, text_string(&log->line) + (log->line.length > 0));
    }
    const char *payload = text_string(&log->payload);
    /* Only the last is held to its sum, since people edit paths out of a log that they share. */
    char sum[MD5_DIGEST_STRING_LENGTH];
    if (next_byte(log) < 0 &&
        !same_text(MD5Data((const uint8_t *)payload, log->payload.length, sum),
                   json_text_of(log->header, "has_payload"))) {
        log->is_cut = true;
        return NULL;
    }
    return log->payload.length < LARGEST_PAYLOAD ? payload : NULL;
}

void log_close(struct log *log) {
    cJSON_Delete(log->header);
    gzclose(log->file);
}
