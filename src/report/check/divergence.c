/* The report of a divergence, under the headings that PyTorch's own validator uses. */
#include "dump/claims.h"
#include "report/check/report.h"

enum { INLINE_SIZE = 30, MAX_CONDITIONS = 16, MAX_FAILURES = 20, MAX_ABBREVIATIONS = 24 };

struct excerpt {
    const struct report *report;
    struct id_set inputs;
    id_list conditions;
    size_t conditions_left_out;
    uint32_t failure_count;
    struct printer by_symbol, by_source;
};

static const struct step *failed_step(const struct report *report, uint32_t index) {
    return &report->graph->steps.items[report->result->failures.items[index].step];
}

/* 0 for a condition on the failing steps' inputs alone, 1 for one that reaches further, 2 for one
 * that only defines an input which nothing else mentions, as a stride's guard does. */
static int distance(const struct links *links, const struct term_walk *own, const tv_graph *graph,
                    uint32_t condition) {
    id_list inputs = links->variables_of.items[condition];
    bool equation = term_node(&graph->terms, graph->conditions.items[condition].term).op == OP_EQ;
    int furthest = 0;
    for (uint32_t i = 0; i < inputs.count && furthest < 2; i++)
        if (!id_set_has(&own->seen, graph->inputs.items[inputs.items[i]].term))
            furthest = equation && links_conditions_of(links, inputs.items[i]).count == 1 ? 2 : 1;
    return furthest;
}

static void choose_relevant(struct page *page, struct excerpt *e) {
    const tv_graph *graph = e->report->graph;
    struct arena *arena = &page->arena;
    struct term_walk own = {0};
    for (uint32_t i = 0; i < e->failure_count; i++)
        graph_walk_step(arena, &own, graph, failed_step(e->report, i));
    if (e->report->result->missed_guard)
        term_walk_add(arena, &own, &graph->terms, e->report->result->missed_guard->term);
    for (uint32_t i = 0; i < own.inputs.count; i++)
        id_set_add(arena, &e->inputs, own.inputs.items[i]);
    struct links links = {0};
    id_list connected = {0};
    graph_link_conditions(arena, &links, graph);
    links_close(arena, &links, UINT32_MAX, &own.inputs, &connected);
    for (int wanted = 0; wanted < 2; wanted++) {
        for (uint32_t i = 0; i < connected.count; i++) {
            if (distance(&links, &own, graph, connected.items[i]) != wanted)
                continue;
            if (e->conditions.count == MAX_CONDITIONS) {
                e->conditions_left_out++;
                continue;
            }
            VEC_PUSH(arena, e->conditions, connected.items[i]);
            id_list inputs = links.variables_of.items[connected.items[i]];
            for (uint32_t j = 0; j < inputs.count; j++)
                id_set_add(arena, &e->inputs, inputs.items[j]);
        }
    }
    id_list_sort(&e->conditions);
}

static void choose_all(struct page *page, struct excerpt *e) {
    const tv_graph *graph = e->report->graph;
    for (uint32_t i = 0; i < graph->inputs.count; i++)
        id_set_add(&page->arena, &e->inputs, i);
    for (uint32_t i = 0; i < graph->conditions.count; i++)
        if (condition_is_enforced(&graph->conditions.items[i]))
            VEC_PUSH(&page->arena, e->conditions, i);
}

static void abbreviate(struct page *page, struct excerpt *e) {
    const tv_graph *graph = e->report->graph;
    id_list roots = {0};
    for (uint32_t i = 0; i < e->conditions.count; i++)
        VEC_PUSH(&page->arena, roots, graph->conditions.items[e->conditions.items[i]].term);
    for (uint32_t i = 0; i < e->failure_count; i++) {
        const struct step *step = failed_step(e->report, i);
        VEC_PUSH(&page->arena, roots, step->expr);
        VEC_PUSH(&page->arena, roots, step->compiled);
        for (uint32_t j = 0; j < step->given_count; j++)
            VEC_PUSH(&page->arena, roots, step->given[j]);
    }
    e->by_symbol = graph_printer(&page->arena, graph, graph_input_short_name);
    printer_abbreviate(&e->by_symbol, &roots, INLINE_SIZE);
    e->by_source = e->by_symbol;
    e->by_source.input_name = graph_input_key;
}

static void write_model(struct page *page, const struct excerpt *e) {
    const tv_graph *graph = e->report->graph;
    write_heading(page, "Model:");
    for (int symbols = 0; symbols < 2; symbols++) {
        for (uint32_t i = 0; i < graph->inputs.count; i++) {
            const char *name =
                symbols ? graph->inputs.items[i].symbol : graph->inputs.items[i].source;
            if (name && id_set_has(&e->inputs, i))
                say(page, "  ==> %s: %s\n", name, page_value(page, e->report->result->model[i]));
        }
    }
}

static void write_conditions(struct page *page, const struct excerpt *e, tv_role role,
                             const char *note) {
    for (uint32_t i = 0; i < e->conditions.count; i++) {
        const struct condition *condition =
            &e->report->graph->conditions.items[e->conditions.items[i]];
        if (condition->role == role)
            say(page, "  ==> %s%s\n", page_term(page, &e->by_source, condition->term), note);
    }
}

