/* Runs a kernel on the arguments of one call. */
#include "kernels/reader.h"

#include <string.h>

struct datum kernel_defined(struct reader *r, struct kernel kernel) {
    struct datum defined = {.kind = DATUM_KERNEL,
                            .kernel = arena_copy(r->arena, &kernel, sizeof kernel)};
    VEC_PUSH(r->arena, r->kernels, defined.kernel);
    return defined;
}

/* The double nearest to `real` that has so many bits fewer, by Veltkamp's splitting. */
static term_id shortened(struct formulas *f, term_id real, unsigned dropped_bits) {
    struct term_table *terms = &f->graph->terms;
    term_id factor = term_constant(terms, value_float((double)(INT64_C(1) << dropped_bits) + 1));
    term_id scaled = term_make(terms, OP_MUL, real, factor, TERM_NONE);
    return term_make(terms, OP_SUB, scaled, term_make(terms, OP_SUB, scaled, real, TERM_NONE),
                     TERM_NONE);
}

/* A double that is passed as a float32. It is followed as the double that it is read back as. */
static struct datum narrowed(struct reader *r, struct datum real) {
    enum { DROPPED_BITS = 29 };
    struct formulas *f = r->f;
    term_id nearest = real.may_narrow ? shortened(f, real.value.ideal, DROPPED_BITS) : TERM_NONE;
    term_id finer = real.may_narrow ? shortened(f, real.value.ideal, DROPPED_BITS - 1) : TERM_NONE;
    real.type.bits = 64;
    /* The splitting breaks ties in its own way, so there the value is left as it is. */
    if (nearest && finer)
        real.value.machine =
            formula_if(f, formula(f, OP_EQ, finer, real.value.ideal), real.value.ideal, nearest);
    return real;
}

void pass_argument(struct reader *r, const struct syntax *parameter, struct datum argument,
                   struct scalar type, bool is_pointer) {
    if (is_pointer) {
        argument = pointer_to(r, argument, type);
        argument.is_in_place = strncmp(parameter->text, "in_out", strlen("in_out")) == 0;
    } else if (argument.kind == DATUM_NUMBER && argument.type.family == FAMILY_FLOAT &&
               type.family == FAMILY_FLOAT && type.bits == 32) {
        argument = narrowed(r, argument);
    } else if (argument.kind == DATUM_NUMBER && scalar_is_integer(type)) {
        /* One beyond 64 bits raises when it is passed. */
        bool is_checked = type.bits == 64 && !argument.type.bits;
        argument = converted(r, argument, type);
        argument.is_exact |= is_checked;
        argument.magnitude = is_checked && argument.magnitude > 63 ? 63 : argument.magnitude;
        argument = exactly(r, argument);
        argument.value = use(r, argument);
        argument.needs = NULL;
    } else {
        take_as_written(r, argument);
        argument = converted(r, argument, type);
    }
    argument.is_temporary = false;
    declare(r, parameter->word, argument);
}

static const struct syntax *function_of(struct reader *r, struct kernel *kernel) {
    if (kernel->function)
        return kernel->function;
    const struct syntax *module = (kernel->dialect == DIALECT_CPP ? parse_cpp : parse_python)(
        r->arena, &r->words, kernel->text);
    kernel->function = syntax_part(module, module->parts.count);
    for (uint32_t i = 0; i < module->parts.count; i++)
        if (module->parts.items[i]->kind >= SYNTAX_FUNCTION)
            kernel->function = module->parts.items[i];
    return kernel->function;
}

static void enter_cpp_kernel(struct reader *r, const struct syntax *function,
                             datum_list arguments) {
    const struct syntax *parameters = syntax_part(function, 0);
    if (parameters->parts.count != arguments.count)
        not_understood(r);
    for (uint32_t i = 0; i < arguments.count && !r->trouble; i++) {
        const struct syntax *parameter = parameters->parts.items[i],
                            *type = syntax_part(parameter, 0);
        pass_argument(r, parameter, arguments.items[i], scalar_named(type->text), type->is_pointer);
    }
}

/* A load is put down to the part of the program whose result is stored next. */
static void name_places(struct effects *effects, uint32_t first) {
    const char *buffer = NULL;
    for (uint32_t i = effects->list.count; i-- > first;) {
        struct site *site = &effects->list.items[i]->site;
        buffer = site->buffer = site->buffer ? site->buffer : buffer;
    }
}

void leave_unread(struct reader *r, const char *reason, datum_list arguments) {
    size_t tensors = 0;
    for (uint32_t i = 0; i < arguments.count; i++) {
        tensors +=
            arguments.items[i].kind == DATUM_TENSOR || arguments.items[i].kind == DATUM_POINTER;
        take_as_written(r, arguments.items[i]);
    }
    effects_skip(r->arena, r->effects, reason, tensors ? tensors : 1);
}

static uint32_t count_before_blocks(struct reader *r, const struct syntax *parameters) {
    uint32_t count = 0;
    while (count < parameters->parts.count &&
           !axis_of_block(r, parameters->parts.items[count]->text))
        count++;
    return count;
}

struct datum launch(struct reader *r, struct kernel *kernel, datum_list passed) {
    const struct syntax *function = function_of(r, kernel);
    if (kernel->is_carried && function->kind == SYNTAX_FUNCTION) {
        uint32_t own = count_before_blocks(r, syntax_part(function, 0));
        passed.count = own < passed.count ? own : passed.count;
    }
    datum_list arguments = {0};
    for (uint32_t i = 0; i < passed.count; i++) {
        struct datum each = passed.items[i];
        /* It gets its variable here, where that is one for the whole launch. */
        VEC_PUSH(r->arena, arguments, each.kind == DATUM_OPAQUE ? as_integer(r, each) : each);
    }
    const struct reader outer = *r;
    const struct effects before = *r->effects;
    kernel->is_launched = true;
    r->kernel = kernel;
    r->dialect = kernel->dialect;
    r->frame = ++r->frame_count;
    r->data_count = 0;
    r->grid = (struct grid){0};
    if (function->kind != SYNTAX_FUNCTION)
        not_understood(r);
    else if (kernel->dialect == DIALECT_CPP)
        enter_cpp_kernel(r, function, arguments);
    else
        r->trouble = enter_triton_kernel(r, function, arguments);
    run(r, syntax_part(function, 1));
    name_places(r->effects, before.list.count);
    if (r->trouble) { /* Nothing is claimed of a kernel that is understood only in part. */
        r->effects->list.count = before.list.count;
        r->effects->quantities.count = before.quantities.count;
        leave_unread(r, r->trouble, passed);
    }
    leave_scope(r, outer.shadowed.count);
    r->kernel = NULL;
    r->dialect = outer.dialect;
    r->frame = outer.frame;
    r->context = outer.context;
    r->statement = outer.statement;
    r->flow = FLOW_ON;
    r->trouble = outer.trouble;
    return opaque(r, (struct scalar){0});
}
