/* What was found in generated code. */
#include "kernels/effects.h"
#include "report/check/report.h"
#include "json/writer.h"

static const struct {
    const char *spelling, *wording;
} claims[CODE_CLAIM_COUNT] = {
#define X(name, spelling, wording) {spelling, wording},
    CODE_CLAIMS(X)
#undef X
};

static struct stack stack_of(const struct code_place *place) {
    return place->origin ? place->origin->stack : (struct stack){0};
}

static void write_headline(struct page *page, const struct code_fault *fault) {
    const char *name = fault->place.name ? fault->place.name : "its type";
    const char *value = page_value(page, fault->value), *limit = page_value(page, fault->limit);
    switch (fault->place.claim) {
    case CODE_LOAD:
    case CODE_STORE:
        say(page, "a kernel %s element %s of %s, which has %s",
            fault->place.claim == CODE_LOAD ? "loads" : "stores to", value, name, limit);
        break;
    case CODE_DISCARDED:
        say(page, "a masked vector load reads element %s of %s, which has %s, and discards it",
            value, name, limit);
        break;
    case CODE_VIEW:
        say(page, "a view reaches element %s of %s, which has %s", value, name, limit);
        break;
    case CODE_WRITTEN:
        say(page, "element %s of %s, which has %s, is %s but was never written", value, name, limit,
            fault->is_external ? "returned or handed on" : "read");
        break;
    case CODE_DISTINCT:
        say(page, "two iterations of one store write element %s of %s", value, name);
        break;
    case CODE_FITS:
        say(page, "generated code computes %s in %s, where it becomes %s", limit, name, value);
        break;
    case CODE_SIGNS:
        say(page, "generated code divides a negative number, and gets %s in place of %s", value,
            limit);
        break;
    case CODE_PRECISION:
        say(page, "a float is passed as a %s, and a kernel computes %s from it in place of %s",
            name, value, limit);
        break;
    case CODE_SYMBOL:
        say(page, "the wrapper computes %s for the size %s, which is %s", value, name, limit);
        break;
    case CODE_DIVISIBLE:
        say(page, "Triton is told that %s is a multiple of %s, but it is %s", name, limit, value);
        break;
    case CODE_ALIGNED:
        say(page, "Triton is told that %s is aligned to %s bytes, but it starts at byte %s", name,
            limit, value);
        break;
    case CODE_CONSTANT:
        say(page, "Triton is told that %s is %s, but it is %s", name, limit, value);
        break;
    default:
        say(page, "a launch needs %s blocks for %s, and a grid holds %s", value, name, limit);
    }
}

static void write_code_line(struct page *page, const struct code_place *place) {
    say(page, "%5u | %s\n", place->line, place->text);
}

static const char *holder_of(const struct code_place *place) {
    return place->kernel ? place->kernel : "the wrapper";
}

static void write_model(struct page *page, const struct report *report,
                        const struct code_fault *fault) {
    const tv_graph *graph = report->graph;
    uint32_t count = report->options.all ? graph->inputs.count : fault->relevant.count;
    write_heading(page, "Model:");
    if (!count)
        say(page, "  ==> any input\n");
    for (uint32_t i = 0; i < count; i++) {
        uint32_t input = report->options.all ? i : fault->relevant.items[i];
        say(page, "  ==> %s: %s\n", input_key(&graph->inputs.items[input]),
            page_value(page, fault->model[input]));
    }
    if (fault->counters.count)
        write_heading(page, fault->is_external ? "At:" : "Iteration:");
    for (uint32_t i = 0; i < fault->counters.count; i++)
        say(page, "  ==> %s: %s\n", fault->counters.items[i].name,
            page_value(page, fault->counters.items[i].value));
}

static void write_fault(struct page *page, const struct report *report,
                        const struct code_fault *fault, bool is_certain) {
    const struct code_place *place = &fault->place;
    write_place(page, report, stack_of(place), is_certain ? STYLE_ERROR : STYLE_WARNING,
                is_certain ? "error:" : "warning:");
    say(page, "%s", fault == report->result->code.far_off ? "at a size that is far off, " : "");
    write_headline(page, fault);
    say(page, "\n");
    write_source_line(page, stack_of(place));
    write_origin(page, stack_of(place), place->origin ? place->origin->node : NULL);
    write_heading(page, text_print(&page->arena, "In %s, of the %s code:", holder_of(place),
                                   place->stage ? place->stage : "generated"));
    write_code_line(page, place);
    write_model(page, report, fault);
}

void write_code_fault(struct page *page, const struct report *report) {
    write_fault(page, report, report->result->code.fault, report->result->verdict == TV_DIVERGES);
    write_counterexample_run(page, report);
}

void write_code_blame(struct page *page, const struct report *report) {
    write_compiler_blame(page, report, stack_of(&report->result->code.fault->place));
}

