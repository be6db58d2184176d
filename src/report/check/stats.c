/* How the steps were settled, and where the time went. */
#include "report/check/report.h"
#include "json/writer.h"

static const char *const state_names[STEP_STATE_COUNT] = {
#define X(name, spelling) spelling,
    STEP_STATES(X)
#undef X
};

enum { PHASE_COUNT = 6 };
static const char *const phase_names[PHASE_COUNT] = {"load", "algebra", "sampling",
                                                     "z3",   "code",    "other"};

static void measure(const tv_result *result, double milliseconds[PHASE_COUNT]) {
    const struct solver_stats *solver = &result->solver;
    double counted = solver->algebra_seconds + result->sampling_seconds + solver->smt_seconds +
                     result->code.seconds;
    const double seconds[PHASE_COUNT] = {
        result->graph->load_seconds, solver->algebra_seconds, result->sampling_seconds,
        solver->smt_seconds,         result->code.seconds,    result->total_seconds - counted};
    for (int i = 0; i < PHASE_COUNT; i++)
        milliseconds[i] = (double)(int64_t)(seconds[i] * 1e5 + 0.5) / 100;
}

void write_stats(struct page *page, const tv_result *result) {
    const char *lead = "  steps: ";
    for (int i = 0; i < STEP_STATE_COUNT; i++) {
        if (result->settled[i] || i == STEP_OPEN) {
            say(page, "%s%zu %s", lead, result->settled[i], state_names[i]);
            lead = ", ";
        }
    }
    say(page, "; %zu sent to Z3, in %zu queries\n", result->sent_to_z3, result->solver.queries);
    double milliseconds[PHASE_COUNT];
    measure(result, milliseconds);
    for (int i = 0; i < PHASE_COUNT; i++)
        say(page, "%s%s %.2f ms", i ? ", " : "  time: ", phase_names[i], milliseconds[i]);
    say(page, "\n");
}

void write_stats_json(struct text *out, const char *key, const tv_result *result) {
    json_begin(out, key, '{');
    json_begin(out, "settled", '{');
    for (int i = 0; i < STEP_STATE_COUNT; i++)
        json_put_integer(out, state_names[i], (int64_t)result->settled[i]);
    json_end(out, '}');
    json_put_integer(out, "sent_to_z3", (int64_t)result->sent_to_z3);
    json_put_integer(out, "z3_queries", (int64_t)result->solver.queries);
    double milliseconds[PHASE_COUNT];
    measure(result, milliseconds);
    json_begin(out, "milliseconds", '{');
    for (int i = 0; i < PHASE_COUNT; i++) {
        struct value spent = value_float(milliseconds[i]);
        json_put_value(out, phase_names[i], &spent);
    }
    json_end(out, '}');
    json_begin(out, "rules", '{');
    for (int i = 0; i < RULE_COUNT; i++)
        json_put_integer(out, rule_names[i], (int64_t)result->solver.fired[i]);
    json_end(out, '}');
    json_end(out, '}');
}
