#include "solver/algebra/algebra.h"

const char *const rule_names[RULE_COUNT] = {
#define X(name, spelling) spelling,
    RULES(X)
#undef X
};

void algebra_init(struct algebra *al, struct logic *logic, const struct id_set *loop_indices,
                  uint64_t fired[RULE_COUNT]) {
    *al = (struct algebra){.arena.escape = logic->arena->escape,
                           .logic = logic,
                           .loop_indices = loop_indices,
                           .epoch = 1,
                           .last_epoch = 1};
    al->fired = fired;
    integer_store_init(&al->integers, &al->arena);
    polys_init(&al->polys, &al->arena, &al->integers);
    VEC_EXTEND(&al->arena, al->facts, 1); /* 0 ends a list */
}

void algebra_destroy(struct algebra *al) {
    integer_store_destroy(&al->integers);
    arena_clear(&al->arena);
}

struct scope algebra_enter(struct algebra *al) {
    al->open_scopes++;
    return (struct scope){al->trail.count,   al->facts.count,
                          al->epoch,         al->audit ? al->audit->given.count : 0,
                          al->contradiction, al->thorough};
}

void algebra_leave(struct algebra *al, struct scope scope) {
    while (al->trail.count > scope.trail) {
        struct saved_state saved = al->trail.items[--al->trail.count];
        al->atoms.items[saved.atom].state = saved.state;
    }
    al->facts.count = scope.facts;
    al->epoch = scope.epoch;
    if (al->audit) {
        al->audit->given.count = scope.given;
        al->audit->premises.count = 0;
    }
    al->contradiction = scope.contradiction;
    al->thorough = scope.thorough;
    al->open_scopes--;
}

void algebra_changed(struct algebra *al) {
    if (al->last_epoch == UINT32_MAX)
        arena_fail(&al->arena);
    al->epoch = ++al->last_epoch;
}

struct atom_state *atom_change(struct algebra *al, atom_id atom) {
    if (al->open_scopes)
        VEC_PUSH(&al->arena, al->trail, (struct saved_state){atom, atom_state(al, atom)});
    return &al->atoms.items[atom].state;
}

static bool is_local(const struct algebra *al, poly_id p) {
    atom_id atoms[MAX_ATOMS];
    return ranked_atoms(al, p, atoms) && al->atoms.items[atoms[0]].local;
}

atom_id atom_make(struct algebra *al, enum atom_kind kind, uint32_t a, uint32_t b, uint32_t c) {
    atom_id atom = intern_node(&al->arena, &al->atom_keys, (struct node){kind, {a, b, c}});
    if (atom == al->atoms.count)
        VEC_PUSH(&al->arena, al->atoms,
                 (struct atom){.local = kind == ATOM_VARIABLE ? id_set_has(al->loop_indices, a)
                                                              : is_local(al, a) || is_local(al, b),
                               .poly = poly_of_atom(&al->polys, atom)});
    return atom;
}

poly_id atom_rebuild(struct algebra *al, atom_id atom) {
    struct node key = atom_key(al, atom);
    if (key.op == ATOM_VARIABLE)
        return al->atoms.items[atom].poly;
    poly_id a = refresh(al, key.arg[0]), b = refresh(al, key.arg[1]);
    switch (key.op) {
    case ATOM_QUOTIENT:
        return divide(al, a, b);
    case ATOM_POSITIVE:
        return positive_part(al, a);
    case ATOM_NONNEGATIVE:
        return is_nonnegative(al, a);
    case ATOM_ZERO:
        return is_zero(al, a);
    default:
        return operate_opaquely(al, key.arg[2], a, b);
    }
}

static poly_id current_form(struct algebra *al, atom_id atom) {
    if (al->atoms.items[atom].current.epoch == al->epoch)
        return al->atoms.items[atom].current.value;
    poly_id form = al->atoms.items[atom].poly;
    al->atoms.items[atom].current = (struct cached){al->epoch, form}; /* ends any cycle */
    struct node key = atom_key(al, atom);
    if (atom_state(al, atom).replaced)
        form = refresh(al, atom_state(al, atom).replacement);
    else if (atom_kind(al, atom) != ATOM_VARIABLE &&
             (refresh(al, key.arg[0]) != key.arg[0] || refresh(al, key.arg[1]) != key.arg[1]))
        form = atom_rebuild(al, atom);
    al->atoms.items[atom].current.value = form;
    return form;
}

