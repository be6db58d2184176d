/* Stand-ins for a user's names. Equal names get equal stand-ins, numbered in order of first use. */
#ifndef TV_FAILURES_REDACTION_H
#define TV_FAILURES_REDACTION_H

#include "base/intern.h"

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
    struct interner unknown_labels; /* the stages and kinds that were left out */
};

/* In these, a NULL redaction changes nothing, and NULL text stays NULL. */
const char *redact_name(struct redaction *redaction, enum name_kind kind, const char *name);
/* Keeps only the operator, and only one of PyTorch's own. */
const char *redact_node(struct redaction *redaction, const char *node);
/* Keeps only PyTorch's release number. */
const char *redact_producer(struct redaction *redaction, const char *producer);
/* NULL unless it is in its table in dump/claims.h: any other may be a word of the user's. */
const char *redact_stage(struct redaction *redaction, const char *stage);
const char *redact_claim_kind(struct redaction *redaction, const char *kind);
const char *redact_failure_kind(struct redaction *redaction, const char *kind);

#endif
