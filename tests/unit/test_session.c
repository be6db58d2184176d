#include "testing.h"

#include <glob.h>
#include <unistd.h>

static char folder[] = "session-XXXXXX";

/* Removes the dumps that sessions have written, and counts them. */
static size_t take_dumps(void) {
    char pattern[64];
    snprintf(pattern, sizeof pattern, "%s/*/*", folder);
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        return 0;
    size_t count = found.gl_pathc;
    for (size_t i = 0; i < count; i++) {
        tv_graph *graph = tv_graph_read(found.gl_pathv[i]);
        assert_null(tv_graph_error(graph));
        tv_graph_destroy(graph);
        unlink(found.gl_pathv[i]);
        *strrchr(found.gl_pathv[i], '/') = '\0';
        rmdir(found.gl_pathv[i]);
    }
    globfree(&found);
    return count;
}

static void expect(const char *mode, const char *compiled, tv_action action, const char *words) {
    setenv("TV_CHECK", mode, 1);
    tv_session *session = tv_session_from_environment();
    tv_graph *graph = graph_with_step("n", compiled);
    char *message;
    assert_int_equal(tv_session_submit(session, graph, &message), action);
    if (words)
        assert_contains(message, words);
    else
        assert_null(message);
    tv_string_free(message);
    tv_graph_destroy(graph);
    tv_session_destroy(session);
}

TEST(nothing_happens_when_it_is_off) {
    expect("0", "n + 1", TV_CONTINUE, NULL);
    expect("", "n + 1", TV_CONTINUE, NULL);
    assert_int_equal(take_dumps(), 0);
}

TEST(each_mode_acts_as_documented_and_writes_its_own_dump) {
    expect("1", "n + 0", TV_CONTINUE, NULL);
    expect("1", "n + 1", TV_STOP, "translation validation failed");
    expect("1", "mystery(n)", TV_WARN, "undecided");
    expect("strict", "mystery(n)", TV_STOP, "undecided");
    expect("warn", "n + 1", TV_WARN, "translation validation failed");
    expect("record", "n + 1", TV_CONTINUE, NULL);
    assert_int_equal(take_dumps(), 6);
}

TEST(a_fault_of_ours_or_a_bad_variable_only_warns) {
    expect("strict", "unknown_name", TV_WARN, "unknown name");
    expect("yes", "n", TV_WARN, "TV_CHECK=yes is not");
    expect("yes", "n + 1", TV_STOP, "taking it as 1");
    setenv("TV_CHECK_TIMEOUT", "soon", 1);
    expect("1", "n", TV_WARN, "TV_CHECK_TIMEOUT=soon is not a positive number");
    unsetenv("TV_CHECK_TIMEOUT");
    assert_int_equal(take_dumps(), 3);
    setenv("TV_CHECK_DIR", "/dev/null/dumps", 1);
    expect("1", "n", TV_WARN, "cannot write a dump in /dev/null/dumps");
    expect("1", "n + 1", TV_STOP, "translation validation failed");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_happens_when_it_is_off),
        cmocka_unit_test(each_mode_acts_as_documented_and_writes_its_own_dump),
        cmocka_unit_test(a_fault_of_ours_or_a_bad_variable_only_warns),
    };
    if (!mkdtemp(folder) || setenv("TV_CHECK_DIR", folder, 1) != 0)
        return EXIT_FAILURE;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return rmdir(folder) == 0 ? failures : EXIT_FAILURE;
}
