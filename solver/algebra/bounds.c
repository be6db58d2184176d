/* Proves p >= 0 by putting bounds in place of its atoms, one atom at a time. */
#include "solver/algebra/algebra.h"

enum {
    QUICK_STEPS = 48,
    THOROUGH_STEPS = 400,
    MAX_DEPTH = 16,
    MAX_NESTING = 4,
    NO_CEILING = -1,
};

static bool prove(struct algebra *al, poly_id p, int depth);

/* 1 if p >= 0 throughout, -1 if p <= 0, else 0. */
static int weak_sign(struct algebra *al, poly_id p, int depth) {
    struct range range = poly_range(al, p);
    if (range_at_least(range, 0) || range_at_most(range, 0))
        return range_at_least(range, 0) ? 1 : -1;
    return prove(al, p, depth) ? 1 : prove(al, poly_neg(&al->polys, p), depth) ? -1 : 0;
}

static bool ceiling_of_quotient(struct algebra *al, atom_id atom, poly_id *ceiling);

/* A bound on a loop atom, preferring a symbolic one: above it for side 1, below it for -1. */
static bool loop_bound(struct algebra *al, atom_id atom, int side, poly_id *bound) {
    struct polys *polys = &al->polys;
    poly_id unit = poly_constant(polys, int_small(-side));
    for (uint32_t at = atom_state(al, atom).facts; at; at = al->facts.items[at].next) {
        poly_id cofactor, rest;
        if (!al->facts.items[at].leads || al->facts.items[at].is_equation)
            continue;
        poly_split(polys, al->facts.items[at].poly, atom, &cofactor, &rest);
        *bound = poly_scale(polys, rest, int_small(side));
        if (cofactor == unit)
            return true;
    }
    if (side > 0 && ceiling_of_quotient(al, atom, bound))
        return true;
    struct range range = atom_range(al, atom);
    *bound = poly_constant(polys, side > 0 ? range.hi : range.lo);
    return side > 0 ? range.has_hi : range.has_lo;
}

/* The most that p can be over the loops, in terms of sizes alone. */
static bool most_over_loops(struct algebra *al, poly_id *p) {
    atom_id atoms[MAX_ATOMS];
    for (int round = 0; round < MAX_DEPTH; round++) {
        if (!ranked_atoms(al, *p, atoms) || !al->atoms.items[atoms[0]].local)
            return true;
        poly_id cofactor, rest, bound;
        poly_split(&al->polys, *p, atoms[0], &cofactor, &rest);
        int side = prove_nonnegative(al, cofactor)                         ? 1
                   : prove_nonnegative(al, poly_neg(&al->polys, cofactor)) ? -1
                                                                           : 0;
        if (!side || !loop_bound(al, atoms[0], side, &bound))
            return false;
        *p = poly_add(&al->polys, rest, multiply(al, cofactor, bound));
    }
    return false;
}

/* bound-loop-quotient: p <= u gives p // q <= u // q, for q > 0. So i < a * b gives i // b < a,
 * which is sharper than b * (i // b) <= i. */
static bool ceiling_of_quotient(struct algebra *al, atom_id atom, poly_id *ceiling) {
    if (atom_kind(al, atom) != ATOM_QUOTIENT || !al->atoms.items[atom].local)
        return false;
    if (al->atoms.items[atom].ceiling.epoch != al->epoch) {
        al->atoms.items[atom].ceiling = (struct cached){al->epoch, (uint32_t)NO_CEILING};
        poly_id most = atom_key(al, atom).arg[0], q = atom_key(al, atom).arg[1];
        if (prove_sign(al, q) > 0 && most_over_loops(al, &most)) {
            poly_id found = fire(al, RULE_BOUND_LOOP_QUOTIENT, divide(al, most, q));
            al->atoms.items[atom].ceiling.value = found;
        }
    }
    *ceiling = al->atoms.items[atom].ceiling.value;
    return *ceiling != (poly_id)NO_CEILING;
}

