#include "report/check/report.h"
#include "report/recompiles/json_parts.h"
#include "report/recompiles/obstacle.h"
#include "report/recompiles/phrases.h"
#include "report/recompiles/reports.h"

static void put_segment(struct page *page, const struct segment *segment) {
    json_begin(&page->text, NULL, '{');
    json_put_integer(&page->text, "from", segment->span.low);
    json_put_integer(&page->text, "to", segment->span.high);
    json_put_integer(&page->text, "modulus", segment->modulus);
    json_begin(&page->text, "residues", '[');
    if (segment->modulus == 1)
        json_put_integer(&page->text, NULL, 0);
    for (uint32_t i = 0; i < segment->residues.count; i++)
        for (int64_t r = segment->residues.items[i].low; r <= segment->residues.items[i].high; r++)
            json_put_integer(&page->text, NULL, r);
    json_end(&page->text, ']');
    json_end(&page->text, '}');
}

static void put_terms(struct page *page, const char *key, const tv_graph *merged,
                      const id_list *terms) {
    json_begin(&page->text, key, '[');
    for (uint32_t i = 0; i < terms->count; i++)
        json_put_string(&page->text, NULL, brief_term(page, merged, terms->items[i], true));
    json_end(&page->text, ']');
}

static void put_gap(struct page *page, const tv_graph *merged, const axis_list *axes,
                    const struct gap *gap) {
    json_begin(&page->text, NULL, '{');
    json_begin(&page->text, "first", '{');
    for (uint32_t i = 0; i < axes->count; i++)
        json_put_integer(&page->text, graph_input_key(merged, axes->items[i].input),
                         gap->example[i]);
    json_end(&page->text, '}');
    json_begin(&page->text, "sizes", '{');
    for (uint32_t i = 0; i < axes->count; i++) {
        json_begin(&page->text, graph_input_key(merged, axes->items[i].input), '[');
        for (uint32_t j = 0; j < gap->sizes[i].segments.count; j++)
            put_segment(page, &gap->sizes[i].segments.items[j]);
        json_end(&page->text, ']');
    }
    json_end(&page->text, '}');
    put_terms(page, "unless", merged, &gap->unless);
    json_begin(&page->text, "guards", '[');
    for (uint32_t i = 0; i < gap->rejections.count; i++) {
        json_begin(&page->text, NULL, '{');
        json_put_string(&page->text, "graph", gap->rejections.items[i].call.compile->label);
        put_rejection(page, &gap->rejections.items[i]);
        json_end(&page->text, '}');
    }
    json_end(&page->text, ']');
    json_end(&page->text, '}');
}

void put_unranged(struct page *page, const tv_graph *merged, const struct scenario *scenario) {
    json_begin(&page->text, "kept", '{');
    for (uint32_t i = 0; i < merged->inputs.count; i++) {
        term_id term = scenario->terms[i];
        if (scenario->roles[i] != INPUT_KEPT && scenario->roles[i] != INPUT_ABSENT)
            continue;
        struct value value = term ? term_value(&merged->terms, term) : value_bool(false);
        json_put_value(&page->text, graph_input_key(merged, i), term ? &value : NULL);
    }
    json_end(&page->text, '}');
    json_begin(&page->text, "related", '{');
    for (uint32_t i = 0; i < merged->inputs.count; i++)
        if (scenario->roles[i] == INPUT_FOLLOWS)
            json_put_string(&page->text, graph_input_key(merged, i),
                            scenario->terms[i] ? brief_term(page, merged, scenario->terms[i], true)
                                               : 0);
    json_end(&page->text, '}');
}

static void put_misses(struct page *page, const struct function_cover *cover,
                       const struct scenario_cover *result) {
    json_begin(&page->text, "misses", '[');
    for (uint32_t i = 0; i < result->gaps.count; i++)
        put_gap(page, cover->merged.graph, &result->scenario.axes, &result->gaps.items[i]);
    json_end(&page->text, ']');
    json_put_flag(&page->text, "complete",
                  !result->is_partial && result->coverage != COVERAGE_UNDECIDED);
}

