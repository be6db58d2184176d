/* What `tv-check report` prints once its page is written. */
#include "report/cache/json_writer.h"
#include "report/cache/phrases.h"
#include "report/cache/reports.h"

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
    put_open(page, NULL, '{');
    put_string(page, "output", report->output);
    put_open(page, "dumps", '[');
    for (uint32_t i = 0; i < report->dumps.count; i++) {
        put_open(page, NULL, '{');
        put_string(page, "file", report->dumps.items[i].path);
        put_string(page, "verdict", tv_verdict_name(report->dumps.items[i].verdict));
        put_close(page, '}');
    }
    put_close(page, ']');
    put_explanation(page, report->explanation);
    put_close(page, '}');
    say(page, "\n");
}
