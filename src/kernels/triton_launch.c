/* What a Triton kernel's decorator says: the types of its arguments, what is promised of them, and
 * its grid. */
#include "dump/vocabulary.h"
#include "kernels/reader.h"

#include <string.h>

enum { AXIS_X, AXIS_Y, AXIS_Z, AXIS_R0, AXIS_R1, NO_AXIS = -1, MOST_OUTER_PROGRAMS = 65535 };

static const struct {
    const char *block, *count, *index, *hint;
    unsigned most_block_bits;
} axes[AXIS_COUNT] = {
    {"XBLOCK", "xnumel", "xindex", "x", 12},
    {"YBLOCK", "ynumel", "yindex", "y", 10},
    {"ZBLOCK", "znumel", "zindex", "z", 10},
    {"R0_BLOCK", "r0_numel", "r0_index", "r0_", 16},
    {"R1_BLOCK", "r1_numel", "r1_index", "r1_", 15},
};

static const struct grid_type {
    const char *name;
    int axes[GRID_RANK]; /* of each program id */
    bool overflows;      /* the second axis goes on in the third */
} grid_types[] = {
    {"Grid1D", {AXIS_X, NO_AXIS, NO_AXIS}, false},
    {"Grid2D", {AXIS_X, AXIS_Y, NO_AXIS}, false},
    {"Grid3D", {AXIS_X, AXIS_Y, AXIS_Z}, false},
    {"Grid2DWithYZOverflow", {AXIS_X, AXIS_Y, NO_AXIS}, true},
    {"SplitScanGrid", {AXIS_R0, AXIS_X, NO_AXIS}, false},
};

static const char *string_of(struct reader *r, const struct syntax *syntax) {
    size_t length =
        syntax->kind == SYNTAX_STRING ? (size_t)(syntax->span.end - syntax->span.start) : 0;
    return length < 64 ? text_print(r->arena, "%.*s", (int)length, length ? syntax->span.start : "")
                       : "";
}

static int number_of_block(const char *name) {
    for (int i = 0; i < AXIS_COUNT; i++)
        if (strcmp(name, axes[i].block) == 0)
            return i;
    return NO_AXIS;
}

struct grid_axis *axis_of_block(struct reader *r, const char *name) {
    return number_of_block(name) == NO_AXIS ? NULL : &r->grid.axes[number_of_block(name)];
}

static term_id rounded_up(struct formulas *f, term_id count, term_id block) {
    return formula(f, OP_MUL, formula_ceiling(f, count, block), block);
}

struct loop blocks_loop(struct reader *r, const struct grid_axis *axis, struct pair count) {
    struct formulas *f = r->f;
    term_id block = axis->block ? axis->block : f->one,
            most = axis->block ? axis->most_block : f->one;
    note_quantity(r, count.ideal);
    return (struct loop){
        .counter = axis->index,
        .step = f->one,
        .first = both(f->zero),
        .end = {rounded_up(f, count.ideal, most), rounded_up(f, count.machine, block)},
        .sure_end = count.ideal,
        .may_be_unused = count.ideal == f->one};
}

/* The autotuner may pick any power of two up to the largest. */
static void pass_block(struct reader *r, const struct syntax *parameter, struct grid_axis *axis,
                       bool is_hip) {
    struct formulas *f = r->f;
    unsigned bits =
        axes[axis - r->grid.axes].most_block_bits + (is_hip && axis == &r->grid.axes[AXIS_X]);
    axis->block = formula_variable(f, parameter->text, ROLE_BLOCK, VALUE_INT);
    axis->most_block = formula_power_of_two(f, bits);
    term_id is_power = f->falsity;
    for (unsigned i = 0; i <= bits; i++)
        is_power =
            formula(f, OP_OR, is_power, formula(f, OP_EQ, axis->block, formula_power_of_two(f, i)));
    f->graph->inputs.items[formula_node(f, axis->block).arg[0]].min = f->one;
    r->context =
        context_with(r->arena, r->context, CONDITION_MASK, (struct pair){f->truth, is_power});
    struct datum block = number(r, axis->block, (struct scalar){FAMILY_SIGNED, 0});
    block.magnitude = (uint16_t)(bits + 1);
    declare(r, parameter->word, block);
}

