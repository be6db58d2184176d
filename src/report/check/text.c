/* The report for each verdict. */
#include "report/check/report.h"

enum { MAX_LISTED = 8 };

static const char *const role_names[ROLE_COUNT] = {[TV_GUARD] = "guard",
                                                   [TV_ASSERT] = "assert",
                                                   [TV_ASSUME] = "assume",
                                                   [TV_DROPPED_GUARD] = "dropped"};

struct report report_of(const tv_result *result, const tv_report_options *options) {
    return (struct report){result, result ? result->graph : NULL,
                           options ? *options : (tv_report_options){0}};
}

const char *report_error(const struct report *report) {
    return tv_graph_error(report->graph);
}

static uint32_t listed(const struct report *report, uint32_t count) {
    return report->options.all || count < MAX_LISTED ? count : MAX_LISTED;
}

static void write_left_out(struct page *page, const struct report *report, uint32_t count) {
    if (listed(report, count) < count)
        say(page, "    ... and %u more; --all lists them\n", count - listed(report, count));
}

/* "dump.json: valid: blocks (0/0), 12 steps" */
static void write_summary(struct page *page, const struct report *report) {
    static const enum style styles[] = {[TV_VALID] = STYLE_GOOD,
                                        [TV_DIVERGES] = STYLE_ERROR,
                                        [TV_DEAD] = STYLE_ERROR,
                                        [TV_UNKNOWN] = STYLE_WARNING};
    const tv_result *result = report->result;
    const tv_description *description = &report->graph->description;
    if (report->options.file)
        say(page, "%s: ", report->options.file);
    say_styled(page, styles[result->verdict], verdict_word(result));
    say(page, ": %s", description->name ? description->name : "graph");
    if (description->id)
        say(page, " (%s)", description->id);
    if (result->model) {
        say(page, ", at step %u of %u", result_step(result), report->graph->steps.count);
        return;
    }
    say(page, ", ");
    say_count(page, report->graph->steps.count - report->graph->set_aside.steps, "step");
    say(page, "%s", result->verdict == TV_VALID ? " proved" : "");
}

static void write_skips(struct page *page, const struct report *report) {
    const tv_graph *graph = report->graph;
    const struct code_outcome *code = &report->result->code;
    uint32_t reasons = graph->skipped.count + code->skipped.count;
    if (reasons) {
        say(page, "; skipped ");
        say_count(page, result_skipped_count(report->result), "claim");
    }
    for (uint32_t i = 0; i < reasons; i++) {
        struct skip skip = i < graph->skipped.count ? graph->skipped.items[i]
                                                    : code->skipped.items[i - graph->skipped.count];
        say(page, "%s%zu: %s%s", i ? "; " : " (", skip.count, skip.reason,
            i + 1 == reasons ? ")" : "");
    }
}

/* What the verdict does not cover; on the summary's line. */
static void write_caveats(struct page *page, const struct report *report) {
    const tv_graph *graph = report->graph;
    if (report->result->assumes_exact_floats && !report->result->model)
        say(page, "; not for integers beyond 2**53 that become floats");
    if (solver_assumed_libm(&report->result->solver) && !report->result->model)
        say(page, "; taking libm's log2 and pow to be within 4 ulps, and exact where they can be");
    const char *lead = "; assuming ";
    for (uint32_t i = 0; i < graph->conditions.count; i++) {
        const struct condition *each = &graph->conditions.items[i];
        if (each->role == TV_ASSUME) {
            say(page, "%s%s%s", lead, brief_term(page, graph, each->term, true),
                each->is_for_steps_only ? " (in the steps only)" : "");
            lead = ", and ";
        }
    }
    for (uint32_t i = 0; i < graph->premises.count; i++)
        say(page, "; assuming that %s", graph->premises.items[i]);
    say_what_code_was_proved(page, report);
    write_skips(page, report);
    if (graph->incomplete & TV_GUARDS && !graph->unchecked)
        say(page, "; its guards were never built, so it covers no input");
    say_what_was_compared(page, graph);
    say(page, "\n");
}

void write_broken_assumption(struct page *page, const struct report *report,
                             const struct broken_assumption *broken) {
    const struct condition *condition = broken->condition;
    write_place(page, report, condition->stack, condition->what_if ? STYLE_WARNING : STYLE_ERROR,
                condition->what_if ? "warning:" : "error:");
    say(page, "the call that the graph was traced with breaks an assumption\n");
    write_source_line(page, condition->stack);
    say(page, "  ==> %s", brief_term(page, report->graph, broken->part, true));
    if (condition->reason)
        say(page, "    (%s)", condition->reason);
    say(page, "\n      is false for ");
    write_values(page, report->graph, broken->part, NULL);
    say(page, "\n");
}

