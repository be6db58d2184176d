/* The note that goes with the exception of a failed compile. */
#ifndef TV_REPORT_FAILURES_NOTE_H
#define TV_REPORT_FAILURES_NOTE_H

#include "dump/dump.h"
#include "failures/question.h"
#include "report/page.h"

struct failure_note {
    const struct dump *dump; /* has a failure */
    const struct question_answer *answer;
    const char *path; /* of the dump; NULL if it has none */
};

void write_failure_note(struct page *page, const void *note);

#endif
