#include "report/cache/phrases.h"
#include "report/cache/reports.h"
#include "report/report.h"

enum { FEW_GAPS = 12, FEW_GRAPHS = 3, FEW_INPUTS = 10 };

enum coverage overall_coverage(const struct cover_report *report) {
    enum coverage worst = COVERAGE_VACUOUS;
    for (uint32_t i = 0; i < report->functions.count; i++)
        if (report->functions.items[i].coverage > worst)
            worst = report->functions.items[i].coverage;
    return worst;
}

const char *coverage_name(enum coverage coverage) {
    static const char *const names[] = {[COVERAGE_VACUOUS] = "vacuous",
                                        [COVERAGE_COVERED] = "covered",
                                        [COVERAGE_UNDECIDED] = "undecided",
                                        [COVERAGE_MISSES] = "misses"};
    return names[coverage];
}

struct sheet {
    struct page *page;
    const struct function_cover *cover;
    const tv_graph *joint;
    bool all;
};

static const char *axis_name(const struct sheet *s, const struct scenario *scenario,
                             uint32_t axis) {
    return graph_input_key(s->joint, scenario->axes.items[axis].input);
}

static void write_rejection(const struct sheet *s, const struct rejection *r) {
    static const char *const verbs[ROLE_COUNT] = {
        [TV_GUARD] = "needs", [TV_ASSERT] = "asserts", [TV_ASSUME] = "assumes"};
    const struct condition *condition = r->guard->condition;
    say(s->page, "        graph %s %s %s", r->call.compile->label,
        condition ? verbs[condition->role] : "declares the bound", guard_phrase(s->page, r));
    if (r->cause != CAUSE_SIZE_GUARD)
        say(s->page, "    (%s)", cause_title(r->cause));
    say(s->page, "\n");
    say_frame(s->page, 12, r->frame);
}

static void write_gap(const struct sheet *s, const struct scenario *scenario,
                      const struct gap *gap) {
    struct page *page = s->page;
    say(page, "    ==> ");
    for (uint32_t i = 0; i < scenario->axes.count; i++)
        say(page, "%s%s = %s", i ? " and " : "", axis_name(s, scenario, i),
            size_set_phrase(page, &gap->sizes[i], axis_name(s, scenario, i)));
    for (uint32_t i = 0; i < gap->unless.count; i++)
        say(page, "%s%s", i ? " or " : ", unless ",
            brief_term(page, s->joint, gap->unless.items[i], true));
    say(page, "\n");
    for (uint32_t i = 0; gap->unless.count && i < scenario->axes.count; i++)
        say(page, "%s%s = %lld", i ? ", " : "        the first is ", axis_name(s, scenario, i),
            (long long)gap->example[i]);
    if (gap->unless.count)
        say(page, "\n");
    uint32_t count = gap->rejections.count;
    uint32_t shown = s->all || count <= FEW_GRAPHS + 1 ? count : FEW_GRAPHS;
    for (uint32_t i = 0; i < shown; i++)
        write_rejection(s, &gap->rejections.items[i]);
    if (shown < count)
        say(page, "        and so do %u more graphs (--all lists them)\n", count - shown);
    if (!count)
        say(page, "        no graph is there to take them: its compile failed\n");
}

static void write_inputs(const struct sheet *s, const struct scenario *scenario,
                         enum input_role role, const char *heading) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < s->joint->inputs.count; i++) {
        if (scenario->roles[i] != role || (++count > FEW_INPUTS && !s->all))
            continue;
        if (count == 1)
            say(s->page, "    %s\n", heading);
        say(s->page, "        %s", graph_input_key(s->joint, i));
        if (scenario->terms[i] && role != INPUT_FREE)
            say(s->page, " = %s", brief_term(s->page, s->joint, scenario->terms[i], true));
        else if (role == INPUT_KEPT)
            say(s->page, " (its value is not recorded)");
        say(s->page, "\n");
    }
    if (count > FEW_INPUTS && !s->all)
        say(s->page, "        and %u more (--all lists them)\n", count - FEW_INPUTS);
}

static void write_doubt(const struct sheet *s, const struct scenario_cover *result) {
    say(s->page, "    No miss was found, and no proof that there is none.\n");
    if (result->doubtful_guard)
        say(s->page, "    This guard of graph %s cannot be evaluated exactly: %s\n",
            result->doubtful_graph->label,
            brief_term(s->page, result->doubtful_graph->graph, result->doubtful_guard->term, true));
    else
        say(s->page, "    Narrower ranges or a longer --timeout may decide it.\n");
}