static void write_dead(struct page *page, const struct report *report) {
    const tv_result *result = report->result;
    const tv_graph *graph = report->graph;
    if (result->rejects_hints && result->rejects_hints->role == TV_GUARD) {
        write_place(page, report, result->rejects_hints->stack, STYLE_ERROR, "error:");
        say(page, "a guard rejects the call that the graph was traced with\n");
        write_source_line(page, result->rejects_hints->stack);
        say(page, "  ==> %s\n", brief_term(page, graph, result->rejects_hints->term, true));
        say(page, "      is false for ");
        write_values(page, graph, result->rejects_hints->term, NULL);
        say(page, "\n");
    }
    if (result->acceptance != ACCEPTS_NONE)
        return;
    write_place(page, report, (struct stack){0}, STYLE_ERROR, "error:");
    say(page, "the graph accepts no input: %s\n",
        result->contradictory.count ? "within the inputs' bounds, these cannot all hold"
                                    : "an input's min is above its max");
    for (uint32_t i = 0; i < result->contradictory.count; i++) {
        const struct condition *condition =
            &graph->conditions.items[result->contradictory.items[i]];
        say(page, "  ==> %s    (%s%s%s)\n", brief_term(page, graph, condition->term, true),
            role_names[condition->role], condition->reason ? ": " : "",
            condition->reason ? condition->reason : "");
    }
}

/* The first operation in a step that the solver knows only in part, for the reason given. */
static const char *obstacle(struct page *page, const tv_graph *graph, const struct step *step) {
    struct term_walk walk = {0};
    graph_walk_step(&page->arena, &walk, graph, step);
    const char *found = "neither the algebra nor Z3 decided it";
    for (uint32_t i = 0; i < walk.terms.count; i++) {
        term_id term = walk.terms.items[i];
        struct node node = term_node(&graph->terms, term);
        if (node.op == OP_UNKNOWN || node.op == OP_LIBM)
            return "it uses a function whose exact result is not known";
        if (node.op == OP_DIV || node.op == OP_FLOAT || node.op == OP_SQRT ||
            (node.op == OP_INPUT && node.arg[1] == VALUE_FLOAT) ||
            (node.op == OP_CONSTANT && term_value(&graph->terms, term).kind == VALUE_FLOAT))
            found = "it uses floats, and no exactness lemma or counterexample applies";
    }
    return found;
}

static void write_undecided(struct page *page, const struct report *report) {
    const tv_result *result = report->result;
    const tv_graph *graph = report->graph;
    write_place(page, report, (struct stack){0}, STYLE_WARNING,
                result->model ? "note:" : "warning:");
    say_count(page, result->undecided.count, result->model ? "earlier step" : "step");
    say(page, " stayed undecided%s%s\n",
        !result->seeks_first && result->model ? ", since the search was skipped"
        : result->out_of_time                 ? ", since time ran out"
                                              : "",
        result->model ? "; the first divergence may be there" : "");
    for (uint32_t i = 0; i < listed(report, result->undecided.count); i++) {
        const struct step *step = &graph->steps.items[result->undecided.items[i]];
        const tv_frame *frame =
            step->stack.depth ? &step->stack.frames[step->stack.depth - 1] : NULL;
        say(page, "  step %u", result->undecided.items[i]);
        if (frame && frame->file)
            say(page, " at %s:%d", frame->file, frame->line);
        say(page, ": %s\n", brief_term(page, graph, step->expr, false));
        say(page, "      compiled as %s\n", brief_term(page, graph, step->compiled, false));
        if (step->node)
            say(page, "      in %s\n", step->node);
        if (id_set_has(&result->exempt, result->undecided.items[i]))
            say(page,
                "      nothing was proved: it is exempt where an integer beyond 2**53 becomes "
                "a float, and no other accepted input was found\n");
        else if (!result->out_of_time && result->seeks_first)
            say(page, "      %s\n", obstacle(page, graph, step));
    }
    write_left_out(page, report, result->undecided.count);
}

static void write_line_and_node(struct page *page, const struct step *step) {
    write_source_line(page, step->stack);
    if (step->node)
        say(page, "      in %s\n", step->node);
}