uint32_t defining_facts(struct algebra *al, atom_id atom, poly_id facts[MAX_DEFINING_FACTS]) {
    struct polys *polys = &al->polys;
    struct node key = atom_key(al, atom);
    poly_id x = al->atoms.items[atom].poly, ceiling;
    uint32_t count = 0;
    enum atom_kind kind = atom_kind(al, atom);
    if (kind == ATOM_POSITIVE) {
        facts[count++] = poly_sub(polys, x, key.arg[0]);
    } else if (kind == ATOM_OPAQUE && key.arg[2] == L_BIT_AND) {
        /* Clearing bits lowers a number, unless the sign bit is among them. */
        for (int i = 0; i < 2; i++)
            if (prove_nonnegative(al, key.arg[i]) || prove_sign(al, key.arg[1 - i]) < 0)
                facts[count++] = poly_sub(polys, key.arg[i], x);
    } else if (kind == ATOM_OPAQUE && key.arg[2] == L_RATIO && al->thorough) {
        count = rounding_facts(al, atom, facts);
    } else if (kind == ATOM_QUOTIENT && prove_sign(al, key.arg[1]) > 0) {
        count = root_facts(al, atom, facts);
        if (ceiling_of_quotient(al, atom, &ceiling))
            facts[count++] = poly_sub(polys, ceiling, x);
        poly_id remainder = poly_sub(polys, key.arg[0], multiply(al, key.arg[1], x));
        facts[count++] = remainder;
        facts[count++] = poly_add(polys, key.arg[1], poly_complement(polys, remainder));
    }
    return count;
}

/* The goal, seen from one atom: poly = cofactor * atom + rest. */
struct goal {
    poly_id poly, cofactor, rest;
    atom_id atom;
    int sign; /* the cofactor's weak sign */
    int depth;
};

/* bound-by-fact: from fact >= 0 and m >= 0, p - m * fact >= 0 gives p >= 0. Where no m cancels the
 * atom, p is first scaled by k > 0: for integers, k * (p + 1) - 1 >= 0 is p >= 0. */
static bool prove_with_fact(struct algebra *al, const struct goal *goal, poly_id fact) {
    struct polys *polys = &al->polys;
    poly_id slope, rest, m, p = goal->poly;
    poly_split(polys, fact, goal->atom, &slope, &rest);
    if (!slope || al->steps <= 0)
        return false;
    if (poly_divide_exactly(polys, goal->cofactor, slope, &m)) {
        if (!prove(al, m, goal->depth))
            return false;
    } else {
        poly_id k = poly_scale(polys, slope, int_small(goal->sign));
        if (!goal->sign || !prove(al, poly_offset(polys, k, -1), goal->depth))
            return false;
        m = poly_scale(polys, goal->cofactor, int_small(goal->sign));
        p = poly_offset(polys, multiply(al, k, poly_offset(polys, p, 1)), -1);
    }
    if (!prove(al, poly_sub(polys, p, multiply(al, m, fact)), goal->depth))
        return false;
    use_end(al, use_begin(al), (struct statement){SAYS_NONNEGATIVE, .a = fact});
    return fire(al, RULE_BOUND_BY_FACT, true);
}

static bool prove_at(struct algebra *al, const struct goal *goal, poly_id value) {
    return prove(al, poly_add(&al->polys, goal->rest, multiply(al, goal->cofactor, value)),
                 goal->depth);
}

static bool prove_at_ends(struct algebra *al, const struct goal *goal) {
    struct range range = atom_range(al, goal->atom);
    if ((goal->sign >= 0 && !range.has_lo) || (goal->sign <= 0 && !range.has_hi))
        return false;
    return (goal->sign < 0 || prove_at(al, goal, poly_constant(&al->polys, range.lo))) &&
           (goal->sign > 0 || prove_at(al, goal, poly_constant(&al->polys, range.hi)));
}