static void write_facts(struct page *page, const struct excerpt *e) {
    const tv_graph *graph = e->report->graph;
    write_heading(page, "Assertions:");
    for (uint32_t i = 0; i < graph->inputs.count; i++) {
        const struct input *input = &graph->inputs.items[i];
        if (input->source && input->symbol && id_set_has(&e->inputs, i))
            say(page, "  ==> %s == %s\n", input->source, input->symbol);
    }
    write_conditions(page, e, TV_ASSUME, "    (assumed)");
    write_heading(page, "Target Expressions:");
    write_conditions(page, e, TV_GUARD, "");
    write_conditions(page, e, TV_ASSERT, "    (asserted at run time)");
    if (e->conditions_left_out)
        say(page, "  ... and %zu more; --all lists them\n", e->conditions_left_out);
}

static void write_outcome(struct page *page, struct outcome outcome) {
    if (outcome.status == OUTCOME_RAISES)
        say(page, "raises %s\n", outcome.exception);
    else
        say(page, "is %s\n", page_value(page, outcome.value));
}

static void write_failures(struct page *page, const struct excerpt *e) {
    const tv_result *result = e->report->result;
    write_heading(page, "Failed Source Expressions:");
    for (uint32_t i = 0; i < e->failure_count; i++) {
        const struct step *step = failed_step(e->report, i);
        say(page, "  ==> %s    ", page_term(page, &e->by_symbol, step->expr));
        write_outcome(page, result->failures.items[i].expr);
        say(page, "      %s as %s", step->check ? "checked at run time" : "compiled",
            page_term(page, &e->by_symbol, step->compiled));
        if (term_node(&e->report->graph->terms, step->compiled).op == OP_CONSTANT) {
            say(page, "\n");
        } else {
            say(page, ", which ");
            write_outcome(page, result->failures.items[i].compiled);
        }
        for (uint32_t j = 0; j < step->given_count; j++)
            say(page, "      given %s\n", page_term(page, &e->by_symbol, step->given[j]));
        if (!result->seeks_first)
            say(page, "      at step %u%s%s\n", result->failures.items[i].step,
                step->node ? ", " : "", step->node ? step->node : "");
    }
    if (e->failure_count < result->failures.count)
        say(page, "  ... and %u more; --all lists them\n",
            result->failures.count - e->failure_count);
    const id_list *named = &e->by_symbol.named;
    uint32_t first = e->report->options.all || named->count <= MAX_ABBREVIATIONS
                         ? 0
                         : named->count - MAX_ABBREVIATIONS;
    if (named->count)
        write_heading(page, "Where:");
    if (first)
        say(page, "  ... %u more; --all lists them\n", first);
    for (uint32_t i = first; i < named->count; i++) {
        struct text definition = {.arena = &page->arena};
        print_definition(&e->by_symbol, &definition, named->items[i]);
        say(page, "  %s = %s\n", page_term(page, &e->by_symbol, named->items[i]),
            text_string(&definition));
    }
}

void write_blame(struct page *page, const struct report *report) {
    const struct step *step = failed_step(report, 0);
    const struct condition *missed = report->result->missed_guard;
    if (report->graph->incomplete & TV_GUARDS) {
        say(page,
            "\nThis graph's guards were never built, and they might have rejected this input.\n");
    } else if (missed && stage_named(step->stage) == STAGE_EXPORT) {
        say(page,
            "\ntorch.export traced this program as if %s, but the exported program does not check "
            "that. "
            "If your callers guarantee it, say so with TV_CHECK_ASSUME or --assume.\n",
            brief_term(page, report->graph, missed->term, true));
    } else if (missed) {
        say(page,
            "\nThe guard %s would have rejected this input, but it was dropped. Keep it, or "
            "state what your callers guarantee with TV_CHECK_ASSUME or --assume.\n",
            brief_term(page, report->graph, missed->term, true));
    } else {
        write_compiler_blame(page, report, step->stack);
    }
}

void write_divergence(struct page *page, const struct report *report) {
    const tv_result *result = report->result;
    const struct step *step = failed_step(report, 0);
    struct excerpt excerpt = {.report = report, .failure_count = result->failures.count};
    if (!report->options.all && excerpt.failure_count > MAX_FAILURES)
        excerpt.failure_count = MAX_FAILURES;
    (report->options.all ? choose_all : choose_relevant)(page, &excerpt);
    abbreviate(page, &excerpt);

    bool certain = result->verdict == TV_DIVERGES;
    write_place(page, report, step->stack, certain ? STYLE_ERROR : STYLE_WARNING,
                certain ? "error:" : "warning:");
    say(page, "translation validation %s when evaluating: %s\n", certain ? "failed" : "may fail",
        page_term(page, &excerpt.by_symbol, step->expr));
    write_source_line(page, step->stack);
    write_origin(page, step->stack, step->node);
    if (step->stage) {
        say(page, "\nStage: %s", step->stage);
        say(page, step->kind ? " (%s)\n" : "%s\n", step->kind ? step->kind : "");
    }
    write_model(page, &excerpt);
    write_facts(page, &excerpt);
    write_failures(page, &excerpt);
    write_counterexample_run(page, report);
}
