#include "failures/question.h"

#include "failures/graph_copy.h"

static void ask_if_constant(struct arena *arena, struct question_answer *answer, double seconds) {
    struct outcome found = answer->first->failures.items[0].expr;
    struct text value = {.arena = arena};
    value_print(&value, found.value);
    struct graph_copy copy = graph_copy_begin(arena, answer->first->graph, NULL);
    graph_copy_facts(&copy);
    tv_graph_step(copy.to, &(tv_step){.expr = graph_copy_term(&copy, answer->step->expr),
                                      .compiled = tv_expr_parse(copy.to, text_string(&value))});
    answer->second_graph = copy.to;
    answer->second = tv_check(copy.to, &(tv_options){.timeout = seconds});
    if (tv_result_verdict(answer->second) == TV_VALID)
        answer->kind = QUESTION_CONSTANT;
    if (tv_result_verdict(answer->second) == TV_DIVERGES)
        answer->kind = QUESTION_VARIES;
}

struct question_answer answer_question(struct arena *arena, const tv_graph *question,
                                       double seconds) {
    struct question_answer answer = {.kind = QUESTION_OPEN};
    if (!question || !question->steps.count)
        return answer;
    answer.step = &question->steps.items[0];
    answer.first = tv_check(question, &(tv_options){.timeout = seconds / 2});
    if (tv_result_verdict(answer.first) == TV_VALID)
        answer.kind = QUESTION_HOLDS;
    if (tv_result_verdict(answer.first) == TV_DIVERGES) {
        answer.kind = QUESTION_FAILS;
        answer.step = &question->steps.items[result_step(answer.first)];
        ask_if_constant(arena, &answer, seconds / 2);
    }
    return answer;
}

void question_answer_destroy(struct question_answer *answer) {
    tv_result_destroy(answer->first);
    tv_result_destroy(answer->second);
    tv_graph_destroy(answer->second_graph);
}
