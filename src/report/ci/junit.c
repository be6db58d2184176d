/* JUnit XML, with a test case for each dump. One that is neither proved nor fails is skipped. */
#include "report/ci/verdicts.h"
#include "report/html/html.h"

enum ending { PASSED, FAILURE, ERROR, SKIPPED, ENDING_COUNT };

static enum ending ending_of(const struct ci_verdict *verdict) {
    return same_text(verdict->word, "error")                       ? ERROR
           : verdict->level == CI_FAILS                            ? FAILURE
           : verdict->level == CI_WARNS || verdict->accepted.count ? SKIPPED
                                                                   : PASSED;
}

static void write_case(struct page *page, const struct ci_verdict *verdict) {
    static const char *const tags[] = {
        [PASSED] = "system-out", [FAILURE] = "failure", [ERROR] = "error", [SKIPPED] = "skipped"};
    enum ending ending = ending_of(verdict);
    markup(page, "  <testcase classname=\"%s\" name=\"%s\" file=\"%s\"",
           escaped(page, verdict->dump), escaped(page, verdict->title),
           escaped(page, verdict->place.file));
    if (verdict->place.line)
        markup(page, " line=\"%d\"", verdict->place.line);
    markup(page, ">\n   <%s", tags[ending]);
    if (verdict->finding.id)
        markup(page, " message=\"%s: %s\"", verdict->word, escaped(page, verdict->finding.what));
    else if (ending != PASSED)
        markup(page, " message=\"%s\"", verdict->rule ? verdict->rule : verdict->word);
    markup(page, ">%s</%s>\n  </testcase>\n", escaped(page, verdict->report), tags[ending]);
}

void write_junit(struct page *page, const void *subject) {
    const struct ci_run *run = subject;
    uint32_t counts[ENDING_COUNT] = {0};
    for (uint32_t i = 0; i < run->verdicts.count; i++)
        counts[ending_of(&run->verdicts.items[i])]++;
    markup(page,
           "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n <testsuite "
           "name=\"tv-check\" tests=\"%u\" failures=\"%u\" errors=\"%u\" skipped=\"%u\">\n",
           run->verdicts.count, counts[FAILURE], counts[ERROR], counts[SKIPPED]);
    for (uint32_t i = 0; i < run->verdicts.count; i++)
        write_case(page, &run->verdicts.items[i]);
    markup(page, " </testsuite>\n</testsuites>\n");
}
