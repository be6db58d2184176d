/* Taking in facts: as bounds on atoms, as replacements, and as inequalities to reason with. */
#include "solver/algebra/algebra.h"

enum { MAX_ROUNDS = 8, MAX_CONSEQUENCES = 12, MAX_PROPAGATED_TERMS = 32, MAX_FROZEN = 8 };

static void assume_nonzero(struct algebra *al, poly_id p);

/* Bounds the chain of consequences; dropping one only loses knowledge. */
static bool begin_consequence(struct algebra *al) {
    if (al->contradiction || al->rewrites >= MAX_CONSEQUENCES || !algebra_spend(al))
        return false;
    al->rewrites++;
    return true;
}

/* Only what comes from outside is given. Its consequences are the algebra's own. */
static void note_given(struct algebra *al, struct statement statement) {
    if (al->audit && !al->rewrites) {
        al->audit->premises.count = 0;
        VEC_PUSH(al->logic->arena, al->audit->given, statement);
    }
}

static void note_contradiction(struct algebra *al) {
    note_learnt(al, true, POLY_ONE);
    al->contradiction = true;
}

static void assume_within(struct algebra *al, poly_id p, struct range range) {
    if (range.has_lo)
        assume_nonnegative(al, poly_sub(&al->polys, p, poly_constant(&al->polys, range.lo)));
    if (range.has_hi)
        assume_nonnegative(al, poly_sub(&al->polys, poly_constant(&al->polys, range.hi), p));
}

static bool depends_on(struct algebra *al, poly_id p, atom_id atom) {
    id_set_clear(&al->seen);
    al->collected.count = 0;
    collect_atoms(al, p, &al->collected);
    return id_set_has(&al->seen, atom);
}

static void assume_truth_value(struct algebra *al, struct node key, bool truth) {
    if (key.op == ATOM_NONNEGATIVE)
        assume_nonnegative(al, truth ? key.arg[0] : poly_complement(&al->polys, key.arg[0]));
    else if (truth)
        assume_zero(al, key.arg[0]);
}

/* substitute:          x == y + 1 puts y + 1 for x everywhere.
 * substitute-multiple: x % 4 == 0 puts 4 * k for x, where k is x // 4 frozen into a variable.
 * What was known of the atom is then said again of its replacement. */
static void replace(struct algebra *al, atom_id atom, poly_id value) {
    struct range range = atom_range(al, atom);
    poly_id defining[MAX_DEFINING_FACTS];
    uint32_t defining_count = defining_facts(al, atom, defining);
    atom_id atoms[MAX_ATOMS], frozen[MAX_FROZEN];
    uint32_t frozen_count = 0;
    for (uint32_t i = poly_atoms(&al->polys, value, atoms, MAX_ATOMS); i-- > 0;)
        if (frozen_count < MAX_FROZEN && depends_on(al, al->atoms.items[atoms[i]].poly, atom))
            frozen[frozen_count++] = atoms[i];
    for (uint32_t i = 0; i < frozen_count; i++)
        atom_change(al, frozen[i])->frozen = true;
    note_learnt(al, true, poly_sub(&al->polys, al->atoms.items[atom].poly, value));
    struct atom_state *state = atom_change(al, atom);
    state->replaced = true;
    state->replacement = fire(al, frozen_count ? RULE_SUBSTITUTE_MULTIPLE : RULE_SUBSTITUTE, value);
    algebra_changed(al);

    assume_within(al, value, range);
    if (atom_is_truth(al, atom))
        assume_truth_value(al, atom_key(al, atom), value == POLY_ONE);
    for (uint32_t i = 0; i < defining_count; i++)
        assume_nonnegative(al, defining[i]);
    for (uint32_t at = atom_state(al, atom).facts; at; at = al->facts.items[at].next)
        (al->facts.items[at].is_equation ? assume_zero
                                         : assume_nonnegative)(al, al->facts.items[at].poly);
    for (uint32_t i = 0; i < frozen_count; i++) {
        poly_id definition = atom_rebuild(al, frozen[i]);
        assume_zero(al, poly_sub(&al->polys, al->atoms.items[frozen[i]].poly, definition));
    }
}

/* What a bound on a quotient or a positive part says of its operands. */
static void bound_operands(struct algebra *al, atom_id atom, int side, poly_id bound) {
    struct polys *polys = &al->polys;
    struct node key = atom_key(al, atom);
    enum atom_kind kind = atom_kind(al, atom);
    if (kind != ATOM_POSITIVE && (kind != ATOM_QUOTIENT || prove_sign(al, key.arg[1]) <= 0))
        return;
    poly_id scale = kind == ATOM_QUOTIENT ? key.arg[1] : POLY_ONE;
    poly_id threshold = multiply(al, scale, side > 0 ? poly_offset(polys, bound, 1) : bound);
    poly_id reaches = poly_sub(polys, key.arg[0], threshold);
    assume_nonnegative(al, side > 0 ? poly_complement(polys, reaches) : reaches);
}

