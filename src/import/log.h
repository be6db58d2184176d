/* Streams the records of a TORCH_TRACE log: a line that ends in a JSON object, and then the lines
 * of its payload, each after a tab. */
#ifndef TV_IMPORT_LOG_H
#define TV_IMPORT_LOG_H

#include "json/reader.h"

#include <zlib.h>

struct log {
    gzFile file;
    struct text line, payload;
    size_t line_number;
    bool is_cut;
    size_t damaged_count, first_damaged; /* lines that are no part of a record */

    /* The current record: */
    cJSON *header;
    const char *kind; /* for an artifact, its name */
    const cJSON *fields;
    long process_id;
};

/* Moves to the next record. It lives until the one after. */
bool log_next(struct log *log);
/* NULL if it is cut short or too large. A payload that nobody asks for is never held. */
const char *log_payload(struct log *log);
void log_close(struct log *log);

#endif
