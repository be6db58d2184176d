#include "testing.h"

static void assert_symbol(tv_graph *graph, const char *source, const char *symbol) {
    assert_string_equal(tv_input_symbol(graph, tv_input(graph, source, TV_INT)), symbol);
}

TEST(symbols_are_those_of_pytorch) {
    tv_graph *graph = tv_graph_create();
    assert_symbol(graph, "L['x'].size()[0]", "s77");
    assert_symbol(graph, "L['shape'][0]", "s86");
    assert_symbol(graph, "L['shape'][1]", "s52");
    assert_symbol(graph, "L['shape'][2]", "s3");
    tv_graph_destroy(graph);
}

/* The expected numbers are int(hashlib.sha256(b"a" * length).hexdigest(), 16) % 100. */
TEST(sources_of_any_length_hash_as_sha256_does) {
    static const struct {
        size_t length;
        const char *symbol;
    } known[] = {{1, "s99"},  {55, "s60"}, {56, "s42"}, {63, "s72"},
                 {64, "s55"}, {65, "s0"},  {200, "s41"}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        char source[256] = "";
        memset(source, 'a', known[i].length);
        tv_graph *graph = tv_graph_create();
        assert_symbol(graph, source, known[i].symbol);
        tv_graph_destroy(graph);
    }
}

TEST(adding_and_removing_other_inputs_leaves_a_symbol_alone) {
    static const char *const others[] = {"L['shape'][0]", "L['shape'][1]", "L['scale'].size()[0]"};
    for (unsigned present = 0; present < 8; present++) {
        tv_graph *graph = tv_graph_create();
        for (unsigned i = 0; i < 3; i++)
            if (present >> i & 1)
                tv_input(graph, others[i], TV_INT);
        assert_symbol(graph, "L['x'].size()[0]", "s77");
        tv_graph_destroy(graph);
    }
}

TEST(a_collision_counts_up_and_is_noted) {
    tv_graph *graph = tv_graph_create();
    tv_expr scale = tv_input(graph, "L['scale'].size()[0]", TV_INT);
    tv_expr offset = tv_input(graph, "L['offset'].size()[0]", TV_INT);
    assert_string_equal(tv_input_symbol(graph, scale), "s98");
    assert_string_equal(tv_input_symbol(graph, offset), "s99");
    assert_null(tv_input_collision(graph, scale));
    assert_string_equal(tv_input_collision(graph, offset), "L['scale'].size()[0]");
    char *dump = tv_graph_dump(graph);
    assert_contains(dump, "\"collides_with\": \"L['scale'].size()[0]\"");
    tv_string_free(dump);
    tv_graph_destroy(graph);
}

TEST(counting_goes_past_99) {
    tv_graph *graph = tv_graph_create();
    tv_input_named(graph, NULL, "s98", TV_INT);
    tv_input_named(graph, NULL, "s99", TV_INT);
    assert_symbol(graph, "L['offset'].size()[0]", "s100");
    tv_graph_destroy(graph);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_are_those_of_pytorch),
        cmocka_unit_test(sources_of_any_length_hash_as_sha256_does),
        cmocka_unit_test(adding_and_removing_other_inputs_leaves_a_symbol_alone),
        cmocka_unit_test(a_collision_counts_up_and_is_noted),
        cmocka_unit_test(counting_goes_past_99),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
