/* What the wrapper calls, in Python and in C++: allocations, views, asserts and external code. */
#include "dump/vocabulary.h"
#include "kernels/reader.h"

#include <string.h>

static const struct scalar whole = {FAMILY_SIGNED, 0};

static struct datum unknown(struct reader *r) {
    return opaque(r, (struct scalar){0});
}

static struct scalar type_given(struct datum type) {
    return type.kind == DATUM_NAME ? scalar_named(type.syntax->path) : (struct scalar){0};
}

static struct datum allocated(struct reader *r, const struct datum *arguments, struct datum type) {
    struct tensor layout = {.name = "a new buffer", .type = type_given(type)};
    return layout_read(r, arguments[0], arguments[1], &layout) ? tensor_made(r, layout, false)
                                                               : unknown(r);
}

/* `rest` are the sizes, the strides and the offset. */
static struct datum viewed(struct reader *r, struct datum base, const struct datum *rest,
                           uint32_t count) {
    struct tensor layout = {.offset = count > 2 ? use(r, rest[2]).ideal : r->f->zero};
    if (layout_read(r, rest[0], rest[1], &layout))
        return tensor_view(r, base, layout);
    take_as_written(r, base);
    return tensor_view(r, unknown(r), layout);
}

/* alloc_from_pool(pool, offset in bytes, dtype, sizes, strides). It is a buffer of its own, which
 * has to lie in the pool. */
static struct datum pooled(struct reader *r, const struct datum *arguments) {
    struct datum buffer = allocated(r, arguments + 3, arguments[2]);
    if (buffer.kind != DATUM_TENSOR || !buffer.tensor->type.bits)
        return buffer;
    struct tensor layout = *buffer.tensor;
    layout.offset = formula(r->f, OP_FLOORDIV, use(r, arguments[1]).ideal,
                            formula_integer(r->f, scalar_bytes(layout.type)));
    tensor_view(r, arguments[0], layout);
    return buffer;
}

/* From here on the layout is known, since the run ends if it is another. */
static void assert_layout(struct reader *r, const struct syntax *name, struct datum tensor,
                          struct datum sizes, struct datum strides, struct scalar type) {
    struct tensor layout = {.name = name->text, .type = type};
    if (tensor.kind != DATUM_TENSOR && name->kind == SYNTAX_NAME &&
        layout_read(r, sizes, strides, &layout)) {
        /* A package asserts only if it is asked to. */
        r->effects->trusts_layouts |= r->dialect == DIALECT_CPP && r->context;
        rebind(r, name->word, tensor_made(r, layout, true));
    }
}

static void assert_layouts(struct reader *r, const struct call *call) {
    const struct datum *arguments = call->arguments.items;
    const struct syntax *names = syntax_part(call->syntax, 1);
    struct scalar type = {0};
    for (uint32_t i = 3; i < call->positional && !type.bits; i++)
        type = type_given(arguments[i]);
    if (arguments[0].kind != DATUM_LIST) {
        assert_layout(r, names, arguments[0], arguments[1], arguments[2], type);
        return;
    }
    for (uint32_t i = 0; i < arguments[0].items->count; i++)
        if (arguments[1].kind == DATUM_LIST && arguments[2].kind == DATUM_LIST &&
            i < arguments[1].items->count && i < arguments[2].items->count)
            assert_layout(r, syntax_part(names, i), arguments[0].items->items[i],
                          arguments[1].items->items[i], arguments[2].items->items[i], type);
}

static struct datum dimensions(struct reader *r, struct datum tensor, bool are_sizes,
                               const struct datum *which) {
    struct scalar type = r->dialect == DIALECT_CPP ? (struct scalar){FAMILY_SIGNED, 64} : whole;
    if (tensor.kind != DATUM_TENSOR)
        return opaque(r, which ? type : (struct scalar){0});
    id_list terms = are_sizes ? tensor.tensor->sizes : tensor.tensor->strides;
    datum_list items = {0};
    for (uint32_t i = 0; i < terms.count; i++)
        VEC_PUSH(r->arena, items, number(r, terms.items[i], type));
    int64_t position;
    if (!which)
        return list_of(r, items);
    return which->kind == DATUM_NUMBER && formula_is_small(r->f, which->value.ideal, &position) &&
                   position >= 0 && position < items.count
               ? items.items[position]
               : opaque(r, type);
}

static struct datum item_of(struct reader *r, struct datum tensor) {
    access_whole(r, EFFECT_LOAD, tensor);
    return tensor.kind == DATUM_NUMBER
               ? tensor
               : opaque(r, tensor.kind == DATUM_TENSOR ? tensor.tensor->type : (struct scalar){0});
}

