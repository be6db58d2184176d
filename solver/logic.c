#include "solver/logic.h"

#include "solver/float_code.h"

int logic_arity(uint32_t op) {
    return op <= L_VARIABLE ? 0 : op == L_NOT ? 1 : op == L_IF ? 3 : 2;
}

static logic_id add_node(struct logic *logic, enum logic_op op, logic_id a, logic_id b,
                         logic_id c) {
    return intern_node(logic->arena, &logic->nodes, (struct node){op, {a, b, c}});
}

void logic_init(struct logic *logic, struct arena *arena) {
    *logic = (struct logic){.arena = arena};
    integer_store_init(&logic->integers, arena);
    logic_constant(logic, int_small(LOGIC_FALSE));
    logic_constant(logic, int_small(LOGIC_TRUE));
    logic->codes = float_codes_make(&logic->integers);
}

void logic_destroy(struct logic *logic) {
    integer_store_destroy(&logic->integers);
}

logic_id logic_constant(struct logic *logic, integer value) {
    value = int_intern(logic->arena, &logic->big_integers, value);
    uint32_t index = intern(logic->arena, &logic->constant_keys, &value, sizeof value);
    *VEC_AT(logic->arena, logic->constants, index) = value;
    return add_node(logic, L_CONSTANT, index, 0, 0);
}

logic_id logic_variable(struct logic *logic, uint32_t input, bool is_float) {
    return add_node(logic, L_VARIABLE, input, is_float, 0);
}

bool logic_fold(struct integer_store *store, const struct float_codes *codes, enum logic_op op,
                integer a, integer b, integer *result) {
    switch (op) {
    case L_LE:
    case L_EQ:
        *result = int_small(op == L_LE ? int_compare(a, b) <= 0 : int_compare(a, b) == 0);
        return true;
    case L_ADD:
    case L_SUB:
        *result = op == L_ADD ? int_add(store, a, b) : int_sub(store, a, b);
        return true;
    case L_MUL:
        if (int_bit_length(a) + int_bit_length(b) > INTEGER_MAX_BITS)
            return false;
        *result = int_mul(store, a, b);
        return true;
    case L_DIV:
        *result = int_is(b, 0) ? b : int_floordiv(store, a, b);
        return true;
    case L_MOD:
        *result = int_is(b, 0) ? a : int_mod(store, a, b);
        return true;
    case L_MIN:
    case L_MAX:
        *result = (int_compare(a, b) <= 0) == (op == L_MIN) ? a : b;
        return true;
    case L_BIT_AND:
        *result = int_and(store, a, b);
        return true;
    case L_BIT_LENGTH:
        *result = int_small((int64_t)int_bit_length(a));
        return true;
    case L_POW:
        return int_pow(store, a, int_sign(b) < 0 ? int_small(0) : b, result);
    default:
        return op >= L_RATIO && float_code_apply(store, codes, op, a, b, result);
    }
}

static bool are_opposite(const struct logic *logic, logic_id a, logic_id b) {
    struct node later = logic_node(logic, a > b ? a : b);
    return later.op == L_NOT && later.arg[0] == (a > b ? b : a);
}

static logic_id connect(struct logic *logic, enum logic_op op, logic_id a, logic_id b) {
    logic_id decisive = op == L_OR, neutral = op == L_AND;
    if (a == decisive || b == decisive || are_opposite(logic, a, b))
        return decisive;
    return a == neutral || a == b ? b : b == neutral ? a : add_node(logic, op, a, b, 0);
}

static logic_id equate(struct logic *logic, logic_id a, logic_id b) {
    logic_id low = a < b ? a : b, high = a < b ? b : a;
    if (low <= LOGIC_TRUE && logic_is_condition(logic, high))
        return low == LOGIC_TRUE ? high : logic_not(logic, high);
    return a == b ? LOGIC_TRUE : add_node(logic, L_EQ, low, high, 0);
}