/* atom <= bound for side 1, atom >= bound for side -1.
 * exclude-end: x >= 0 and x != 0 give x >= 1. */
static void bound_atom(struct algebra *al, atom_id atom, int side, integer bound) {
    struct range range = atom_range(al, atom);
    bool has_own = side > 0 ? range.has_hi : range.has_lo;
    bool has_other = side > 0 ? range.has_lo : range.has_hi;
    if (atom_state(al, atom).replaced ||
        (has_own && int_compare(bound, side > 0 ? range.hi : range.lo) != -side))
        return;
    poly_id end = poly_constant(&al->polys, bound);
    poly_id distance = poly_sub(&al->polys, al->atoms.items[atom].poly, end);
    int room = has_other ? side * int_compare(bound, side > 0 ? range.lo : range.hi) : 1;
    if (room <= 0) {
        if (room < 0)
            note_contradiction(al);
        else
            replace(al, atom, end);
        return;
    }
    note_learnt(al, false, side > 0 ? poly_neg(&al->polys, distance) : distance);
    struct range *bounds = &atom_change(al, atom)->bounds;
    *(side > 0 ? &bounds->hi : &bounds->lo) = bound;
    *(side > 0 ? &bounds->has_hi : &bounds->has_lo) = true;
    algebra_changed(al);
    bound_operands(al, atom, side, end);
    if (atom_poly(al, atom_make(al, ATOM_ZERO, distance, 0, 0)) == POLY_ZERO)
        assume_nonzero(al, distance);
}

/* From cofactor * atom + rest >= 0, with the constant bounds of the other two. */
static void propagate_to(struct algebra *al, poly_id p, atom_id atom) {
    struct integer_store *store = &al->integers;
    poly_id cofactor, rest;
    poly_split(&al->polys, p, atom, &cofactor, &rest);
    struct range slope = poly_range(al, cofactor), others = poly_range(al, rest);
    int sign = range_at_least(slope, 0) ? 1 : range_at_most(slope, 0) ? -1 : 0;
    if (!sign || !others.has_hi)
        return;
    /* |cofactor| * (sign * atom) >= needed */
    integer needed = int_neg(store, others.hi), least = int_small(1);
    bool use_largest = int_sign(needed) > 0, use_hi = use_largest == (sign > 0);
    integer size = int_abs(store, use_hi ? slope.hi : slope.lo);
    if ((use_hi ? slope.has_hi : slope.has_lo) && !int_is(size, 0))
        least = int_ceildiv(store, needed, size);
    else if (!use_largest)
        return;
    bound_atom(al, atom, -sign, sign > 0 ? least : int_neg(store, least));
}

static void propagate(struct algebra *al, poly_id p) {
    atom_id atoms[MAX_ATOMS];
    uint32_t count =
        poly_get(&al->polys, p).count <= MAX_PROPAGATED_TERMS ? ranked_atoms(al, p, atoms) : 0;
    for (uint32_t i = 0; i < count && !al->contradiction; i++)
        propagate_to(al, p, atoms[i]);
}

static void keep_inequality(struct algebra *al, poly_id p) {
    propagate(al, p);
    p = poly_tighten(&al->polys, refresh(al, p));
    if (!prove_nonnegative(al, p))
        add_fact(al, p, false, false);
}

void assume_nonnegative(struct algebra *al, poly_id p) {
    struct polys *polys = &al->polys;
    note_given(al, (struct statement){SAYS_NONNEGATIVE, .a = p});
    if (!begin_consequence(al))
        return;
    p = simplify_inequality(al, refresh(al, p));
    if (prove_nonnegative(al, poly_complement(polys, p)))
        note_contradiction(al);
    else if (!poly_is_constant(polys, p) && prove_nonnegative(al, poly_neg(polys, p)))
        assume_zero(al, p);
    else
        keep_inequality(al, p);
    al->rewrites--;
}

/* Solves p == 0 for an atom that stands alone in it. A variable is the best to be rid of, and one
 * that the rest is not made of is better still. */
