/* Operators. An index formula means what it does in Python, so its machine arithmetic needs to
 * agree with that. A tensor operation on loaded data gives just some new value. */
#include "kernels/reader.h"

#include <string.h>

enum { MOST_BITS = 1000 };
static const struct scalar truth = {FAMILY_BOOL, 1};

static uint16_t at_most(unsigned bits) {
    return (uint16_t)(bits < MOST_BITS ? bits : MOST_BITS);
}

static struct scalar promoted(const struct reader *r, struct scalar type) {
    if (r->dialect == DIALECT_TRITON || type.family == FAMILY_FLOAT || !type.family)
        return type;
    if (r->dialect == DIALECT_PYTHON)
        return (struct scalar){FAMILY_SIGNED, 0};
    return type.bits && type.bits < 32 ? (struct scalar){FAMILY_SIGNED, 32} : type;
}

static struct scalar common_type(const struct reader *r, struct datum a, struct datum b) {
    bool are_vectors = a.lanes || b.lanes; /* these keep their elements' type */
    struct scalar x = are_vectors ? a.type : promoted(r, a.type);
    struct scalar y = are_vectors ? b.type : promoted(r, b.type);
    if (!x.family || !y.family)
        return (struct scalar){0};
    if ((x.family == FAMILY_FLOAT) != (y.family == FAMILY_FLOAT)) {
        struct scalar real = x.family == FAMILY_FLOAT ? x : y;
        bool is_typed = (x.family == FAMILY_FLOAT ? y : x).bits;
        return real.bits || !is_typed ? real : (struct scalar){FAMILY_FLOAT, 32};
    }
    if (x.family == FAMILY_BOOL || y.family == FAMILY_BOOL) {
        struct scalar other = x.family == FAMILY_BOOL ? y : x;
        return other.bits ? other : (struct scalar){FAMILY_SIGNED, 32};
    }
    return x.bits > y.bits || (x.bits == y.bits && x.family == FAMILY_UNSIGNED) ? x : y;
}

static struct datum opaque_of(struct reader *r, struct scalar type, struct datum a,
                              struct datum b) {
    return opaque_from(r, type, (struct datum[]){a, b}, 2);
}

/* A number with the flags and needs of both operands. */
static struct datum joined(struct reader *r, struct pair value, struct scalar type, struct datum a,
                           struct datum b) {
    return (struct datum){.kind = DATUM_NUMBER,
                          .type = type,
                          .value = value,
                          .needs = needs_joined(r, a.needs, b.needs),
                          .line = a.line > b.line ? a.line : b.line,
                          .lanes = a.lanes ? a.lanes : b.lanes,
                          .magnitude = a.magnitude > b.magnitude ? a.magnitude : b.magnitude,
                          .is_exact = true,
                          .is_nonnegative = a.is_nonnegative && b.is_nonnegative,
                          .is_temporary = a.is_temporary && b.is_temporary,
                          .may_wrap = a.may_wrap || b.may_wrap,
                          .is_loaded = a.is_loaded || b.is_loaded,
                          .may_narrow = a.may_narrow || b.may_narrow};
}

static struct datum truth_of(struct reader *r, struct pair value, struct datum a, struct datum b) {
    struct datum result = joined(r, value, truth, a, b);
    result.magnitude = 1;
    result.is_nonnegative = true;
    result.may_wrap = false;
    return result;
}

static struct pair negation(struct reader *r, struct pair value) {
    return (struct pair){formula_unary(r->f, OP_NOT, value.ideal),
                         formula_unary(r->f, OP_NOT, value.machine)};
}

/* Each operand matters only where the other lets it. The one that was made first is the outer. */
static struct datum connect(struct reader *r, enum op op, struct datum a, struct datum b) {
    a = as_truth(r, a);
    b = as_truth(r, b);
    struct datum outer = b.line < a.line ? b : a, inner = b.line < a.line ? a : b;
    struct datum result = truth_of(r, pair_apply(r, op, outer.value, inner.value), outer, inner);
    const struct need *first =
        needs_guarded(r, op == OP_AND ? inner.value : negation(r, inner.value), outer.needs);
    const struct need *second =
        needs_guarded(r, op == OP_AND ? outer.value : negation(r, outer.value), inner.needs);
    result.needs =
        !first    ? second
        : !second ? first
                  : need_made(r, (struct need){NEED_CONNECTED, .first = first, .second = second});
    return result;
}

static bool has_data(struct reader *r, struct datum datum) {
    return datum.kind != DATUM_NUMBER || (formula_roles(r->f, datum.value.ideal) & ROLE_DATA);
}

static bool is_tensor_operation(const struct reader *r, struct datum a, struct datum b) {
    return a.is_temporary && b.is_temporary && !r->wants_integers;
}