static void put_scenario(struct page *page, const struct function_cover *cover,
                         const struct scenario_cover *result) {
    const struct scenario *scenario = &result->scenario;
    json_begin(&page->text, NULL, '{');
    json_put_string(&page->text, "verdict", coverage_name(result->coverage));
    json_begin(&page->text, "traced_by", '[');
    for (uint32_t i = 0; i < scenario->traced.count; i++)
        json_put_string(&page->text, NULL, scenario->traced.items[i]->label);
    json_end(&page->text, ']');
    json_begin(&page->text, "graphs", '[');
    for (uint32_t i = 0; i < scenario->pool.count; i++)
        json_put_string(&page->text, NULL,
                        cover->merged.members.items[scenario->pool.items[i]].compile->label);
    json_end(&page->text, ']');
    put_unranged(page, cover->merged.graph, scenario);
    put_misses(page, cover, result);
    json_begin(&page->text, "not_asked", '[');
    for (uint32_t i = 0; i < scenario->unasked.count; i++)
        json_put_string(&page->text, NULL,
                        graph_input_key(cover->merged.graph,
                                        scenario->axes.items[scenario->unasked.items[i]].input));
    json_end(&page->text, ']');
    if (result->padded) {
        json_begin(&page->text, "padded", '{');
        put_multiples(
            page,
            (struct axis_names){cover->merged.graph, scenario->axes.items, scenario->axes.count},
            result->multiples);
        json_put_string(&page->text, "verdict", coverage_name(result->padded->coverage));
        put_misses(page, cover, result->padded);
        json_end(&page->text, '}');
    }
    json_end(&page->text, '}');
}

static void put_cover(struct page *page, const struct function_cover *cover) {
    json_begin(&page->text, NULL, '{');
    put_function(page, cover->function->compiles.items[0]);
    json_put_string(&page->text, "verdict", coverage_name(cover->coverage));
    json_begin(&page->text, "ranges", '{');
    for (uint32_t i = 0; i < cover->ranges.count; i++) {
        json_begin(&page->text, graph_input_key(cover->merged.graph, cover->ranges.items[i].input),
                   '[');
        json_put_integer(&page->text, NULL, cover->ranges.items[i].span.low);
        json_put_integer(&page->text, NULL, cover->ranges.items[i].span.high);
        json_end(&page->text, ']');
    }
    json_end(&page->text, '}');
    put_terms(page, "assumed", cover->merged.graph, &cover->assumptions);
    json_begin(&page->text, "cases", '[');
    for (uint32_t i = 0; i < cover->scenarios.count; i++)
        put_scenario(page, cover, &cover->scenarios.items[i]);
    json_end(&page->text, ']');
    json_end(&page->text, '}');
}

void put_not_examined(struct page *page, const struct cover_plan *plan) {
    json_begin(&page->text, "not_examined", '[');
    for (uint32_t i = 0; i < plan->passed_over.count; i++) {
        json_begin(&page->text, NULL, '{');
        put_function(page, plan->passed_over.items[i]->compiles.items[0]);
        json_end(&page->text, '}');
    }
    json_end(&page->text, ']');
}

void write_cover_json(struct page *page, const void *cover_report) {
    const struct cover_report *report = cover_report;
    json_begin(&page->text, NULL, '{');
    json_put_string(&page->text, "verdict", coverage_name(overall_coverage(report)));
    json_begin(&page->text, "functions", '[');
    for (uint32_t i = 0; i < report->plan.functions.count; i++)
        put_cover(page, &report->plan.functions.items[i]);
    json_end(&page->text, ']');
    put_not_examined(page, &report->plan);
    json_end(&page->text, '}');
    say(page, "\n");
}
