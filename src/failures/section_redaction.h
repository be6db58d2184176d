/* Leaves in a dump's `failure` or `program` only the fields and words that are known. It works on
 * the section as it is stored, so that what no typed field holds cannot slip through. */
#ifndef TV_FAILURES_SECTION_REDACTION_H
#define TV_FAILURES_SECTION_REDACTION_H

#include "dump/dump.h"
#include "failures/redaction.h"

/* A NULL redaction changes nothing, and the section may be NULL. */
void redact_failure(struct redaction *redaction, struct compile_failure *failure);
void redact_program(struct redaction *redaction, struct program *program);

#endif
