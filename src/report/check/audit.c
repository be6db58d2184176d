/* What is known of the algebra's own soundness in this check. */
#include "report/check/report.h"
#include "json/writer.h"

void write_algebra_failure(struct page *page, const struct report *report) {
    write_place(page, report, (struct stack){0}, STYLE_WARNING, "warning:");
    say(page,
        "the algebra found a contradiction in conditions that an input meets. That is a fault of "
        "tv-check's, so please report it with this dump. The steps went to Z3 alone.\n");
}

void write_audit(struct page *page, const struct report *report) {
    const struct audit_tally *audit = &report->result->audit;
    say(page,
        "  audit: of the algebra's lemmas, Z3 confirmed %zu, left %zu undecided%s, and refuted "
        "%zu\n",
        audit->confirmed, audit->undecided,
        audit->undecided && audit->seconds_left <= 0 ? " (--timeout ran out)" : "", audit->refuted);
    if (!audit->refuted)
        return;
    write_place(page, report, (struct stack){0}, STYLE_ERROR, "error:");
    say(page,
        "the algebra drew a wrong conclusion%s%s, so nothing counts as proved. That is a fault of "
        "tv-check's, so please report it with this dump. --no-algebra does without it.\n",
        audit->refuted_in ? " after its rule " : "", audit->refuted_in ? audit->refuted_in : "");
}

void write_audit_json(struct text *out, const tv_result *result) {
    json_begin(out, "audit", '{');
    json_put_integer(out, "confirmed", (int64_t)result->audit.confirmed);
    json_put_integer(out, "undecided", (int64_t)result->audit.undecided);
    json_put_integer(out, "refuted", (int64_t)result->audit.refuted);
    json_put_optional(out, "rule", result->audit.refuted_in);
    json_end(out, '}');
}
