#include "recompiles/cover/space.h"

#include <math.h>
#include <string.h>

enum { F_CONSTANT, F_HOLDS, F_NOT, F_AND };

/* How many points are tried: before the solver, in its place, and after it has given up. */
static const double GLANCE = 256, SMALL_BOX = 65536, LAST_RESORT = 1e9, HOPELESS_BOX_SAMPLE = 1e6;

static formula_id make(struct space *s, uint32_t op, uint32_t a, uint32_t b) {
    return intern_node(s->analysis->arena, &s->formulas, (struct node){op, {a, b}});
}

void space_init(struct space *s, struct analysis *analysis, struct term_table *terms,
                uint32_t input_count, axis_list axes) {
    *s = (struct space){analysis, terms, axes,
                        .values =
                            arena_alloc(analysis->arena, (input_count + 1) * sizeof *s->values)};
    make(s, F_CONSTANT, FORMULA_FALSE, 0);
    make(s, F_CONSTANT, FORMULA_TRUE, 0);
}

void space_destroy(struct space *s) {
    if (s->solver)
        solver_destroy(s->solver);
}

formula_id formula_holds(struct space *s, term_id condition) {
    if (!analysis_inputs(s->analysis, s->terms, condition)->count) {
        analysis_focus(s->analysis, s->terms, s->values);
        struct outcome outcome = evaluate(&s->analysis->evaluator, condition);
        if (outcome_is_true(outcome) || outcome_is_false(outcome))
            return outcome_is_true(outcome) ? FORMULA_TRUE : FORMULA_FALSE;
    }
    return make(s, F_HOLDS, condition, 0);
}

formula_id formula_not(struct space *s, formula_id formula) {
    struct node node = s->formulas.nodes.items[formula];
    return node.op == F_CONSTANT ? !formula
           : node.op == F_NOT    ? node.arg[0]
                                 : make(s, F_NOT, formula, 0);
}

formula_id formula_and(struct space *s, formula_id a, formula_id b) {
    if (a == FORMULA_FALSE || b == FORMULA_FALSE)
        return FORMULA_FALSE;
    return a == FORMULA_TRUE ? b : b == FORMULA_TRUE || a == b ? a : make(s, F_AND, a, b);
}

formula_id formula_or(struct space *s, formula_id a, formula_id b) {
    formula_id not_a = formula_not(s, a), not_b = formula_not(s, b);
    return formula_not(s, formula_and(s, not_a, not_b));
}

term_id space_axis_term(const struct space *s, uint32_t axis) {
    return term_input(s->terms, s->axes.items[axis].input, VALUE_INT);
}

formula_id formula_compare(struct space *s, term_id term, enum op op, int64_t number) {
    return formula_holds(s, term_make(s->terms, op, term, term_integer(s->terms, number), 0));
}

formula_id formula_remainder(struct space *s, uint32_t axis, int64_t modulus, int64_t remainder) {
    if (modulus == 1)
        return FORMULA_TRUE;
    term_id divisor = term_integer(s->terms, modulus);
    return formula_compare(s, term_make(s->terms, OP_MOD, space_axis_term(s, axis), divisor, 0),
                           OP_EQ, (remainder % modulus + modulus) % modulus);
}

int64_t *space_new_point(const struct space *s) {
    return arena_alloc(s->analysis->arena, (s->axes.count + 1) * sizeof(int64_t));
}

struct span *space_whole_box(const struct space *s) {
    struct span *box = arena_alloc(s->analysis->arena, (s->axes.count + 1) * sizeof *box);
    for (uint32_t i = 0; i < s->axes.count; i++)
        box[i] = s->axes.items[i].span;
    return box;
}

void space_move_to(struct space *s, const int64_t *point) {
    for (uint32_t i = 0; i < s->axes.count; i++)
        s->values[s->axes.items[i].input] = value_int(int_small(point[i]));
    analysis_focus(s->analysis, s->terms, s->values);
}

enum truth space_evaluate(struct space *s, formula_id formula) {
    struct node node = s->formulas.nodes.items[formula];
    if (node.op == F_CONSTANT)
        return formula ? TRUTH_TRUE : TRUTH_FALSE;
    if (node.op == F_HOLDS) {
        struct outcome outcome = evaluate(&s->analysis->evaluator, node.arg[0]);
        return outcome_is_true(outcome)    ? TRUTH_TRUE
               : outcome_is_false(outcome) ? TRUTH_FALSE
                                           : TRUTH_UNKNOWN;
    }
    enum truth first = space_evaluate(s, node.arg[0]);
    if (node.op == F_NOT)
        return (enum truth)(TRUTH_TRUE - first);
    enum truth second = first == TRUTH_FALSE ? first : space_evaluate(s, node.arg[1]);
    return first < second ? first : second;
}

