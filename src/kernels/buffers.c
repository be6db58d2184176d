/* Tensors, their storages and the pointers into them. */
#include "kernels/reader.h"

enum { MAX_RANK = 64 };

static struct contents *new_contents(struct reader *r, bool is_full) {
    struct contents contents = {r->effects->contents_count++, is_full, {0}};
    return arena_copy(r->arena, &contents, sizeof contents);
}

/* The offset of the last element, if there is any. Strides are never negative. */
static term_id last_element(struct reader *r, const struct tensor *tensor, term_id *has_any) {
    struct formulas *f = r->f;
    term_id last = tensor->offset, count = f->one;
    *has_any = f->truth;
    for (uint32_t i = 0; i < tensor->sizes.count; i++) {
        term_id size = tensor->sizes.items[i];
        *has_any = formula(f, OP_AND, *has_any, formula(f, OP_LE, f->one, size));
        last =
            formula(f, OP_ADD, last,
                    formula(f, OP_MUL, formula(f, OP_SUB, size, f->one), tensor->strides.items[i]));
        count = size == f->zero ? count : formula(f, OP_MUL, count, size); /* as strides count */
        note_quantity(r, size);
    }
    note_quantity(r, count);
    return last;
}

struct datum tensor_made(struct reader *r, struct tensor layout, bool is_written) {
    struct storage storage = {.item_bytes = scalar_bytes(layout.type),
                              .may_be_wider = is_written && code_uses(r->module, "as_strided"),
                              .contents = new_contents(r, is_written)};
    layout.offset = r->f->zero;
    storage.extent = formula(r->f, OP_ADD, last_element(r, &layout, &storage.has_any), r->f->one);
    note_quantity(r, storage.extent);
    layout.storage = arena_copy(r->arena, &storage, sizeof storage);
    return (struct datum){.kind = DATUM_TENSOR,
                          .tensor = arena_copy(r->arena, &layout, sizeof layout)};
}

bool layout_read(struct reader *r, struct datum sizes, struct datum strides,
                 struct tensor *layout) {
    if (sizes.kind != DATUM_LIST || strides.kind != DATUM_LIST ||
        sizes.items->count != strides.items->count || sizes.items->count > MAX_RANK)
        return false;
    layout->sizes = layout->strides = (id_list){0};
    for (uint32_t i = 0; i < sizes.items->count; i++) {
        VEC_PUSH(r->arena, layout->sizes, use(r, as_integer(r, sizes.items->items[i])).ideal);
        VEC_PUSH(r->arena, layout->strides, use(r, as_integer(r, strides.items->items[i])).ideal);
    }
    return true;
}

/* That an element of so many bytes lies in the storage. `limit` gets the extent in such elements.
 */
static term_id is_inside(struct formulas *f, const struct storage *storage, term_id element,
                         int item_bytes, term_id *limit) {
    term_id extent = storage->extent;
    if (storage->item_bytes && item_bytes && storage->item_bytes != item_bytes)
        extent = formula(f, OP_FLOORDIV,
                         formula(f, OP_MUL, extent, formula_integer(f, storage->item_bytes)),
                         formula_integer(f, item_bytes));
    *limit = formula_if(f, storage->has_any, extent, f->zero);
    return formula(f, OP_AND, storage->has_any, formula_within(f, element, f->zero, extent));
}

static bool has_other_elements(const struct storage *storage, struct scalar type) {
    return storage->item_bytes && type.bits && storage->item_bytes != scalar_bytes(type);
}

struct datum tensor_view(struct reader *r, struct datum base, struct tensor layout) {
    struct formulas *f = r->f;
    if (base.kind != DATUM_TENSOR) {
        effects_skip(r->arena, r->effects, "a view of a tensor whose layout the text does not give",
                     1);
        return opaque(r, (struct scalar){0});
    }
    layout.storage = base.tensor->storage;
    layout.name = base.tensor->name;
    layout.type = layout.type.bits ? layout.type : base.tensor->type;
    layout.offset = formula(f, OP_ADD, base.tensor->offset, layout.offset);
    const struct context *outer = r->context;
    term_id has_any, last = last_element(r, &layout, &has_any);
    r->context = context_with(r->arena, outer, CONDITION_MASK, both(has_any));
    struct effect *view = emit(r, EFFECT_VIEW, layout.name);
    view->storage = layout.storage;
    view->site.buffer = layout.name;
    view->value = both(last);
    view->holds =
        both(formula(f, OP_AND, formula(f, OP_LE, f->zero, layout.offset),
                     is_inside(f, layout.storage, last, scalar_bytes(layout.type), &view->limit)));
    r->context = outer;
    return (struct datum){.kind = DATUM_TENSOR,
                          .tensor = arena_copy(r->arena, &layout, sizeof layout)};
}

void tensor_reuse(struct reader *r, const struct tensor *tensor) {
    struct storage *storage = tensor->storage;
    if (storage->contents->is_full || storage->contents->stores.count)
        storage->inherited = storage->contents;
    storage->contents = new_contents(r, false);
}

void take_as_written(struct reader *r, struct datum datum) {
    r->work++;
    for (uint32_t i = 0; datum.kind == DATUM_LIST && i < datum.items->count; i++)
        take_as_written(r, datum.items->items[i]);
    if (datum.tensor && !datum.tensor->storage->contents->is_full)
        datum.tensor->storage->contents = new_contents(r, true);
    if (datum.tensor && datum.tensor->lane_value)
        *datum.tensor->lane_value = opaque(r, datum.tensor->type);
}