/* Brings both to their common type, as numbers. False if the result is to be opaque. */
static bool unify(struct reader *r, struct datum *a, struct datum *b, struct scalar *type) {
    for (int i = 0; i < 2; i++) {
        struct datum *each = i ? b : a, *other = i ? a : b;
        bool is_index = r->wants_integers || !r->kernel ||
                        (other->kind == DATUM_NUMBER && !other->is_temporary && other->type.bits &&
                         scalar_is_integer(other->type));
        if (each->kind == DATUM_OPAQUE && each->type.family != FAMILY_FLOAT &&
            (each->type.family || is_index))
            *each = as_integer(r, *each);
    }
    *type = common_type(r, *a, *b);
    if (a->kind != DATUM_NUMBER || b->kind != DATUM_NUMBER)
        return false;
    if (type->family != FAMILY_FLOAT || type->bits) { /* Python converts as it sees fit */
        *a = converted(r, *a, *type);
        *b = converted(r, *b, *type);
    }
    return a->kind == DATUM_NUMBER && b->kind == DATUM_NUMBER;
}

/* Floats may be NaN or infinite, so the rules for integers must not touch them. */
static struct datum on_floats(struct reader *r, enum op op, struct scalar type, struct datum a,
                              struct datum b) {
    struct term_table *terms = &r->f->graph->terms;
    struct pair value = {term_make(terms, op, a.value.ideal, b.value.ideal, TERM_NONE),
                         term_make(terms, op, a.value.machine, b.value.machine, TERM_NONE)};
    bool compares = operators[op].precedence == PREC_COMPARE;
    if (!value.ideal || !value.machine || compares || !formula_is_invariant(r->f, value.ideal))
        return opaque_of(r, compares ? truth : type, a, b);
    return joined(r, value, type, a, b);
}

/* Triton's printer writes max(a, b) as a * (a >= b) + b * (b > a), and min likewise. */
static term_id extremum(struct formulas *f, term_id left, term_id right) {
    struct node x = formula_node(f, left), y = formula_node(f, right);
    struct node first = x.op == OP_MUL ? formula_node(f, x.arg[1]) : x;
    struct node second = y.op == OP_MUL ? formula_node(f, y.arg[1]) : y;
    if (left == f->zero)
        first = (struct node){OP_LE, {second.arg[1], second.arg[0]}};
    if (first.op != OP_LE || second.op != OP_LT || first.arg[0] != second.arg[1] ||
        first.arg[1] != second.arg[0])
        return TERM_NONE;
    term_id a = left == f->zero ? f->zero : x.op == OP_MUL ? x.arg[0] : f->one;
    term_id b = y.op == OP_MUL ? y.arg[0] : f->one;
    return first.arg[0] == a && first.arg[1] == b   ? formula(f, OP_MIN, a, b)
           : first.arg[0] == b && first.arg[1] == a ? formula(f, OP_MAX, a, b)
                                                    : TERM_NONE;
}

static struct datum in_ring(struct reader *r, enum op op, struct scalar type, struct datum a,
                            struct datum b) {
    struct datum result = joined(r, pair_apply(r, op, a.value, b.value), type, a, b);
    result.is_exact = false;
    result.is_nonnegative &= op != OP_SUB;
    result.magnitude = op == OP_MUL                   ? at_most((unsigned)a.magnitude + b.magnitude)
                       : op == OP_ADD || op == OP_SUB ? at_most(result.magnitude + 1U)
                                                      : MOST_BITS;
    if (op != OP_ADD || r->dialect != DIALECT_TRITON)
        return result;
    term_id chosen = extremum(r->f, a.value.ideal, b.value.ideal);
    result.value.ideal = chosen ? chosen : result.value.ideal;
    for (int i = 0; i < AXIS_COUNT; i++)
        if (result.value.ideal == r->grid.axes[i].index && r->grid.axes[i].index_bits)
            result.magnitude = (uint16_t)r->grid.axes[i].index_bits;
    return result;
}

static struct datum floor_division(struct reader *r, enum op op, struct scalar type, struct datum a,
                                   struct datum b) {
    a = exactly(r, a);
    b = exactly(r, b);
    struct datum result = joined(r, pair_apply(r, op, a.value, b.value), type, a, b);
    result.magnitude = op == OP_MOD ? b.magnitude : a.magnitude;
    result.is_nonnegative |= op == OP_MOD && b.is_nonnegative;
    return result;
}

