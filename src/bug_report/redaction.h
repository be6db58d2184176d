/* Stand-ins for a user's names. Equal names get equal stand-ins, numbered in order of first use. */
#ifndef TV_BUG_REPORT_REDACTION_H
#define TV_BUG_REPORT_REDACTION_H

#include "base/intern.h"

#include <cJSON.h>

enum name_kind {
    NAME_SOURCE, /* keeps an ending such as ".size()[0]" */
    NAME_SYMBOL, /* a hash of its source, and so a clue to it */
    NAME_FILE,
    NAME_FUNCTION,
    NAME_UNKNOWN_FUNCTION,
    NAME_KIND_COUNT,
};

struct redaction {
    struct arena *arena;
    struct interner names[NAME_KIND_COUNT];
};

/* In these, a NULL redaction changes nothing, and NULL text stays NULL. */
const char *redact_name(struct redaction *redaction, enum name_kind kind, const char *name);
/* Keeps only the operator, and only one of PyTorch's own. */
const char *redact_node(struct redaction *redaction, const char *node);
/* Keeps only PyTorch's release number. */
const char *redact_producer(struct redaction *redaction, const char *producer);
/* NULL unless it is a term of ours or PyTorch's, such as a stage or a dtype. */
const char *redact_word(const struct redaction *redaction, const char *word);

/* Leaves in a dump's `failure` or `program` only the fields and words that are known. */
void redact_fields(struct redaction *redaction, cJSON *object);

#endif
