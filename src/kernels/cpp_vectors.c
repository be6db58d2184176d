/* ATen's vectors. One is followed as its value in the lane `lane_variable()`. */
#include "dump/vocabulary.h"
#include "kernels/reader.h"

#include <string.h>

term_id lane_variable(struct reader *r) {
    return formula_variable(r->f, "lane", ROLE_LOOP, VALUE_INT);
}

static int64_t small_constant(struct reader *r, const struct syntax *syntax) {
    struct datum value = value_of(r, syntax);
    int64_t constant;
    return value.kind == DATUM_NUMBER && formula_is_small(r->f, value.value.ideal, &constant)
               ? constant
               : 0;
}

/* From the template arguments `<element, registers, ...>`. */
static struct cpp_type vector_of(struct reader *r, syntax_list types) {
    enum { MAX_REGISTERS = 16, MAX_BYTES = 1024 };
    struct cpp_type vector = {.is_vector = true};
    if (!types.count)
        return vector;
    vector.scalar = scalar_named(types.items[0]->text);
    int64_t registers = types.count > 1 && types.items[1]->kind == SYNTAX_NUMBER
                            ? small_constant(r, types.items[1])
                            : 1;
    if (vector.scalar.bits && registers <= MAX_REGISTERS && r->module->vector_bytes <= MAX_BYTES)
        vector.lanes =
            (uint16_t)(registers * r->module->vector_bytes / scalar_bytes(vector.scalar));
    return vector;
}

struct cpp_type cpp_type_of(struct reader *r, const struct syntax *type) {
    bool is_mask = strcmp(type->text, "at::vec::VecMask") == 0;
    if (is_mask || is_among(type->text, "at::vec::Vectorized at::vec::VectorizedN")) {
        struct cpp_type vector = vector_of(r, type->types);
        vector.scalar = is_mask ? (struct scalar){FAMILY_BOOL, 1} : vector.scalar;
        return vector;
    }
    if (!type->types.count)
        return (struct cpp_type){.scalar = scalar_named(type->text)};
    struct cpp_type inner = cpp_type_of(r, type->types.items[0]);
    if (strcmp(type->text, "std::make_unsigned_t") == 0)
        return (struct cpp_type){.scalar = {FAMILY_UNSIGNED, inner.scalar.bits}};
    /* Such as a Welford of vectors, whose members are as wide. */
    return (struct cpp_type){.lanes = inner.lanes, .is_vector = inner.is_vector};
}

static struct datum as_vector(struct reader *r, struct datum value, struct cpp_type type) {
    value = converted(r, value, type.scalar);
    value.lanes = type.lanes;
    return value;
}

static struct datum lane_number(struct reader *r) {
    struct datum lane = number(r, lane_variable(r), (struct scalar){FAMILY_SIGNED, 64});
    lane.is_nonnegative = true;
    lane.magnitude = 16;
    return lane;
}

static struct datum *held_vector(struct datum pointer) {
    return pointer.kind == DATUM_POINTER && pointer.tensor ? pointer.tensor->lane_value : NULL;
}

struct datum load_element(struct reader *r, struct datum pointer) {
    struct datum loaded = access_memory(r, EFFECT_LOAD, pointer);
    if (held_vector(pointer) && pointer.value.ideal == lane_variable(r)) {
        loaded = *held_vector(pointer);
        loaded.is_temporary = true;
    }
    loaded.lanes = pointer.lanes;
    return loaded;
}

/* The fixed text that draws a vector of random numbers has this array, whose values may wrap. */
static bool holds_random_offsets(struct datum pointer) {
    return pointer.tensor && pointer.tensor->storage->is_scratch &&
           strcmp(pointer.tensor->name, "offset") == 0;
}

static void store_lane(struct reader *r, struct datum pointer, struct datum value, bool is_masked) {
    value = converted(r, value, pointer.type);
    if (held_vector(pointer) && pointer.value.ideal == lane_variable(r)) {
        bool stays = !is_masked || value.kind != DATUM_NUMBER || value.is_loaded;
        *held_vector(pointer) = stays ? value : opaque_from(r, value.type, &value, 1);
    } else if (!holds_random_offsets(pointer)) {
        use_as_result(r, value);
        if (held_vector(pointer))
            take_as_written(r, pointer);
    }
    access_memory(r, EFFECT_STORE, pointer);
}

void store_element(struct reader *r, struct datum pointer, struct datum value) {
    store_lane(r, pointer, value,
               r->context && !r->context->loop && r->context->kind == CONDITION_MASK);
}

void add_atomically(struct reader *r, struct datum pointer, struct datum value) {
    use_as_result(r, converted(r, value, pointer.type));
    access_memory(r, EFFECT_UPDATE, pointer);
}