static void write_doubts(struct page *page, const struct report *report) {
    const tv_result *result = report->result;
    if (result->undecided.count)
        write_undecided(page, report);
    write_code_doubts(page, report, listed(report, result->code.undecided.count));
    if (result->acceptance == ACCEPTS_UNKNOWN) {
        write_place(page, report, (struct stack){0}, STYLE_WARNING, "warning:");
        say(page, "no accepted input could be found%s, so the proofs may be about none\n",
            result->out_of_time ? " in time" : "");
    }
    if (result->traced_failure.step != NO_STEP && !result->model) {
        const struct step *step = &report->graph->steps.items[result->traced_failure.step];
        write_place(page, report, step->stack, STYLE_WARNING, "warning:");
        say(page, "the traced call itself raises %s at step %u: %s, for ",
            result->traced_failure.expr.exception, result->traced_failure.step,
            brief_term(page, report->graph, step->expr, false));
        write_values(page, report->graph, step->expr, NULL);
        say(page, "\n");
        write_line_and_node(page, step);
    }
}

static void write_gaps(struct page *page, const struct report *report) {
    const tv_graph *graph = report->graph;
    if (graph->incomplete & TV_STEPS) {
        write_place(page, report, (struct stack){0}, STYLE_WARNING, "warning:");
        if (graph->unchecked)
            say(page, "the graph went unchecked: %s\n", graph->unchecked);
        else
            say(page, "the dump is incomplete: a whole stage's steps were not recorded\n");
    }
    for (uint32_t i = 0; i < graph->gaps.count; i++)
        say(page, "  not recorded: %s (%s)\n", graph->gaps.items[i].what, graph->gaps.items[i].why);
}

void write_lost_exception(struct page *page, const struct report *report,
                          const struct lost_exception *lost) {
    const struct step *step = &report->graph->steps.items[lost->failure.step];
    write_place(page, report, step->stack, STYLE_WARNING, "warning:");
    say(page, "%s raises %s for ", brief_term(page, report->graph, step->expr, false),
        lost->failure.expr.exception);
    write_values(page, report->graph, step->expr, lost->model);
    say(page, ", but it was compiled as %s, which returns %s\n",
        brief_term(page, report->graph, step->compiled, false),
        page_value(page, lost->failure.compiled.value));
    write_line_and_node(page, step);
}

void write_report(struct page *page, const struct report *report) {
    const tv_result *result = report->result;
    if (tv_result_verdict(result) == TV_ERROR) {
        say(page, "%s: ", report->options.file ? report->options.file : "graph");
        say_styled(page, STYLE_ERROR, "error:");
        say(page, " %s\n", report_error(report));
        return;
    }
    bool has_fault = result->model || result->code.fault || result_wrong_run(result);
    if (has_fault) {
        (result->model        ? write_divergence
         : result->code.fault ? write_code_fault
                              : write_wrong_run)(page, report);
        say(page, "\n");
    }
    write_summary(page, report);
    write_caveats(page, report);
    write_accepted(page, report);
    if (result->verdict == TV_DEAD)
        write_dead(page, report);
    for (uint32_t i = 0; i < result->broken_assumptions.count && !report->graph->set_aside.is_dead;
         i++)
        write_broken_assumption(page, report, &result->broken_assumptions.items[i]);
    write_doubts(page, report);
    write_gaps(page, report);
    if (result->algebra_failed)
        write_algebra_failure(page, report);
    if (result->is_audited)
        write_audit(page, report);
    for (uint32_t i = 0; i < result->lost_exceptions.count; i++)
        write_lost_exception(page, report, &result->lost_exceptions.items[i]);
    if (observed_layout(&report->graph->observation))
        write_other_layout(page, report);
    if (has_fault)
        (result->model        ? write_blame
         : result->code.fault ? write_code_blame
                              : write_wrong_run_blame)(page, report);
    if (report->options.stats)
        write_stats(page, result);
}

static void write_whole(struct page *page, const void *report) {
    write_report(page, report);
}

char *tv_result_text(const tv_result *result, const tv_report_options *options) {
    struct report report = report_of(result, options);
    return page_render(report.options.color, write_whole, &report);
}

static void write_value(struct page *page, const void *value) {
    value_print(&page->text, *(const struct value *)value);
}

char *tv_result_value(const tv_result *result, tv_expr input) {
    const struct input *found =
        tv_result_step(result) != SIZE_MAX ? graph_input(result->graph, input) : NULL;
    return found ? page_render(false, write_value,
                               &result->model[found - result->graph->inputs.items])
                 : NULL;
}
