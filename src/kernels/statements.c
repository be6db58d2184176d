/* Runs statements, and calls the functions that the text defines. */
#include "kernels/reader.h"

#include <string.h>

/* Triton makes an int32 of a literal that gets a name, if it fits. */
static struct datum as_triton_variable(struct reader *r, struct datum value) {
    if (value.kind != DATUM_NUMBER || value.type.bits)
        return value;
    struct scalar type = {value.type.family, 32};
    if (value.type.family == FAMILY_SIGNED && value.magnitude > 31)
        type = value.magnitude == 32 && value.is_nonnegative ? (struct scalar){FAMILY_UNSIGNED, 32}
                                                             : (struct scalar){FAMILY_SIGNED, 64};
    return converted(r, value, type);
}

static struct datum named_in_kernel(struct reader *r, const struct syntax *name,
                                    struct datum value) {
    value.line = r->statement.line;
    value.is_temporary = strncmp(name->text + (*name->text == '_'), "tmp", 3) == 0;
    if (value.is_temporary && scalar_is_integer(value.type))
        value.may_wrap |= value.type.bits == 64 || code_uses(r->module, scalar_name(value.type));
    return value;
}

/* A symbol that the wrapper computes must be the one that the rest of the dump means by it. */
static struct datum named_as_symbol(struct reader *r, const struct syntax *name, struct datum value,
                                    struct datum symbol) {
    if (value.kind != DATUM_NUMBER) {
        symbol.may_narrow = value.type.family == FAMILY_FLOAT && value.type.bits == 64;
        return r->dialect == DIALECT_CPP && value.type.family ? converted(r, symbol, value.type)
                                                              : symbol;
    }
    if (*name->text != 's' || value.type.family == FAMILY_FLOAT)
        return value;
    term_id computed = use(r, value).ideal;
    promise(r, EFFECT_SYMBOL, name->text, computed, symbol.value.ideal,
            formula(r->f, OP_EQ, computed, symbol.value.ideal));
    symbol.type = value.type;
    return symbol;
}

static struct datum named_in_wrapper(struct reader *r, const struct syntax *name,
                                     struct datum value, bool is_reuse) {
    struct name_notes notes = *VEC_AT(r->arena, r->notes, name->word);
    if (notes.value && notes.value->expr) {
        struct datum symbol = described(r, notes.value);
        return symbol.kind == DATUM_NUMBER ? named_as_symbol(r, name, value, symbol) : value;
    }
    if (notes.value && notes.value->dtype &&
        (value.kind == DATUM_OPAQUE || value.kind == DATUM_NAME)) {
        r->effects->trusts_layouts |= code_buffer_named(r->module, name->text) != NULL;
        value = described(r, notes.value);
    }
    if (value.kind != DATUM_TENSOR)
        return value;
    struct tensor *named = arena_copy(r->arena, value.tensor, sizeof *value.tensor);
    named->name = name->text;
    value.tensor = named;
    if (is_reuse)
        tensor_reuse(r, named);
    if (notes.is_uninitialised)
        take_as_written(r, value);
    return value;
}

static struct datum named(struct reader *r, const struct syntax *name, struct datum value) {
    return r->kernel ? named_in_kernel(r, name, value)
                     : named_in_wrapper(r, name, value, name->is_reuse);
}

static void assign_element(struct reader *r, const struct syntax *target, struct datum value) {
    const struct syntax *base = syntax_part(target, 0);
    if (!r->kernel && syntax_is(base, SYNTAX_NAME, "output_handles")) {
        access_whole(r, EFFECT_LOAD, value);
        return;
    }
    struct datum object = value_of(r, base);
    if (target->kind == SYNTAX_INDEX && object.kind == DATUM_POINTER) {
        store_element(r, pointer_moved(r, object, index_of(r, syntax_part(target, 1))), value);
        return;
    }
    if (value.kind == DATUM_POINTER || object.kind == DATUM_POINTER)
        not_understood(r);
    use_as_result(r, value);
    access_whole(r, EFFECT_LOAD, value);
    take_as_written(r, value);
    if (base->kind == SYNTAX_NAME)
        forget(r, base->word);
}

