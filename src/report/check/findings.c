/* A finding's identity and place, and the findings that were accepted. */
#include "findings/identity.h"
#include "report/check/report.h"
#include "json/writer.h"

#include <string.h>

const char *verdict_word(const tv_result *result) {
    tv_verdict verdict = tv_result_verdict(result);
    return verdict == TV_VALID && result->graph->set_aside.findings.count
               ? "accepted"
               : tv_verdict_name(verdict);
}

void write_accepted(struct page *page, const struct report *report) {
    const struct set_aside *aside = &report->graph->set_aside;
    for (uint32_t i = 0; i < aside->findings.count; i++) {
        const struct finding *finding = &aside->findings.items[i];
        const tv_frame *frame = finding_frame(finding);
        say(page, "  accepted finding %s", finding->id);
        if (frame->file)
            say(page, " at %s:%d", frame->file, frame->line);
        say(page, ": %s%s%s\n", finding->what, finding->reason ? "; reason: " : "",
            finding->reason ? finding->reason : "");
    }
}

static void write_frame_json(struct text *out, const tv_frame *frame) {
    json_put_string(out, "file", frame->file);
    if (frame->line > 0)
        json_put_integer(out, "line", frame->line);
    else
        json_put_string(out, "line", NULL);
    json_put_string(out, "function", frame->function);
}

static void write_finding_json(struct text *out, const char *key, const struct finding *finding) {
    const tv_frame *frame = finding_frame(finding);
    json_begin(out, key, '{');
    json_put_string(out, "id", finding->id);
    json_put_string(out, "evidence", finding->evidence);
    json_put_string(out, "what", finding->what);
    write_frame_json(out, frame);
    json_put_optional(out, "code", frame->code ? frame->code + strspn(frame->code, " \t") : NULL);
    json_put_optional(out, "reason", finding->reason);
    json_begin(out, "stack", '[');
    for (size_t i = 0; i < finding->stack.depth; i++) {
        json_begin(out, NULL, '{');
        write_frame_json(out, &finding->stack.frames[i]);
        json_end(out, '}');
    }
    json_end(out, ']');
    json_end(out, '}');
}

void write_findings_json(struct text *out, const struct report *report) {
    const tv_description *about = &report->graph->description;
    json_begin(out, "graph", '{');
    json_put_string(out, "id", about->id);
    write_frame_json(
        out, &(tv_frame){.file = about->file, .line = about->line, .function = about->name});
    json_end(out, '}');
    struct finding finding = finding_of(out->arena, report->result);
    if (finding.id)
        write_finding_json(out, "finding", &finding);
    const struct set_aside *aside = &report->graph->set_aside;
    if (!aside->findings.count)
        return;
    json_begin(out, "accepted", '[');
    for (uint32_t i = 0; i < aside->findings.count; i++)
        write_finding_json(out, NULL, &aside->findings.items[i]);
    json_end(out, ']');
}
