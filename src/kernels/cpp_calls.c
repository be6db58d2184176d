/* C++'s casts and declarations, and the scalar functions of its libraries. */
#include "dump/vocabulary.h"
#include "kernels/reader.h"

#include <string.h>

struct datum as_cpp_type(struct reader *r, struct datum datum, const struct syntax *type) {
    struct cpp_type to = cpp_type_of(r, type);
    if (type->is_pointer)
        return datum.kind == DATUM_LIST ? datum : pointer_to(r, datum, to.scalar);
    if (datum.kind == DATUM_POINTER && (to.scalar.family || to.is_vector))
        not_understood(r);
    if (to.scalar.family)
        datum = converted(r, datum, to.scalar);
    datum.lanes = to.is_vector ? to.lanes : datum.lanes;
    return datum;
}

static struct datum scratch_array(struct reader *r, const char *name, const struct syntax *type,
                                  struct datum length) {
    struct tensor layout = {.name = name, .type = scalar_named(type->text)};
    VEC_PUSH(r->arena, layout.sizes, use(r, as_integer(r, length)).ideal);
    VEC_PUSH(r->arena, layout.strides, r->f->one);
    struct datum array = tensor_made(r, layout, true);
    array.tensor->storage->is_scratch = true;
    array.tensor->storage->may_be_wider = false;
    struct datum pointer = pointer_to(r, array, layout.type);
    pointer.lanes = cpp_type_of(r, type).lanes;
    return pointer;
}

static struct datum one_vector(struct reader *r, const struct syntax *declaration) {
    const struct syntax *type = syntax_part(declaration, 0);
    struct datum array = scratch_array(r, declaration->text, type->types.items[0],
                                       index_of(r, type->types.items[1]));
    struct tensor *tensor = arena_copy(r->arena, array.tensor, sizeof *tensor);
    struct datum unknown = opaque(r, array.type);
    tensor->lane_value = arena_copy(r->arena, &unknown, sizeof unknown);
    array.tensor = tensor;
    return array;
}

struct datum declared_in_cpp(struct reader *r, const struct syntax *declaration) {
    const struct syntax *type = syntax_part(declaration, 0), *value = syntax_part(declaration, 1);
    const struct syntax *length = syntax_part(syntax_part(declaration, 2), 0);
    if (r->kernel && syntax_is(type, SYNTAX_NAME, "std::array") && type->types.count == 2)
        return one_vector(r, declaration);
    /* An array with a place for each thread holds partial results, and is no tensor's. */
    const char *suffix = strrchr(declaration->text, '_');
    if (r->kernel && suffix && strcmp(suffix, "_arr") == 0)
        return as_cpp_type(r, opaque(r, (struct scalar){0}), type);
    if (r->kernel && length->kind != SYNTAX_NOTHING)
        return scratch_array(r, declaration->text, type, index_of(r, length));
    if (type->is_pointer && syntax_is(value, SYNTAX_NAME, "nullptr"))
        return list_of(r, (datum_list){0});
    struct datum datum = value_of(r, value);
    return type->is_pointer && !r->kernel ? datum : as_cpp_type(r, datum, type);
}

static bool cast(struct reader *r, const struct call *call, struct datum *result) {
    bool is_named = call_is(call, 1, "static_cast c10::convert reinterpret_cast const_cast");
    const struct syntax *type =
        is_named && call->callee->types.count ? call->callee->types.items[0] : call->callee;
    if (call->is_method || type->kind != SYNTAX_NAME || call->positional != 1 ||
        (!is_named && !type->is_pointer && !scalar_named(type->text).family))
        return false;
    *result = as_cpp_type(r, call->arguments.items[0], type);
    /* The filler of a masked value, which takes the type of the value beside it. */
    if (syntax_is(type, SYNTAX_NAME, "decltype") && result->kind == DATUM_NUMBER &&
        !formula_roles(r->f, result->value.ideal))
        result->type.bits = result->type.family != FAMILY_BOOL ? 0 : 1;
    else if (!type->is_pointer && !cpp_type_of(r, type).scalar.family && r->kernel)
        *result = converted(r, *result, (struct scalar){0});
    return true;
}

static struct datum fold(struct reader *r, enum op op, const struct call *call) {
    struct datum first = call->arguments.items[0];
    datum_list operands = first.kind == DATUM_LIST ? *first.items : call->arguments;
    struct datum result = opaque(r, (struct scalar){0});
    for (uint32_t i = 0; i < operands.count; i++) {
        struct datum each = operands.items[i];
        each =
            call->callee->types.count ? as_cpp_type(r, each, call->callee->types.items[0]) : each;
        result = i ? apply_function(r, op, result, each) : each;
    }
    return result;
}

static bool compute(struct reader *r, const struct call *call, struct datum *result) {
    static const struct {
        const char *names;
        enum op op;
    } functions[] = {
        {"c10::div_floor_integer c10::div_floor_floating floor_divide_integral", OP_FLOORDIV},
        {"c10::div_mod remainder_integral", OP_MOD},
        {"std::min min_propagate_nan at::vec::minimum at::vec::clamp_max", OP_MIN},
        {"std::max max_propagate_nan at::vec::maximum at::vec::clamp_min", OP_MAX},
        {"std::abs", OP_ABS},
        {"std::floor", OP_FLOOR},
        {"std::ceil", OP_CEIL},
        {"std::trunc", OP_TRUNC},
        {"std::nearbyint std::lrint", OP_ROUND},
        {"std::sqrt", OP_SQRT},
    };
    for (size_t i = 0; i < COUNT_OF(functions) && !call->is_method; i++) {
        enum op op = functions[i].op;
        if (!call_is(call, 1, functions[i].names))
            continue;
        *result = operators[op].arity == 2 ? fold(r, op, call)
                                           : apply_rounding(r, op, call->arguments.items[0]);
        if (call_is(call, 1, "std::lrint"))
            *result = converted(r, *result, (struct scalar){FAMILY_SIGNED, 64});
        return true;
    }
    return false;
}

bool call_in_cpp(struct reader *r, const struct call *call, struct datum *result) {
    const struct datum *arguments = call->arguments.items;
    if (cast(r, call, result) || compute(r, call, result))
        return true;
    bool unwraps = call->is_method && call_is(call, 1, "data get release");
    if (unwraps || call_is(call, 1, "C10_LIKELY C10_UNLIKELY std::move decltype"))
        *result = arguments[0];
    else if (!r->kernel)
        return false;
    else if (call_is(call, 2, "mod"))
        *result = apply_binary(r, "%", arguments[0], arguments[1]);
    else if (call_is(call, 1, "std::make_unique") && call->callee->types.count)
        *result = scratch_array(r, "a local buffer", call->callee->types.items[0], arguments[0]);
    else if (call_is(call, 2, "atomic_add"))
        add_atomically(r, arguments[0], arguments[1]);
    else
        return call_on_vectors(r, call, result);
    return true;
}
