/* split-cases: a goal that the bounds leave open may close on each side of a condition. */
#include "solver/algebra/algebra.h"

enum { MAX_DEPTH = 14, SMALL_RANGE = 8 };

/* Either a condition, or else poly >= 0. */
struct split {
    logic_id condition;
    poly_id poly;
};

struct survey {
    id_list atoms;
    logic_id open_choice; /* one side of an `or` that has no side known to be true */
};

static void survey_condition(struct algebra *al, struct survey *survey, logic_id condition,
                             bool truth) {
    struct node node = logic_node(al->logic, condition);
    if (!algebra_spend(al) || node.op == L_CONSTANT)
        return;
    if (node.op == L_NOT) {
        survey_condition(al, survey, node.arg[0], !truth);
    } else if (node.op == (truth ? L_AND : L_OR)) {
        survey_condition(al, survey, node.arg[0], truth);
        survey_condition(al, survey, node.arg[1], truth);
    } else if (node.op == L_AND || node.op == L_OR) {
        poly_id first = normalize(al, node.arg[0]), second = normalize(al, node.arg[1]);
        if (first == truth || second == !truth)
            survey_condition(al, survey, node.arg[0], truth);
        else if (second == truth || first == !truth)
            survey_condition(al, survey, node.arg[1], truth);
        else if (!survey->open_choice)
            survey->open_choice = node.arg[0];
    } else {
        poly_id left = normalize(al, node.arg[0]);
        collect_atoms(al, poly_sub(&al->polys, left, normalize(al, node.arg[1])), &survey->atoms);
    }
}

static bool is_open(struct algebra *al, poly_id p) {
    return is_nonnegative(al, p) > POLY_ONE;
}

/* Splits that make an atom simpler on both sides. */
static bool split_on_definition(struct algebra *al, atom_id atom, poly_id *p) {
    struct node key = atom_key(al, atom);
    if (atom_is_truth(al, atom))
        *p = poly_offset(&al->polys, al->atoms.items[atom].poly, -1);
    else if (atom_kind(al, atom) == ATOM_POSITIVE)
        *p = key.arg[0];
    else if (atom_kind(al, atom) == ATOM_QUOTIENT && !prove_sign(al, key.arg[1]))
        *p = poly_offset(&al->polys, key.arg[1], is_open(al, key.arg[1]) ? 0 : -1);
    else if (atom_kind(al, atom) == ATOM_OPAQUE && key.arg[2] == L_FLOAT_NEGATE)
        *p = poly_sub(&al->polys, key.arg[0], poly_constant(&al->polys, al->logic->codes.nan));
    else
        return false;
    return is_open(al, *p);
}

/* Takes the least value off an atom with few values. */
static bool split_on_value(struct algebra *al, atom_id atom, poly_id *p) {
    struct range range = atom_range(al, atom);
    if (!range.has_lo || !range.has_hi ||
        int_compare(int_sub(&al->integers, range.hi, range.lo), int_small(SMALL_RANGE)) >= 0)
        return false;
    *p = poly_sub(&al->polys, poly_constant(&al->polys, range.lo), al->atoms.items[atom].poly);
    return is_open(al, *p);
}

/* Something that is squared in p, or else p itself. */
static poly_id squared_part(struct algebra *al, poly_id p) {
    atom_id atoms[MAX_ATOMS];
    for (uint32_t i = poly_atoms(&al->polys, p, atoms, MAX_ATOMS); i-- > 0;) {
        poly_id cofactor, rest;
        poly_split(&al->polys, p, atoms[i], &cofactor, &rest);
        if (poly_mentions(&al->polys, cofactor, atoms[i]))
            return al->atoms.items[atoms[i]].poly;
    }
    return p;
}

/* Takes the least remainder off a quotient by a small constant. For n * (n + 1) // 2 it is the
 * remainder of n that tells. */
