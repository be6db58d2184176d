/* Triton's functions. A block is followed as its value in one lane of each axis. */
#include "kernels/reader.h"

static const struct scalar int32 = {FAMILY_SIGNED, 32};

static struct scalar type_given(const struct datum *type) {
    return type && type->kind == DATUM_NAME ? scalar_named(type->syntax->path) : (struct scalar){0};
}

static struct datum small_index(struct reader *r, term_id term) {
    struct datum index = number(r, term, int32);
    index.is_nonnegative = true;
    index.magnitude = 31;
    return index;
}

/* tl.arange(0, BLOCK): the lane, as a part of its axis's flat index. */
static struct datum lanes(struct reader *r, const struct call *call) {
    struct formulas *f = r->f;
    struct grid_axis *axis = axis_of_block(r, syntax_part(call->syntax, 2)->text);
    struct datum length = call->arguments.items[1];
    if (!axis || call->arguments.items[0].value.ideal != f->zero || length.kind != DATUM_NUMBER ||
        (axis->block && length.value.ideal != axis->block)) {
        not_understood(r);
        return opaque(r, int32);
    }
    if (axis->block)
        return small_index(r, formula(f, OP_MOD, axis->index, axis->block));
    if (length.value.ideal == f->one)
        return small_index(r, f->zero);
    /* The kernel fixes the block itself, and holds the whole axis in it. */
    const struct context *at = r->context;
    while (at && !(at->loop && at->loop->counter == axis->index))
        at = at->outer;
    if (at && (!at->loop->is_lane || at->loop->end.ideal != length.value.ideal))
        not_understood(r);
    if (!at)
        enter_loop(r,
                   (struct loop){axis->index, f->one, both(f->zero), length.value,
                                 .real_end = axis->count, .is_lane = true, .may_be_unused = true});
    return small_index(r, axis->index);
}

static struct datum program(struct reader *r, const term_id terms[GRID_RANK], struct datum which) {
    int64_t position;
    if (which.kind == DATUM_NUMBER && formula_is_small(r->f, which.value.ideal, &position) &&
        position >= 0 && position < GRID_RANK)
        return small_index(r, terms[position]);
    not_understood(r);
    return opaque(r, int32);
}

/* The mask follows the pointer, and the value if there is one. */
static struct datum masked_access(struct reader *r, const struct call *call,
                                  enum effect_kind kind) {
    const struct context *outer = r->context;
    const struct datum *mask = call_argument(call, kind == EFFECT_LOAD ? 1 : 2, "mask");
    struct datum pointer = call->arguments.items[0];
    if (mask && !(mask->kind == DATUM_NAME && syntax_is(mask->syntax, SYNTAX_NAME, "None")))
        enter_condition(r, CONDITION_MASK, *mask);
    if (kind != EFFECT_LOAD)
        use_as_result(r, converted(r, call->arguments.items[1], pointer.type));
    /* A block pointer was counted where it was made. */
    struct datum loaded = pointer.kind == DATUM_POINTER ? access_memory(r, kind, pointer)
                                                        : opaque(r, (struct scalar){0});
    if (pointer.kind != DATUM_POINTER)
        effects_skip(r->arena, r->effects, "an access by a block pointer or a helper of Triton's",
                     1);
    r->context = outer;
    return loaded;
}

static struct datum cast(struct reader *r, const struct call *call) {
    struct datum value = call->arguments.items[0];
    struct scalar type = type_given(call_argument(call, 1, "dtype"));
    if (value.kind == DATUM_POINTER) {
        take_as_written(r, value);
        return pointer_to(r, opaque(r, type), type);
    }
    return call_argument(call, UINT32_MAX, "bitcast") ? opaque_from(r, type, &value, 1)
                                                      : converted(r, value, type);
}

static bool compute(struct reader *r, const struct call *call, struct datum *result) {
    static const struct {
        const char *names;
        enum op op;
    } functions[] = {
        {"triton_helpers.div_floor_integer", OP_FLOORDIV},
        {"triton_helpers.remainder_integer", OP_MOD},
        {"triton_helpers.minimum tl.minimum", OP_MIN},
        {"triton_helpers.maximum tl.maximum", OP_MAX},
        {"tl_math.abs", OP_ABS},
        {"libdevice.floor", OP_FLOOR},
        {"libdevice.ceil", OP_CEIL},
        {"libdevice.trunc", OP_TRUNC},
        {"libdevice.llrint libdevice.nearbyint", OP_ROUND},
    };
    const struct datum *arguments = call->arguments.items;
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        enum op op = functions[i].op;
        if (call_is(call, (uint32_t)operators[op].arity, functions[i].names)) {
            *result = operators[op].arity == 2 ? apply_function(r, op, arguments[0], arguments[1])
                                               : apply_rounding(r, op, arguments[0]);
            return true;
        }
    }
    return false;
}

bool call_in_triton(struct reader *r, const struct call *call, struct datum *result) {
    const struct datum *arguments = call->arguments.items;
    if (call_is(call, 1, "tl.load"))
        *result = masked_access(r, call, EFFECT_LOAD);
    else if (call_is(call, 2, "tl.store"))
        *result = masked_access(r, call, EFFECT_STORE);
    else if (call_is(call, 2,
                     "tl.atomic_add tl.atomic_max tl.atomic_min tl.atomic_or tl.atomic_and "
                     "tl.atomic_xor tl.atomic_xchg"))
        *result = masked_access(r, call, EFFECT_UPDATE);
    else if (call_is(call, 1, "to tl.cast"))
        *result = cast(r, call);
    else if (call_is(call, 2, "tl.full"))
        *result = converted(r, arguments[1], type_given(call_argument(call, 2, "dtype")));
    else if (call_is(call, 1, "tl.broadcast_to broadcast_to triton_helpers.promote_to_tensor"))
        *result = arguments[0];
    else if (call_is(call, 3, "tl.where"))
        *result = choose(r, arguments[0], arguments[1], arguments[2]);
    else if (call_is(call, 2, "tl.arange"))
        *result = lanes(r, call);
    else if (call_is(call, 1, "tl.program_id"))
        *result = program(r, r->grid.program_ids, arguments[0]);
    else if (call_is(call, 1, "tl.num_programs"))
        *result = program(r, r->grid.program_counts, arguments[0]);
    else
        return compute(r, call, result);
    return true;
}
