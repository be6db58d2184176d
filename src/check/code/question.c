#include "check/code/question.h"

#include "check/search/search.h"

term_id question_is_reached(struct formulas *f, const struct question *question) {
    term_id reached = f->truth;
    context_list path = context_path(f->arena, NULL, question->context);
    for (uint32_t i = 0; i < path.count; i++) {
        const struct loop *loop = path.items[i]->loop;
        if (!loop) {
            reached = formula(f, OP_AND, reached, path.items[i]->condition.machine);
            continue;
        }
        term_id travelled = formula(f, OP_SUB, loop->counter, loop->first.machine);
        reached = formula(f, OP_AND, reached,
                          formula_within(f, loop->counter, loop->first.machine, loop->end.machine));
        reached = formula(f, OP_AND, reached,
                          formula(f, OP_EQ, formula(f, OP_MOD, travelled, loop->step), f->zero));
        if (question->is_real)
            reached = formula(f, OP_AND, reached, formula(f, OP_LT, loop->counter, loop->real_end));
    }
    return reached;
}

bool hunt_has_found(const struct hunt *hunt) {
    const struct question *question = hunt->question;
    struct trial *trial = hunt->search->trial;
    if (!outcome_is_true(trial_evaluate(trial, hunt->wanted)))
        return false;
    if (question->kind != CODE_WRITTEN)
        return true;
    struct outcome element = trial_evaluate(trial, question->effect->value.machine);
    bool is_unwritten = element.status == OUTCOME_EXACT && int_is_small(element.value.num);
    for (uint32_t i = 0; i < question->writers.count && is_unwritten; i++)
        is_unwritten =
            outcome_is_true(trial_evaluate(trial, question->writers.items[i].is_later)) ||
            !may_write(hunt->f, trial, &question->writers.items[i].region, element.value.num);
    return is_unwritten;
}
