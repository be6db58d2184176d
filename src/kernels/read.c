/* Finds the kernels and the entry of each module, and runs the entry on the dump's arguments. */
#include "kernels/read.h"

#include "dump/vocabulary.h"
#include "kernels/reader.h"

#include <string.h>

static term_id copied_input(void *formulas, uint32_t index) {
    return ((struct formulas *)formulas)->graph->inputs.items[index].term;
}

static term_id copied(struct term_copier *copier, term_id term) {
    return term ? term_copy(copier, term) : TERM_NONE;
}

static void add_condition(struct formulas *f, tv_role role, term_id term) {
    if (term && term != f->truth)
        VEC_PUSH(&f->graph->arena, f->graph->conditions,
                 (struct condition){.role = role, .term = term});
}

/* The code is held to the runs that pass the program's own checks. Steps claim that it stops on
 * the others. */
static void copy_facts(struct formulas *f, struct term_copier *copier, const tv_graph *graph) {
    for (uint32_t i = 0; i < graph->inputs.count; i++) {
        struct input input = graph->inputs.items[i];
        input.hint = copied(copier, input.hint);
        input.min = copied(copier, input.min);
        input.max = copied(copier, input.max);
        formula_input(f, input, ROLE_INPUT);
    }
    for (uint32_t i = 0; i < graph->conditions.count; i++)
        if (condition_is_enforced(&graph->conditions.items[i]) &&
            !graph->conditions.items[i].is_for_steps_only)
            add_condition(f, TV_GUARD, copied(copier, graph->conditions.items[i].term));
    for (uint32_t i = 0; i < graph->steps.count; i++)
        if (graph->steps.items[i].check && !graph->steps.items[i].given_count)
            add_condition(f, TV_ASSERT, copied(copier, graph->steps.items[i].expr));
}

static struct scalar type_of_term(struct reader *r, term_id term) {
    struct node node = formula_node(r->f, term);
    enum value_kind kind = node.op == OP_INPUT      ? node.arg[1]
                           : node.op == OP_CONSTANT ? term_value(&r->f->graph->terms, term).kind
                                                    : VALUE_INT;
    if (kind == VALUE_BOOL || operators[node.op].precedence == PREC_COMPARE)
        return (struct scalar){FAMILY_BOOL, 1};
    return (struct scalar){kind == VALUE_FLOAT ? FAMILY_FLOAT : FAMILY_SIGNED, 0};
}

struct datum described(struct reader *r, const struct code_value *value) {
    if (value->expr) {
        term_id term = copied(r->copier, value->expr);
        struct datum result = number(r, term, type_of_term(r, term));
        result.may_narrow = result.type.family == FAMILY_FLOAT;
        if (result.type.family == FAMILY_SIGNED)
            note_quantity(r, term);
        if (result.type.family == FAMILY_SIGNED && !result.is_nonnegative)
            note_quantity(r, formula(r->f, OP_SUB, r->f->zero, term));
        return result;
    }
    if (!value->dtype)
        return opaque(r, (struct scalar){0});
    struct tensor layout = {.name = value->name, .type = scalar_named(value->dtype)};
    for (uint32_t i = 0; i < value->sizes.count; i++) {
        VEC_PUSH(r->arena, layout.sizes, copied(r->copier, value->sizes.items[i]));
        VEC_PUSH(r->arena, layout.strides, copied(r->copier, value->strides.items[i]));
    }
    return tensor_made(r, layout, true);
}

static void take_notes(struct reader *r) {
    const struct code_module *module = r->module;
    for (uint32_t i = 0; i < module->names.count; i++) {
        uint32_t word = reader_word(r, module->names.items[i].name);
        VEC_AT(r->arena, r->notes, word)->value = &module->names.items[i];
    }
    for (uint32_t i = 0; i < module->buffers.count; i++) {
        uint32_t word = reader_word(r, module->buffers.items[i].name);
        VEC_AT(r->arena, r->notes, word)->is_uninitialised =
            module->buffers.items[i].is_uninitialised;
    }
}

static void define_cpp(struct reader *r, struct span text) {
    const struct syntax *module = parse_cpp(r->arena, &r->words, text);
    for (uint32_t i = 0; i < module->parts.count; i++) {
        const struct syntax *function = module->parts.items[i];
        bool is_entry = strcmp(function->text, CPP_ENTRY) == 0;
        if (is_entry)
            r->dialect = DIALECT_CPP;
        declare(r, function->word,
                is_entry ? (struct datum){.kind = DATUM_FUNCTION, .syntax = function}
                         : kernel_defined(r, (struct kernel){function->text, DIALECT_CPP,
                                                             .function = function}));
    }
}

/* A C++ wrapper carries the definition of each Triton kernel in a comment or a string, and launches
 * it through a function `call_NAME` of fixed text. */
