#include "recompiles/cover/kinds.h"
#include "report/check/report.h"
#include "report/recompiles/obstacle.h"
#include "report/recompiles/phrases.h"
#include "report/recompiles/reports.h"

enum { FEW_GAPS = 12, FEW_CASES = 2, FEW_FUNCTIONS = 3, FEW_INPUTS = 8, FEW_REMAINDERS = 2 };

enum coverage overall_coverage(const struct cover_report *report) {
    enum coverage worst = COVERAGE_VACUOUS;
    for (uint32_t i = 0; i < report->plan.functions.count; i++)
        if (report->plan.functions.items[i].coverage > worst)
            worst = report->plan.functions.items[i].coverage;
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
    const tv_graph *merged;
    bool all;
};

static const char *axis_name(const struct sheet *s, const struct scenario *scenario,
                             uint32_t axis) {
    return graph_input_key(s->merged, scenario->axes.items[axis].input);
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

static const char *gap_phrase(const struct sheet *s, const struct scenario *scenario,
                              const struct gap *gap) {
    struct text text = {.arena = &s->page->arena};
    for (uint32_t i = 0; i < scenario->axes.count; i++)
        text_format(&text, "%s%s = %s", i ? " and " : "", axis_name(s, scenario, i),
                    size_set_phrase(s->page, &gap->sizes[i], axis_name(s, scenario, i)));
    for (uint32_t i = 0; i < gap->unless.count; i++)
        text_format(&text, "%s%s", i ? " or " : ", unless ",
                    brief_term(s->page, s->merged, gap->unless.items[i], true));
    return text_string(&text);
}

static void write_gap(const struct sheet *s, const struct scenario *scenario,
                      const struct gap *gap) {
    struct page *page = s->page;
    say(page, "    ==> %s\n", gap_phrase(s, scenario, gap));
    for (uint32_t i = 0; gap->unless.count && i < scenario->axes.count; i++)
        say(page, "%s%s = %lld", i ? ", " : "        the first is ", axis_name(s, scenario, i),
            (long long)gap->example[i]);
    if (gap->unless.count)
        say(page, "\n");
    for (uint32_t i = 0; i < gap->rejections.count && (s->all || i == 0); i++)
        write_rejection(s, &gap->rejections.items[i]);
    if (!gap->rejections.count)
        say(page, "        no graph is there to take them: its compile failed\n");
}

static const char *input_phrase(const struct sheet *s, const struct scenario *scenario,
                                uint32_t input) {
    const char *name = graph_input_key(s->merged, input);
    if (scenario->terms[input] && scenario->roles[input] != INPUT_FREE)
        return phrase(s->page, "`%s = %s`", name,
                      brief_term(s->page, s->merged, scenario->terms[input], true));
    return phrase(s->page, "`%s`%s", name,
                  scenario->roles[input] == INPUT_KEPT ? " (not recorded)" : "");
}

/* A model has hundreds, and no caller thinks of them as inputs. */
static bool is_setting_of_module(const struct sheet *s, uint32_t input) {
    const char *key = graph_input_key(s->merged, input);
    return source_parse(&s->page->arena, key).role == SOURCE_SCALAR && strchr(key, '.') &&
           !differs_among_calls(&s->cover->merged, input);
}

/* With `unlike`, only the inputs that it has otherwise. Strides come last, and are cut first. */
static void write_inputs(const struct sheet *s, const struct scenario *scenario,
                         const struct scenario *unlike, enum input_role role, const char *heading) {
    struct text list = {.arena = &s->page->arena};
    uint32_t count = 0;
    for (int strides = 0; strides < 2; strides++)
        for (uint32_t i = 0; i < s->merged->inputs.count; i++) {
            bool is_stride =
                source_parse(&s->page->arena, graph_input_key(s->merged, i)).role == SOURCE_STRIDE;
            if (scenario->roles[i] != role || is_stride != strides ||
                (unlike && unlike->roles[i] == role && unlike->terms[i] == scenario->terms[i]))
                continue;
            if (!s->all && is_setting_of_module(s, i))
                continue;
            if (++count <= FEW_INPUTS || s->all)
                text_format(&list, "%s%s", count > 1 ? ", " : "", input_phrase(s, scenario, i));
        }
    if (count > FEW_INPUTS && !s->all)
        text_format(&list, ", and %u more", count - FEW_INPUTS);
    if (count)
        say_wrapped(s->page, 4, phrase(s->page, "%s %s.", heading, text_string(&list)));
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

static bool same_answer(const struct sheet *s, const struct scenario_cover *a,
                        const struct scenario_cover *b) {
    bool same = a->coverage == b->coverage && a->is_partial == b->is_partial &&
                a->gaps.count == b->gaps.count &&
                a->scenario.unasked.count == b->scenario.unasked.count;
    for (uint32_t i = 0; same && i < a->gaps.count; i++)
        same = same_text(gap_phrase(s, &a->scenario, &a->gaps.items[i]),
                         gap_phrase(s, &b->scenario, &b->gaps.items[i]));
    return same;
}

static void write_gaps(const struct sheet *s, const struct scenario_cover *result) {
    struct page *page = s->page;
    const struct scenario *scenario = &result->scenario;
    uint32_t count = result->gaps.count, shown = s->all || count <= FEW_GAPS ? count : FEW_GAPS;
    for (uint32_t i = 0; i < shown; i++)
        write_gap(s, scenario, &result->gaps.items[i]);
    if (shown < count)
        say(page, "    and %u more (--all lists them)\n", count - shown);
    if (result->is_partial)
        say(page, "    The list may not be whole: other inputs can miss too.\n");
}

static bool has_remainders(const struct scenario *scenario, const struct gap *gap) {
    for (uint32_t i = 0; i < scenario->axes.count; i++)
        for (uint32_t j = 0; j < gap->sizes[i].segments.count; j++)
            if (gap->sizes[i].segments.items[j].modulus > 1)
                return true;
    return false;
}

static void write_padded(const struct sheet *s, const struct scenario_cover *result) {
    struct page *page = s->page;
    const struct scenario *scenario = &result->scenario;
    bool is_summed_up = !s->all && result->gaps.count > FEW_REMAINDERS;
    if (is_summed_up) {
        const struct gap *gap = result->gaps.items;
        while (gap + 1 < result->gaps.items + result->gaps.count && !has_remainders(scenario, gap))
            gap++;
        say(page,
            "    The guards turn on remainders, and leave %s%u gaps (--all lists them), "
            "such as:\n",
            result->is_partial ? "at least " : "", result->gaps.count);
        write_gap(s, scenario, gap);
    } else {
        write_gaps(s, result);
    }
    struct axis_names names = {s->merged, scenario->axes.items, scenario->axes.count};
    bool is_covered = result->padded->coverage == COVERAGE_COVERED;
    if (!is_covered && !is_summed_up)
        return;
    say_wrapped(page, 4,
                phrase(page, "Pad %s. %s", padding_phrase(page, names, result->multiples),
                       is_covered ? "Every such input is accepted by some graph."
                                  : "Of such inputs, these still need a warm-up:"));
    write_gaps(s, result->padded);
}

static void write_answer(const struct sheet *s, const struct scenario_cover *result) {
    struct page *page = s->page;
    const struct scenario *scenario = &result->scenario;
    for (uint32_t i = 0; i < scenario->unasked.count; i++) {
        uint32_t axis = scenario->unasked.items[i];
        say_wrapped(
            page, 4,
            phrase(page, "In this kind of call `%s` is always %lld, so its range is not asked.",
                   axis_name(s, scenario, axis), (long long)scenario->axes.items[axis].span.low));
    }
    (result->padded ? write_padded : write_gaps)(s, result);
    if (result->coverage == COVERAGE_UNDECIDED)
        write_doubt(s, result);
    write_inputs(s, scenario, NULL, INPUT_KEPT, "Inputs without a range keep their traced value:");
    write_inputs(s, scenario, NULL, INPUT_FOLLOWS,
                 "These keep their traced or assumed relation to the others:");
    write_inputs(s, scenario, NULL, INPUT_FREE, "These have no traced value, and take any:");
    write_inputs(s, scenario, NULL, INPUT_ABSENT,
                 "The tensor is no view, so it has none of these:");
    uint32_t others = s->cover->function->compiles.count - scenario->pool.count;
    if (others)
        say(page, "    Not counted: %s for other dtypes, flags or modules, or never finished.\n",
            count_phrase(page, others, "graph"));
}

/* Writes the answer for one traced call, and ticks off the others that have the same. */
static void write_case(const struct sheet *s, uint32_t index, bool *done, bool is_shown) {
    struct page *page = s->page;
    const struct scenario_cover *cases = s->cover->scenarios.items, *first = &cases[index];
    if (is_shown && s->cover->scenarios.count > 1)
        say(page, "\n  Calls like the one that graph %s was traced with: %s\n",
            first->scenario.traced.items[0]->label,
            first->coverage == COVERAGE_VACUOUS ? "ruled out by --assume"
                                                : coverage_name(first->coverage));
    if (is_shown)
        write_answer(s, first);
    for (uint32_t i = index + 1; i < s->cover->scenarios.count && !s->all; i++) {
        if (done[i] || !(done[i] = same_answer(s, first, &cases[i])) || !is_shown)
            continue;
        const char *heading = phrase(page, "The same for calls like graph %s's",
                                     cases[i].scenario.traced.items[0]->label);
        size_t before = page->text.length;
        write_inputs(s, &cases[i].scenario, &first->scenario, INPUT_KEPT,
                     phrase(page, "%s:", heading));
        if (page->text.length == before)
            say(page, "    %s.\n", heading);
    }
}

/* The worst first, so that the verdict's reason is never among those left out. */
static void write_cases(const struct sheet *s) {
    bool *done = arena_alloc(&s->page->arena, s->cover->scenarios.count + 1);
    uint32_t count = 0;
    for (int coverage = COVERAGE_MISSES; coverage >= COVERAGE_VACUOUS; coverage--)
        for (uint32_t i = 0; i < s->cover->scenarios.count; i++)
            if (!done[i] && (int)s->cover->scenarios.items[i].coverage == coverage)
                write_case(s, i, done, ++count <= FEW_CASES || s->all);
    if (count > FEW_CASES && !s->all)
        say(s->page, "\n  Other traced calls give %s (--all lists them).\n",
            count_phrase(s->page, count - FEW_CASES, "more answer"));
    if (!count)
        say(s->page, "    The solver gave no answer in time.\n");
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
    say_styled(page, STYLE_BOLD, function_phrase(page, cover->function, NULL));
    say(page, ", %s: ", count_phrase(page, cover->function->compiles.count, "graph"));
    say_styled(page, verdicts[cover->coverage].style, verdicts[cover->coverage].words);
    for (uint32_t i = 0; i < cover->ranges.count; i++)
        say(page, "\n  for %s = %s", graph_input_key(s->merged, cover->ranges.items[i].input),
            segment_phrase(page, &(struct segment){cover->ranges.items[i].span, .modulus = 1}, ""));
    for (uint32_t i = 0; i < cover->assumptions.count; i++)
        say(page, "\n  assuming %s",
            brief_term(page, s->merged, cover->assumptions.items[i], true));
    say(page, "\n");
    write_cases(s);
}

void write_cover(struct page *page, const void *cover_report) {
    const struct cover_report *report = cover_report;
    bool recorded = true;
    for (uint32_t i = 0; i < report->plan.functions.count; i++) {
        const struct function_cover *cover = &report->plan.functions.items[i];
        write_function(&(struct sheet){page, cover, cover->merged.graph, report->all});
        say(page, "\n");
        recorded &= cover->function->compiles.items[0]->record.is_present;
    }
    say(page, recorded ? "Dtypes, devices, flags and other values stay as in the traced calls.\n"
                       : "Guards that are not about shapes are not recorded, and are taken to "
                         "hold.\n");
    say(page, "To vary another input, give it a --range, or tie it: --assume 'y.size(0) == "
              "x.size(0)'.\n");
    if (report->processes > 1)
        say(page, "The graphs of %u runs are taken together. A process has only its own.\n",
            report->processes);
    uint32_t count = report->plan.passed_over.count;
    for (uint32_t i = 0; i < count && (report->all || i < FEW_FUNCTIONS); i++)
        say(page, "Not examined, as no range names an input of it: %s\n",
            function_phrase(page, report->plan.passed_over.items[i], NULL));
    if (!report->all && count > FEW_FUNCTIONS)
        say(page, "Nor are %u more (--all lists them).\n", count - FEW_FUNCTIONS);
}
