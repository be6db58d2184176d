/* The line that --json prints. */
#include "dump/observation.h"
#include "report/check/report.h"
#include "json/writer.h"

void write_model_json(struct text *out, const tv_graph *graph, const struct value *model) {
    json_begin(out, "model", '{');
    for (uint32_t i = 0; i < graph->inputs.count; i++)
        json_put_value(out, input_key(&graph->inputs.items[i]), &model[i]);
    json_end(out, '}');
}

static void write_counterexample(struct text *out, const tv_result *result) {
    const tv_graph *graph = result->graph;
    const struct step *step = &graph->steps.items[result_step(result)];
    json_put_integer(out, "step", result_step(result));
    json_put_string(out, "node", step->node);
    json_put_optional(out, "stage", step->stage);
    write_model_json(out, graph, result->model);
    if (result->seeks_first || !result->failures.count)
        return;
    json_begin(out, "failing", '[');
    for (uint32_t i = 0; i < result->failures.count; i++)
        json_put_integer(out, NULL, result->failures.items[i].step);
    json_end(out, ']');
}

static void write_run(struct text *out, const struct paired_run *run) {
    json_put_string(out, "step", NULL);
    json_put_string(out, "node", run->node);
    json_put_optional(out, "stage", run->stage);
    paired_run_write_model(out, run);
}

static void write_observation(struct text *out, const struct observation *seen) {
    if (seen->calls || seen->left_out.count)
        json_put_integer(out, "compared", (int64_t)seen->calls);
    if (seen->difference && seen->difference->differs != ASPECT_NOTHING)
        json_put_string(out, "differs", aspect_names[seen->difference->differs]);
    if (!seen->left_out.count)
        return;
    json_begin(out, "not_compared", '[');
    for (uint32_t i = 0; i < seen->left_out.count; i++)
        json_put_string(out, NULL, seen->left_out.items[i].reason);
    json_end(out, ']');
}

/* Moves what was said on the page into a JSON string. */
static void quote_page(struct page *page, struct text *out, const char *key) {
    if (page->text.length)
        text_truncate(&page->text, page->text.length - 1); /* the last newline */
    json_put_string(out, key, text_string(&page->text));
    text_truncate(&page->text, 0);
}

static void write_json(struct page *page, const void *subject) {
    const struct report *report = subject;
    const tv_result *result = report->result;
    tv_verdict verdict = tv_result_verdict(result);
    bool checked = verdict != TV_ERROR;
    struct text out = {.arena = &page->arena};
    json_begin(&out, NULL, '{');
    json_put_string(&out, "file", report->options.file ? report->options.file : "");
    json_put_string(&out, "verdict", verdict_word(result));
    json_put_integer(&out, "steps", checked ? report->graph->steps.count : 0);
    json_put_integer(&out, "skipped", checked ? (int64_t)result_skipped_count(result) : 0);
    json_begin(&out, "undecided", '[');
    for (size_t i = 0; i < tv_result_undecided_count(result); i++)
        json_put_integer(&out, NULL, (int64_t)tv_result_undecided_step(result, i));
    json_end(&out, ']');
    if (verdict == TV_DIVERGES && result->model)
        write_counterexample(&out, result);
    else if (verdict == TV_DIVERGES && result_wrong_run(result))
        write_run(&out, result_wrong_run(result));
    if (checked) {
        write_findings_json(&out, report);
        write_code_json(&out, report);
        write_observation(&out, &report->graph->observation);
    }
    if (checked)
        json_put_optional(&out, "unchecked", report->graph->unchecked);
    else
        json_put_string(&out, "error", report_error(report));
    json_begin(&out, "warnings", '[');
    for (uint32_t i = 0; checked && i < result->broken_assumptions.count; i++) {
        if (!result->broken_assumptions.items[i].condition->what_if)
            continue;
        write_broken_assumption(page, report, &result->broken_assumptions.items[i]);
        quote_page(page, &out, NULL);
    }
    for (uint32_t i = 0; checked && i < result->lost_exceptions.count; i++) {
        write_lost_exception(page, report, &result->lost_exceptions.items[i]);
        quote_page(page, &out, NULL);
    }
    if (checked && observed_layout(&report->graph->observation)) {
        write_other_layout(page, report);
        quote_page(page, &out, NULL);
    }
    if (checked && result->code.overread && verdict == TV_VALID) {
        write_overread(page, report);
        quote_page(page, &out, NULL);
    }
    if (checked && result->algebra_failed) {
        write_algebra_failure(page, report);
        quote_page(page, &out, NULL);
    }
    json_end(&out, ']');
    if (checked && result->is_audited)
        write_audit_json(&out, result);
    write_report(page, report);
    quote_page(page, &out, "report");
    if (checked && report->options.stats)
        write_stats_json(&out, "stats", result);
    json_end(&out, '}');
    text_append(&out, "\n");
    page->text = out;
}

char *tv_result_json(const tv_result *result, const tv_report_options *options) {
    struct report report = report_of(result, options);
    return page_render(false, write_json, &report);
}