static bool solve(struct algebra *al, poly_id p, atom_id *atom, poly_id *value) {
    struct polys *polys = &al->polys;
    atom_id atoms[MAX_ATOMS];
    uint32_t count = ranked_atoms(al, p, atoms);
    int best = 0;
    for (uint32_t i = 0; i < count; i++) {
        poly_id cofactor, rest;
        poly_split(polys, p, atoms[i], &cofactor, &rest);
        if ((cofactor != POLY_ONE && poly_neg(polys, cofactor) != POLY_ONE) ||
            atom_state(al, atoms[i]).replaced || (atom_is_truth(al, atoms[i]) && count > 1))
            continue;
        bool variable = atom_kind(al, atoms[i]) == ATOM_VARIABLE;
        int merit = 1 + variable + 2 * !depends_on(al, rest, atoms[i]) +
                    4 * al->atoms.items[atoms[i]].local;
        if (merit > best) {
            best = merit;
            *atom = atoms[i];
            *value = cofactor == POLY_ONE ? poly_neg(polys, rest) : rest;
        }
    }
    return best > 0;
}

static poly_id without_nonzero_factors(struct algebra *al, poly_id p) {
    poly_id factor, cofactor;
    p = poly_shrink(&al->polys, p, poly_content(&al->polys, p, true));
    if (!find_factor(al, p, &factor, &cofactor))
        return p;
    if (is_zero(al, factor) == POLY_ZERO)
        return without_nonzero_factors(al, cofactor);
    return is_zero(al, cofactor) == POLY_ZERO ? factor : p;
}

void assume_zero(struct algebra *al, poly_id p) {
    struct polys *polys = &al->polys;
    note_given(al, (struct statement){SAYS_ZERO, .a = p});
    if (!(p = refresh(al, p)) || !begin_consequence(al))
        return;
    p = without_nonzero_factors(al, p);
    atom_id atom;
    poly_id value;
    if (is_zero(al, p) == POLY_ZERO) {
        note_contradiction(al);
    } else if (solve(al, p, &atom, &value)) {
        replace(al, atom, value);
    } else {
        add_fact(al, poly_scale(polys, p, int_small(poly_orientation(polys, p))), true, false);
        keep_inequality(al, p);
        keep_inequality(al, poly_neg(polys, p));
    }
    al->rewrites--;
}

static void assume_nonzero(struct algebra *al, poly_id p) {
    struct polys *polys = &al->polys;
    note_given(al, (struct statement){SAYS_NONZERO, .a = p});
    if (!begin_consequence(al))
        return;
    p = refresh(al, p);
    poly_id factor, cofactor;
    if (find_factor(al, p, &factor, &cofactor)) {
        assume_nonzero(al, factor);
        assume_nonzero(al, cofactor);
    } else if (prove_nonnegative(al, p)) {
        assume_nonnegative(al, fire(al, RULE_EXCLUDE_END, poly_offset(polys, p, -1)));
    } else if (prove_nonnegative(al, poly_neg(polys, p))) {
        assume_nonnegative(al, fire(al, RULE_EXCLUDE_END, poly_complement(polys, p)));
    } else {
        assume_zero(al, is_zero(al, p));
    }
    al->rewrites--;
}

static void assume(struct algebra *al, logic_id condition, bool truth);

/* At least one of a and b has this truth value. */
static void assume_either(struct algebra *al, logic_id a, logic_id b, bool truth) {
    struct polys *polys = &al->polys;
    poly_id first = normalize(al, a), second = normalize(al, b), against = !truth;
    if (first == against || second == against) {
        assume(al, first == against ? b : a, truth);
    } else {
        poly_id excess = poly_offset(polys, poly_add(polys, first, second), -1);
        assume_nonnegative(al, truth ? excess : poly_neg(polys, excess));
    }
}

static void assume(struct algebra *al, logic_id condition, bool truth) {
    struct node node = logic_node(al->logic, condition);
    if (al->contradiction || !algebra_spend(al))
        return;
    if (node.op == L_CONSTANT) {
        al->contradiction = (condition == LOGIC_TRUE) != truth;
    } else if (node.op == L_NOT) {
        assume(al, node.arg[0], !truth);
    } else if (node.op == (truth ? L_AND : L_OR)) {
        assume(al, node.arg[0], truth);
        assume(al, node.arg[1], truth);
    } else if (node.op == L_AND || node.op == L_OR) {
        assume_either(al, node.arg[0], node.arg[1], truth);
    } else {
        poly_id left = normalize(al, node.arg[0]);
        poly_id gap = poly_sub(&al->polys, normalize(al, node.arg[1]), left);
        if (node.op == L_LE)
            assume_nonnegative(al, truth ? gap : poly_complement(&al->polys, gap));
        else
            (truth ? assume_zero : assume_nonzero)(al, gap);
    }
}

void assume_all(struct algebra *al, const logic_id *conditions, uint32_t count) {
    uint32_t quiet = 0; /* conditions in a row that changed nothing */
    for (uint64_t i = 0; quiet < count && i < (uint64_t)count * MAX_ROUNDS; i++) {
        uint32_t before = al->epoch;
        assume(al, conditions[i % count], true);
        quiet = al->epoch == before ? quiet + 1 : 1;
    }
}