static void define_carried_kernels(struct reader *r, struct span text) {
    static const char opening[] = "async_compile.triton('", quotes[] = "'''";
    const char *counted = text.start;
    for (const char *name = text.start; (name = strstr(name, opening));) {
        name += strlen(opening);
        int length = (int)strcspn(name, "'");
        const char *start = strstr(name, quotes),
                   *end = start ? strstr(start + strlen(quotes), quotes) : NULL;
        if (!end)
            return;
        for (; counted < start; counted++)
            text.line += *counted == '\n';
        struct kernel kernel = {text_print(r->arena, "%.*s", length, name),
                                DIALECT_TRITON,
                                {start + strlen(quotes), end, text.line},
                                .is_carried = true};
        declare(r, reader_word(r, text_print(r->arena, "call_%s", kernel.name)),
                kernel_defined(r, kernel));
        name = end;
    }
}

/* name = async_compile.triton('name', '''text''', ...), and the like */
static void define_kernel(struct reader *r, const struct syntax *name, const struct syntax *call) {
    const struct syntax *callee = syntax_part(call, 0), *text = syntax_part(call, 2);
    struct kernel kernel = {name->text,
                            strcmp(callee->text, "triton") == 0 ? DIALECT_TRITON : DIALECT_CPP,
                            .text = text->span};
    if (text->kind != SYNTAX_STRING || !is_among(callee->text, "triton cpp_pybinding"))
        kernel.function = name; /* It is no function, and so is left out. */
    declare(r, name->word, kernel_defined(r, kernel));
}

/* The rest of a module is fixed text, which only imports and names PyTorch's functions. */
static void define_python(struct reader *r, const struct syntax *statement) {
    const struct syntax *name = syntax_part(statement, 0), *value = syntax_part(statement, 1);
    const struct syntax *callee = value->kind == SYNTAX_CALL ? syntax_part(value, 0) : value;
    if (statement->kind == SYNTAX_FUNCTION) {
        run(r, statement);
    } else if (statement->kind == SYNTAX_BLOCK) {
        for (uint32_t i = 0; i < statement->parts.count; i++)
            define_python(r, statement->parts.items[i]);
    } else if (statement->kind != SYNTAX_ASSIGN) {
        return;
    } else if (syntax_is(syntax_part(callee, 0), SYNTAX_NAME, "async_compile")) {
        define_kernel(r, name, value);
    } else if (syntax_is(callee, SYNTAX_NAME, "Runner")) {
        r->partitions = syntax_keyword(value, "partitions");
    } else if (value->kind == SYNTAX_STRING && strncmp(name->text, "cpp_", strlen("cpp_")) == 0) {
        define_cpp(r, value->span);
    }
}

static void read_module(struct reader *r) {
    const char *text = r->module->text;
    struct span whole = {text, text + strlen(text), 1};
    take_notes(r);
    /* A package is C++ throughout. */
    if (strstr(text, "AOTInductorModel::run_impl("))
        define_cpp(r, whole);
    else
        define_python(r, parse_python(r->arena, &r->words, whole));
    if (r->dialect == DIALECT_CPP)
        define_carried_kernels(r, whole);
    const struct datum *entry = look_up(r, reader_word(r, CPP_ENTRY));
    if (!entry || entry->kind != DATUM_FUNCTION) {
        r->trouble = "a generated module whose entry is not understood";
        return;
    }
    const struct syntax *function = entry->syntax;
    datum_list inputs = {0}, arguments = {0};
    for (uint32_t i = 0; i < r->module->arguments.count; i++)
        VEC_PUSH(r->arena, inputs, described(r, &r->module->arguments.items[i]));
    VEC_PUSH(r->arena, arguments, list_of(r, inputs));
    access_whole(r, EFFECT_LOAD, call_function(r, function, arguments));
    for (uint32_t i = 0; i < r->kernels.count; i++)
        if (!r->kernels.items[i]->is_launched)
            effects_skip(r->arena, r->effects, "a kernel whose launch was not found", 1);
}

void read_generated_code(struct formulas *f, const tv_graph *graph, struct effects *effects) {
    struct term_copier copier = {f->arena, &f->graph->terms, &graph->terms, copied_input,
                                 .context = f};
    uint32_t unknown_count = 0;
    copy_facts(f, &copier, graph);
    for (uint32_t i = 0; i < graph->code.count; i++) {
        struct reader reader = {
            f->arena, f, effects, &copier, &graph->code.items[i], .unknown_count = &unknown_count};
        const struct effects before = *effects;
        read_module(&reader);
        if (reader.trouble || f->is_too_deep) {
            effects->list.count = before.list.count;
            effects->facts.count = before.facts.count;
            effects->quantities.count = before.quantities.count;
            effects_skip(f->arena, effects, reader.trouble ? reader.trouble : TOO_LARGE, 1);
            f->is_too_deep = false;
        }
    }
    for (uint32_t i = 0; i < effects->facts.count; i++)
        add_condition(f, TV_ASSERT, effects->facts.items[i]);
}