static bool prove_by_eliminating(struct algebra *al, const struct goal *goal) {
    uint32_t use = use_begin(al);
    for (uint32_t at = atom_state(al, goal->atom).facts; at; at = al->facts.items[at].next) {
        struct fact fact = al->facts.items[at];
        if (!fact.is_equation && (fact.leads || al->thorough) &&
            prove_with_fact(al, goal, refresh(al, fact.poly)))
            return true;
        use_drop(al, use);
    }
    if (prove_at_ends(al, goal))
        return true;
    poly_id facts[MAX_DEFINING_FACTS];
    uint32_t count = defining_facts(al, goal->atom, facts);
    for (uint32_t i = 0; i < count; i++)
        if (prove_with_fact(al, goal, facts[i]))
            return true;
    /* max(a, 0) is one of the two. */
    return atom_kind(al, goal->atom) == ATOM_POSITIVE && prove_at(al, goal, POLY_ZERO) &&
           prove_at(al, goal, atom_key(al, goal->atom).arg[0]);
}

static bool is_stated(struct algebra *al, poly_id p, atom_id leading) {
    for (uint32_t at = atom_state(al, leading).facts; at; at = al->facts.items[at].next)
        if (al->facts.items[at].poly == p)
            return true;
    return false;
}

static bool search(struct algebra *al, poly_id p, int depth) {
    atom_id atoms[MAX_ATOMS];
    uint32_t count = ranked_atoms(al, p, atoms);
    if (count && is_stated(al, p, atoms[0]))
        return true;
    for (uint32_t i = 0; i < count && al->steps > 0; i++) {
        struct goal goal = {.poly = p, .atom = atoms[i], .depth = depth + 1};
        poly_split(&al->polys, p, goal.atom, &goal.cofactor, &goal.rest);
        goal.sign = weak_sign(al, goal.cofactor, goal.depth);
        if (prove_by_eliminating(al, &goal))
            return true;
        if (goal.sign && !(al->thorough && depth < 2))
            break;
    }
    return false;
}

static bool prove(struct algebra *al, poly_id p, int depth) {
    if (poly_is_constant(&al->polys, p))
        return int_sign(poly_constant_term(&al->polys, p)) >= 0;
    struct statement conclusion = {SAYS_NONNEGATIVE, .a = p};
    if (poly_notes(al, p)->proved.epoch == al->epoch) {
        if (al->audit && poly_notes(al, p)->proved.value)
            audit_state(al, conclusion);
        return poly_notes(al, p)->proved.value;
    }
    uint32_t use = use_begin(al);
    poly_id tight = poly_tighten(&al->polys, p);
    struct range range = poly_range(al, tight);
    bool proved = range_at_least(range, 0);
    if (!proved && !range_at_most(range, -1)) {
        if (depth >= MAX_DEPTH || --al->steps < 0 || !algebra_spend(al))
            return false;
        poly_notes(al, p)->proved = (struct cached){al->epoch, false}; /* ends any cycle */
        proved = search(al, tight, depth);
    }
    if (proved)
        use_end(al, use, conclusion);
    else
        use_drop(al, use);
    /* A side goal that ran out of steps may still be proved on its own. */
    bool settled = proved || al->steps > 0 || (depth == 0 && al->work > 0);
    poly_notes(al, p)->proved = (struct cached){settled ? al->epoch : 0, proved};
    return proved;
}

bool prove_nonnegative(struct algebra *al, poly_id p) {
    if (al->nesting >= MAX_NESTING)
        return range_at_least(poly_range(al, p), 0);
    int outer_steps = al->steps;
    al->steps = al->thorough ? THOROUGH_STEPS : QUICK_STEPS;
    al->nesting++;
    bool proved = prove(al, p, 0);
    al->nesting--;
    al->steps = outer_steps;
    return proved;
}

int prove_sign(struct algebra *al, poly_id p) {
    if (poly_is_constant(&al->polys, p))
        return int_sign(poly_constant_term(&al->polys, p));
    return prove_nonnegative(al, poly_offset(&al->polys, p, -1))   ? 1
           : prove_nonnegative(al, poly_complement(&al->polys, p)) ? -1
                                                                   : 0;
}