poly_id atom_poly(struct algebra *al, atom_id atom) {
    return atom_state(al, atom).replaced ? current_form(al, atom) : al->atoms.items[atom].poly;
}

static bool is_current(struct algebra *al, struct monomial monomial) {
    for (uint32_t i = 0; i < monomial.degree; i++) {
        poly_id form = current_form(al, monomial.atoms[i]);
        if (form != al->atoms.items[monomial.atoms[i]].poly)
            return false;
    }
    return true;
}

poly_id refresh(struct algebra *al, poly_id p) {
    if (poly_notes(al, p)->refreshed.epoch == al->epoch)
        return poly_notes(al, p)->refreshed.value;
    struct poly poly = poly_get(&al->polys, p);
    poly_id result = p;
    for (uint32_t i = 0; i < poly.count; i++) {
        struct monomial monomial = monomial_get(&al->polys, poly.terms[i].monomial);
        if (is_current(al, monomial))
            continue;
        poly_id product = POLY_ONE;
        for (uint32_t j = 0; j < monomial.degree; j++)
            product = multiply(al, product, current_form(al, monomial.atoms[j]));
        uint32_t begin = poly_begin(&al->polys);
        poly_push(&al->polys, int_small(1), poly.terms[i].monomial);
        poly_id change = poly_sub(&al->polys, product, poly_end(&al->polys, begin));
        result = poly_add_scaled(&al->polys, result, poly.terms[i].coefficient, change);
    }
    poly_notes(al, p)->refreshed = (struct cached){al->epoch, result};
    return result;
}

static bool outranks(const struct algebra *al, atom_id a, atom_id b) {
    bool a_local = al->atoms.items[a].local, b_local = al->atoms.items[b].local;
    return a_local != b_local ? a_local : a > b;
}

uint32_t ranked_atoms(const struct algebra *al, poly_id p, atom_id atoms[MAX_ATOMS]) {
    uint32_t count = poly_atoms(&al->polys, p, atoms, MAX_ATOMS);
    for (uint32_t i = 1; i < count; i++) {
        atom_id moving = atoms[i];
        uint32_t at = i;
        for (; at > 0 && outranks(al, moving, atoms[at - 1]); at--)
            atoms[at] = atoms[at - 1];
        atoms[at] = moving;
    }
    return count;
}

void collect_atoms(struct algebra *al, poly_id p, id_list *atoms) {
    struct poly poly = poly_get(&al->polys, p);
    for (uint32_t i = 0; i < poly.count; i++) {
        struct monomial monomial = monomial_get(&al->polys, poly.terms[i].monomial);
        for (uint32_t j = 0; j < monomial.degree; j++) {
            atom_id atom = monomial.atoms[j];
            if (!id_set_add(&al->arena, &al->seen, atom))
                continue;
            for (int k = 0; k < 2 && atom_kind(al, atom) != ATOM_VARIABLE; k++)
                collect_atoms(al, atom_key(al, atom).arg[k], atoms);
            VEC_PUSH(&al->arena, *atoms, atom);
        }
    }
}

static bool has_fact(const struct algebra *al, atom_id atom, poly_id p, bool is_equation) {
    for (uint32_t at = atom_state(al, atom).facts; at; at = al->facts.items[at].next)
        if (al->facts.items[at].poly == p && al->facts.items[at].is_equation == is_equation)
            return true;
    return false;
}

void add_fact(struct algebra *al, poly_id p, bool is_equation, bool leading_atom_only) {
    atom_id atoms[MAX_ATOMS];
    uint32_t count = ranked_atoms(al, p, atoms);
    if (!count || has_fact(al, atoms[0], p, is_equation))
        return;
    note_learnt(al, is_equation, p);
    for (uint32_t i = 0; i < (leading_atom_only ? 1 : count); i++) {
        VEC_PUSH(&al->arena, al->facts,
                 (struct fact){p, atom_state(al, atoms[i]).facts, is_equation, i == 0});
        atom_change(al, atoms[i])->facts = al->facts.count - 1;
    }
    if (!leading_atom_only)
        algebra_changed(al);
}
