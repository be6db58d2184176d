#include "report/cache/json_writer.h"
#include "report/cache/phrases.h"
#include "report/cache/reports.h"
#include "report/report.h"

static void put_segment(struct page *page, const struct segment *segment) {
    put_open(page, NULL, '{');
    put_integer(page, "from", segment->span.low);
    put_integer(page, "to", segment->span.high);
    put_integer(page, "modulus", segment->modulus);
    put_open(page, "residues", '[');
    if (segment->modulus == 1)
        put_integer(page, NULL, 0);
    for (uint32_t i = 0; i < segment->residues.count; i++)
        for (int64_t r = segment->residues.items[i].low; r <= segment->residues.items[i].high; r++)
            put_integer(page, NULL, r);
    put_close(page, ']');
    put_close(page, '}');
}

static void put_terms(struct page *page, const char *key, const tv_graph *joint,
                      const id_list *terms) {
    put_open(page, key, '[');
    for (uint32_t i = 0; i < terms->count; i++)
        put_string(page, NULL, brief_term(page, joint, terms->items[i], true));
    put_close(page, ']');
}

static void put_gap(struct page *page, const tv_graph *joint, const axis_list *axes,
                    const struct gap *gap) {
    put_open(page, NULL, '{');
    put_open(page, "first", '{');
    for (uint32_t i = 0; i < axes->count; i++)
        put_integer(page, graph_input_key(joint, axes->items[i].input), gap->example[i]);
    put_close(page, '}');
    put_open(page, "sizes", '{');
    for (uint32_t i = 0; i < axes->count; i++) {
        put_open(page, graph_input_key(joint, axes->items[i].input), '[');
        for (uint32_t j = 0; j < gap->sizes[i].segments.count; j++)
            put_segment(page, &gap->sizes[i].segments.items[j]);
        put_close(page, ']');
    }
    put_close(page, '}');
    put_terms(page, "unless", joint, &gap->unless);
    put_open(page, "guards", '[');
    for (uint32_t i = 0; i < gap->rejections.count; i++) {
        put_open(page, NULL, '{');
        put_string(page, "graph", gap->rejections.items[i].call.compile->label);
        put_rejection(page, &gap->rejections.items[i]);
        put_close(page, '}');
    }
    put_close(page, ']');
    put_close(page, '}');
}

static void put_unranged(struct page *page, const tv_graph *joint,
                         const struct scenario *scenario) {
    put_open(page, "kept", '{');
    for (uint32_t i = 0; i < joint->inputs.count; i++) {
        term_id term = scenario->terms[i];
        if (scenario->roles[i] != INPUT_KEPT && scenario->roles[i] != INPUT_ABSENT)
            continue;
        struct value value = term ? term_value(&joint->terms, term) : value_bool(false);
        put_value(page, graph_input_key(joint, i), term ? &value : NULL);
    }
    put_close(page, '}');
    put_open(page, "related", '{');
    for (uint32_t i = 0; i < joint->inputs.count; i++)
        if (scenario->roles[i] == INPUT_FOLLOWS)
            put_string(page, graph_input_key(joint, i),
                       scenario->terms[i] ? brief_term(page, joint, scenario->terms[i], true) : 0);
    put_close(page, '}');
}

static void put_scenario(struct page *page, const struct function_cover *cover,
                         const struct scenario_cover *result) {
    const struct scenario *scenario = &result->scenario;
    put_open(page, NULL, '{');
    put_string(page, "verdict", coverage_name(result->coverage));
    put_open(page, "traced_by", '[');
    for (uint32_t i = 0; i < scenario->traced.count; i++)
        put_string(page, NULL, scenario->traced.items[i]->label);
    put_close(page, ']');
    put_open(page, "graphs", '[');
    for (uint32_t i = 0; i < scenario->pool.count; i++)
        put_string(page, NULL, cover->joint.members.items[scenario->pool.items[i]].compile->label);
    put_close(page, ']');
    put_unranged(page, cover->joint.graph, scenario);
    put_open(page, "misses", '[');
    for (uint32_t i = 0; i < result->gaps.count; i++)
        put_gap(page, cover->joint.graph, &scenario->axes, &result->gaps.items[i]);
    put_close(page, ']');
    put_flag(page, "complete", !result->is_partial && result->coverage != COVERAGE_UNDECIDED);
    put_close(page, '}');
}

static void put_cover(struct page *page, const struct function_cover *cover) {
    put_open(page, NULL, '{');
    put_function(page, cover->function->description);
    put_string(page, "verdict", coverage_name(cover->coverage));
    put_open(page, "ranges", '{');
    for (uint32_t i = 0; i < cover->ranges.count; i++) {
        put_open(page, graph_input_key(cover->joint.graph, cover->ranges.items[i].input), '[');
        put_integer(page, NULL, cover->ranges.items[i].span.low);
        put_integer(page, NULL, cover->ranges.items[i].span.high);
        put_close(page, ']');
    }
    put_close(page, '}');
    put_terms(page, "assumed", cover->joint.graph, &cover->assumptions);
    put_open(page, "cases", '[');
    for (uint32_t i = 0; i < cover->scenarios.count; i++)
        put_scenario(page, cover, &cover->scenarios.items[i]);
    put_close(page, ']');
    put_close(page, '}');
}

void write_cover_json(struct page *page, const void *cover_report) {
    const struct cover_report *report = cover_report;
    put_open(page, NULL, '{');
    put_string(page, "verdict", coverage_name(overall_coverage(report)));
    put_open(page, "functions", '[');
    for (uint32_t i = 0; i < report->functions.count; i++)
        put_cover(page, &report->functions.items[i]);
    put_close(page, ']');
    put_open(page, "not_examined", '[');
    for (uint32_t i = 0; i < report->passed_over.count; i++) {
        put_open(page, NULL, '{');
        put_function(page, report->passed_over.items[i]->description);
        put_close(page, '}');
    }
    put_close(page, ']');
    put_close(page, '}');
    say(page, "\n");
}
