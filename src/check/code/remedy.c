/* The bounds on sizes that rule out what is far off. Each is proved to. */
#include "check/code/examiner.h"

static term_id all_bounds(struct examiner *e) {
    struct formulas *f = &e->f;
    term_id all = f->truth;
    for (uint32_t i = 0; i < e->remedy.count; i++)
        all = formula(f, OP_AND, all,
                      formula(f, OP_LE, e->remedy.items[i].size,
                              formula_integer(f, e->remedy.items[i].most)));
    return all;
}

static bool is_ruled_out(struct examiner *e, struct question question, term_id bounds) {
    question.context =
        context_with(&e->arena, question.context, CONDITION_BRANCH, (struct pair){bounds, bounds});
    struct region region =
        region_of(&e->prover, NULL, question.context, question.is_real, question.claim);
    return region_proves(&e->prover, &region, EFFORT_CASES);
}

static bool is_ruled_out_up_to(struct examiner *e, const struct question *question, term_id size,
                               int64_t most) {
    return is_ruled_out(e, *question, formula(&e->f, OP_LE, size, formula_integer(&e->f, most)));
}

/* The greatest bound that is proved to do, if the traced call is within it. */
static bool bound(struct examiner *e, const struct question *question, term_id size) {
    int64_t proved = prover_sample(&e->prover, size, 0), unproved = INT64_C(1) << SIZE_BITS;
    proved = proved < 2 ? 2 : proved;
    if (proved >= unproved || !is_ruled_out_up_to(e, question, size, proved))
        return false;
    while (unproved - proved > 1) {
        int64_t middle = proved + (unproved - proved) / 2;
        if (proved <= INT32_MAX && unproved > INT32_MAX) /* Most bounds are that of int32. */
            middle = INT32_MAX + (int64_t)(proved == INT32_MAX);
        if (middle == unproved)
            break;
        *(is_ruled_out_up_to(e, question, size, middle) ? &proved : &unproved) = middle;
    }
    for (uint32_t i = 0; i < e->remedy.count; i++) {
        struct size_bound *earlier = &e->remedy.items[i];
        if (earlier->size == size) {
            earlier->most = proved < earlier->most ? proved : earlier->most;
            return true;
        }
    }
    VEC_PUSH(&e->arena, e->remedy, (struct size_bound){size, proved});
    return true;
}

/* The number that wraps, if the sizes alone give it, or the extent of what it indexes. */
static bool bound_a_count(struct examiner *e, const struct question *question) {
    const struct storage *storage = question->effect->storage;
    term_id counts[] = {(question->need ? question->need->value : question->effect->value).ideal,
                        storage ? storage->extent : TERM_NONE};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (counts[i] && formula_roles(&e->f, counts[i]) == ROLE_INPUT &&
            bound(e, question, counts[i]))
            return true;
    return false;
}

void extend_remedy(struct examiner *e, const struct question *question) {
    if (e->lacks_remedy || (e->remedy.count && is_ruled_out(e, *question, all_bounds(e))))
        return;
    term_id product = e->f.one;
    id_list sizes = formula_inputs(
        &e->f, formula(&e->f, OP_AND, question_is_reached(&e->f, question), question->claim),
        ROLE_INPUT);
    for (uint32_t i = 0; i < sizes.count; i++) {
        const struct input input = e->graph->inputs.items[sizes.items[i]];
        if (input.kind != VALUE_INT)
            continue;
        if (bound(e, question, input.term) ||
            (!input.min && bound(e, question, formula_unary(&e->f, OP_ABS, input.term))))
            return;
        product = formula(&e->f, OP_MUL, product, input.term);
    }
    e->lacks_remedy |= !bound_a_count(e, question) && !bound(e, question, product);
}

const char *remedy_text(struct examiner *e) {
    if (!e->remedy.count || e->lacks_remedy)
        return NULL;
    struct text text = {.arena = &e->result->arena};
    struct printer printer = graph_printer(&e->arena, e->graph, graph_input_key);
    print_term(&printer, &text, all_bounds(e));
    return text_string(&text);
}
