#include "solver/smt.h"

#include "solver/smt_encode.h"

#include <math.h>
#include <string.h>

struct smt {
    struct encoder encoder;
    Z3_solver solver; /* kept here, so that a failed allocation does not leak them */
    Z3_params parameters;
    Z3_model model;
};

void smt_create(struct smt **created, struct logic *logic) {
    struct smt *smt = *created = arena_alloc(logic->arena, sizeof *smt);
    struct encoder *e = &smt->encoder;
    *e = (struct encoder){.logic = logic, .digits.arena = logic->arena};
    Z3_config config = Z3_mk_config();
    if (config) {
        e->z3 = Z3_mk_context(config);
        Z3_del_config(config);
    }
    if (!e->z3)
        arena_fail(logic->arena);
    Z3_set_error_handler(e->z3, NULL); /* the default one prints and exits */
    e->integers = Z3_mk_int_sort(e->z3);
    encoder_require_success(e);
}

static void end_query(struct smt *smt) {
    Z3_context z3 = smt->encoder.z3;
    if (smt->model)
        Z3_model_dec_ref(z3, smt->model);
    if (smt->parameters)
        Z3_params_dec_ref(z3, smt->parameters);
    if (smt->solver)
        Z3_solver_dec_ref(z3, smt->solver);
    smt->model = NULL;
    smt->parameters = NULL;
    smt->solver = NULL;
}

void smt_destroy(struct smt *smt) {
    if (!smt || !smt->encoder.z3)
        return;
    end_query(smt);
    Z3_del_context(smt->encoder.z3);
}

static void set_number(struct smt *smt, const char *name, unsigned value) {
    Z3_context z3 = smt->encoder.z3;
    Z3_params_set_uint(z3, smt->parameters, Z3_mk_string_symbol(z3, name), value);
}

/* Attempts take turns, since each of Z3's two arithmetic solvers decides what the other cannot. */
static bool uses_older_arithmetic(struct budget budget) {
    return budget.attempt % 2;
}

static void begin_query(struct smt *smt, const id_list *conditions, struct budget budget) {
    enum { OLDER_ARITHMETIC = 2 };
    struct encoder *e = &smt->encoder;
    end_query(smt);
    encode_query(e, conditions, budget.may_assume_libm);
    smt->solver = Z3_mk_simple_solver(e->z3); /* ten times cheaper to start than the default */
    encoder_require_success(e);
    Z3_solver_inc_ref(e->z3, smt->solver);
    smt->parameters = Z3_mk_params(e->z3);
    encoder_require_success(e);
    Z3_params_inc_ref(e->z3, smt->parameters);
    set_number(smt, "rlimit", budget.effort);
    set_number(smt, "timeout", (unsigned)fmin(fmax(ceil(budget.seconds * 1000), 1), INT32_MAX));
    set_number(smt, "random_seed", budget.attempt);
    if (uses_older_arithmetic(budget))
        set_number(smt, "arith.solver", OLDER_ARITHMETIC);
    Z3_params_set_bool(e->z3, smt->parameters, Z3_mk_string_symbol(e->z3, "ctrl_c"), false);
    Z3_solver_set_params(e->z3, smt->solver, smt->parameters);
    encoder_require_success(e);
    for (uint32_t i = 0; i < e->assertions.count; i++) {
        Z3_solver_assert(e->z3, smt->solver, e->assertions.items[i]);
        encoder_require_success(e);
    }
}

static bool read_model(struct smt *smt, binding_list *model) {
    struct encoder *e = &smt->encoder;
    smt->model = Z3_solver_get_model(e->z3, smt->solver);
    if (!smt->model)
        return false;
    Z3_model_inc_ref(e->z3, smt->model);
    model->count = 0;
    for (uint32_t i = 0; i < e->variables.count; i++) {
        logic_id variable = e->variables.items[i];
        Z3_ast value;
        if (!Z3_model_eval(e->z3, smt->model, e->terms.items[variable], true, &value) ||
            !Z3_is_numeral_ast(e->z3, value))
            return false;
        const char *digits = Z3_get_numeral_string(e->z3, value);
        if (!digits || strlen(digits) > INTEGER_MAX_BITS / 4)
            return false;
        VEC_PUSH(e->logic->arena, *model,
                 (struct binding){logic_node(e->logic, variable).arg[0],
                                  int_parse(&e->logic->integers, digits, 10)});
    }
    return true;
}

/* The older arithmetic of Z3 5.1 has called a satisfiable nonlinear query `unsat`. Its models are
 * still of use, since they are replayed. */
static bool is_trusted(struct budget budget) {
    unsigned major, minor, build, revision;
    Z3_get_version(&major, &minor, &build, &revision);
    return !uses_older_arithmetic(budget) || major < 5;
}

enum answer smt_solve(struct smt *smt, const id_list *conditions, struct budget budget,
                      binding_list *model) {
    begin_query(smt, conditions, budget);
    Z3_lbool satisfiable = Z3_solver_check(smt->encoder.z3, smt->solver);
    if (Z3_get_error_code(smt->encoder.z3) != Z3_OK || satisfiable == Z3_L_UNDEF)
        return ANSWER_UNKNOWN;
    if (satisfiable == Z3_L_FALSE)
        return is_trusted(budget) ? ANSWER_NONE : ANSWER_UNKNOWN;
    return read_model(smt, model) ? ANSWER_FOUND : ANSWER_UNKNOWN;
}

bool smt_assumed_libm(const struct smt *smt) {
    return smt->encoder.assumes_libm;
}

void smt_print(struct smt *smt, const id_list *conditions, struct text *out) {
    begin_query(smt, conditions, (struct budget){0});
    const char *script = Z3_solver_to_string(smt->encoder.z3, smt->solver);
    encoder_require_success(&smt->encoder);
    text_format(out, "(set-logic QF_UFNIA)\n%s(check-sat)\n", script);
}