static bool split_on_remainder(struct algebra *al, atom_id atom, poly_id *p) {
    struct polys *polys = &al->polys;
    struct node key = atom_key(al, atom);
    if (atom_kind(al, atom) != ATOM_QUOTIENT || !poly_is_constant(polys, key.arg[1]))
        return false;
    integer divisor = poly_constant_term(polys, key.arg[1]);
    if (int_compare(divisor, int_small(SMALL_RANGE)) > 0)
        return false;
    poly_id dividend = squared_part(al, key.arg[0]);
    poly_id quotient =
        dividend == key.arg[0] ? al->atoms.items[atom].poly : divide(al, dividend, key.arg[1]);
    poly_id shortfall = poly_sub(polys, poly_scale(polys, quotient, divisor), dividend);
    for (int64_t remainder = 0; remainder < int_small_value(divisor); remainder++) {
        poly_id truth = is_nonnegative(al, *p = poly_offset(polys, shortfall, remainder));
        /* A remainder of n that is merely provable has yet to be substituted. */
        if (truth != POLY_ZERO)
            return truth != POLY_ONE || dividend != key.arg[0];
    }
    return false;
}

/* Tells a size of 0 or 1 from the larger ones. */
static bool split_on_unit(struct algebra *al, atom_id atom, poly_id *p) {
    struct range range = atom_range(al, atom);
    if (!range_at_least(range, 0) || range_at_least(range, 2) || al->atoms.items[atom].local)
        return false;
    *p = poly_sub(&al->polys, poly_constant(&al->polys, range.lo), al->atoms.items[atom].poly);
    return is_open(al, *p);
}

static bool choose_split(struct algebra *al, const id_list *conditions, uint32_t first_goal,
                         struct split *split) {
    static bool (*const ways[])(struct algebra *, atom_id, poly_id *) = {
        split_on_definition, split_on_value, split_on_remainder, split_on_unit};
    struct survey survey = {0};
    id_set_clear(&al->seen);
    for (uint32_t i = conditions->count; i-- > first_goal;)
        survey_condition(al, &survey, conditions->items[i], true);
    *split = (struct split){survey.open_choice, POLY_ZERO};
    for (size_t way = 0; way < COUNT_OF(ways) && !split->condition; way++)
        for (uint32_t i = 0; i < survey.atoms.count; i++)
            if (ways[way](al, survey.atoms.items[i], &split->poly))
                return true;
    for (uint32_t i = 0; i < first_goal && !survey.open_choice; i++)
        survey_condition(al, &survey, conditions->items[i], true);
    split->condition = survey.open_choice;
    return split->condition;
}

static bool refute(struct algebra *al, id_list *conditions, uint32_t first_goal, int depth) {
    if (conditions->count > first_goal)
        assume_all(al, conditions->items + first_goal, conditions->count - first_goal);
    assume_all(al, conditions->items, conditions->count);
    struct split split;
    if (al->contradiction || depth >= MAX_DEPTH || al->work <= 0 ||
        !choose_split(al, conditions, first_goal, &split))
        return al->contradiction;
    bool closed = true;
    for (int side = 0; side < 2 && closed; side++) {
        struct scope scope = algebra_enter(al);
        uint32_t count = conditions->count;
        if (split.condition)
            VEC_PUSH(al->logic->arena, *conditions,
                     side ? logic_not(al->logic, split.condition) : split.condition);
        else
            assume_nonnegative(al, side ? poly_complement(&al->polys, split.poly) : split.poly);
        closed = refute(al, conditions, first_goal, depth + 1);
        conditions->count = count;
        algebra_leave(al, scope);
    }
    return closed && fire(al, RULE_SPLIT_CASES, true);
}

bool refute_by_cases(struct algebra *al, id_list *conditions, uint32_t goals) {
    struct scope scope = algebra_enter(al);
    al->thorough = true;
    algebra_changed(al);
    bool refuted = refute(al, conditions, conditions->count - goals, 0);
    algebra_leave(al, scope);
    return refuted;
}