/* The least value of the input from `from` on at which the condition may have this truth. */
static int64_t next_for_condition(const struct space *s, term_id condition, uint32_t input,
                                  int64_t from, bool truth) {
    struct node node = term_node(s->terms, condition);
    if (operators[node.op].precedence != PREC_COMPARE)
        return from;
    bool is_first = term_node(s->terms, node.arg[0]).op == OP_INPUT;
    struct node variable = term_node(s->terms, node.arg[!is_first]);
    if (variable.op != OP_INPUT || variable.arg[0] != input ||
        term_node(s->terms, node.arg[is_first]).op != OP_CONSTANT)
        return from;
    struct value bound = term_value(s->terms, node.arg[is_first]);
    if (bound.kind != VALUE_INT || !int_is_small(bound.num))
        return from;
    bool if_less = node.op == OP_NE || node.op == OP_LT || node.op == OP_LE;
    bool if_equal = node.op == OP_EQ || node.op == OP_LE || node.op == OP_GE;
    bool if_greater = node.op == OP_NE || node.op == OP_GT || node.op == OP_GE;
    int64_t number = int_small_value(bound.num);
    if (from < number && (is_first ? if_less : if_greater) == truth)
        return from;
    if (from <= number && if_equal == truth)
        return number;
    return (is_first ? if_greater : if_less) != truth ? INT64_MAX
           : from > number                            ? from
                                                      : number + 1;
}

static int64_t next_for_formula(const struct space *s, formula_id formula, uint32_t input,
                                int64_t from, bool truth) {
    struct node node = s->formulas.nodes.items[formula];
    if (node.op == F_CONSTANT)
        return (formula == FORMULA_TRUE) == truth ? from : INT64_MAX;
    if (node.op == F_HOLDS)
        return next_for_condition(s, node.arg[0], input, from, truth);
    int64_t first = next_for_formula(s, node.arg[0], input, from, truth == (node.op == F_AND));
    if (node.op == F_NOT || first == (truth ? INT64_MAX : from))
        return first;
    int64_t second = next_for_formula(s, node.arg[1], input, truth ? first : from, truth);
    return truth || second < first ? second : first;
}

int64_t space_leap(struct space *s, struct leaps *leaps, int64_t from) {
    if (leaps->wait && leaps->wait--)
        return from;
    int64_t next =
        next_for_formula(s, leaps->formula, s->axes.items[leaps->axis].input, from, true);
    leaps->wait = leaps->pause = next > from ? 0 : 2 * leaps->pause + 1;
    return next;
}

static double volume(const struct space *s, const struct span *box) {
    double points = 1;
    for (uint32_t i = 0; i < s->axes.count; i++)
        points *= fmax((double)(box[i].high - box[i].low + 1), 0);
    return points;
}

static bool advance(const struct space *s, const struct span *box, int64_t *point) {
    for (uint32_t i = s->axes.count; i-- > 0;) {
        if (point[i]++ < box[i].high)
            return true;
        point[i] = box[i].low;
    }
    return false;
}

static enum answer scan(struct space *s, formula_id formula, const struct span *box, double most,
                        int64_t *point) {
    enum { CLOCK_INTERVAL = 512 };
    struct leaps leaps = {.formula = formula};
    for (uint32_t i = 0; i < s->axes.count; i++) {
        point[i] = box[i].low;
        leaps.axis = box[i].low < box[i].high ? i : leaps.axis;
    }
    bool doubt = false;
    for (uint64_t tried = 1; (double)tried <= most; tried++) {
        if (s->axes.count) {
            int64_t next = space_leap(s, &leaps, point[leaps.axis]);
            point[leaps.axis] = next < box[leaps.axis].high ? next : box[leaps.axis].high;
        }
        space_move_to(s, point);
        enum truth truth = space_evaluate(s, formula);
        if (truth == TRUTH_TRUE)
            return ANSWER_FOUND;
        s->has_given_up |= truth == TRUTH_UNKNOWN;
        doubt |= truth == TRUTH_UNKNOWN;
        if (!advance(s, box, point))
            return doubt ? ANSWER_UNKNOWN : ANSWER_NONE;
        if (tried % CLOCK_INTERVAL == 0 && !analysis_has_time(s->analysis))
            break;
    }
    return ANSWER_UNKNOWN;
}

static logic_id box_logic(struct space *s, const struct span *box) {
    struct logic *logic = &s->solver->logic;
    logic_id all = LOGIC_TRUE;
    for (uint32_t i = 0; i < s->axes.count; i++) {
        logic_id variable = logic_variable(logic, s->axes.items[i].input, false);
        logic_id low = logic_constant(logic, int_small(box[i].low));
        logic_id high = logic_constant(logic, int_small(box[i].high));
        all = logic_and(logic, all, logic_make(logic, L_LE, low, variable));
        all = logic_and(logic, all, logic_make(logic, L_LE, variable, high));
    }
    return all;
}

