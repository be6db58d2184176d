/* Numbers of the types that kernels have, and what it takes for a conversion to keep them. */
#include "kernels/reader.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { UNBOUNDED = 1000, MAX_ESTIMATED_SIZE = 200 };

struct pair pair_apply(struct reader *r, enum op op, struct pair a, struct pair b) {
    term_id ideal = formula(r->f, op, a.ideal, b.ideal);
    bool are_alike = a.ideal == a.machine && b.ideal == b.machine;
    return (struct pair){ideal, are_alike ? ideal : formula(r->f, op, a.machine, b.machine)};
}

const struct need *need_made(struct reader *r, struct need need) {
    need.span = r->statement;
    need.is_meant |= (need.first && need.first->is_meant) || (need.second && need.second->is_meant);
    return need.holds == r->f->truth ? NULL : arena_copy(r->arena, &need, sizeof need);
}

const struct need *needs_joined(struct reader *r, const struct need *a, const struct need *b) {
    return !a || a == b ? b
           : !b         ? a
                        : need_made(r, (struct need){NEED_BOTH, .first = a, .second = b});
}

const struct need *needs_guarded(struct reader *r, struct pair guard, const struct need *needs) {
    return needs ? need_made(r, (struct need){NEED_GUARDED, guard, .first = needs}) : NULL;
}

const struct need *needs_observed(struct reader *r, struct datum datum) {
    if (datum.kind != DATUM_NUMBER || !datum.needs)
        return datum.needs;
    return need_made(r, (struct need){NEED_OBSERVED, datum.value, .first = datum.needs});
}

struct datum opaque(struct reader *r, struct scalar type) {
    /* Within a launch they count from the start, so that equal kernels give equal claims. */
    return (struct datum){.type = type,
                          .identity = r->kernel ? ++r->data_count : ++*r->unknown_count};
}

struct datum opaque_from(struct reader *r, struct scalar type, const struct datum *operands,
                         uint32_t count) {
    struct datum result = opaque(r, type);
    result.is_temporary = true;
    for (uint32_t i = 0; i < count; i++) {
        struct datum operand = operands[i];
        if (operand.kind == DATUM_LIST)
            operand = opaque_from(r, type, operand.items->items, operand.items->count);
        result.needs = needs_joined(r, result.needs, needs_observed(r, exactly(r, operand)));
        result.is_loaded |= operand.is_loaded;
        result.lanes = result.lanes ? result.lanes : operand.lanes;
    }
    return result;
}

/* Sets the sign and the magnitude from the form of a term. */
static struct datum estimate(struct reader *r, term_id term) {
    const tv_graph *graph = r->f->graph;
    struct node node = formula_node(r->f, term);
    struct datum known = {.magnitude = UNBOUNDED};
    if (node.op == OP_CONSTANT && value_is_integer(term_value(&graph->terms, term))) {
        integer value = term_value(&graph->terms, term).num;
        size_t bits = int_bit_length(value);
        known.magnitude = bits < UNBOUNDED ? (uint16_t)bits : UNBOUNDED;
        known.is_nonnegative = int_sign(value) >= 0;
    } else if (node.op == OP_INPUT && node.arg[1] == VALUE_INT) {
        term_id least = graph->inputs.items[node.arg[0]].min;
        known.is_nonnegative = least && estimate(r, least).is_nonnegative;
    } else if ((node.op == OP_ADD || node.op == OP_MUL || node.op == OP_FLOORDIV ||
                node.op == OP_MAX) &&
               graph->terms.extents.items[term].tree_size < MAX_ESTIMATED_SIZE) {
        bool first = estimate(r, node.arg[0]).is_nonnegative;
        bool second = estimate(r, node.arg[1]).is_nonnegative;
        known.is_nonnegative = node.op == OP_MAX ? first || second : first && second;
    }
    return known;
}

struct datum number(struct reader *r, term_id term, struct scalar type) {
    struct datum result = estimate(r, term);
    result.kind = DATUM_NUMBER;
    result.type = type;
    result.value = both(term);
    result.is_exact = true;
    if (type.family == FAMILY_BOOL) {
        result.magnitude = 1;
        result.is_nonnegative = true;
    }
    return result;
}

