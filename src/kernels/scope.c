/* What each name stands for. */
#include "kernels/reader.h"

#include <string.h>

uint32_t reader_word(struct reader *r, const char *name) {
    return intern(r->arena, &r->words, name, strlen(name) + 1);
}

const struct datum *look_up(const struct reader *r, uint32_t word) {
    const struct binding *binding = word < r->bindings.count ? &r->bindings.items[word] : NULL;
    bool is_visible = binding && binding->is_bound &&
                      (binding->frame == r->frame || (!binding->frame && !r->kernel));
    return is_visible ? &binding->datum : NULL;
}

void declare(struct reader *r, uint32_t word, struct datum datum) {
    struct binding *binding = VEC_AT(r->arena, r->bindings, word);
    VEC_PUSH(r->arena, r->shadowed, (struct shadowed){word, *binding});
    *binding = (struct binding){true, r->frame, datum};
}

void rebind(struct reader *r, uint32_t word, struct datum datum) {
    if (look_up(r, word) && r->bindings.items[word].frame == r->frame)
        r->bindings.items[word].datum = datum;
    else
        declare(r, word, datum);
}

void leave_scope(struct reader *r, uint32_t count) {
    while (r->shadowed.count > count) {
        struct shadowed last = r->shadowed.items[--r->shadowed.count];
        r->bindings.items[last.word] = last.binding;
    }
}

void forget(struct reader *r, uint32_t word) {
    const struct datum *bound = look_up(r, word);
    if (!bound || bound->kind == DATUM_FUNCTION || bound->kind == DATUM_KERNEL)
        return;
    struct datum old = *bound, unknown = opaque(r, old.type);
    if (old.kind == DATUM_POINTER && r->kernel)
        not_understood(r);
    use_as_result(r, old);
    take_as_written(r, old);
    unknown.lanes = old.lanes;
    unknown.is_loaded = true;
    rebind(r, word, unknown);
}

static void list_targets(struct reader *r, const struct syntax *target, id_list *words) {
    if (target->kind == SYNTAX_NAME)
        VEC_PUSH(r->arena, *words, target->word);
    for (uint32_t i = 0; target->kind == SYNTAX_LIST && i < target->parts.count; i++)
        list_targets(r, target->parts.items[i], words);
    if (target->kind == SYNTAX_MEMBER || (target->kind == SYNTAX_INDEX && !r->kernel))
        list_targets(r, syntax_part(target, 0), words);
}

void list_assigned(struct reader *r, const struct syntax *syntax, id_list *words) {
    if (!may_read_on(r))
        return;
    if (syntax->kind == SYNTAX_ASSIGN || syntax_is(syntax, SYNTAX_UNARY, "&"))
        list_targets(r, syntax_part(syntax, 0), words);
    else if (syntax->kind == SYNTAX_DECLARE && r->dialect != DIALECT_CPP)
        VEC_PUSH(r->arena, *words, syntax->word);
    else if (syntax->kind == SYNTAX_UNREAD)
        for (uint32_t i = 0; i < syntax->parts.count; i++)
            list_targets(r, syntax->parts.items[i], words);
    /* The step of a C++ loop assigns to the loop's own variable. */
    for (uint32_t i = 0; i < syntax->parts.count; i++)
        if (syntax->kind != SYNTAX_FOR || i != 2)
            list_assigned(r, syntax->parts.items[i], words);
}