static void promise_divisibility(struct reader *r, const char *name, struct datum argument,
                                 term_id divisor) {
    struct formulas *f = r->f;
    bool is_tensor = argument.kind == DATUM_TENSOR;
    if (!is_tensor && (argument.kind != DATUM_NUMBER || argument.type.family == FAMILY_FLOAT))
        return;
    /* A storage starts aligned: it is new, or is copied or asserted at run time. */
    term_id value = !is_tensor ? argument.value.ideal
                               : formula(f, OP_MUL, argument.tensor->offset,
                                         formula_integer(f, scalar_bytes(argument.tensor->type)));
    promise(r, is_tensor ? EFFECT_ALIGNED : EFFECT_DIVISIBLE, name, value, divisor,
            formula(f, OP_EQ, formula(f, OP_MOD, value, divisor), f->zero));
}

/* 'configs': [{(position,): [['tt.divisibility', 16]], ...}] */
static void read_hints(struct reader *r, const struct syntax *meta, const struct syntax *parameters,
                       datum_list arguments) {
    const struct syntax *configs = syntax_part(syntax_keyword(meta, "configs"), 0);
    bool is_understood = configs->kind == SYNTAX_LIST;
    for (uint32_t i = 0; is_understood && i < configs->parts.count; i++) {
        const struct syntax *entry = configs->parts.items[i], *hints = syntax_part(entry, 0);
        struct datum key = value_of(r, syntax_part(syntax_part(entry, 1), 0));
        int64_t position;
        is_understood = key.kind == DATUM_NUMBER &&
                        formula_is_small(r->f, key.value.ideal, &position) && position >= 0 &&
                        position < arguments.count;
        for (uint32_t j = 0; is_understood && j < hints->parts.count; j++) {
            struct datum divisor = value_of(r, syntax_part(hints->parts.items[j], 1));
            is_understood =
                divisor.kind == DATUM_NUMBER &&
                strcmp(string_of(r, syntax_part(hints->parts.items[j], 0)), "tt.divisibility") == 0;
            if (is_understood)
                promise_divisibility(r, syntax_part(parameters, (uint32_t)position)->text,
                                     arguments.items[position], divisor.value.ideal);
        }
    }
    if (!is_understood)
        effects_skip(r->arena, r->effects, "a hint to Triton that is not understood", 1);
}

static void pass_constant(struct reader *r, const struct syntax *parameter, struct datum argument,
                          const struct syntax *constant) {
    struct datum fixed = value_of(r, constant);
    if (fixed.kind == DATUM_NUMBER && argument.kind == DATUM_NUMBER)
        promise(r, EFFECT_CONSTANT, parameter->text, argument.value.ideal, fixed.value.ideal,
                formula(r->f, OP_EQ, argument.value.ideal, fixed.value.ideal));
    declare(r, parameter->word, fixed.kind == DATUM_NUMBER ? fixed : argument);
}

static void pass_arguments(struct reader *r, const struct syntax *meta,
                           const struct syntax *parameters, datum_list arguments) {
    const struct syntax *signature = syntax_keyword(meta, "signature"),
                        *device = syntax_keyword(meta, "device");
    bool is_hip = strcmp(string_of(r, syntax_keyword(device, "type")), "hip") == 0;
    for (uint32_t i = 0; i < parameters->parts.count; i++) {
        const struct syntax *parameter = parameters->parts.items[i];
        int axis = number_of_block(parameter->text);
        const char *type = string_of(r, syntax_keyword(signature, parameter->text));
        const struct syntax *constant =
            syntax_keyword(syntax_keyword(meta, "constants"), parameter->text);
        struct scalar scalar = scalar_named(type + (*type == '*'));
        if (axis != NO_AXIS && i >= arguments.count)
            pass_block(r, parameter, &r->grid.axes[axis], is_hip);
        else if (i >= arguments.count || axis != NO_AXIS)
            not_understood(r);
        else if (constant->kind != SYNTAX_NOTHING)
            pass_constant(r, parameter, arguments.items[i], constant);
        else
            pass_argument(r, parameter, arguments.items[i], scalar, *type == '*');
        for (int j = 0; j < AXIS_COUNT && i < arguments.count; j++) {
            if (strcmp(parameter->text, axes[j].count) == 0) {
                r->grid.axes[j].count = as_integer(r, arguments.items[i]).value.ideal;
                r->grid.axes[j].index_bits = scalar.bits == 64 ? SIZE_BITS + 1 : 31;
            }
        }
    }
}

