#include "bug_report/question.h"

#include "bug_report/graph_copy.h"

static void ask_if_constant(struct arena *arena, struct findings *findings, double seconds) {
    struct outcome found = findings->first->failures.items[0].expr;
    struct text value = {.arena = arena};
    value_print(&value, found.value);
    struct graph_copy copy = graph_copy_begin(arena, findings->first->graph, NULL);
    graph_copy_facts(&copy);
    tv_graph_step(copy.to, &(tv_step){.expr = graph_copy_term(&copy, findings->step->expr),
                                      .compiled = tv_expr_parse(copy.to, text_string(&value))});
    findings->second_graph = copy.to;
    findings->second = tv_check(copy.to, &(tv_options){.timeout = seconds});
    if (tv_result_verdict(findings->second) == TV_VALID)
        findings->kind = QUESTION_CONSTANT;
    if (tv_result_verdict(findings->second) == TV_DIVERGES)
        findings->kind = QUESTION_VARIES;
}

struct findings question_answer(struct arena *arena, const tv_graph *question, double seconds) {
    struct findings findings = {.kind = QUESTION_OPEN};
    if (!question || !question->steps.count)
        return findings;
    findings.step = &question->steps.items[0];
    findings.first = tv_check(question, &(tv_options){.timeout = seconds / 2});
    if (tv_result_verdict(findings.first) == TV_VALID)
        findings.kind = QUESTION_HOLDS;
    if (tv_result_verdict(findings.first) == TV_DIVERGES) {
        findings.kind = QUESTION_FAILS;
        findings.step = &question->steps.items[result_step(findings.first)];
        ask_if_constant(arena, &findings, seconds / 2);
    }
    return findings;
}

void findings_destroy(struct findings *findings) {
    tv_result_destroy(findings->first);
    tv_result_destroy(findings->second);
    tv_graph_destroy(findings->second_graph);
}
