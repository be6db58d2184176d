/* Which of Z3's answers count as proofs, whichever Z3 this is built with. */
#include "solver/smt.h"
#include "testing.h"

enum { DEFAULT_ARITHMETIC, OLDER_ARITHMETIC };

static unsigned claimed_major;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void __wrap_Z3_get_version(unsigned *major, unsigned *minor, unsigned *build, unsigned *revision);

void __wrap_Z3_get_version(unsigned *major, unsigned *minor, unsigned *build, unsigned *revision) {
    *major = claimed_major;
    *minor = *build = *revision = 0;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* Asks for an n with 2 * n == twice. */
static enum answer find_half(int64_t twice, unsigned major, unsigned attempt) {
    claimed_major = major;
    struct arena arena = {0};
    struct logic logic;
    logic_init(&logic, &arena);
    logic_id n = logic_variable(&logic, 0, false);
    logic_id doubled = logic_make(&logic, L_ADD, n, n);
    logic_id equation = logic_make(&logic, L_EQ, doubled, logic_constant(&logic, int_small(twice)));
    id_list conditions = {.items = &equation, .count = 1};
    binding_list model = {0};
    struct smt *smt;
    smt_create(&smt, &logic);
    struct budget budget = {.effort = 1000000, .seconds = 300, .attempt = attempt};
    enum answer answer = smt_solve(smt, &conditions, budget, &model);
    smt_destroy(smt);
    logic_destroy(&logic);
    arena_clear(&arena);
    return answer;
}

TEST(both_solvers_of_z3_4_prove) {
    assert_int_equal(find_half(7, 4, DEFAULT_ARITHMETIC), ANSWER_NONE);
    assert_int_equal(find_half(7, 4, OLDER_ARITHMETIC), ANSWER_NONE);
}

TEST(the_older_solver_of_z3_5_only_proposes_inputs) {
    assert_int_equal(find_half(7, 5, DEFAULT_ARITHMETIC), ANSWER_NONE);
    assert_int_equal(find_half(7, 5, OLDER_ARITHMETIC), ANSWER_UNKNOWN);
    assert_int_equal(find_half(8, 5, OLDER_ARITHMETIC), ANSWER_FOUND);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_solvers_of_z3_4_prove),
        cmocka_unit_test(the_older_solver_of_z3_5_only_proposes_inputs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