/* So many lanes as the argument at `position` says, or else a whole vector. */
static void enter_vector(struct reader *r, const struct call *call, uint32_t position,
                         uint16_t lanes) {
    if (position < call->positional)
        enter_lanes(r, "lane", use(r, call->arguments.items[position]));
    else if (lanes)
        enter_lanes(r, "lane", both(formula_integer(r->f, lanes)));
    else
        not_understood(r);
}

static struct datum at_lane(struct reader *r, struct datum pointer) {
    return pointer.kind == DATUM_POINTER ? pointer_moved(r, pointer, lane_number(r)) : pointer;
}

/* `Type::loadu(pointer, count)`, or `mask.loadu<...>(pointer)` */
static struct datum load_vector(struct reader *r, const struct call *call, struct cpp_type type,
                                uint32_t first) {
    const struct context *outer = r->context;
    const struct datum *arguments = call->arguments.items;
    bool is_masked = call->is_method && call->callee->types.count;
    type = is_masked ? vector_of(r, call->callee->types) : type;
    enter_vector(r, call, first + 1, type.lanes);
    if (is_masked)
        enter_condition(r, CONDITION_MASK, arguments[0]);
    /* Inductor gives a masked load no count, and a load of bools no mask. */
    const struct context *read = r->context;
    if (is_masked)
        enter_kept_lanes(r);
    else if (type.scalar.family == FAMILY_BOOL && r->vector_mask.ideal)
        r->context = context_with(r->arena, read, CONDITION_MASK, r->vector_mask);
    uint32_t earlier = r->effects->list.count;
    struct datum loaded = load_element(r, at_lane(r, arguments[first]));
    if (read != r->context && r->effects->list.count > earlier)
        r->effects->list.items[r->effects->list.count - 1]->with_discarded = read;
    r->context = outer;
    int64_t count = 0;
    if (first + 1 < call->positional && loaded.kind == DATUM_NUMBER && !loaded.is_loaded &&
        !(arguments[first + 1].kind == DATUM_NUMBER &&
          formula_is_small(r->f, arguments[first + 1].value.ideal, &count) && count >= type.lanes))
        loaded = choose(r, apply_binary(r, "<", lane_number(r), arguments[first + 1]), loaded,
                        number(r, r->f->zero, loaded.type));
    return as_vector(r, loaded, type);
}

static void store_vector(struct reader *r, const struct call *call) {
    const struct context *outer = r->context;
    struct datum value = call->arguments.items[0];
    enter_vector(r, call, 2, value.lanes);
    store_lane(r, at_lane(r, call->arguments.items[1]), value, false);
    r->context = outer;
}

/* atomic_add_vec<element, registers, _>(pointer, indices, values, count) */
static void update_vector(struct reader *r, const struct call *call) {
    const struct context *outer = r->context;
    const struct datum *arguments = call->arguments.items;
    enter_vector(r, call, 3, arguments[1].lanes);
    add_atomically(r,
                   arguments[0].kind == DATUM_POINTER ? pointer_moved(r, arguments[0], arguments[1])
                                                      : arguments[0],
                   arguments[2]);
    r->context = outer;
}

static struct datum tile_index(struct reader *r, const char *name, struct datum count) {
    enter_lanes(r, name, use(r, count));
    struct datum index = lane_number(r);
    index.value = both(formula_variable(r->f, name, ROLE_LOOP, VALUE_INT));
    index.magnitude = 31;
    return index;
}

/* transpose_mxn<element, rows, columns, adds>(source, its stride, target, its stride), or with the
 * rows and columns as its last arguments */
static void transpose(struct reader *r, const struct call *call) {
    const struct context *outer = r->context;
    const struct datum *arguments = call->arguments.items;
    syntax_list types = call->callee->types;
    bool are_arguments = call->positional == 6;
    if (arguments[0].kind != DATUM_POINTER || arguments[2].kind != DATUM_POINTER ||
        types.count < (are_arguments ? 1 : 3)) {
        not_understood(r);
        return;
    }
    struct datum row =
        tile_index(r, "row", are_arguments ? arguments[4] : index_of(r, types.items[1]));
    struct datum column =
        tile_index(r, "column", are_arguments ? arguments[5] : index_of(r, types.items[2]));
    bool adds = syntax_is(types.items[types.count - 1], SYNTAX_NAME, "true");
    for (int side = 0; side < 2; side++) {
        struct datum stride = as_integer(r, arguments[1 + 2 * side]);
        struct datum rows = pointer_moved(r, arguments[2 * side],
                                          apply_binary(r, "*", side ? column : row, stride));
        access_memory(r,
                      !side  ? EFFECT_LOAD
                      : adds ? EFFECT_UPDATE
                             : EFFECT_STORE,
                      pointer_moved(r, rows, side ? row : column));
    }
    r->context = outer;
}

