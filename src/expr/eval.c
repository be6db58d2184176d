#include "expr/eval.h"

#include "expr/apply.h"
#include "expr/ieee.h"

#include <math.h>

enum { RESULT_BYTES_LIMIT = 256 << 20 };

void evaluator_init(struct evaluator *evaluator, struct arena *arena,
                    const struct term_table *terms) {
    *evaluator =
        (struct evaluator){.terms = terms, .arena = arena, .results.escape = arena->escape};
    integer_store_init(&evaluator->integers, &evaluator->results);
}

void evaluator_destroy(struct evaluator *evaluator) {
    integer_store_destroy(&evaluator->integers);
    arena_clear(&evaluator->results);
}

void evaluator_reset(struct evaluator *evaluator, const struct value *inputs) {
    evaluator->inputs = inputs;
    id_set_clear(&evaluator->known);
    arena_clear(&evaluator->results);
}

/* `and`, `or` and `x if c else y`. */
static struct outcome evaluate_lazily(struct evaluator *evaluator, struct node node) {
    struct outcome first = evaluate(evaluator, node.arg[0]), result;
    if (first.status == OUTCOME_RAISES)
        return first;
    if (first.status != OUTCOME_EXACT)
        result = outcome_undecided();
    else if (node.op == OP_IF)
        result = evaluate(evaluator, node.arg[value_truth(first.value) ? 1 : 2]);
    else if (value_truth(first.value) == (node.op == OP_AND))
        result = evaluate(evaluator, node.arg[1]);
    else
        result = first;
    result.widens |= first.widens;
    return result;
}

/* Whether the value of this operand can decide if the operation raises. A libm result is off by
 * far too little to become infinite or change its type, but it may be zero or not. */
static bool may_raise(enum op op, int operand, enum outcome_status status) {
    if (operators[op].precedence == PREC_COMPARE)
        return false;
    switch (op) {
    case OP_UNKNOWN:
    case OP_ARGUMENTS:
    case OP_NOT:
    case OP_BOOL:
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_NEGATE:
    case OP_PLUS:
    case OP_ABS:
    case OP_MIN:
    case OP_MAX:
        return false;
    case OP_DIV:
    case OP_FLOORDIV:
    case OP_MOD:
    case OP_C_DIV:
    case OP_C_MOD:
    case OP_FRACTION:
        return operand == 1;
    default:
        return status == OUTCOME_OPAQUE;
    }
}

/* Whether the term takes the floor or the ceiling of one log2 or power, which is too far from an
 * integer for any libm's error to matter. */
static bool hides_error(struct evaluator *evaluator, struct node node, double real) {
    struct node inner = term_node(evaluator->terms, node.arg[0]);
    bool is_bounded = inner.op == OP_POW || (inner.op == OP_LIBM && inner.arg[1] == LIBM_LOG2);
    for (int i = 0; is_bounded && i < operators[inner.op].arity; i++)
        is_bounded = evaluate(evaluator, inner.arg[i]).status == OUTCOME_EXACT;
    return is_bounded &&
           (node.op == OP_FLOOR || node.op == OP_CEIL || node.op == OP_INT ||
            node.op == OP_TRUNC) &&
           fabs(real - round(real)) > ldexp(fmax(fabs(real), 1), -LIBM_GOOD_BITS + 1);
}

static struct outcome evaluate_strictly(struct evaluator *evaluator, struct node node) {
    struct value operands[3] = {0};
    enum outcome_status doubt = OUTCOME_EXACT;
    bool widens = false;
    for (int i = 0; i < operators[node.op].arity; i++) {
        struct outcome operand = evaluate(evaluator, node.arg[i]);
        operand.widens = widens |= operand.widens;
        if (operand.status >= OUTCOME_UNDECIDED)
            return operand;
        if (operand.status != OUTCOME_EXACT && may_raise(node.op, i, operand.status))
            return (struct outcome){.status = OUTCOME_UNDECIDED, .widens = widens};
        doubt = operand.status > doubt ? operand.status : doubt;
        /* An opaque value stands in as 1, to see whether the other operand makes this raise. */
        operands[i] = operand.status == OUTCOME_OPAQUE ? value_int(int_small(1)) : operand.value;
    }
    if (doubt == OUTCOME_APPROXIMATE && operands[0].kind == VALUE_FLOAT &&
        hides_error(evaluator, node, operands[0].real))
        doubt = OUTCOME_EXACT;
    struct outcome result = {.status = OUTCOME_OPAQUE};
    if (evaluator->results.size > RESULT_BYTES_LIMIT)
        result = outcome_undecided();
    else if (node.op != OP_UNKNOWN && node.op != OP_ARGUMENTS && node.op != OP_NONE)
        result = apply_operator(&evaluator->integers, node, operands);
    if (result.status == OUTCOME_APPROXIMATE && evaluator->trusts_libm)
        result.status = OUTCOME_EXACT;
    if (doubt != OUTCOME_EXACT && result.status == OUTCOME_RAISES)
        result.status = OUTCOME_UNDECIDED;
    result.status = doubt > result.status ? doubt : result.status;
    result.widens |= widens;
    return result;
}

struct outcome evaluate(struct evaluator *evaluator, term_id term) {
    struct node node = term_node(evaluator->terms, term);
    if (node.op == OP_CONSTANT)
        return outcome_of(term_value(evaluator->terms, term));
    if (node.op == OP_INPUT)
        return outcome_of(evaluator->inputs[node.arg[0]]);
    if (id_set_has(&evaluator->known, term))
        return evaluator->outcomes.items[term];
    evaluator->work++;
    bool lazy = node.op == OP_AND || node.op == OP_OR || node.op == OP_IF;
    struct outcome result =
        lazy ? evaluate_lazily(evaluator, node) : evaluate_strictly(evaluator, node);
    *VEC_AT(evaluator->arena, evaluator->outcomes, term) = result;
    id_set_add(evaluator->arena, &evaluator->known, term);
    return result;
}
