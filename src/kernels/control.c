/* Branches and loops. Each side and each body is run once, in a context that says when. */
#include "dump/vocabulary.h"
#include "kernels/reader.h"

#include <string.h>

struct side {
    enum flow flow;
    struct datum returned;
    datum_list variables; /* those that either side assigns */
};

static enum condition_kind kind_of_condition(const struct reader *r) {
    return r->kernel ? CONDITION_MASK : CONDITION_BRANCH;
}

static struct datum value_or_opaque(struct reader *r, uint32_t word) {
    const struct datum *bound = look_up(r, word);
    return bound ? *bound : opaque(r, (struct scalar){0});
}

/* A vector with some lane on. The lanes of the body are others, so this one gets its own name. */
static void enter_some_lane(struct reader *r, struct datum condition) {
    struct formulas *f = r->f;
    term_id lane = lane_variable(r), other = formula_variable(f, "some lane", ROLE_LOOP, VALUE_INT);
    r->vector_mask = condition.some_lane;
    if (is_in_loop(r, other))
        other = formula_variable(f, text_print(r->arena, "some lane %u", r->context->depth),
                                 ROLE_LOOP, VALUE_INT);
    enter_loop(r, (struct loop){other, f->one, both(f->zero),
                                both(formula_integer(f, condition.lanes)), .is_lane = true,
                                .may_be_unused = true});
    struct pair holds = {formula_substitute(f, condition.some_lane.ideal, lane, other),
                         formula_substitute(f, condition.some_lane.machine, lane, other)};
    r->context = context_with(r->arena, r->context, CONDITION_MASK, holds);
}

static struct side run_side(struct reader *r, struct datum condition, bool is_taken,
                            const struct syntax *body, id_list assigned) {
    const struct context *outer = r->context;
    struct pair outer_mask = r->vector_mask;
    datum_list before = {0};
    for (uint32_t i = 0; i < assigned.count; i++)
        VEC_PUSH(r->arena, before, value_or_opaque(r, assigned.items[i]));
    if (!condition.some_lane.ideal)
        enter_condition(r, kind_of_condition(r),
                        is_taken ? condition : apply_unary(r, "!", condition));
    else if (!is_taken)
        enter_some_lane(r, condition);
    run(r, body);
    struct side side = {r->flow, r->returned, {0}};
    r->flow = FLOW_ON;
    for (uint32_t i = 0; i < assigned.count; i++) {
        struct datum after = value_or_opaque(r, assigned.items[i]);
        /* What a side leaves behind is not followed past the branch, so it is looked at here. */
        if (after.tensor != before.items[i].tensor || after.items != before.items[i].items) {
            access_whole(r, EFFECT_LOAD, after);
            take_as_written(r, after);
        }
        if (after.needs != before.items[i].needs)
            use_as_result(r, after);
        VEC_PUSH(r->arena, side.variables, after);
    }
    for (uint32_t i = 0; i < assigned.count; i++)
        if (look_up(r, assigned.items[i]))
            rebind(r, assigned.items[i], before.items[i]);
    r->context = outer;
    r->vector_mask = outer_mask;
    return side;
}

static struct datum merged(struct reader *r, struct datum condition, struct datum then,
                           struct datum otherwise) {
    if (then.kind == DATUM_NUMBER && otherwise.kind == DATUM_NUMBER && !condition.some_lane.ideal)
        return choose(r, condition, then, otherwise);
    if (then.kind == DATUM_POINTER || otherwise.kind == DATUM_POINTER)
        not_understood(r);
    bool is_typed =
        then.type.family == otherwise.type.family && then.type.bits == otherwise.type.bits;
    struct datum result = opaque(r, is_typed ? then.type : (struct scalar){0});
    result.lanes = then.lanes ? then.lanes : otherwise.lanes;
    result.is_loaded = true;
    return result;
}

/* With no lane on, a masked vector is the filler that its other side blends in. */
static struct datum merged_result(struct reader *r, struct datum condition, struct datum then,
                                  struct datum otherwise) {
    struct node blend = otherwise.kind == DATUM_NUMBER ? formula_node(r->f, otherwise.value.ideal)
                                                       : (struct node){0};
    if (blend.op == OP_IF && blend.arg[0] == condition.some_lane.ideal &&
        then.kind == DATUM_NUMBER && blend.arg[2] == then.value.ideal)
        return otherwise;
    struct datum result = merged(r, condition, then, otherwise);
    if (result.kind == DATUM_OPAQUE)
        result.needs = needs_joined(r, then.needs, otherwise.needs);
    return result;
}

