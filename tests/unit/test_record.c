#include "testing.h"

TEST(built_and_parsed_expressions_are_one) {
    tv_graph *graph = tv_graph_create();
    tv_expr n = tv_input(graph, "L['x'].size()[0]", TV_INT);
    tv_expr half = tv_expr_binary(graph, n, "//", tv_expr_int(graph, -2));
    tv_expr least = tv_expr_call(graph, "min", (tv_expr[]){half, tv_expr_float(graph, 0.5), n}, 3);
    tv_expr built =
        tv_expr_if(graph, tv_expr_unary(graph, "not", n), least, tv_expr_bool(graph, true));
    assert_int_equal(tv_graph_define(graph, "half", half), TV_OK);
    assert_int_equal(built,
                     tv_expr_parse(graph, "min(half, .5, s77) if not L['x'].size()[0] else True"));
    assert_null(tv_graph_error(graph));
    tv_graph_destroy(graph);
}

TEST(a_divergence_gives_its_step_and_values) {
    tv_graph *graph = graph_with_step("(n // 2) // -3", "n // -6");
    tv_expr n = tv_expr_parse(graph, "n");
    tv_result *result = tv_check(graph, NULL);
    assert_int_equal(tv_result_verdict(result), TV_DIVERGES);
    assert_int_equal(tv_result_step(result), 0);
    assert_int_equal(tv_result_undecided_count(result), 0);
    char *value = tv_result_value(result, n), *json = tv_result_json(result, NULL);
    assert_string_equal(value, "7");
    assert_contains(json, "\"model\": {\"x.size(0)\": 7}");
    tv_string_free(value);
    tv_string_free(json);
    tv_result_destroy(result);
    tv_graph_destroy(graph);
}

TEST(an_undecided_step_is_listed) {
    tv_graph *graph = graph_with_step("mystery(n)", "mystery(n + 1)");
    tv_result *result = tv_check(graph, NULL);
    assert_int_equal(tv_result_verdict(result), TV_UNKNOWN);
    assert_int_equal(tv_result_undecided_step(result, 0), 0);
    assert_true(tv_result_step(result) == SIZE_MAX);
    assert_null(tv_result_value(result, tv_expr_parse(graph, "n")));
    tv_result_destroy(result);
    tv_graph_destroy(graph);
}

TEST(a_lost_step_cannot_pass_for_valid) {
    tv_graph *graph = graph_with_step("n + m", "n");
    assert_string_equal(tv_graph_error(graph), "column 5: unknown name m");
    assert_int_equal(tv_expr_int(graph, 1), 0);
    assert_null(tv_graph_dump(graph));
    tv_result *result = tv_check(graph, NULL);
    assert_int_equal(tv_result_verdict(result), TV_ERROR);
    char *text = tv_result_text(result, NULL);
    assert_string_equal(text, "graph: error: column 5: unknown name m\n");
    tv_string_free(text);
    tv_result_destroy(result);
    tv_graph_destroy(graph);
}

static tv_graph *expect_error(tv_graph *graph, const char *message) {
    assert_int_equal(tv_graph_status(graph), TV_INVALID);
    assert_string_equal(tv_graph_error(graph), message);
    tv_graph_destroy(graph);
    return graph_with_step("n", "n");
}

TEST(misuse_is_named) {
    tv_graph *graph = graph_with_step("n", "n");
    tv_input(graph, "x.size(0)", TV_INT);
    graph = expect_error(graph, "the name x.size(0) is declared twice");
    tv_input_named(graph, NULL, "True", TV_INT);
    graph = expect_error(graph, "\"True\" cannot be used as a name");
    tv_expr_binary(graph, 1, "<>", 1);
    graph = expect_error(graph, "\"<>\" is not a binary operator");
    tv_expr_call(graph, "a) + (b", NULL, 0);
    graph = expect_error(graph, "\"a) + (b\" cannot name a function");
    tv_graph_step(graph, &(tv_step){.expr = 1, .compiled = 9999});
    graph = expect_error(graph, "9999 is not an expression of this graph");
    tv_expr n = tv_expr_parse(graph, "n");
    tv_input_set_hint(graph, n, tv_expr_float(graph, 0.5));
    graph = expect_error(graph, "x.size(0) is an int, and this value is not");
    tv_graph_destroy(graph);
}

static bool count_script(size_t step, const char *script, void *count) {
    assert_int_equal(step, (*(size_t *)count)++);
    assert_contains(script, "(check-sat)");
    return true;
}

TEST(obligations_reach_the_host) {
    tv_graph *graph = graph_with_step("n * 2", "n + n");
    size_t count = 0;
    assert_int_equal(tv_graph_emit_smt2(graph, count_script, &count), TV_OK);
    assert_int_equal(count, 1);
    tv_graph_destroy(graph);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(built_and_parsed_expressions_are_one),
        cmocka_unit_test(a_divergence_gives_its_step_and_values),
        cmocka_unit_test(an_undecided_step_is_listed),
        cmocka_unit_test(a_lost_step_cannot_pass_for_valid),
        cmocka_unit_test(misuse_is_named),
        cmocka_unit_test(obligations_reach_the_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
