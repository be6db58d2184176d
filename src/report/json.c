/* The line that --json prints. Written directly, because cJSON would round large integers. */
#include "report/report.h"

#include <math.h>

static void write_json_value(struct text *out, struct value value) {
    if (value.kind == VALUE_BOOL)
        text_append(out, value_truth(value) ? "true" : "false");
    else if (value.kind == VALUE_FLOAT && !isfinite(value.real))
        text_append(out, isnan(value.real) ? "\"nan\"" : value.real > 0 ? "\"inf\"" : "\"-inf\"");
    else
        value_print(out, value);
}

static void write_counterexample(struct text *out, const tv_result *result) {
    const tv_graph *graph = result->graph;
    const struct step *step = &graph->steps.items[result_step(result)];
    text_format(out, ", \"step\": %u", result_step(result));
    text_append_json_member(out, "node", step->node);
    if (step->stage)
        text_append_json_member(out, "stage", step->stage);
    text_append(out, ", \"model\": {");
    for (uint32_t i = 0; i < graph->inputs.count; i++) {
        text_append(out, i ? ", " : "");
        text_append_json(out, input_key(&graph->inputs.items[i]));
        text_append(out, ": ");
        write_json_value(out, result->model[i]);
    }
    text_append(out, "}");
    for (uint32_t i = 0; !result->bisected && i < result->failures.count; i++)
        text_format(out, "%s%u%s", i ? ", " : ", \"failing\": [", result->failures.items[i].step,
                    i + 1 == result->failures.count ? "]" : "");
}

/* Moves what was said on the page into a JSON string. */
static void quote_page(struct page *page, struct text *out) {
    if (page->text.length)
        text_truncate(&page->text, page->text.length - 1); /* the last newline */
    text_append_json(out, text_string(&page->text));
    text_truncate(&page->text, 0);
}

static void write_json(struct page *page, const void *subject) {
    const struct report *report = subject;
    const tv_result *result = report->result;
    tv_verdict verdict = tv_result_verdict(result);
    bool checked = verdict != TV_ERROR;
    struct text out = {.arena = &page->arena};
    text_append(&out, "{\"file\": ");
    text_append_json(&out, report->options.file ? report->options.file : "");
    text_format(&out, ", \"verdict\": \"%s\", \"steps\": %u, \"skipped\": %zu, \"undecided\": [",
                tv_verdict_name(verdict), checked ? report->graph->steps.count : 0,
                checked ? graph_skipped_count(report->graph) : 0);
    for (size_t i = 0; i < tv_result_undecided_count(result); i++)
        text_format(&out, "%s%zu", i ? ", " : "", tv_result_undecided_step(result, i));
    text_append(&out, "]");
    if (verdict == TV_DIVERGES)
        write_counterexample(&out, result);
    if (!checked)
        text_append_json_member(&out, "error", report_error(report));
    text_append(&out, ", \"warnings\": [");
    for (uint32_t i = 0; checked && i < result->lost_exceptions.count; i++) {
        text_append(&out, i ? ", " : "");
        write_lost_exception(page, report, &result->lost_exceptions.items[i]);
        quote_page(page, &out);
    }
    text_append(&out, "], \"report\": ");
    write_report(page, report);
    quote_page(page, &out);
    if (checked && report->options.stats) {
        text_append(&out, ", \"stats\": ");
        write_stats_json(&out, result);
    }
    text_append(&out, "}\n");
    page->text = out;
}

char *tv_result_json(const tv_result *result, const tv_report_options *options) {
    struct report report = report_of(result, options);
    return page_render(false, write_json, &report);
}