static struct datum truncating_division(struct reader *r, enum op op, struct scalar type,
                                        struct datum a, struct datum b) {
    struct formulas *f = r->f;
    bool is_meant = is_tensor_operation(r, a, b);
    a = exactly(r, a);
    b = exactly(r, b);
    struct datum result = floor_division(r, op, type, a, b);
    struct pair truncated = pair_apply(r, op == OP_MOD ? OP_C_MOD : OP_C_DIV, a.value, b.value);
    if (a.is_nonnegative && b.is_nonnegative && !result.needs)
        return result;
    result.value.machine = truncated.machine;
    if (is_meant && !(a.is_nonnegative && b.is_nonnegative)) {
        result.value = truncated;
        result.is_nonnegative = false;
        return result;
    }
    term_id holds =
        formula(f, OP_AND, a.is_nonnegative ? f->truth : formula(f, OP_LE, f->zero, a.value.ideal),
                b.is_nonnegative ? f->truth : formula(f, OP_LE, f->zero, b.value.ideal));
    /* Inductor writes `fmod` of an index with the same sign, and there means C's. */
    struct need signs = {NEED_SIGNS, result.value, holds,
                         .is_meant = !result.may_wrap && !code_uses(r->module, "fmod")};
    result.needs = needs_joined(r, result.needs, need_made(r, signs));
    result.is_nonnegative = true;
    return result;
}

static struct datum on_integers(struct reader *r, enum op op, struct scalar type, struct datum a,
                                struct datum b) {
    if (op == OP_ADD || op == OP_SUB || op == OP_MUL)
        return in_ring(r, op, type, a, b);
    if (op == OP_SHIFT_LEFT || op == OP_POW)
        return in_ring(r, op, type, a, exactly(r, b));
    if (op == OP_FLOORDIV || op == OP_MOD || op == OP_DIV)
        return (type.bits ? truncating_division
                          : floor_division)(r, op == OP_MOD ? op : OP_FLOORDIV, type, a, b);
    int64_t mask;
    if (op == OP_BIT_AND && formula_is_small(r->f, b.value.ideal, &mask) && mask >= 0 &&
        b.magnitude < type.bits) { /* A wrap leaves the low bits alone. */
        struct datum low = joined(r, pair_apply(r, op, a.value, b.value), type, a, b);
        low.magnitude = b.magnitude;
        low.is_nonnegative = true;
        return low;
    }
    a = exactly(r, a);
    b = exactly(r, b);
    struct pair value = pair_apply(r, op, a.value, b.value);
    if (operators[op].precedence == PREC_COMPARE)
        return truth_of(r, value, a, b);
    struct datum result = joined(r, value, type, a, b);
    result.magnitude = at_most(result.magnitude + !result.is_nonnegative);
    return result;
}

struct datum apply_binary(struct reader *r, const char *spelling, struct datum a, struct datum b) {
    bool is_logical = strcmp(spelling, "&&") == 0 || strcmp(spelling, "||") == 0;
    enum op op = operator_find(spelling, NOTATION_INFIX, 2);
    bool are_truths = (a.type.family == FAMILY_BOOL && b.type.family <= FAMILY_BOOL) ||
                      (b.type.family == FAMILY_BOOL && a.type.family <= FAMILY_BOOL);
    if (is_logical || (are_truths && (op == OP_BIT_AND || op == OP_BIT_OR)))
        return connect(r, *spelling == '&' ? OP_AND : OP_OR, a, b);
    if (op == OP_ADD && (a.kind == DATUM_POINTER || b.kind == DATUM_POINTER))
        return a.kind == DATUM_POINTER ? pointer_moved(r, a, b) : pointer_moved(r, b, a);
    if (a.kind == DATUM_POINTER || b.kind == DATUM_POINTER)
        not_understood(r);
    bool compares = op == OP_NONE || operators[op].precedence == PREC_COMPARE;
    struct scalar type, shifted = promoted(r, a.type);
    if (!unify(r, &a, &b, &type) || op == OP_NONE || (type.family == FAMILY_BOOL && !compares) ||
        (!compares && is_tensor_operation(r, a, b) && (has_data(r, a) || has_data(r, b))))
        return opaque_of(r, compares ? truth : type, a, b);
    if (op == OP_DIV && r->dialect != DIALECT_CPP && type.family != FAMILY_FLOAT)
        return type.bits ? opaque_of(r, (struct scalar){FAMILY_FLOAT, 32}, a, b)
                         : on_floats(r, op, (struct scalar){FAMILY_FLOAT, 0}, a, b);
    if (type.family == FAMILY_FLOAT)
        return on_floats(r, op, type, a, b);
    /* In C++ a shift has the type of its left operand alone. */
    bool keeps_left =
        r->dialect == DIALECT_CPP && op == OP_SHIFT_LEFT && scalar_is_integer(shifted);
    return on_integers(r, op, keeps_left ? shifted : type, a, b);
}

