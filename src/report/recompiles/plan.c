#include "recompiles/cover/kinds.h"
#include "report/check/report.h"
#include "report/recompiles/json_parts.h"
#include "report/recompiles/obstacle.h"
#include "report/recompiles/phrases.h"
#include "report/recompiles/reports.h"

enum { FEW_INPUTS = 4 };

enum coverage overall_plan(const struct plan_report *report) {
    enum coverage worst = COVERAGE_VACUOUS;
    for (uint32_t i = 0; i < report->asked.functions.count; i++)
        worst = report->functions[i].coverage > worst ? report->functions[i].coverage : worst;
    return worst;
}

static struct axis_names names_of(const struct function_cover *asked) {
    return (struct axis_names){asked->merged.graph, asked->ranges.items, asked->ranges.count};
}

/* The sizes without a range that differ among the traced calls, and so tell them apart. */
static const char *kept_phrase(struct page *page, const struct function_cover *asked,
                               const struct scenario *scenario) {
    const tv_graph *merged = asked->merged.graph;
    struct text text = {.arena = &page->arena};
    for (uint32_t i = 0, count = 0; i < merged->inputs.count && count < FEW_INPUTS; i++) {
        struct source source = source_parse(&page->arena, graph_input_key(merged, i));
        if (scenario->roles[i] != INPUT_KEPT || !scenario->terms[i] || source_is_layout(source) ||
            !differs_among_calls(&asked->merged, i))
            continue;
        text_format(&text, "%s%s = %s", count++ ? ", " : ": ",
                    variable_phrase(page, graph_input_key(merged, i)),
                    brief_term(page, merged, scenario->terms[i], true));
    }
    return text_string(&text);
}

static void write_call(struct page *page, const struct function_plan *plan, uint32_t index) {
    const struct next_call *call = &plan->calls.items[index];
    const struct compile *like = call->scenario.traced.items[0];
    if (!index || plan->calls.items[index - 1].scenario.traced.items[0] != like)
        say_wrapped(page, 2,
                    phrase(page, "With the other inputs as in the call of graph %s%s", like->label,
                           kept_phrase(page, plan->asked, &call->scenario)));
    say(page, "    ==> %s", point_phrase(page, names_of(plan->asked), call->point));
    if (call->rejection.guard && call->rejection.cause != CAUSE_SIZE_GUARD)
        say(page, "    (%s)", cause_title(call->rejection.cause));
    say(page, "\n");
    say_frame(page, 8, call->rejection.frame);
}

static void write_function(struct page *page, const struct function_plan *plan, uint32_t limit) {
    static const char *const verdicts[] = {
        [COVERAGE_VACUOUS] = "no input meets the assumptions",
        [COVERAGE_COVERED] = "no call is needed: every input is accepted by some graph",
        [COVERAGE_UNDECIDED] = "undecided: no miss was found, and no proof that there is none",
    };
    const struct function *function = plan->asked->function;
    say_styled(page, STYLE_BOLD, function_phrase(page, function, NULL));
    say(page, ", %s: ", count_phrase(page, function->compiles.count, "graph"));
    if (plan->obstacle.kind) {
        say_styled(page, STYLE_ERROR, "no plan fits");
        say(page, "\n");
        write_obstacle(page, names_of(plan->asked), &plan->obstacle, limit);
        return;
    }
    say(page, "%s\n",
        plan->calls.count
            ? phrase(page, "%s to make", count_phrase(page, plan->calls.count, "call"))
            : verdicts[plan->coverage]);
    for (uint32_t i = 0; i < plan->calls.count; i++)
        write_call(page, plan, i);
    if (plan->is_partial && plan->calls.count)
        say(page, "  More calls than these may be needed.\n");
}

void write_plan(struct page *page, const void *plan_report) {
    const struct plan_report *report = plan_report;
    bool has_calls = false;
    for (uint32_t i = 0; i < report->asked.functions.count; i++) {
        write_function(page, &report->functions[i], report->recompile_limit);
        has_calls |= report->functions[i].calls.count && !report->functions[i].obstacle.kind;
        say(page, "\n");
    }
    if (has_calls)
        say(page, "A new graph may bring new guards, so make these calls and ask again.\n");
    say(page, "Inputs without a range stay as traced; `tv-check cover` lists them.\n");
    if (report->asked.passed_over.count)
        say(page,
            "Not examined, as no range names an input of theirs: %s. tvcheck.warm_up reaches "
            "them.\n",
            count_phrase(page, report->asked.passed_over.count, "function"));
}

static void put_call(struct page *page, const struct function_cover *asked,
                     const struct next_call *call) {
    json_begin(&page->text, NULL, '{');
    put_point(page, "sizes", names_of(asked), call->point);
    json_put_string(&page->text, "like", call->scenario.traced.items[0]->label);
    put_unranged(page, asked->merged.graph, &call->scenario);
    if (call->rejection.guard)
        put_rejection(page, &call->rejection);
    json_end(&page->text, '}');
}

void write_plan_json(struct page *page, const void *plan_report) {
    const struct plan_report *report = plan_report;
    json_begin(&page->text, NULL, '{');
    json_put_string(&page->text, "verdict", coverage_name(overall_plan(report)));
    json_begin(&page->text, "functions", '[');
    for (uint32_t i = 0; i < report->asked.functions.count; i++) {
        const struct function_plan *plan = &report->functions[i];
        json_begin(&page->text, NULL, '{');
        put_function(page, plan->asked->function->compiles.items[0]);
        json_put_string(&page->text, "verdict", coverage_name(plan->coverage));
        json_begin(&page->text, "calls", '[');
        for (uint32_t j = 0; j < plan->calls.count && !plan->obstacle.kind; j++)
            put_call(page, plan->asked, &plan->calls.items[j]);
        json_end(&page->text, ']');
        json_put_flag(&page->text, "complete",
                      !plan->is_partial && !plan->obstacle.kind &&
                          plan->coverage != COVERAGE_UNDECIDED);
        put_obstacle(page, names_of(plan->asked), &plan->obstacle);
        json_end(&page->text, '}');
    }
    json_end(&page->text, ']');
    put_not_examined(page, &report->asked);
    json_end(&page->text, '}');
    say(page, "\n");
}
