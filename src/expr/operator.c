#include "expr/operator.h"

#include <string.h>

const struct operator_info operators[OP_COUNT] = {
#define X(name, spelling, arity, notation, precedence)                                             \
    {spelling, arity, NOTATION_##notation, PREC_##precedence},
    OPERATORS(X)
#undef X
};

int operator_arity(uint32_t op) {
    return operators[op].arity;
}

enum op operator_find(const char *spelling, enum notation notation, int arity) {
    for (int op = 0; op < OP_COUNT; op++) {
        const struct operator_info *info = &operators[op];
        if (info->notation == notation && (arity < 0 || info->arity == arity) &&
            info->spelling[0] == spelling[0] && strcmp(info->spelling, spelling) == 0)
            return (enum op)op;
    }
    return OP_NONE;
}