static struct effect *record(struct reader *r, enum effect_kind kind, const struct tensor *tensor,
                             struct pair element, struct scalar type) {
    struct storage *storage = tensor->storage;
    /* Stores are kept in the storage's own elements. */
    if (has_other_elements(storage, type) && !storage->contents->is_full) {
        effects_skip(r->arena, r->effects,
                     "what is written of a buffer that is used with two sizes of element", 1);
        storage->contents = new_contents(r, true);
    }
    struct effect *effect = emit(r, kind, tensor->name);
    effect->storage = storage;
    effect->sizes = tensor->sizes;
    effect->contents = storage->contents;
    effect->earlier_stores = storage->contents->stores.count;
    effect->value = element;
    if (kind != EFFECT_LOAD && !storage->is_scratch)
        effect->site.buffer = tensor->name;
    if (kind == EFFECT_STORE && !storage->contents->is_full)
        VEC_PUSH(r->arena, storage->contents->stores, effect);
    return effect;
}

void access_whole(struct reader *r, enum effect_kind kind, struct datum datum) {
    r->work++;
    for (uint32_t i = 0; datum.kind == DATUM_LIST && i < datum.items->count; i++)
        access_whole(r, kind, datum.items->items[i]);
    if (datum.kind != DATUM_TENSOR || datum.tensor->storage->contents->is_full)
        return;
    struct formulas *f = r->f;
    const struct tensor *tensor = datum.tensor;
    const struct context *outer = r->context;
    term_id element = tensor->offset;
    for (uint32_t i = 0; i < tensor->sizes.count; i++) {
        term_id index =
            formula_variable(f, text_print(r->arena, "index %u", i), ROLE_LOOP, VALUE_INT);
        enter_loop(
            r, (struct loop){index, f->one, both(f->zero), .end = both(tensor->sizes.items[i])});
        element = formula(f, OP_ADD, element, formula(f, OP_MUL, index, tensor->strides.items[i]));
    }
    struct effect *effect = record(r, kind, tensor, both(element), tensor->type);
    effect->is_external = true;
    effect->site.buffer = tensor->name;
    is_inside(f, tensor->storage, element, 0, &effect->limit);
    r->context = outer;
}

struct datum pointer_to(struct reader *r, struct datum tensor, struct scalar type) {
    bool is_known = (tensor.kind == DATUM_TENSOR || tensor.kind == DATUM_POINTER) && tensor.tensor;
    struct datum pointer = {.kind = DATUM_POINTER, .type = type, .value = both(r->f->zero)};
    if (tensor.kind == DATUM_POINTER)
        pointer.value = tensor.value;
    if (tensor.kind == DATUM_POINTER && tensor.value.ideal != r->f->zero &&
        tensor.type.bits != type.bits) {
        take_as_written(r, tensor);
        is_known = false;
    }
    pointer.tensor = is_known ? tensor.tensor : NULL;
    pointer.needs = needs_joined(r, tensor.needs, tensor.pending);
    pointer.is_in_place = tensor.is_in_place;
    return pointer;
}

struct datum pointer_moved(struct reader *r, struct datum pointer, struct datum offset) {
    offset = as_integer(r, offset);
    pointer.needs = needs_joined(r, needs_joined(r, pointer.needs, pointer.pending), offset.needs);
    pointer.pending = NULL;
    /* An address in 64 bits may wrap on the way: if it is in bounds, it is what was meant. */
    if (offset.type.bits < 64) {
        bool has_needs = offset.needs;
        struct datum alone = offset;
        alone.needs = NULL;
        pointer.pending = exactly(r, alone).needs;
        offset = exactly(r, has_needs ? offset : alone);
    }
    pointer.value = pair_apply(r, OP_ADD, pointer.value, offset.value);
    return pointer;
}

/* An index in 32 bits fits if it is in bounds and the buffer is small enough. */
static const struct need *index_need(struct reader *r, struct datum pointer) {
    struct formulas *f = r->f;
    const struct tensor *tensor = pointer.tensor;
    if (!pointer.pending || pointer.pending->value.ideal != pointer.value.ideal ||
        has_other_elements(tensor->storage, pointer.type) ||
        pointer.pending->type != scalar_name((struct scalar){FAMILY_SIGNED, 32}))
        return pointer.pending;
    struct need *need = arena_copy(r->arena, pointer.pending, sizeof *need);
    term_id limit = formula_power_of_two(f, 31);
    need->if_inside = formula(
        f, OP_AND, formula(f, OP_LE, tensor->offset, limit),
        formula(f, OP_LE, formula(f, OP_SUB, tensor->storage->extent, tensor->offset), limit));
    return need;
}

struct datum access_memory(struct reader *r, enum effect_kind kind, struct datum pointer) {
    struct formulas *f = r->f;
    struct datum loaded = opaque(r, pointer.type);
    loaded.is_loaded = true;
    const struct tensor *tensor = pointer.kind == DATUM_POINTER ? pointer.tensor : NULL;
    if (!tensor ||
        (has_other_elements(tensor->storage, pointer.type) && tensor->offset != f->zero)) {
        effects_skip(r->arena, r->effects,
                     "an access to a tensor whose layout the text does not give", 1);
        take_as_written(r, pointer);
        return loaded;
    }
    struct pair element = pair_apply(r, OP_ADD, both(tensor->offset), pointer.value);
    if (element.machine != element.ideal)
        element.machine = formula_unary(f, OP_INT64, element.machine);
    struct effect *effect = record(r, kind, tensor, element, pointer.type);
    effect->needs = needs_joined(r, pointer.needs, index_need(r, pointer));
    effect->inherited = pointer.is_in_place ? tensor->storage->inherited : NULL;
    int bytes = scalar_bytes(pointer.type);
    effect->holds =
        (struct pair){is_inside(f, tensor->storage, element.ideal, bytes, &effect->limit),
                      is_inside(f, tensor->storage, element.machine, bytes, &effect->limit)};
    return loaded;
}
