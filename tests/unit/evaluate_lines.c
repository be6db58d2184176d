/* For the differential tests: reads one constant expression per line, and prints what it evaluates
 * to, a tab, and the expression as our printer writes it. */
#include "expr/eval.h"
#include "record/graph.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_outcome(struct text *out, struct outcome outcome) {
    if (outcome.status == OUTCOME_EXACT)
        value_print(out, outcome.value);
    else
        text_append(out, outcome.status == OUTCOME_RAISES ? "raises" : "inexact");
}

static void answer(struct arena *arena, const char *line) {
    tv_graph *graph = tv_graph_create();
    tv_expr term = tv_expr_parse(graph, line);
    struct text out = {.arena = arena};
    if (term) {
        struct evaluator evaluator;
        evaluator_init(&evaluator, arena, &graph->terms);
        print_outcome(&out, evaluate(&evaluator, term));
        evaluator_destroy(&evaluator);
        text_append(&out, "\t");
        struct printer printer = graph_printer(arena, graph, graph_input_key);
        print_term(&printer, &out, term);
    } else {
        text_format(&out, "error\t%s", tv_graph_error(graph));
    }
    puts(text_string(&out));
    tv_graph_destroy(graph);
    arena_clear(arena);
}

int main(void) {
    static jmp_buf escape;
    static struct arena arena = {.escape = &escape};
    if (setjmp(escape))
        return EXIT_FAILURE;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        line[strcspn(line, "\n")] = '\0';
        answer(&arena, line);
    }
    free(line);
    return EXIT_SUCCESS;
}
