/* What `tv-check report` prints once its page is written. */
#include "report/recompiles/json_parts.h"
#include "report/recompiles/phrases.h"
#include "report/recompiles/reports.h"

uint32_t verdict_count(const struct run_report *report, tv_verdict verdict) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < report->dumps.count; i++)
        count += report->dumps.items[i].verdict == verdict;
    return count;
}

void write_run_summary(struct page *page, const void *run_report) {
    const struct run_report *report = run_report;
    say(page, "wrote %s: ", report->output);
    for (tv_verdict verdict = TV_VALID; verdict <= TV_ERROR; verdict++)
        if (verdict_count(report, verdict))
            say(page, "%u %s, ", verdict_count(report, verdict), tv_verdict_name(verdict));
    say(page, "%s\n", count_phrase(page, report->explanation->recompiles, "recompile"));
}

void write_run_json(struct page *page, const void *run_report) {
    const struct run_report *report = run_report;
    json_begin(&page->text, NULL, '{');
    json_put_string(&page->text, "output", report->output);
    json_begin(&page->text, "dumps", '[');
    for (uint32_t i = 0; i < report->dumps.count; i++) {
        json_begin(&page->text, NULL, '{');
        json_put_string(&page->text, "file", report->dumps.items[i].path);
        json_put_string(&page->text, "verdict", tv_verdict_name(report->dumps.items[i].verdict));
        json_end(&page->text, '}');
    }
    json_end(&page->text, ']');
    put_explanation(page, report->explanation);
    json_end(&page->text, '}');
    say(page, "\n");
}
