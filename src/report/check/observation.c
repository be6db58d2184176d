/* What running the graph beside eager showed. None of it is worded as a proof. */
#include "report/check/report.h"

#include <inttypes.h>

enum { MAX_NUMBERS = 24 };

static const char *or_else(const char *text, const char *other) {
    return text ? text : other;
}

static bool is_of_shape_rule(const struct paired_run *run) {
    return run->of == OF_NODE && !run->is_of_rest;
}

static void say_part(struct page *page, const struct paired_run *run) {
    static const char *const leads[RUN_PART_COUNT] = {
#define X(name, spelling, lead) lead,
        RUN_PARTS(X)
#undef X
    };
    bool is_named = run->of != OF_CALL && run->of != OF_NODE;
    say(page, "%s%s", leads[run->of], is_named ? or_else(run->name, "?") : "");
}

static void say_difference(struct page *page, const struct paired_run *run) {
    if (run->differs == ASPECT_CRASH) {
        say(page, "the compiled graph crashes, and eager does not");
    } else if (run->differs == ASPECT_RAISES) {
        say(page, "only one of eager and the compiled graph raises%s",
            run->of == OF_GRADIENT ? " in the backward pass" : "");
    } else if (run->differs == ASPECT_BOUNDS) {
        say_part(page, run);
        say(page, " of the compiled graph reaches beyond its storage");
    } else if (is_of_shape_rule(run)) {
        say(page, "an operator returns other %s than its shape rule says",
            aspect_names[run->differs]);
    } else {
        say(page, "eager and the compiled graph differ in the %s of ", aspect_names[run->differs]);
        say_part(page, run);
    }
}

static void write_answers(struct page *page, const struct paired_run *run) {
    say(page, "  ==> eager:    %s\n", or_else(run->eager, "?"));
    say(page, "      %s %s",
        is_of_shape_rule(run) ? "the rule:" : "compiled:", or_else(run->compiled, "?"));
    if (run->wrong_values > 0)
        say(page, ", with %" PRId64 " other value%s", run->wrong_values,
            run->wrong_values == 1 ? "" : "s");
    if (run->first_wrong)
        say(page, ", the first at %s", run->first_wrong);
    say(page, "\n");
}

static void write_numbers(struct page *page, const struct report *report,
                          const struct paired_run *run) {
    uint32_t count = run->model.count;
    uint32_t shown = report->options.all || count < MAX_NUMBERS ? count : MAX_NUMBERS;
    for (uint32_t i = 0; i < shown; i++)
        say(page, "  ==> %s: %" PRId64 "\n", run->model.items[i].source, run->model.items[i].value);
    if (shown < count)
        say(page, "  ... and %u more; --all lists them\n", count - shown);
}

void write_wrong_run(struct page *page, const struct report *report) {
    const struct paired_run *run = result_wrong_run(report->result);
    write_place(page, report, run->stack, STYLE_ERROR, "error:");
    say(page, "translation validation failed: ");
    say_difference(page, run);
    say(page, "\n");
    write_source_line(page, run->stack);
    write_origin(page, run->stack, run->node);
    if (run->node && !run->is_narrowed)
        say(page, "    The search did not narrow it down, so the cause may be an earlier node.\n");
    if (run->is_of_rest)
        say(page,
            "    The nodes after an accepted difference were compiled by themselves, and given "
            "eager's values.\n");
    if (run->stage)
        say(page, "\nStage: %s\n", run->stage);
    write_heading(page, "Model:");
    write_numbers(page, report, run);
    write_heading(page,
                  run->has_made_up_data ? "Run on made-up data:" : "Run on the caller's data:");
    write_answers(page, run);
}

void write_wrong_run_blame(struct page *page, const struct report *report) {
    const struct paired_run *run = result_wrong_run(report->result);
    if (run->custom_operator)
        say(page,
            "\nThe fake rule of %s is wrong for this input. Mend the function that is given to "
            "its register_fake.\n",
            run->custom_operator);
    else
        write_compiler_blame(page, report, run->stack);
}

void write_other_layout(struct page *page, const struct report *report) {
    const struct paired_run *run = observed_layout(&report->graph->observation);
    write_place(page, report, run->stack, STYLE_WARNING, "warning:");
    say_difference(page, run);
    say(page, ", though not in its values\n");
    write_source_line(page, run->stack);
    if (run->node)
        say(page, "      in %s\n", run->node);
    if (run->stage)
        say(page, "      at stage: %s\n", run->stage);
    write_answers(page, run);
    if (run->has_made_up_data || report->options.all)
        write_numbers(page, report, run);
}

void write_counterexample_run(struct page *page, const struct report *report) {
    const struct paired_run *run = report->graph->observation.counterexample;
    if (!run)
        return;
    write_heading(page, "Run on that input, with made-up data:");
    write_answers(page, run);
    say(page, "      ");
    if (run->differs > ASPECT_STRIDES)
        say_difference(page, run);
    else if (result_code_fault(report->result))
        say(page, "they agree in this run, which such a fault need not spoil");
    else
        say(page, "they agree: this backend does not rely on the wrong step here, or both sides "
                  "do, since the eager side runs the graph as it was captured");
    say(page, "\n");
}

void say_what_was_compared(struct page *page, const tv_graph *graph) {
    const struct observation *seen = &graph->observation;
    if (graph->set_aside.has_difference && !observed_fault(seen) && !seen->has_rest) {
        say(page, "; not compared: what comes after an accepted difference");
    } else if (seen->calls) {
        say(page, "; %s eager on a sample of ",
            observed_fault(seen)              ? "differs from"
            : graph->set_aside.has_difference ? "but for what is accepted, agrees with"
                                              : "agrees with");
        say_count(page, seen->calls, "input");
        say(page, "%s", seen->has_gradients ? ", with gradients" : "");
    }
    for (uint32_t i = 0; i < seen->left_out.count; i++) {
        say(page, "; not compared: %s", seen->left_out.items[i].reason);
        if (seen->left_out.items[i].count > 1)
            say(page, " (%zu times)", seen->left_out.items[i].count);
    }
}
