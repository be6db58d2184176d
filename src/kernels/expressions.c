/* Evaluates expressions. Calls go to the tables of their dialect. */
#include "dump/vocabulary.h"
#include "kernels/reader.h"

#include <string.h>

enum { MAX_LIST_WEIGHT = 1 << 16 };

struct datum list_of(struct reader *r, datum_list items) {
    struct datum list = {.kind = DATUM_LIST, .items = arena_copy(r->arena, &items, sizeof items)};
    for (uint32_t i = 0; i < items.count && list.weight <= MAX_LIST_WEIGHT; i++)
        list.weight += 1 + items.items[i].weight;
    if (list.weight <= MAX_LIST_WEIGHT)
        return list;
    r->trouble = TOO_LARGE;
    return opaque(r, (struct scalar){0});
}

const struct datum *call_argument(const struct call *call, uint32_t position, const char *keyword) {
    if (position < call->positional)
        return &call->arguments.items[position];
    /* The syntax has the callee where a method has its object. */
    for (uint32_t i = call->positional; keyword && i < call->arguments.count; i++)
        if (syntax_is(syntax_part(call->syntax, i + !call->is_method), SYNTAX_KEYWORD, keyword))
            return &call->arguments.items[i];
    return NULL;
}

bool call_is(const struct call *call, uint32_t count, const char *names) {
    return call->positional >= count && is_among(call->name, names);
}

static struct datum value_of_name(struct reader *r, const struct syntax *name) {
    const struct datum *bound = look_up(r, name->word);
    if (bound)
        return *bound;
    if (!r->kernel && name->word < r->notes.count && r->notes.items[name->word].value) {
        declare(r, name->word, described(r, r->notes.items[name->word].value));
        return *look_up(r, name->word);
    }
    if (is_among(name->text, "True true False false"))
        return number(r, strchr("Tt", *name->text) ? r->f->truth : r->f->falsity,
                      (struct scalar){FAMILY_BOOL, 1});
    return (struct datum){.kind = DATUM_NAME, .syntax = name};
}

static struct datum member_of(struct reader *r, struct datum object, const struct syntax *member) {
    if (object.kind == DATUM_NAME)
        return (struct datum){.kind = DATUM_NAME, .syntax = member};
    if (object.kind == DATUM_POINTER)
        not_understood(r);
    take_as_written(r, object);
    return opaque_from(r, (struct scalar){0}, &object, 1);
}

static struct datum value_of_index(struct reader *r, const struct syntax *syntax) {
    const struct syntax *base = syntax_part(syntax, 0);
    bool is_partition = r->partitions && strcmp(base->path, "self.partitions") == 0;
    struct datum object = value_of(r, is_partition ? r->partitions : base);
    if (r->dialect == DIALECT_TRITON && object.kind != DATUM_LIST)
        return object; /* It only adds axes, for broadcasting. */
    struct datum index = index_of(r, syntax_part(syntax, 1));
    if (object.kind == DATUM_POINTER)
        return load_element(r, pointer_moved(r, object, index));
    int64_t position;
    if (object.kind == DATUM_LIST && index.kind == DATUM_NUMBER &&
        formula_is_small(r->f, index.value.ideal, &position) && position >= 0 &&
        position < object.items->count)
        return object.items->items[position];
    take_as_written(r, object);
    return opaque_from(r, (struct scalar){0}, &object, 1);
}

static struct datum value_where(struct reader *r, struct datum condition,
                                const struct syntax *syntax) {
    const struct context *outer = r->context;
    enter_condition(r, r->kernel ? CONDITION_MASK : CONDITION_BRANCH, condition);
    struct datum value = value_of(r, syntax);
    r->context = outer;
    return value;
}

static struct datum value_of_choice(struct reader *r, const struct syntax *syntax) {
    struct datum condition = as_truth(r, value_of(r, syntax_part(syntax, 0)));
    struct datum then = value_where(r, condition, syntax_part(syntax, 1));
    struct datum otherwise = value_where(r, apply_unary(r, "!", condition), syntax_part(syntax, 2));
    take_as_written(r, then);
    take_as_written(r, otherwise);
    return choose(r, condition, then, otherwise);
}

static struct datum value_of_unary(struct reader *r, const struct syntax *syntax) {
    const struct syntax *operand = syntax_part(syntax, 0);
    if (*syntax->text == '&' && operand->kind == SYNTAX_NAME)
        return (struct datum){.kind = DATUM_VARIABLE, .syntax = operand};
    if (*syntax->text == '&' && operand->kind == SYNTAX_INDEX) {
        struct datum object = value_of(r, syntax_part(operand, 0));
        struct datum index = index_of(r, syntax_part(operand, 1));
        return object.kind == DATUM_POINTER ? pointer_moved(r, object, index)
                                            : opaque(r, (struct scalar){0});
    }
    struct datum value = value_of(r, operand);
    if (*syntax->text == '*' && value.kind == DATUM_POINTER)
        return load_element(r, value);
    return strchr("&*", *syntax->text) ? value : apply_unary(r, syntax->text, value);
}

static struct datum value_of_binary(struct reader *r, const struct syntax *syntax) {
    struct datum left = value_of(r, syntax_part(syntax, 0));
    struct datum right =
        (left.kind == DATUM_POINTER ? index_of : value_of)(r, syntax_part(syntax, 1));
    return apply_binary(r, syntax->text, left, right);
}

