/* The note that goes with the exception of a failed compile. */
#ifndef TV_REPORT_FAILURE_NOTE_H
#define TV_REPORT_FAILURE_NOTE_H

#include "bug_report/evidence.h"
#include "bug_report/question.h"
#include "report/page.h"

struct failure_note {
    const struct evidence *evidence; /* has a failure */
    const struct findings *findings;
    const char *path; /* of the dump; NULL if it has none */
};

void write_failure_note(struct page *page, const void *note);

#endif