logic_id logic_make(struct logic *logic, enum logic_op op, logic_id a, logic_id b) {
    if (op == L_AND || op == L_OR)
        return connect(logic, op, a, b);
    if ((b == 0 && (op == L_ADD || op == L_SUB)) || (b == 1 && (op == L_MUL || op == L_DIV)))
        return a;
    if ((a == 0 && op == L_ADD) || (a == 1 && op == L_MUL))
        return b;
    integer folded;
    if (logic_is_constant(logic, a) && logic_is_constant(logic, b) &&
        logic_fold(&logic->integers, &logic->codes, op, logic_value(logic, a),
                   logic_value(logic, b), &folded))
        return logic_constant(logic, folded);
    if (op == L_BIT_AND && logic_is_condition(logic, a) && logic_is_condition(logic, b))
        return connect(logic, L_AND, a, b);
    if (op == L_EQ)
        return equate(logic, a, b);
    bool swap = a > b && (op == L_BIT_AND || op == L_FLOAT_ADD || op == L_FLOAT_MUL);
    return add_node(logic, op, swap ? b : a, swap ? a : b, 0);
}

logic_id logic_not(struct logic *logic, logic_id condition) {
    if (condition <= LOGIC_TRUE)
        return !condition;
    struct node node = logic_node(logic, condition);
    return node.op == L_NOT ? node.arg[0] : add_node(logic, L_NOT, condition, 0, 0);
}

logic_id logic_if(struct logic *logic, logic_id condition, logic_id then, logic_id otherwise) {
    if (condition <= LOGIC_TRUE || then == otherwise)
        return condition == LOGIC_FALSE ? otherwise : then;
    if (!logic_is_condition(logic, then) || !logic_is_condition(logic, otherwise))
        return add_node(logic, L_IF, condition, then, otherwise);
    if (then == condition || then == LOGIC_TRUE)
        return logic_or(logic, condition, otherwise);
    if (otherwise == condition)
        return logic_and(logic, condition, then);
    if (otherwise == LOGIC_TRUE)
        return logic_implies(logic, condition, then);
    logic_id taken = logic_and(logic, condition, then);
    return logic_or(logic, taken, logic_and(logic, logic_not(logic, condition), otherwise));
}

logic_id logic_all(struct logic *logic, const logic_id *conditions, size_t count) {
    if (count <= 1)
        return count ? conditions[0] : LOGIC_TRUE;
    logic_id first = logic_all(logic, conditions, count / 2);
    return logic_and(logic, first, logic_all(logic, conditions + count / 2, count - count / 2));
}

/* The bits from `low` up to `high` of a are a % 2**high - a % 2**low. */
bool logic_expand_mask(struct logic *logic, logic_id a, integer mask, logic_id *result) {
    enum { MAX_EDGES = 64 };
    struct integer_store *store = &logic->integers;
    logic_id sum = 0;
    for (int edges = 0; edges < MAX_EDGES; edges++) {
        bool inside_run = edges % 2;
        if (int_is(mask, 0)) {
            *result = inside_run ? logic_make(logic, L_ADD, sum, a) : sum;
            return true;
        }
        integer edge = int_power_of_two(store, int_trailing_zeros(mask));
        logic_id below = logic_make(logic, L_MOD, a, logic_constant(logic, edge));
        sum = logic_make(logic, inside_run ? L_ADD : L_SUB, sum, below);
        mask = int_sub(store, int_neg(store, mask), edge); /* flips every bit from the edge up */
    }
    return false;
}

void logic_conjuncts(struct logic *logic, logic_id condition, struct id_set *seen, id_list *parts) {
    if (condition == LOGIC_TRUE || !id_set_add(logic->arena, seen, condition))
        return;
    struct node node = logic_node(logic, condition);
    struct node negated = node.op == L_NOT ? logic_node(logic, node.arg[0]) : (struct node){0};
    if (node.op != L_AND && negated.op != L_OR) {
        VEC_PUSH(logic->arena, *parts, condition);
        return;
    }
    for (int i = 0; i < 2; i++)
        logic_conjuncts(logic, node.op == L_AND ? node.arg[i] : logic_not(logic, negated.arg[i]),
                        seen, parts);
}

logic_id logic_product(struct logic *logic, logic_id base, int64_t exponent) {
    logic_id product = 1;
    for (int64_t i = 0; i < exponent; i++)
        product = logic_make(logic, L_MUL, product, base);
    return product;
}
