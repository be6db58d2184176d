/* Fails each of the library's allocations in turn. The sanitizers see any leak or bad access. */
#include "testing.h"

static long remaining = -1; /* allocations until the one that fails */

static bool fails_now(void) {
    return remaining-- == 0;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
void *__real_malloc(size_t size), *__wrap_malloc(size_t size);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size), *__wrap_realloc(void *block, size_t size);

void *__wrap_malloc(size_t size) {
    return fails_now() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size) {
    return fails_now() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *block, size_t size) {
    return fails_now() ? NULL : __real_realloc(block, size);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

/* True if it all went through. */
static bool record_write_read_check(const char *expr, const char *compiled, tv_verdict expected) {
    tv_graph *recorded = graph_with_step(expr, compiled);
    char *dump = tv_graph_dump(recorded);
    tv_graph *graph = dump ? tv_graph_parse(dump, strlen(dump)) : NULL;
    tv_result *result = tv_check(graph, NULL);
    char *json = tv_result_json(result, NULL);
    tv_verdict verdict = tv_result_verdict(result);
    if (verdict != TV_ERROR)
        assert_int_equal(verdict, expected);
    else if (json)
        assert_contains(json, "out of memory");
    bool whole = json && verdict == expected;
    tv_string_free(json);
    tv_result_destroy(result);
    tv_graph_destroy(graph);
    tv_string_free(dump);
    tv_graph_destroy(recorded);
    return whole;
}

static void fail_each_allocation(const char *expr, const char *compiled, tv_verdict expected) {
    long failing = 0;
    for (;; failing++) {
        remaining = failing;
        bool whole = record_write_read_check(expr, compiled, expected);
        bool none_failed = remaining >= 0;
        remaining = -1;
        assert_int_equal(whole, none_failed);
        if (none_failed)
            break;
    }
    assert_true(failing > 50);
}

TEST(during_a_proof) {
    fail_each_allocation("(n * n * 2 ** 70) % n + math.ceil(n / 2)", "(n + 1) // 2", TV_VALID);
}

TEST(during_a_refutation_by_z3) {
    fail_each_allocation("3 * n + 5 == 1000004", "False", TV_DIVERGES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(during_a_proof),
        cmocka_unit_test(during_a_refutation_by_z3),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