static logic_id formula_logic(struct space *s, formula_id formula) {
    struct logic *logic = &s->solver->logic;
    struct node node = s->formulas.nodes.items[formula];
    if (node.op == F_CONSTANT)
        return formula ? LOGIC_TRUE : LOGIC_FALSE;
    if (*VEC_AT(s->analysis->arena, s->logic, formula))
        return s->logic.items[formula] - 1;
    logic_id result;
    if (node.op == F_HOLDS) {
        /* Guards on strides are products, which algebra settles and Z3 may not. */
        result = meaning_holds(&s->solver->meanings, node.arg[0]);
        if (solver_prove(s->solver, LOGIC_TRUE, result))
            result = LOGIC_TRUE;
    } else {
        result = formula_logic(s, node.arg[0]);
        result = node.op == F_NOT ? logic_not(logic, result)
                                  : logic_and(logic, result, formula_logic(s, node.arg[1]));
    }
    s->logic.items[formula] = result + 1;
    return result;
}

static bool replay_model(struct space *s, formula_id formula, const struct span *box,
                         int64_t *point) {
    for (uint32_t i = 0; i < s->axes.count; i++) {
        point[i] = box[i].low;
        for (uint32_t j = 0; j < s->solver->model.count; j++) {
            struct binding binding = s->solver->model.items[j];
            if (binding.input == s->axes.items[i].input && int_is_small(binding.value))
                point[i] = int_small_value(binding.value);
        }
        if (point[i] < box[i].low || point[i] > box[i].high)
            return false;
    }
    space_move_to(s, point);
    return space_evaluate(s, formula) == TRUTH_TRUE;
}

static enum answer solve(struct space *s, formula_id formula, const struct span *box,
                         int64_t *point) {
    if (!s->solver) {
        s->solver = arena_alloc(s->analysis->arena, sizeof *s->solver);
        solver_init(s->solver, s->analysis->arena->escape, s->terms);
        solver_assume(s->solver, box_logic(s, space_whole_box(s)));
    }
    logic_id within = box_logic(s, box), holds = formula_logic(s, formula);
    if (solver_prove(s->solver, within, logic_not(&s->solver->logic, holds)))
        return ANSWER_NONE;
    enum answer answer =
        analysis_search(s->analysis, s->solver, logic_and(&s->solver->logic, within, holds));
    return answer == ANSWER_FOUND && !replay_model(s, formula, box, point) ? ANSWER_UNKNOWN
                                                                           : answer;
}

/* `is_first` tells whether no earlier point can be one too. */
static enum answer find_any(struct space *s, formula_id formula, const struct span *box,
                            int64_t *point, bool *is_first) {
    double points = volume(s, box);
    if (formula == FORMULA_FALSE || points < 1)
        return ANSWER_NONE;
    *is_first = true;
    enum answer answer = scan(s, formula, box, points <= SMALL_BOX ? points : GLANCE, point);
    if (answer != ANSWER_UNKNOWN)
        return answer;
    answer = solve(s, formula, box, point);
    *is_first = answer == ANSWER_UNKNOWN;
    s->has_given_up |= answer == ANSWER_UNKNOWN || !analysis_has_time(s->analysis);
    if (answer != ANSWER_UNKNOWN || points <= SMALL_BOX)
        return answer;
    return scan(s, formula, box, points <= LAST_RESORT ? points : HOPELESS_BOX_SAMPLE, point);
}

enum answer space_find_first(struct space *s, formula_id formula, const struct span *box,
                             int64_t *point) {
    bool is_first = false;
    enum answer answer = find_any(s, formula, box, point, &is_first);
    if (answer != ANSWER_FOUND || is_first)
        return answer;
    struct span *part = arena_copy(s->analysis->arena, box, s->axes.count * sizeof *box);
    int64_t *earlier = space_new_point(s);
    for (uint32_t i = 0; i < s->axes.count; i++) {
        while (part[i].low < point[i] && analysis_has_time(s->analysis)) {
            part[i].high = part[i].low + (point[i] - 1 - part[i].low) / 2;
            if (find_any(s, formula, part, earlier, &is_first) != ANSWER_FOUND) {
                part[i].low = part[i].high + 1;
                continue;
            }
            memcpy(point, earlier, s->axes.count * sizeof *point);
            if (is_first)
                return ANSWER_FOUND;
        }
        part[i] = (struct span){point[i], point[i]};
    }
    return ANSWER_FOUND;
}