static struct datum retyped(struct reader *r, struct datum tensor, struct scalar type) {
    if (tensor.kind == DATUM_TENSOR && type.bits &&
        scalar_bytes(type) == scalar_bytes(tensor.tensor->type)) {
        struct tensor *view = arena_copy(r->arena, tensor.tensor, sizeof *view);
        view->type = type;
        tensor.tensor = view;
        return tensor;
    }
    take_as_written(r, tensor);
    return unknown(r);
}

/* Python's own functions of numbers. */
static bool compute(struct reader *r, const struct call *call, struct datum *result) {
    enum { ALIGNMENT = 64 };
    id_list terms = {0};
    bool has_float = false;
    for (uint32_t i = 0; i < call->arguments.count; i++) {
        struct datum each = call->arguments.items[i];
        if (each.kind != DATUM_NUMBER)
            return false;
        VEC_PUSH(r->arena, terms, each.value.ideal);
        has_float |= each.type.family == FAMILY_FLOAT;
    }
    bool rounds = terms.count == 1 &&
                  call_is(call, 1, "int round math.floor math.ceil math.trunc torch.sym_int");
    bool floats =
        terms.count == 1 && call_is(call, 1, "float math.sqrt torch.sym_float torch._sym_sqrt");
    term_id term = TERM_NONE;
    if (terms.count == 1 && call_is(call, 1, "align"))
        term = formula(r->f, OP_MUL,
                       formula_ceiling(r->f, terms.items[0], formula_integer(r->f, ALIGNMENT)),
                       formula_integer(r->f, ALIGNMENT));
    else if (rounds || floats || call_is(call, 1, "abs min max torch.sym_min torch.sym_max"))
        term = term_call(&r->f->graph->terms, call->name, terms.items, terms.count);
    if (term)
        *result = number(
            r, term, floats || (has_float && !rounds) ? (struct scalar){FAMILY_FLOAT, 0} : whole);
    return term;
}

static bool call_in_python(struct reader *r, const struct call *call, struct datum *result) {
    const struct datum *arguments = call->arguments.items;
    const struct datum *type = call_argument(call, 2, "dtype");
    if (starts_with(call->name, "empty_strided") && call->positional >= 2)
        *result = allocated(r, arguments, type ? *type : unknown(r));
    else if (call_is(call, 3, "reinterpret_tensor"))
        *result = viewed(r, arguments[0], arguments + 1, call->positional - 1);
    else if (call_is(call, 5, "alloc_from_pool"))
        *result = pooled(r, arguments);
    else if (call_is(call, 2, "aten.view.dtype torch.ops.aten.view.dtype"))
        *result = retyped(r, arguments[0], type_given(arguments[1]));
    else if (call_is(call, 1, "copy_misaligned_inputs copy_if_misaligned list tuple"))
        *result = arguments[0];
    else if (call_is(call, 1, "int") && arguments[0].kind == DATUM_OPAQUE)
        *result = opaque(r, whole);
    else
        return compute(r, call, result);
    return true;
}

/* The functions of the C interface, which give their result through the last argument. */
static bool call_shim(struct reader *r, const struct call *call) {
    const struct datum *arguments = call->arguments.items;
    if (call->positional < 2 || arguments[call->positional - 1].kind != DATUM_VARIABLE)
        return false;
    struct datum result;
    if (starts_with(call->name, "aoti_torch_empty_strided") && call->positional >= 5)
        result = allocated(r, arguments + 1, arguments[3]);
    else if (call_is(call, 6, "aoti_torch__reinterpret_tensor"))
        result = viewed(r, arguments[0], arguments + 2, 3);
    else if (call_is(call, 7, "aoti_torch__alloc_from_pool"))
        result = pooled(r, (struct datum[]){arguments[0], arguments[1], arguments[2], arguments[4],
                                            arguments[5]});
    else if (starts_with(call->name, "aoti_torch_item_"))
        result = item_of(r, arguments[0]);
    else if (call_is(call, 2, "aoti_torch_assign_tensors_out aoti_torch_new_tensor_handle"))
        result = arguments[0];
    else if (call_is(call, 2,
                     "aoti_torch_get_sizes aoti_torch_get_strides aoti_torch_get_size "
                     "aoti_torch_get_stride"))
        result = dimensions(r, arguments[0], strstr(call->name, "size"),
                            call->positional > 2 ? &arguments[1] : NULL);
    else
        return false;
    assign(r, arguments[call->positional - 1].syntax, result);
    return true;
}