void run_branch(struct reader *r, const struct syntax *statement) {
    struct datum condition = value_of(r, syntax_part(statement, 0));
    if (condition.some_lane.ideal)
        use(r, condition);
    else
        condition = as_truth(r, condition);
    id_list assigned = {0};
    list_assigned(r, statement, &assigned);
    struct side then = run_side(r, condition, true, syntax_part(statement, 1), assigned);
    struct side otherwise = run_side(r, condition, false, syntax_part(statement, 2), assigned);
    r->statement = statement->span;
    for (uint32_t i = 0; i < assigned.count; i++) {
        struct datum first = then.variables.items[i], second = otherwise.variables.items[i];
        if (look_up(r, assigned.items[i]))
            rebind(r, assigned.items[i], merged(r, condition, first, second));
    }
    if (then.flow == otherwise.flow) {
        r->flow = then.flow;
        if (then.flow == FLOW_RETURNED)
            r->returned = merged_result(r, condition, then.returned, otherwise.returned);
    } else if (then.flow != FLOW_RETURNED && otherwise.flow != FLOW_RETURNED) {
        enter_condition(r, CONDITION_ASSERT,
                        then.flow == FLOW_RAISED ? apply_unary(r, "!", condition) : condition);
    } else {
        not_understood(r);
    }
}

static void forget_all(struct reader *r, id_list words) {
    for (uint32_t i = 0; i < words.count; i++)
        forget(r, words.items[i]);
}

/* What one iteration leaves is unknown to the next, and to what follows the loop. */
static void run_body(struct reader *r, const struct syntax *body, id_list assigned) {
    id_list carried = {0};
    for (uint32_t i = 0; i < assigned.count; i++)
        if (look_up(r, assigned.items[i]))
            VEC_PUSH(r->arena, carried, assigned.items[i]);
    run(r, body);
    if (r->flow != FLOW_ON)
        not_understood(r);
    r->flow = FLOW_ON;
    forget_all(r, carried);
}

static bool is_counter(const struct syntax *syntax, const struct syntax *counter) {
    return syntax->kind == SYNTAX_NAME && syntax->word == counter->word;
}

static bool mentions_vectors(struct reader *r, const struct syntax *syntax) {
    if (!may_read_on(r))
        return true;
    bool mentions = syntax->kind == SYNTAX_LAMBDA || strstr(syntax->text, "at::vec") ||
                    is_among(syntax->text, "loadu store transpose_mxn");
    for (uint32_t i = 0; i < syntax->parts.count && !mentions; i++)
        mentions = mentions_vectors(r, syntax->parts.items[i]);
    return mentions;
}

static struct datum counter_of(struct reader *r, term_id variable, struct datum first,
                               struct datum end, struct scalar type) {
    struct datum counter = number(r, variable, type);
    counter.is_nonnegative = first.is_nonnegative;
    if (first.is_nonnegative)
        counter.magnitude =
            end.magnitude < SIZE_BITS || !formula_is_invariant(r->f, end.value.ideal)
                ? end.magnitude
                : SIZE_BITS;
    return counter;
}

/* `bounds` are the first value, the end and the step. */
static void enter_counted_loop(struct reader *r, const struct syntax *name,
                               const struct datum bounds[3], struct scalar type, bool is_lane) {
    struct datum first = exactly(r, as_integer(r, bounds[0])),
                 end = exactly(r, as_integer(r, bounds[1]));
    struct loop loop = {.counter = is_lane
                                       ? lane_variable(r)
                                       : formula_variable(r->f, name->text, ROLE_LOOP, VALUE_INT),
                        .step = use(r, bounds[2]).ideal,
                        .is_lane = is_lane};
    int64_t step;
    if (!formula_is_small(r->f, loop.step, &step) || step <= 0 ||
        formula_roles(r->f, loop.counter) != ROLE_LOOP) {
        not_understood(r);
        return;
    }
    note_quantity(r, end.value.ideal);
    loop.first = use(r, first);
    loop.end = use(r, end);
    use(r, converted(r, end, type)); /* A narrower counter would never get there. */
    enter_loop(r, loop);
    declare(r, name->word, counter_of(r, loop.counter, first, end, type));
}

