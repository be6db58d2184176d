/* cmocka, with the headers that it needs before it. */
#ifndef TV_TESTS_TESTING_H
#define TV_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tv/tv.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

static inline void assert_contains(const char *text, const char *part) {
    if (!text || !strstr(text, part))
        fail_msg("\"%s\" is not in \"%s\"", part, text ? text : "NULL");
}

/* A graph with one size `n`, traced at 12 and guarded to be at least 2, and one step. */
static inline tv_graph *graph_with_step(const char *expr, const char *compiled) {
    tv_graph *graph = tv_graph_create();
    tv_expr n = tv_input_named(graph, "x.size(0)", "n", TV_INT);
    tv_input_set_hint(graph, n, tv_expr_int(graph, 12));
    tv_graph_condition(graph, TV_GUARD, &(tv_condition){.expr = tv_expr_parse(graph, "2 <= n")});
    tv_step step = {.expr = tv_expr_parse(graph, expr), .node = "%node"};
    step.compiled = tv_expr_parse(graph, compiled);
    tv_graph_step(graph, &step);
    return graph;
}

#endif