struct datum literal(struct reader *r, const char *text) {
    enum { LONGEST = 60 };
    struct term_table *terms = &r->f->graph->terms;
    bool is_cpp = r->dialect == DIALECT_CPP, is_hexadecimal = strncmp(text, "0x", 2) == 0;
    size_t length = strlen(text);
    while (length && strchr(is_hexadecimal ? "LlUu" : "LlUuf", text[length - 1]))
        length--;
    const char *suffix = text + length;
    char digits[LONGEST + 1];
    snprintf(digits, sizeof digits, "%.*s", (int)(length < LONGEST ? length : LONGEST), text);
    term_id term = length < LONGEST ? parse_expression(&r->f->graph->parser, digits) : TERM_NONE;
    if (!term || formula_node(r->f, term).op != OP_CONSTANT)
        return opaque(r, (struct scalar){0});
    if (term_value(terms, term).kind == VALUE_FLOAT)
        return strchr(suffix, 'f')
                   ? opaque(r, (struct scalar){FAMILY_FLOAT, 32})
                   : number(r, term, (struct scalar){FAMILY_FLOAT, is_cpp ? 64 : 0});
    struct datum result = number(r, term, (struct scalar){FAMILY_SIGNED, 0});
    bool is_unsigned = strpbrk(suffix, "Uu") || result.magnitude == 64;
    if (is_cpp)
        result.type =
            (struct scalar){is_unsigned ? FAMILY_UNSIGNED : FAMILY_SIGNED,
                            strpbrk(suffix, "Ll") || result.magnitude > 31 + is_unsigned ? 64 : 32};
    return result;
}

static struct datum as_variable(struct reader *r, struct datum datum, struct scalar type) {
    bool is_truth = type.family == FAMILY_BOOL;
    char name[32];
    if (!datum.identity)
        datum.identity = opaque(r, type).identity;
    snprintf(name, sizeof name, "%s %s %u", r->kernel ? "loaded" : "unknown",
             is_truth ? "flag" : "index", datum.identity);
    struct datum result = number(r,
                                 formula_variable(r->f, name, r->kernel ? ROLE_DATA : ROLE_UNKNOWN,
                                                  is_truth ? VALUE_BOOL : VALUE_INT),
                                 type);
    result.needs = datum.needs;
    result.lanes = datum.lanes;
    result.line = datum.line;
    result.is_loaded = datum.is_loaded;
    result.is_temporary = datum.is_temporary;
    return result;
}

struct datum as_integer(struct reader *r, struct datum datum) {
    if (datum.kind == DATUM_NUMBER && datum.type.family != FAMILY_FLOAT)
        return datum;
    if (datum.kind == DATUM_OPAQUE &&
        (scalar_is_integer(datum.type) || datum.type.family == FAMILY_BOOL))
        return as_variable(r, datum, datum.type);
    /* Of the types that Triton may have given it, the narrower makes for the safer proof. */
    int bits = r->dialect == DIALECT_TRITON ? 32 : r->dialect == DIALECT_CPP ? 64 : 0;
    struct datum result = as_variable(r, datum, (struct scalar){FAMILY_SIGNED, bits});
    result.may_wrap = true;
    return result;
}

struct datum as_truth(struct reader *r, struct datum datum) {
    static const struct scalar truth = {FAMILY_BOOL, 1};
    if (datum.kind != DATUM_NUMBER)
        return as_variable(r, datum, truth);
    if (datum.type.family == FAMILY_BOOL)
        return datum;
    datum = exactly(r, datum);
    datum.value = pair_apply(r, OP_NE, datum.value, both(r->f->zero));
    datum.type = truth;
    datum.magnitude = 1;
    datum.is_nonnegative = true;
    return datum;
}

static term_id wrapped(struct formulas *f, term_id term, struct scalar type, term_id least) {
    if (type.family == FAMILY_SIGNED && type.bits >= 32)
        return formula_unary(f, type.bits == 32 ? OP_INT32 : OP_INT64, term);
    term_id above = formula(f, OP_SUB, term, least);
    return formula(f, OP_ADD,
                   formula(f, OP_MOD, above, formula_power_of_two(f, (unsigned)type.bits)), least);
}