void assign(struct reader *r, const struct syntax *target, struct datum value) {
    if (target->kind == SYNTAX_NAME) {
        const struct datum *old = r->dialect == DIALECT_CPP ? look_up(r, target->word) : NULL;
        if (old && old->type.family)
            value = converted(r, value, old->type);
        value.lanes = old && old->lanes ? old->lanes : value.lanes;
        rebind(
            r, target->word,
            named(r, target, r->dialect == DIALECT_TRITON ? as_triton_variable(r, value) : value));
    } else if (target->kind == SYNTAX_LIST) {
        bool fits = value.kind == DATUM_LIST && value.items->count == target->parts.count;
        if (!fits)
            take_as_written(r, value);
        for (uint32_t i = 0; i < target->parts.count; i++)
            assign(r, target->parts.items[i],
                   fits ? value.items->items[i] : opaque_from(r, (struct scalar){0}, &value, 1));
    } else if (target->kind == SYNTAX_INDEX || target->kind == SYNTAX_MEMBER) {
        assign_element(r, target, value);
    } else {
        not_understood(r);
    }
}

static void run_declaration(struct reader *r, const struct syntax *declaration) {
    if (r->dialect == DIALECT_CPP)
        declare(r, declaration->word, named(r, declaration, declared_in_cpp(r, declaration)));
    else
        rebind(r, declaration->word,
               named(r, declaration, value_of(r, syntax_part(declaration, 1))));
}

static void run_block(struct reader *r, const struct syntax *block) {
    const struct context *outer = r->context;
    uint32_t scope = r->shadowed.count;
    for (uint32_t i = 0; i < block->parts.count && r->flow == FLOW_ON && !r->trouble; i++)
        run(r, block->parts.items[i]);
    if (r->dialect == DIALECT_CPP) {
        leave_scope(r, scope);
        r->context = outer;
    }
}

static void run_unread(struct reader *r, const struct syntax *statement) {
    not_understood(r);
    for (uint32_t i = 0; i < statement->parts.count && !r->kernel; i++)
        forget(r, statement->parts.items[i]->word);
}

void run(struct reader *r, const struct syntax *statement) {
    if (statement->kind == SYNTAX_NOTHING || !may_read_on(r))
        return;
    r->statement = statement->span;
    r->depth++;
    switch (statement->kind) {
    case SYNTAX_BLOCK:
        run_block(r, statement);
        break;
    case SYNTAX_ASSIGN:
        assign(r, syntax_part(statement, 0), value_of(r, syntax_part(statement, 1)));
        break;
    case SYNTAX_DECLARE:
        run_declaration(r, statement);
        break;
    case SYNTAX_IF:
        run_branch(r, statement);
        break;
    case SYNTAX_FOR_EACH:
    case SYNTAX_FOR:
    case SYNTAX_WHILE:
        run_loop(r, statement);
        break;
    case SYNTAX_RETURN:
        r->returned = value_of(r, syntax_part(statement, 0));
        r->flow = FLOW_RETURNED;
        break;
    case SYNTAX_RAISE:
        r->flow = FLOW_RAISED;
        break;
    case SYNTAX_BREAK: /* The wrapper's loops are taken to end at any time. */
        if (r->kernel)
            not_understood(r);
        break;
    case SYNTAX_FUNCTION:
        rebind(r, statement->word, (struct datum){.kind = DATUM_FUNCTION, .syntax = statement});
        break;
    case SYNTAX_UNREAD:
        run_unread(r, statement);
        break;
    default:
        value_of(r, statement);
    }
    r->depth--;
}

struct datum call_function(struct reader *r, const struct syntax *function, datum_list arguments) {
    const struct reader outer = *r;
    const struct syntax *parameters = syntax_part(function, 0);
    if (function->kind == SYNTAX_FUNCTION) /* A lambda sees its caller's variables. */
        r->frame = ++r->frame_count;
    r->wants_integers = false;
    uint32_t first = syntax_is(syntax_part(parameters, 0), SYNTAX_DECLARE, "self");
    for (uint32_t i = first; i < parameters->parts.count; i++)
        declare(r, parameters->parts.items[i]->word,
                i - first < arguments.count ? arguments.items[i - first]
                                            : opaque(r, (struct scalar){0}));
    run(r, syntax_part(function, 1));
    struct datum result = r->flow == FLOW_RETURNED ? r->returned : opaque(r, (struct scalar){0});
    r->flow = r->flow == FLOW_RAISED ? FLOW_RAISED : FLOW_ON;
    leave_scope(r, outer.shadowed.count);
    r->frame = outer.frame;
    r->wants_integers = outer.wants_integers;
    if (outer.depth) /* The entry's last statement is where its results are returned. */
        r->statement = outer.statement;
    return result;
}
