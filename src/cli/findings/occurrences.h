/* Which of the accepted findings a run still has. */
#ifndef TV_CLI_FINDINGS_OCCURRENCES_H
#define TV_CLI_FINDINGS_OCCURRENCES_H

#include "findings/accepted.h"
#include "report/ci/verdicts.h"

void note_occurrences(const struct accepted *accepted, const struct ci_verdict *verdict);
/* On standard error: how many occurred, and each that did not. */
void tell_occurrences(struct arena *arena, const struct accepted *accepted);
/* "3f09 (model.py: a wrong claim of ...)" */
const char *entry_phrase(struct arena *arena, const struct accepted_entry *entry);

#endif