/* The least block that the autotuner picks keeps the grid within its limit at the hinted size. */
static void promise_grid(struct reader *r, int axis, const struct syntax *hints) {
    struct formulas *f = r->f;
    const struct grid_axis *launched = &r->grid.axes[axis];
    struct datum hint = value_of(r, syntax_keyword(hints, axes[axis].hint));
    int64_t hinted = 0, block = 1, most = 1;
    if (launched->block && hint.kind == DATUM_NUMBER &&
        formula_is_small(f, launched->most_block, &most))
        formula_is_small(f, hint.value.ideal, &hinted);
    while (block < most && block * MOST_OUTER_PROGRAMS < hinted)
        block *= 2;
    term_id programs = formula_ceiling(f, launched->count, formula_integer(f, block));
    term_id limit = formula_integer(f, MOST_OUTER_PROGRAMS);
    promise(r, EFFECT_GRID, axes[axis].count, programs, limit, formula(f, OP_LE, programs, limit));
}

/* Surplus blocks make the grid a rectangle. They are fewer than its third side is long. */
static void overflow(struct reader *r, struct loop *loop) {
    struct formulas *f = r->f;
    struct grid *grid = &r->grid;
    struct grid_axis *axis = &grid->axes[AXIS_Y];
    term_id limit = formula_integer(f, MOST_OUTER_PROGRAMS),
            block = axis->block ? axis->block : f->one;
    term_id program = grid->program_ids[1], needed = grid->program_counts[1];
    grid->program_counts[2] = formula(f, OP_MAX, f->one, formula_ceiling(f, needed, limit));
    grid->program_counts[1] = formula_ceiling(f, needed, grid->program_counts[2]);
    grid->program_ids[1] = formula(f, OP_MOD, program, grid->program_counts[1]);
    grid->program_ids[2] = formula(f, OP_FLOORDIV, program, grid->program_counts[1]);
    term_id surplus = formula(f, OP_FLOORDIV, formula(f, OP_SUB, axis->count, f->one), limit);
    loop->end.ideal = formula(f, OP_ADD, loop->end.ideal, surplus);
    loop->end.machine = formula(
        f, OP_MUL, formula(f, OP_MUL, grid->program_counts[1], grid->program_counts[2]), block);
    axis->index_bits = axis->index_bits > 31 ? axis->index_bits + 1 : 0;
}

static void enter_grid(struct reader *r, const struct grid_type *type, const struct syntax *hints) {
    struct formulas *f = r->f;
    struct grid *grid = &r->grid;
    for (int i = 0; i < GRID_RANK; i++) {
        grid->program_ids[i] = f->zero;
        grid->program_counts[i] = f->one;
    }
    for (int i = 0; i < GRID_RANK && type->axes[i] != NO_AXIS && !r->trouble; i++) {
        const struct grid_axis *axis = &grid->axes[type->axes[i]];
        if (!axis->count) {
            not_understood(r);
            return;
        }
        term_id block = axis->block ? axis->block : f->one;
        grid->program_ids[i] = formula(f, OP_FLOORDIV, axis->index, block);
        grid->program_counts[i] = formula_ceiling(f, axis->count, block);
        struct loop loop = blocks_loop(r, axis, both(axis->count));
        if (i && type->overflows)
            overflow(r, &loop);
        else if (i)
            promise_grid(r, type->axes[i], hints);
        enter_loop(r, loop);
    }
}

const char *enter_triton_kernel(struct reader *r, const struct syntax *function,
                                datum_list arguments) {
    const struct syntax *decorator = syntax_part(syntax_part(function, 2), 0);
    const struct syntax *meta = syntax_keyword(decorator, "triton_meta"),
                        *parameters = syntax_part(function, 0);
    const char *heuristic = syntax_part(decorator, 0)->text;
    if (!is_among(heuristic, "pointwise reduction persistent_reduction split_scan"))
        return strcmp(heuristic, "user_autotune") == 0
                   ? "an access in a Triton kernel of the program's own"
               : strcmp(heuristic, "template") == 0
                   ? "an access in a Triton template"
                   : "an access in a kind of Triton kernel that is not read";
    const char *grid =
        string_of(r, syntax_keyword(syntax_keyword(decorator, "inductor_meta"), "grid_type"));
    const struct grid_type *type = NULL;
    for (size_t i = 0; i < COUNT_OF(grid_types); i++)
        type = strcmp(grid, grid_types[i].name) == 0 ? &grid_types[i] : type;
    if (!type)
        return "an access in a kind of Triton kernel that is not read";
    for (int i = 0; i < AXIS_COUNT; i++)
        r->grid.axes[i].index = formula_variable(r->f, axes[i].index, ROLE_LOOP, VALUE_INT);
    read_hints(r, meta, parameters, arguments);
    pass_arguments(r, meta, parameters, arguments);
    enter_grid(r, type, syntax_keyword(decorator, "size_hints"));
    return r->trouble;
}
