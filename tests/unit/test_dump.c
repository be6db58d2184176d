#include "testing.h"

#include <errno.h>
#include <math.h>

/* Writes the graph, reads that back, and returns the text after checking that it is stable. */
static char *round_trip(tv_graph *graph) {
    char *first = tv_graph_dump(graph);
    tv_graph_destroy(graph);
    graph = tv_graph_parse(first, strlen(first));
    assert_null(tv_graph_error(graph));
    char *second = tv_graph_dump(graph);
    assert_string_equal(first, second);
    tv_string_free(second);
    tv_graph_destroy(graph);
    return first;
}

TEST(every_field_survives) {
    tv_graph *graph = graph_with_step("n // 2", "n >> 1");
    tv_graph_describe(graph, &(tv_description){"compiler 1", "größe \"f\"", "0/1", "a\\b.py", 3});
    tv_expr big = tv_input_named(graph, NULL, "big", TV_INT);
    tv_input_set_hint(graph, big, tv_expr_int(graph, 5000000000000001));
    tv_input_set_max(graph, big, tv_expr_parse(graph, "18446744073709551629"));
    tv_input_set_hint(graph, tv_input(graph, "L['k']", TV_FLOAT), tv_expr_float(graph, -INFINITY));
    tv_input_set_hint(graph, tv_input(graph, "L['b']", TV_BOOL), tv_expr_bool(graph, true));
    tv_frame frame = {"model.py", 4, "f", "return x\t# \033"};
    tv_graph_step(graph, &(tv_step){big, big, &big, 1, true, true, "%n", "aot", "size", &frame, 1});
    tv_graph_condition(graph, TV_ASSERT, &(tv_condition){big, "why", "%m", &frame, 1});
    tv_graph_skip(graph, "a jagged size", 2);
    tv_graph_mark_incomplete(graph, TV_STEPS);
    char *dump = round_trip(graph);
    assert_contains(dump, "\"hint\": 5000000000000001, \"max\": \"18446744073709551629\"");
    assert_contains(dump, "\"type\": \"float\", \"hint\": \"-inf\"");
    assert_contains(dump, "\"type\": \"bool\", \"hint\": true");
    assert_contains(dump,
                    "\"given\": [\"big\"], \"check\": true, \"node\": \"%n\", \"stage\": \"aot\"");
    assert_contains(dump, "\"code\": \"return x\\u0009# \\u001b\"");
    assert_contains(dump, "{\"reason\": \"a jagged size\", \"count\": 2}");
    assert_contains(dump, "\"incomplete\": [\"steps\"]");
    tv_string_free(dump);
}

TEST(shared_subterms_stay_shared) {
    enum { LEVELS = 500 };
    tv_graph *graph = tv_graph_create();
    tv_expr term = tv_input_named(graph, NULL, "t0", TV_INT);
    for (int level = 0; level < LEVELS; level++)
        term = tv_expr_binary(graph, term, "*", tv_expr_unary(graph, "~", term));
    tv_graph_step(graph, &(tv_step){.expr = term, .compiled = term});
    char *dump = round_trip(graph);
    assert_in_range(strlen(dump), LEVELS, 60 * LEVELS);
    tv_string_free(dump);
}

TEST(a_deep_term_is_written_within_the_nesting_limit) {
    tv_graph *graph = tv_graph_create();
    tv_expr n = tv_input_named(graph, NULL, "n", TV_INT), term = n;
    for (int level = 0; level < 5000; level++)
        term = tv_expr_binary(graph, n, "-", term);
    tv_graph_step(graph, &(tv_step){.expr = term, .compiled = n});
    tv_result *result = tv_check(graph, NULL);
    assert_int_equal(tv_result_verdict(result), TV_VALID);
    tv_result_destroy(result);
    tv_string_free(round_trip(graph));
}

TEST(a_failed_write_says_why) {
    tv_graph *graph = graph_with_step("n", "n");
    assert_int_equal(tv_graph_write(graph, "no such folder/dump.json"), TV_IO_ERROR);
    assert_int_equal(errno, ENOENT);
    tv_graph_destroy(graph);
}

TEST(no_prefix_of_a_dump_loads) {
    tv_graph *graph = graph_with_step("n", "n");
    char *dump = round_trip(graph);
    for (size_t size = 0; size + 1 < strlen(dump); size++) {
        char *prefix = malloc(size + 1); /* without a NUL, so that ASan sees a read past its end */
        graph = tv_graph_parse(memcpy(prefix + 1, dump, size), size);
        assert_contains(tv_graph_error(graph), size ? "cut short" : "empty");
        tv_graph_destroy(graph);
        free(prefix);
    }
    tv_string_free(dump);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_field_survives),
        cmocka_unit_test(shared_subterms_stay_shared),
        cmocka_unit_test(a_deep_term_is_written_within_the_nesting_limit),
        cmocka_unit_test(a_failed_write_says_why),
        cmocka_unit_test(no_prefix_of_a_dump_loads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