static bool call_in_cpp_wrapper(struct reader *r, const struct call *call, struct datum *result) {
    const struct datum *arguments = call->arguments.items;
    if (call_is(call, 5, "reinterpret_tensor_wrapper"))
        *result = viewed(r, arguments[0], arguments + 2, 3);
    else if (call_is(call, 1,
                     "wrap_with_raii_handle_if_needed RAIIAtenTensorHandle ConstantHandle "
                     "steal_from_raw_handles_to_raii_handles temporary_reference "
                     "AOTI_TORCH_ERROR_CODE_CHECK"))
        *result = arguments[0];
    else if (call_is(call, 0, "std::array std::vector"))
        *result = list_of(r, call->arguments);
    else if (call->is_method && call_is(call, 1, "data_ptr"))
        *result = pointer_to(r, arguments[0],
                             arguments[0].tensor ? arguments[0].tensor->type : (struct scalar){0});
    else if (starts_with(call->name, "call_triton_"))
        leave_unread(r, "an access by a kernel whose text is not in the module", call->arguments);
    else
        return call_is(call, 0, "__check_inputs_outputs") ||
               (starts_with(call->name, "aoti_torch_get_current_") &&
                ends_with(call->name, "_stream")) ||
               call_shim(r, call);
    return true;
}

static bool has_no_store(struct datum tensor) {
    return tensor.kind == DATUM_TENSOR && !tensor.tensor->storage->contents->stores.count;
}

/* An operator of ATen's reads what it is given, and writes what its name says. Other code may be
 * handed a new buffer to fill. */
static void pass_out(struct reader *r, struct datum argument, bool is_aten) {
    for (uint32_t i = 0; argument.kind == DATUM_LIST && i < argument.items->count; i++)
        pass_out(r, argument.items->items[i], is_aten);
    if (argument.kind == DATUM_VARIABLE)
        forget(r, argument.syntax->word);
    else if (argument.kind == DATUM_POINTER || (!is_aten && has_no_store(argument)))
        take_as_written(r, argument);
    else if (argument.kind == DATUM_TENSOR)
        access_whole(r, EFFECT_LOAD, argument);
    if (argument.kind == DATUM_POINTER)
        effects_skip(r->arena, r->effects, "an access by a kernel whose text is not in the module",
                     1);
}

static struct datum call_external(struct reader *r, const struct call *call) {
    const char *name = call->name;
    const struct datum *target = call_argument(call, UINT32_MAX, "out");
    bool changes = ends_with(name, "_") || strstr(name, "_.") ||
                   (strstr(name, "__") && !call->is_method && starts_with(name, "aoti"));
    bool fills = ends_with(name, "_out") && r->dialect == DIALECT_CPP;
    if (!target && call->positional && (changes || fills))
        target = &call->arguments.items[0];
    bool is_aten = !changes && !fills && !strstr(name, "out") &&
                   (starts_with(name, "extern_kernels.") || starts_with(name, "torch.ops.aten.") ||
                    starts_with(name, "aoti_torch_cpu_") || starts_with(name, "aoti_torch_cuda_"));
    for (uint32_t i = 0; i < call->arguments.count; i++)
        if (&call->arguments.items[i] != target)
            pass_out(r, call->arguments.items[i], is_aten);
    if (target)
        access_whole(r, EFFECT_STORE, *target);
    const struct syntax *first =
        call->is_method ? syntax_part(call->callee, 0) : syntax_part(call->syntax, 1);
    if (first->kind == SYNTAX_NAME && (strstr(name, "resize") || strstr(name, "set_")))
        forget(r, first->word);
    return unknown(r);
}

struct datum call_in_wrapper(struct reader *r, const struct call *call) {
    const struct datum *arguments = call->arguments.items;
    const struct syntax *callee = call->callee;
    struct datum result = unknown(r);
    if (call_is(call, 3, "assert_size_stride assert_size_stride_grouped assert_tensor_metadata"))
        assert_layouts(r, call);
    else if (call->is_method && call_is(call, 1, "size stride sizes strides"))
        result = dimensions(r, arguments[0], call->name[1] == 'i', call_argument(call, 1, NULL));
    else if (call->is_method && call_is(call, 1, "item"))
        result = item_of(r, arguments[0]);
    else if (callee->kind == SYNTAX_MEMBER && strcmp(callee->text, "run") == 0)
        leave_unread(r, "an access by a kernel whose text is not in the module", call->arguments);
    else if (call_is(call, 1, "assert_alignment clear reset"))
        return result;
    else if (!(r->dialect == DIALECT_CPP ? call_in_cpp_wrapper : call_in_python)(r, call, &result))
        result = call_external(r, call);
    return result;
}
