/* The verdicts of a run, as the formats for CI and `accept` need them. */
#ifndef TV_REPORT_CI_VERDICTS_H
#define TV_REPORT_CI_VERDICTS_H

#include "report/page.h"

struct ci_place {
    const char *file; /* relative to the repository if it is in there; or NULL */
    int line;         /* or 0 */
};

struct ci_finding {
    const char *id, *evidence, *what;
    const char *code, *reason; /* may be NULL */
    struct ci_place place;
};

enum ci_level { CI_PASSES, CI_WARNS, CI_FAILS };

struct ci_verdict {
    const char *dump, *word, *report;
    const char *function, *title; /* "forward", and "forward (0/1)" */
    struct ci_place place;        /* of the function, or else of the dump */
    enum ci_level level;
    const char *rule; /* the finding's evidence, or why else it does not pass */
    VEC(const char *) warnings;
    struct ci_finding finding; /* with no `id` if there is none */
    VEC(struct ci_finding) accepted;
};

struct ci_run {
    struct arena *arena;
    const char *root;
    const char *fail_on; /* words between spaces */
    VEC(struct ci_verdict) verdicts;
};

/* From the line that --json prints. The verdict stays valid until the next one is added. */
const struct ci_verdict *ci_run_add(struct ci_run *run, const char *json);
/* "3 graphs: 2 valid, 1 accepted" */
void say_ci_totals(struct page *page, const struct ci_run *run);

/* The subject of each is a ci_run. */
void write_github(struct page *page, const void *subject);
void write_junit(struct page *page, const void *subject);
void write_sarif(struct page *page, const void *subject);

#endif