struct datum exactly(struct reader *r, struct datum datum) {
    struct formulas *f = r->f;
    if (datum.kind != DATUM_NUMBER || datum.is_exact || !scalar_is_integer(datum.type) ||
        !datum.type.bits)
        return datum;
    bool is_signed = datum.type.family == FAMILY_SIGNED;
    int value_bits = datum.type.bits - is_signed;
    term_id end = formula_power_of_two(f, (unsigned)value_bits), ideal = datum.value.ideal;
    term_id least = is_signed ? formula_unary(f, OP_NEGATE, end) : f->zero;
    bool is_small = datum.magnitude <= value_bits;
    term_id above = datum.is_nonnegative || (is_small && is_signed)
                        ? f->truth
                        : formula(f, OP_LE, least, ideal);
    term_id holds = formula(f, OP_AND, above, is_small ? f->truth : formula(f, OP_LT, ideal, end));
    if (holds != f->truth || datum.needs)
        datum.value.machine = wrapped(f, datum.value.machine, datum.type, least);
    datum.needs = needs_joined(
        r, datum.needs,
        need_made(r, (struct need){NEED_FITS, datum.value, holds, .type = scalar_name(datum.type),
                                   .is_meant = !datum.may_wrap}));
    datum.is_exact = true;
    datum.is_nonnegative |= !is_signed;
    if (!is_small)
        datum.magnitude = (uint16_t)(datum.is_nonnegative ? value_bits : datum.type.bits);
    return datum;
}

static struct datum float_to_integer(struct reader *r, struct datum datum, struct scalar type) {
    struct pair whole = {formula_unary(r->f, OP_TRUNC, datum.value.ideal),
                         formula_unary(r->f, OP_TRUNC, datum.value.machine)};
    struct datum result = number(r, whole.ideal, type);
    result.value = whole;
    result.is_exact = false;
    result.may_wrap = true; /* one that does not fit fails in eager PyTorch too */
    result.needs = datum.needs;
    if (datum.may_narrow && whole.ideal != whole.machine)
        result.needs = needs_joined(
            r, datum.needs,
            need_made(r, (struct need){NEED_PRECISION, whole,
                                       formula(r->f, OP_EQ, whole.ideal, whole.machine),
                                       .type = "float32", .is_meant = true}));
    return result;
}

/* Doubles are followed where they come from sizes alone. */
static struct datum to_float(struct reader *r, struct datum datum, struct scalar type) {
    datum = exactly(r, datum);
    if ((type.bits && type.bits != 64) || !formula_is_invariant(r->f, datum.value.ideal))
        return opaque_from(r, type, &datum, 1);
    if (datum.type.family != FAMILY_FLOAT)
        datum.value = (struct pair){formula_unary(r->f, OP_FLOAT, datum.value.ideal),
                                    formula_unary(r->f, OP_FLOAT, datum.value.machine)};
    datum.type = type;
    return datum;
}

static bool keeps_every_value(struct scalar from, struct scalar to) {
    if (from.family == FAMILY_BOOL)
        return to.family != FAMILY_FLOAT;
    if (!scalar_is_integer(from) || !scalar_is_integer(to) || !from.bits)
        return scalar_is_integer(to) && !to.bits;
    return !to.bits ||
           (from.family == to.family ? from.bits <= to.bits
                                     : to.family == FAMILY_SIGNED && from.bits < to.bits);
}

struct datum converted(struct reader *r, struct datum datum, struct scalar type) {
    if (datum.kind != DATUM_NUMBER && datum.kind != DATUM_OPAQUE)
        return datum;
    if (datum.type.family == type.family && datum.type.bits == type.bits && type.family)
        return datum;
    if (datum.kind == DATUM_OPAQUE) {
        /* An index of unknown type is asserted through a cast to int64. */
        bool is_same = keeps_every_value(datum.type, type) ||
                       (!datum.type.family && type.family == FAMILY_SIGNED && type.bits == 64);
        if (datum.type.family == FAMILY_BOOL && is_same)
            return converted(r, as_truth(r, datum), type);
        datum.identity = is_same ? datum.identity : opaque(r, type).identity;
        datum.type = type;
        return datum;
    }
    if (!type.family)
        return opaque_from(r, type, &datum, 1);
    if (type.family == FAMILY_BOOL)
        return as_truth(r, datum);
    if (type.family == FAMILY_FLOAT)
        return to_float(r, datum, type);
    if (datum.type.family == FAMILY_FLOAT)
        return float_to_integer(r, datum, type);
    if (type.bits > datum.type.bits || !type.bits)
        datum = exactly(r, datum);
    datum.may_wrap &= type.bits == 64 || code_uses(r->module, scalar_name(type));
    datum.is_exact &= keeps_every_value(datum.type, type);
    datum.type = type;
    return datum;
}