struct datum apply_unary(struct reader *r, const char *spelling, struct datum a) {
    /* On a plain C++ bool, `~` gives -1 or -2. */
    bool is_mask = a.type.family <= FAMILY_BOOL && (r->dialect == DIALECT_TRITON || a.lanes);
    if (*spelling == '!' || (*spelling == '~' && is_mask && (a.type.family || r->wants_integers))) {
        a = as_truth(r, a);
        a.value = negation(r, a.value);
        return a;
    }
    if (*spelling == '+')
        return a;
    if (a.kind == DATUM_NUMBER && a.type.family == FAMILY_FLOAT && *spelling == '-') {
        a.value = (struct pair){formula_unary(r->f, OP_NEGATE, a.value.ideal),
                                formula_unary(r->f, OP_NEGATE, a.value.machine)};
        return a;
    }
    struct scalar type = {FAMILY_SIGNED, r->dialect == DIALECT_CPP ? 32 : 0};
    struct datum base = number(r, formula_integer(r->f, *spelling == '~' ? -1 : 0), type);
    base.is_temporary = a.is_temporary;
    struct datum result = apply_binary(r, "-", base, a);
    int64_t constant;
    if (result.kind == DATUM_NUMBER && formula_is_small(r->f, result.value.ideal, &constant))
        result.magnitude = number(r, result.value.ideal, type).magnitude;
    return result;
}

struct datum apply_function(struct reader *r, enum op op, struct datum a, struct datum b) {
    struct scalar type;
    bool divides = op == OP_FLOORDIV || op == OP_MOD;
    if (!unify(r, &a, &b, &type) || type.family == FAMILY_BOOL)
        return opaque_of(r, type, a, b);
    if (type.family == FAMILY_FLOAT)
        return on_floats(r, op, type, a, b);
    if (divides)
        return floor_division(r, op, type, a, b);
    struct datum result = on_integers(r, op, type, a, b);
    result.is_nonnegative |= op == OP_MAX && (a.is_nonnegative || b.is_nonnegative);
    return result;
}

struct datum apply_rounding(struct reader *r, enum op op, struct datum a) {
    struct formulas *f = r->f;
    if (a.kind != DATUM_NUMBER || a.type.family == FAMILY_BOOL)
        return opaque_from(r, a.type, &a, 1);
    a = exactly(r, a);
    if (a.type.family != FAMILY_FLOAT && op != OP_ABS)
        a = converted(r, a, (struct scalar){FAMILY_FLOAT, r->dialect == DIALECT_TRITON ? 32 : 64});
    if (a.kind != DATUM_NUMBER)
        return a;
    a.value =
        (struct pair){formula_unary(f, op, a.value.ideal), formula_unary(f, op, a.value.machine)};
    if (op != OP_ABS && op != OP_SQRT)
        a.value = (struct pair){formula_unary(f, OP_FLOAT, a.value.ideal),
                                formula_unary(f, OP_FLOAT, a.value.machine)};
    a.is_nonnegative |= op == OP_ABS;
    a.is_exact = a.type.family == FAMILY_FLOAT;
    return a;
}

struct datum choose(struct reader *r, struct datum condition, struct datum then,
                    struct datum otherwise) {
    bool follows_data = condition.is_loaded;
    condition = as_truth(r, condition);
    if (then.kind == DATUM_POINTER || otherwise.kind == DATUM_POINTER)
        not_understood(r);
    struct scalar type = truth;
    bool are_numbers = true;
    if (then.type.family == FAMILY_BOOL && otherwise.type.family == FAMILY_BOOL) {
        then = as_truth(r, then);
        otherwise = as_truth(r, otherwise);
    } else {
        are_numbers = unify(r, &then, &otherwise, &type) && type.family != FAMILY_FLOAT &&
                      !has_data(r, then) && !has_data(r, otherwise);
    }
    then = exactly(r, then);
    otherwise = exactly(r, otherwise);
    if (!follows_data) {
        then.needs = needs_guarded(r, condition.value, then.needs);
        otherwise.needs = needs_guarded(r, negation(r, condition.value), otherwise.needs);
    }
    struct datum result = opaque_of(r, type, then, otherwise);
    if (are_numbers) {
        struct pair value = {
            formula_if(r->f, condition.value.ideal, then.value.ideal, otherwise.value.ideal),
            formula_if(r->f, condition.value.machine, then.value.machine, otherwise.value.machine)};
        result = joined(r, value, type, then, otherwise);
    }
    result.needs =
        needs_joined(r, are_numbers ? condition.needs : needs_observed(r, condition), result.needs);
    result.is_loaded |= follows_data;
    return result;
}