static void write_scenario(const struct sheet *s, const struct scenario_cover *result) {
    struct page *page = s->page;
    const struct scenario *scenario = &result->scenario;
    if (s->cover->scenarios.count > 1) {
        say(page, "\n  Calls like the one that graph %s was traced with: ",
            scenario->traced.items[0]->label);
        say(page, "%s\n",
            result->coverage == COVERAGE_VACUOUS ? "ruled out by --assume"
                                                 : coverage_name(result->coverage));
    }
    uint32_t count = result->gaps.count, shown = s->all || count <= FEW_GAPS ? count : FEW_GAPS;
    for (uint32_t i = 0; i < shown; i++)
        write_gap(s, scenario, &result->gaps.items[i]);
    if (shown < count)
        say(page, "    and %u more (--all lists them)\n", count - shown);
    if (result->is_partial)
        say(page, "    The list may not be whole: other inputs can miss too.\n");
    if (result->coverage == COVERAGE_UNDECIDED)
        write_doubt(s, result);
    write_inputs(s, scenario, INPUT_KEPT, "Inputs without a range keep their traced value:");
    write_inputs(s, scenario, INPUT_FOLLOWS,
                 "Inputs without a range keep their traced or assumed relation to the others:");
    write_inputs(s, scenario, INPUT_FREE, "These have no traced value, and take any:");
    write_inputs(s, scenario, INPUT_ABSENT,
                 "The tensor is no view, so the call has none of these:");
    if (scenario->pool.count < s->cover->function->compiles.count)
        say(page, "    Not counted: %s for other dtypes, flags or modules, or never finished.\n",
            count_phrase(page, s->cover->function->compiles.count - scenario->pool.count, "graph"));
}

static void write_function(const struct sheet *s) {
    static const struct {
        enum style style;
        const char *words;
    } verdicts[] = {
        [COVERAGE_VACUOUS] = {STYLE_WARNING, "no input meets the assumptions"},
        [COVERAGE_COVERED] = {STYLE_GOOD, "covered: every input is accepted by some graph"},
        [COVERAGE_UNDECIDED] = {STYLE_WARNING, "undecided"},
        [COVERAGE_MISSES] = {STYLE_ERROR, "some inputs will miss"},
    };
    const struct function_cover *cover = s->cover;
    struct page *page = s->page;
    say_styled(page, STYLE_BOLD, function_phrase(page, cover->function->description));
    say(page, ", %s: ", count_phrase(page, cover->function->compiles.count, "graph"));
    say_styled(page, verdicts[cover->coverage].style, verdicts[cover->coverage].words);
    for (uint32_t i = 0; i < cover->ranges.count; i++)
        say(page, "\n  for %s = %s", graph_input_key(s->joint, cover->ranges.items[i].input),
            segment_phrase(page, &(struct segment){cover->ranges.items[i].span, .modulus = 1}, ""));
    for (uint32_t i = 0; i < cover->assumptions.count; i++)
        say(page, "\n  assuming %s", brief_term(page, s->joint, cover->assumptions.items[i], true));
    say(page, "\n");
    for (uint32_t i = 0; i < cover->scenarios.count; i++)
        write_scenario(s, &cover->scenarios.items[i]);
    if (!cover->scenarios.count)
        say(page, "    The solver gave no answer in time.\n");
}

void write_cover(struct page *page, const void *cover_report) {
    const struct cover_report *report = cover_report;
    bool recorded = true;
    for (uint32_t i = 0; i < report->functions.count; i++) {
        const struct function_cover *cover = &report->functions.items[i];
        write_function(&(struct sheet){page, cover, cover->joint.graph, report->all});
        say(page, "\n");
        recorded &= cover->function->compiles.items[0]->recorded;
    }
    say(page, recorded ? "Dtypes, devices, flags and other values stay as in the traced calls.\n"
                       : "Guards that are not about shapes are not recorded, and are taken to "
                         "hold.\n");
    if (report->processes > 1)
        say(page, "The graphs of %u runs are taken together. A process has only its own.\n",
            report->processes);
    uint32_t count = report->passed_over.count;
    for (uint32_t i = 0; i < count && (report->all || i < FEW_GRAPHS); i++)
        say(page, "Not examined, as no range names an input of it: %s\n",
            function_phrase(page, report->passed_over.items[i]->description));
    if (!report->all && count > FEW_GRAPHS)
        say(page, "Nor are %u more (--all lists them).\n", count - FEW_GRAPHS);
}