static struct datum ramp(struct reader *r, struct datum base, struct datum step,
                         struct cpp_type type) {
    if (!scalar_is_integer(type.scalar) || base.kind != DATUM_NUMBER || step.kind != DATUM_NUMBER)
        return as_vector(r, opaque_from(r, type.scalar, (struct datum[]){base, step}, 2), type);
    return as_vector(r, apply_binary(r, "+", base, apply_binary(r, "*", lane_number(r), step)),
                     type);
}

/* `Type::name(...)`, where the type may be a `decltype`. */
static bool call_static(struct reader *r, const struct call *call, struct datum *result) {
    const struct syntax *owner = syntax_part(call->callee, 0);
    uint32_t first = call->is_method;
    const struct datum *arguments = call->arguments.items + first;
    struct cpp_type type = cpp_type_of(r, owner);
    if (call->is_method)
        type =
            (struct cpp_type){call->arguments.items[0].type, call->arguments.items[0].lanes, true};
    if (call_is(call, first + 1, "loadu"))
        *result = load_vector(r, call, type, first);
    else if (call_is(call, first + 1, "from") && type.is_vector)
        *result = arguments[0].kind == DATUM_POINTER
                      ? load_vector(r, call, type, first)
                      : as_vector(r, as_truth(r, arguments[0]), type);
    else if (call_is(call, first + 2, "arange"))
        *result = ramp(r, arguments[0], arguments[1], type);
    else if (call_is(call, first + 3, "blendv"))
        *result = choose(r, arguments[2], arguments[1], arguments[0]);
    else if (call_is(call, first + 3, "set"))
        *result = choose(r, apply_binary(r, "<", lane_number(r), arguments[2]), arguments[1],
                         arguments[0]);
    else
        return false;
    result->lanes = type.lanes ? type.lanes : result->lanes;
    return true;
}

static bool call_on_mask(struct reader *r, const struct call *call, struct datum *result) {
    static const struct scalar truth = {FAMILY_BOOL, 1};
    struct datum mask = as_truth(r, call->arguments.items[0]);
    if (call_is(call, 1, "all_zero") && mask.lanes) {
        *result = opaque_from(r, truth, &mask, 1);
        result->some_lane = mask.value;
        return true;
    }
    if (call_is(call, 1, "all_masked")) /* Said of one lane, an assert is no stronger. */
        *result = r->wants_integers ? mask : apply_binary(r, "&", mask, opaque(r, truth));
    else if (call_is(call, 2, "is_masked") &&
             call->arguments.items[1].value.ideal == lane_variable(r))
        *result = mask;
    else
        return false;
    result->lanes = 0;
    return true;
}

bool call_on_vectors(struct reader *r, const struct call *call, struct datum *result) {
    const struct datum *arguments = call->arguments.items;
    struct cpp_type type = cpp_type_of(r, call->callee);
    const struct syntax *callee = call->callee;
    if (callee->kind == SYNTAX_CALL && syntax_is(syntax_part(callee, 0), SYNTAX_NAME, "decltype") &&
        call->positional == 1) {
        struct datum model = value_of(r, syntax_part(callee, 1));
        *result = as_vector(r, arguments[0], (struct cpp_type){model.type, model.lanes, true});
    } else if (callee->kind == SYNTAX_NAME && type.is_vector && type.scalar.family &&
               call->positional == 1)
        *result = as_vector(
            r, type.scalar.family == FAMILY_BOOL ? as_truth(r, arguments[0]) : arguments[0], type);
    else if (call_is(call, 1, "at::vec::convert at::vec::round_convert") ||
             (call->is_method && call_is(call, 1, "to")))
        *result = as_vector(r, arguments[0], vector_of(r, callee->types));
    else if (call->is_method && call_is(call, 1, "cast"))
        *result =
            as_vector(r, as_truth(r, arguments[0]),
                      (struct cpp_type){{FAMILY_BOOL, 1}, vector_of(r, callee->types).lanes, true});
    else if (call->is_method && call_is(call, 2, "store"))
        store_vector(r, call);
    else if (call->is_method && call_is(call, 1, "neg abs"))
        *result = call_is(call, 1, "neg") ? apply_unary(r, "-", arguments[0])
                                          : apply_rounding(r, OP_ABS, arguments[0]);
    else if (call_is(call, 3, "atomic_add_vec"))
        update_vector(r, call);
    else if (call_is(call, 4, "transpose_mxn at::vec::transpose_mxn"))
        transpose(r, call);
    else
        return callee->kind == SYNTAX_MEMBER &&
               ((call->is_method && call_is(call, 1, "all_zero all_masked is_masked") &&
                 call_on_mask(r, call, result)) ||
                call_static(r, call, result));
    return true;
}