static void write_far_off(struct page *page, const struct report *report) {
    const struct code_fault *fault = report->result->code.far_off;
    write_fault(page, report, fault, false);
    say(page, "\nThis needs a tensor of 2**%d elements or more, or an integer argument that large.",
        FAR_OFF_BITS);
    if (report->result->code.remedy)
        say(page,
            " It cannot happen while %s. If your callers guarantee that, say so with "
            "TV_CHECK_ASSUME or --assume.",
            report->result->code.remedy);
    say(page, "\n");
}

void write_overread(struct page *page, const struct report *report) {
    const struct code_fault *fault = report->result->code.overread;
    write_place(page, report, stack_of(&fault->place), STYLE_WARNING, "warning:");
    write_headline(page, fault);
    say(page, "\n");
    write_source_line(page, stack_of(&fault->place));
    say(page, "      in %s, line %u", holder_of(&fault->place), fault->place.line);
    for (uint32_t i = 0; i < fault->relevant.count; i++)
        say(page, "%s%s = %s", i ? ", " : ", for ",
            input_key(&report->graph->inputs.items[fault->relevant.items[i]]),
            page_value(page, fault->model[fault->relevant.items[i]]));
    say(page, "\n      The results are right. The read can crash where a buffer ends at unmapped "
              "memory.\n");
}

void write_code_doubts(struct page *page, const struct report *report, uint32_t listed) {
    const struct code_outcome *code = &report->result->code;
    if (code->is_pending && !report->result->model && report->result->acceptance == ACCEPTS_SOME) {
        write_place(page, report, (struct stack){0}, STYLE_WARNING, "warning:");
        say(page, "the generated code was not checked to its end, since time ran out\n");
    }
    if (code->undecided.count) {
        write_place(page, report, (struct stack){0}, STYLE_WARNING, "warning:");
        say_count(page, code->undecided.count, "claim");
        say(page, " about the generated code stayed undecided%s\n",
            report->result->out_of_time ? ", since time ran out" : "");
    }
    for (uint32_t i = 0; i < listed; i++) {
        const struct code_place *place = &code->undecided.items[i];
        say(page, "  in %s: %s\n", holder_of(place), claims[place->claim].wording);
        write_code_line(page, place);
    }
    if (code->overread && !code->fault && !report->result->model)
        write_overread(page, report);
    if (code->far_off && !code->fault && !report->result->model)
        write_far_off(page, report);
}

void say_what_code_was_proved(struct page *page, const struct report *report) {
    const struct code_outcome *code = &report->result->code;
    if (!code->accesses || code->fault || report->result->model)
        return;
    bool is_proved = !code->is_pending && !code->undecided.count && !code->far_off;
    say(page, "; %zu access%s of generated code %s, for tensors below 2**%d elements",
        code->accesses, code->accesses == 1 ? "" : "es", is_proved ? "proved" : "checked",
        SIZE_BITS);
    if (code->overreads)
        say(page, ", but not for the discarded lanes of %zu of them", code->overreads);
    if (code->trusts_layouts)
        say(page, "; assuming that external calls return the layouts that they were traced with");
}

static void write_fault_json(struct text *out, const char *key, const struct report *report,
                             const struct code_fault *fault) {
    json_begin(out, key, '{');
    json_put_string(out, "kind", claims[fault->place.claim].spelling);
    json_put_string(out, "kernel", fault->place.kernel);
    json_put_integer(out, "line", fault->place.line);
    json_put_optional(out, "name", fault->place.name);
    json_put_value(out, "value", &fault->value);
    json_put_value(out, "limit", &fault->limit);
    json_begin(out, "iteration", '[');
    for (uint32_t i = 0; i < fault->counters.count; i++) {
        json_begin(out, NULL, '[');
        json_put_string(out, NULL, fault->counters.items[i].name);
        json_put_value(out, NULL, &fault->counters.items[i].value);
        json_end(out, ']');
    }
    json_end(out, ']');
    if (fault == report->result->code.far_off) {
        write_model_json(out, report->graph, fault->model);
        json_put_optional(out, "unless", report->result->code.remedy);
    }
    json_end(out, '}');
}

void write_code_json(struct text *out, const struct report *report) {
    const struct code_outcome *code = &report->result->code;
    json_put_integer(out, "accesses", (int64_t)code->accesses);
    if (code->overreads)
        json_put_integer(out, "overreads", (int64_t)code->overreads);
    if (code->undecided.count)
        json_put_integer(out, "undecided_in_code", code->undecided.count);
    if (report->result->verdict == TV_DIVERGES && result_code_fault(report->result)) {
        json_put_string(out, "step", NULL);
        json_put_string(out, "node",
                        code->fault->place.origin ? code->fault->place.origin->node : NULL);
        json_put_optional(out, "stage", code->fault->place.stage);
        write_model_json(out, report->graph, code->fault->model);
        write_fault_json(out, "code", report, code->fault);
    } else if (code->far_off) {
        write_fault_json(out, "far_off", report, code->far_off);
    }
}
