/* Where the guards leave a step's inputs few values, running it on all of them is a proof. */
#include "check/checker.h"

enum { MAX_AXES = 6, MAX_POINTS = 1 << 17, WORK_LIMIT = 3000000 };

struct box {
    struct axis {
        uint32_t input;
        int64_t first, last, at;
    } axes[MAX_AXES];
    uint32_t axis_count;
    id_list conditions; /* those on the box's inputs alone */
};

static bool has_axis(const struct box *box, uint32_t input) {
    for (uint32_t i = 0; i < box->axis_count; i++)
        if (box->axes[i].input == input)
            return true;
    return false;
}

static void list_conditions(struct checker *c, struct box *box) {
    const struct links *links = &c->trial.links;
    for (uint32_t i = 0; i < box->axis_count; i++) {
        id_list conditions = links_conditions_of(links, box->axes[i].input);
        for (uint32_t j = 0; j < conditions.count; j++) {
            id_list inputs = links->variables_of.items[conditions.items[j]];
            bool inside = inputs.items[0] == box->axes[i].input; /* so that it is listed once */
            for (uint32_t k = 1; k < inputs.count && inside; k++)
                inside = has_axis(box, inputs.items[k]);
            if (inside)
                VEC_PUSH(&c->arena, box->conditions, conditions.items[j]);
        }
    }
}

/* A box that holds every accepted input on which the step is claimed. */
static bool find_box(struct checker *c, const struct step *step, logic_id premise,
                     struct box *box) {
    const id_list *inputs = trial_step_inputs(&c->trial, step);
    int64_t points = 1;
    if (inputs->count > MAX_AXES)
        return false;
    for (; box->axis_count < inputs->count; box->axis_count++) {
        struct axis *axis = &box->axes[box->axis_count];
        axis->input = inputs->items[box->axis_count];
        if (c->graph->inputs.items[axis->input].kind == VALUE_FLOAT ||
            !solver_small_bounds(&c->inquiry.solver, premise, axis->input, &axis->first,
                                 &axis->last))
            return false;
        axis->at = axis->first;
        int64_t length = axis->last - axis->first + 1;
        if (length < 1 || length > MAX_POINTS || (points *= length) > MAX_POINTS)
            return false;
    }
    list_conditions(c, box);
    return true;
}

static void move_to_point(struct checker *c, const struct box *box) {
    for (uint32_t i = 0; i < box->axis_count; i++) {
        const struct axis *axis = &box->axes[i];
        bool is_bool = c->graph->inputs.items[axis->input].kind == VALUE_BOOL;
        trial_set(&c->trial, axis->input,
                  is_bool ? value_bool(axis->at > 0) : value_int(int_small(axis->at)));
    }
}

static bool next_point(struct box *box) {
    for (uint32_t i = 0; i < box->axis_count; i++) {
        if (++box->axes[i].at <= box->axes[i].last)
            return true;
        box->axes[i].at = box->axes[i].first;
    }
    return false;
}

static bool is_rejected(struct checker *c, const struct box *box) {
    for (uint32_t i = 0; i < box->conditions.count; i++) {
        term_id condition = c->graph->conditions.items[box->conditions.items[i]].term;
        if (outcome_is_false(trial_evaluate(&c->trial, condition)))
            return true;
    }
    return false;
}

/* Unlike trial_run_step(), this does not pass what it cannot judge, or what is exempt. */
static bool surely_passes(struct trial *trial, const struct step *step) {
    for (uint32_t i = 0; i < step->given_count; i++)
        if (outcome_is_false(trial_evaluate(trial, step->given[i])))
            return true;
    struct outcome expr = trial_evaluate(trial, step->expr);
    struct outcome compiled = trial_evaluate(trial, step->compiled);
    if (expr.status == OUTCOME_RAISES)
        return true;
    return expr.status == OUTCOME_EXACT && compiled.status == OUTCOME_EXACT &&
           (step->check ? value_truth(expr.value) == value_truth(compiled.value)
                        : !values_differ(expr.value, compiled.value));
}

bool settle_by_enumeration(struct checker *c, uint32_t index, logic_id premise) {
    const struct step *step = &c->graph->steps.items[index];
    struct trial *trial = &c->trial;
    struct box box = {0};
    if (!search_may_evaluate(&c->search) || !find_box(c, step, premise, &box))
        return false;
    uint64_t work_limit = trial->evaluator.work + WORK_LIMIT;
    bool proved = true, exempts = false;
    do {
        move_to_point(c, &box);
        if (!surely_passes(trial, step) && !is_rejected(c, &box)) {
            struct outcome expr = trial_evaluate(trial, step->expr);
            exempts |= expr.widens;
            proved &= expr.widens;
            if (trial_run_step(trial, step) == RUN_DIVERGES && trial_settle(trial) &&
                record_divergence(c, index)) {
                trial_keep(trial);
                return false;
            }
        }
        trial_undo(trial);
        if (++trial->evaluator.work > work_limit)
            return false;
    } while (next_point(&box));
    if (proved && exempts)
        c->steps[index].exemption = EXEMPTION_MAYBE_TOTAL;
    return proved;
}
