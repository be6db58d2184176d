#include "cli/recompiles/range_options.h"

#include "cli/terminal.h"

static bool read_request(const struct range_options *options, struct cover_request *request) {
    for (uint32_t i = 0; i < options->ranges.count; i++)
        if (!cover_request_range(request, options->ranges.items[i]))
            return false;
    for (uint32_t i = 0; i < options->assumptions.count; i++)
        cover_request_assumption(request, options->assumptions.items[i]);
    return options->ranges.count ||
           complain("give at least one --range, such as --range 'x.size(0)=1..8192'");
}

bool read_ranged_run(struct arena *arena, const string_list *operands,
                     const struct range_options *options, double timeout, struct run *run,
                     struct cover_plan *plan) {
    if (!operands->count)
        return complain("name a dump or a folder of dumps; --help says more");
    struct cover_request request = {arena, .function = options->function};
    bool is_read =
        read_request(options, &request) &&
        read_run(arena, operands->items, operands->count, deadline_for_reading(timeout), run) &&
        cover_plan_for(&request, run, plan);
    if (request.problem)
        complain("%s", request.problem);
    return is_read;
}

enum exit_code coverage_status(enum coverage coverage) {
    static const enum exit_code codes[] = {[COVERAGE_VACUOUS] = EXIT_ERROR,
                                           [COVERAGE_COVERED] = EXIT_FINE,
                                           [COVERAGE_UNDECIDED] = EXIT_UNDECIDED,
                                           [COVERAGE_MISSES] = EXIT_FOUND};
    return codes[coverage];
}
