/* The solver's own language: total functions of unbounded integers, hash-consed.
 *
 * Python's laziness, exceptions and types are compiled into it by meaning.h, so the algebra and Z3
 * reason about one and the same thing. A condition is an integer that is 0 or 1. A float is its
 * code, see float_code.h. */
#ifndef TV_SOLVER_LOGIC_H
#define TV_SOLVER_LOGIC_H

#include "base/integer.h"
#include "base/walk.h"

typedef uint32_t logic_id;

enum { LOGIC_FALSE = 0, LOGIC_TRUE = 1 }; /* also the numbers 0 and 1 */

enum logic_op {
    L_CONSTANT,
    L_VARIABLE, /* arg 0 indexes the inputs; arg 1 tells whether it is a float's code */
    L_NOT,
    L_AND,
    L_OR,
    L_LE,
    L_EQ,
    L_IF,
    L_ADD,
    L_SUB,
    L_MUL,
    L_DIV, /* floors; x // 0 is 0 */
    L_MOD, /* x - y * (x // y) */
    L_MIN,
    L_MAX,
    L_BIT_AND,
    L_POW,        /* a negative exponent counts as 0 */
    L_BIT_LENGTH, /* of the magnitude; arg 1 is 0 */
    L_PAIR,       /* some injective function */
    L_CALL,       /* some function: all that is known of it is that it is one */
    /* These give a float's code; where Python raises, that of 0.0. */
    L_RATIO, /* the float nearest to the quotient of two integers */
    L_FLOAT_ADD,
    L_FLOAT_MUL,
    L_FLOAT_DIV,
    L_FLOAT_FLOORDIV,
    L_FLOAT_MOD,
    L_FLOAT_NEGATE, /* arg 1 is 0 */
    L_FLOAT_SQRT,   /* arg 1 is 0 */
    L_FLOAT_POW,
    L_FLOAT_ROUND, /* arg 1 is the digits, an integer */
    L_FLOAT_LIBM,  /* arg 1 is the function's index, a constant */
    /* 1 where the last three raise, else 0. */
    L_POW_RAISES,
    L_ROUND_RAISES,
    L_LIBM_RAISES,
};

struct float_codes {
    integer one, infinity, nan;
};

struct logic {
    struct arena *arena;
    struct node_table nodes;
    VEC(integer) constants;
    struct interner constant_keys, big_integers;
    struct integer_store integers;
    struct float_codes codes;
};

void logic_init(struct logic *logic, struct arena *arena);
void logic_destroy(struct logic *logic);

static inline struct node logic_node(const struct logic *logic, logic_id id) {
    return logic->nodes.nodes.items[id];
}
static inline bool logic_is_constant(const struct logic *logic, logic_id id) {
    return logic_node(logic, id).op == L_CONSTANT;
}
static inline integer logic_value(const struct logic *logic, logic_id constant) {
    return logic->constants.items[logic_node(logic, constant).arg[0]];
}
static inline bool logic_is_condition(const struct logic *logic, logic_id id) {
    return id <= LOGIC_TRUE ||
           (logic_node(logic, id).op >= L_NOT && logic_node(logic, id).op <= L_EQ);
}
int logic_arity(uint32_t op);

logic_id logic_constant(struct logic *logic, integer value);
logic_id logic_variable(struct logic *logic, uint32_t input, bool is_float);
/* Any operation of two operands. Constants are folded. */
logic_id logic_make(struct logic *logic, enum logic_op op, logic_id a, logic_id b);
logic_id logic_not(struct logic *logic, logic_id condition);
logic_id logic_if(struct logic *logic, logic_id condition, logic_id then, logic_id otherwise);

static inline logic_id logic_and(struct logic *logic, logic_id a, logic_id b) {
    return logic_make(logic, L_AND, a, b);
}
static inline logic_id logic_or(struct logic *logic, logic_id a, logic_id b) {
    return logic_make(logic, L_OR, a, b);
}
static inline logic_id logic_implies(struct logic *logic, logic_id a, logic_id b) {
    return logic_or(logic, logic_not(logic, a), b);
}
/* base * base * ..., written out. */
logic_id logic_product(struct logic *logic, logic_id base, int64_t exponent);
/* Balanced, so that it stays shallow. */
logic_id logic_all(struct logic *logic, const logic_id *conditions, size_t count);

/* An operation on known integers; false if its result is not known, or too large. */
bool logic_fold(struct integer_store *store, const struct float_codes *codes, enum logic_op op,
                integer a, integer b, integer *result);
/* a & mask through remainders alone, if the mask has few runs of ones. */
bool logic_expand_mask(struct logic *logic, logic_id a, integer mask, logic_id *result);
/* Appends the parts that must all hold for `condition` to hold, leaving out those in `seen`. */
void logic_conjuncts(struct logic *logic, logic_id condition, struct id_set *seen, id_list *parts);

#endif