/* for (type i = first; i < end; i += step) */
static void enter_cpp_loop(struct reader *r, const struct syntax *statement, id_list assigned) {
    const struct syntax *start = syntax_part(statement, 0), *test = syntax_part(statement, 1);
    const struct syntax *update = syntax_part(statement, 2), *sum = syntax_part(update, 1);
    struct scalar type = cpp_type_of(r, syntax_part(start, 0)).scalar;
    bool is_inclusive = syntax_is(test, SYNTAX_BINARY, "<=");
    bool is_counted = start->kind == SYNTAX_DECLARE && scalar_is_integer(type) &&
                      (is_inclusive || syntax_is(test, SYNTAX_BINARY, "<")) &&
                      is_counter(syntax_part(test, 0), start) && update->kind == SYNTAX_ASSIGN &&
                      is_counter(syntax_part(update, 0), start) &&
                      syntax_is(sum, SYNTAX_BINARY, "+") && is_counter(syntax_part(sum, 0), start);
    for (uint32_t i = 0; i < assigned.count; i++)
        is_counted &= assigned.items[i] != start->word;
    if (!is_counted) {
        not_understood(r);
        return;
    }
    struct datum bounds[3] = {converted(r, index_of(r, syntax_part(start, 1)), type)};
    declare(r, start->word, opaque(r, type));
    bounds[1] = index_of(r, syntax_part(test, 1));
    bounds[2] = index_of(r, syntax_part(sum, 1));
    if (is_inclusive)
        bounds[1] = apply_binary(r, "+", bounds[1], number(r, r->f->one, type));
    /* Such a loop takes a vector apart, or fills one: its counter is the lane of the vector. */
    const char *suffix = strrchr(start->text, '_');
    bool is_lane =
        suffix && strcmp(suffix, "_inner") == 0 && !mentions_vectors(r, syntax_part(statement, 3));
    enter_counted_loop(r, start, bounds, type, is_lane && !is_in_loop(r, lane_variable(r)));
}

/* for offset in range(first, end, BLOCK) */
static void enter_triton_loop(struct reader *r, const struct syntax *statement) {
    const struct syntax *name = syntax_part(statement, 0), *range = syntax_part(statement, 1);
    const struct grid_axis *axis = axis_of_block(r, syntax_part(range, 3)->text);
    if (range->kind != SYNTAX_CALL || !is_among(syntax_part(range, 0)->path, "range tl.range") ||
        !axis || !axis->block || value_of(r, syntax_part(range, 3)).value.ideal != axis->block) {
        not_understood(r);
        return;
    }
    struct datum first = index_of(r, syntax_part(range, 1)),
                 end = as_integer(r, index_of(r, syntax_part(range, 2)));
    struct datum length = exactly(r, as_integer(r, apply_binary(r, "-", end, first)));
    struct scalar type = {FAMILY_SIGNED, end.type.bits > 32 ? 64 : 32};
    enter_loop(r, blocks_loop(r, axis, use(r, length)));
    struct formulas *f = r->f;
    struct datum offset = number(
        r, formula(f, OP_MUL, formula(f, OP_FLOORDIV, axis->index, axis->block), axis->block),
        type);
    offset.is_nonnegative = true;
    offset.magnitude = (uint16_t)(type.bits == 32 ? 31 : SIZE_BITS);
    r->grid.axes[axis - r->grid.axes].index_bits = type.bits == 32 ? 31 : SIZE_BITS + 1;
    rebind(r, name->word,
           first.value.ideal == f->zero ? offset : apply_binary(r, "+", first, offset));
}

void run_loop(struct reader *r, const struct syntax *statement) {
    const struct context *outer = r->context;
    const struct syntax *body = syntax_part(statement, statement->parts.count - 1);
    id_list assigned = {0};
    list_assigned(r, body, &assigned);
    forget_all(r, assigned);
    uint32_t scope = r->shadowed.count;
    if (!r->kernel) {
        if (statement->kind == SYNTAX_FOR_EACH)
            rebind(r, syntax_part(statement, 0)->word, opaque(r, (struct scalar){0}));
        value_of(r, syntax_part(statement, statement->kind != SYNTAX_WHILE));
        enter_condition(r, CONDITION_BRANCH, opaque(r, (struct scalar){FAMILY_BOOL, 1}));
    } else if (statement->kind == SYNTAX_FOR) {
        enter_cpp_loop(r, statement, assigned);
    } else if (statement->kind == SYNTAX_FOR_EACH) {
        enter_triton_loop(r, statement);
    } else {
        not_understood(r);
    }
    run_body(r, body, assigned);
    leave_scope(r, scope); /* In Triton too, a name that the body made ends with it. */
    r->context = outer;
}
