/* What is known of each step. The provers write it, and the searches only read it. */
#ifndef TV_CHECK_STEP_RECORD_H
#define TV_CHECK_STEP_RECORD_H

#include "check/result.h"

/* What a step's proof left out, by the rule for integers beyond ±2^53 that become floats. */
enum exemption {
    EXEMPTION_UNUSED,
    EXEMPTION_MAYBE_TOTAL, /* no input that the proof covers is known, so it does not count */
    EXEMPTION_PARTIAL,
};

struct step_record {
    enum step_state state;
    enum exemption exemption;
    uint32_t original;   /* the first step that makes the same claim */
    uint32_t fact_count; /* of the solver, when the step is reached */
    bool never_ends_run; /* proved so */
    bool sent_to_z3;
};

#endif
