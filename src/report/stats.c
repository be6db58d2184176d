/* How the steps were settled, and where the time went. */
#include "report/report.h"

static const char *const state_names[STEP_STATE_COUNT] = {
#define X(name, spelling) spelling,
    STEP_STATES(X)
#undef X
};

enum { PHASE_COUNT = 5 };
static const char *const phase_names[PHASE_COUNT] = {"load", "algebra", "sampling", "z3", "other"};

static void measure(const tv_result *result, double milliseconds[PHASE_COUNT]) {
    const struct solver_stats *solver = &result->solver;
    double counted = solver->algebra_seconds + result->sampling_seconds + solver->smt_seconds;
    const double seconds[PHASE_COUNT] = {result->graph->load_seconds, solver->algebra_seconds,
                                         result->sampling_seconds, solver->smt_seconds,
                                         result->total_seconds - counted};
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

void write_stats_json(struct text *out, const tv_result *result) {
    for (int i = 0; i < STEP_STATE_COUNT; i++)
        text_format(out, "%s\"%s\": %zu", i ? ", " : "{\"settled\": {", state_names[i],
                    result->settled[i]);
    text_format(out, "}, \"sent_to_z3\": %zu, \"z3_queries\": %zu", result->sent_to_z3,
                result->solver.queries);
    double milliseconds[PHASE_COUNT];
    measure(result, milliseconds);
    for (int i = 0; i < PHASE_COUNT; i++) {
        text_format(out, "%s\"%s\": ", i ? ", " : ", \"milliseconds\": {", phase_names[i]);
        double_print(out, milliseconds[i]);
    }
    for (int i = 0; i < RULE_COUNT; i++)
        text_format(out, "%s\"%s\": %llu", i ? ", " : "}, \"rules\": {", rule_names[i],
                    (unsigned long long)result->solver.fired[i]);
    text_append(out, "}}");
}