/* It may do anything to what it is given. */
static struct datum call_unknown_in_kernel(struct reader *r, const struct call *call) {
    /* Any offset into a stream of random numbers is right, so it may wrap. */
    if (call->arguments.count > 1 &&
        call_is(call, 2,
                "normalized_rand_cpu randn_cpu randint64_cpu tl.rand tl.randn "
                "triton_helpers.rand4x triton_helpers.randn4x triton_helpers.randint64"))
        call->arguments.items[1] = opaque(r, (struct scalar){0});
    for (uint32_t i = 0; i < call->arguments.count; i++) {
        struct datum argument = call->arguments.items[i];
        if (argument.kind == DATUM_VARIABLE)
            forget(r, argument.syntax->word);
        bool escapes = argument.kind == DATUM_POINTER &&
                       !(argument.tensor && argument.tensor->storage->is_scratch);
        if (escapes && r->dialect == DIALECT_CPP)
            r->trouble =
                "an access in a C++ template, or another kernel that hands on its pointers";
        else if (escapes)
            effects_skip(r->arena, r->effects,
                         "an access by a block pointer or a helper of Triton's", 1);
        take_as_written(r, argument);
    }
    return opaque_from(r, (struct scalar){0}, call->arguments.items, call->arguments.count);
}

static struct datum value_of_call(struct reader *r, const struct syntax *syntax) {
    const struct syntax *callee = syntax_part(syntax, 0);
    struct call call = {syntax, callee, .name = callee->text};
    /* Never NULL, since readers of a call take offsets into it. */
    call.arguments.capacity = syntax->parts.count + 1;
    call.arguments.items = arena_alloc(r->arena, call.arguments.capacity * sizeof(struct datum));
    bool is_member = callee->kind == SYNTAX_MEMBER;
    struct datum target = value_of(r, is_member ? syntax_part(callee, 0) : callee);
    call.is_method = is_member && target.kind != DATUM_NAME;
    if (call.is_method)
        VEC_PUSH(r->arena, call.arguments, target);
    else if (*callee->path)
        call.name = callee->path;
    call.positional = call.arguments.count;
    bool is_assert =
        is_among(call.name, "TORCH_CHECK AOTI_TORCH_CHECK STD_TORCH_CHECK tl.device_assert");
    for (uint32_t i = 1; i < syntax->parts.count; i++) {
        const struct syntax *argument = syntax->parts.items[i];
        call.positional +=
            argument->kind != SYNTAX_KEYWORD && call.positional == call.arguments.count;
        VEC_PUSH(r->arena, call.arguments, (is_assert ? index_of : value_of)(r, argument));
    }
    struct datum result = {0};
    if (is_assert && call.positional) {
        enter_condition(r, CONDITION_ASSERT, call.arguments.items[0]);
    } else if (target.kind == DATUM_FUNCTION && !is_member) {
        result = call_function(r, target.syntax, call.arguments);
    } else if (target.kind == DATUM_KERNEL && !r->kernel) {
        datum_list passed = {call.arguments.items + is_member, call.positional - is_member, 0};
        result = launch(r, target.kernel, passed);
    } else if (!(r->dialect == DIALECT_CPP && call_in_cpp(r, &call, &result)) &&
               !(r->dialect == DIALECT_TRITON && call_in_triton(r, &call, &result))) {
        result = (r->kernel ? call_unknown_in_kernel : call_in_wrapper)(r, &call);
    }
    return result;
}

static struct datum evaluate_part(struct reader *r, const struct syntax *syntax) {
    datum_list items = {0};
    switch (syntax->kind) {
    case SYNTAX_NAME:
        return value_of_name(r, syntax);
    case SYNTAX_NUMBER:
        return literal(r, syntax->text);
    case SYNTAX_UNARY:
        return value_of_unary(r, syntax);
    case SYNTAX_BINARY:
        return value_of_binary(r, syntax);
    case SYNTAX_CHOICE:
        return value_of_choice(r, syntax);
    case SYNTAX_CALL:
        return value_of_call(r, syntax);
    case SYNTAX_KEYWORD:
        return value_of(r, syntax_part(syntax, 0));
    case SYNTAX_MEMBER:
        return member_of(r, value_of(r, syntax_part(syntax, 0)), syntax);
    case SYNTAX_INDEX:
        return value_of_index(r, syntax);
    case SYNTAX_LIST:
        for (uint32_t i = 0; i < syntax->parts.count; i++)
            VEC_PUSH(r->arena, items, value_of(r, syntax->parts.items[i]));
        return list_of(r, items);
    case SYNTAX_LAMBDA:
        return (struct datum){.kind = DATUM_FUNCTION, .syntax = syntax};
    default:
        return opaque(r, (struct scalar){0});
    }
}

struct datum value_of(struct reader *r, const struct syntax *syntax) {
    if (!may_read_on(r))
        return opaque(r, (struct scalar){0});
    r->depth++;
    struct datum value = evaluate_part(r, syntax);
    r->depth--;
    return value;
}

struct datum index_of(struct reader *r, const struct syntax *syntax) {
    bool outer = r->wants_integers;
    r->wants_integers = true;
    struct datum value = value_of(r, syntax);
    r->wants_integers = outer;
    return value;
}
