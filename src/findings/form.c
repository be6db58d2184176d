/* Teams store identities that are made from these numbers, so they may never change. */
#include "findings/form.h"

#include "expr/ieee.h"

#include <sha2.h>
#include <string.h>

enum { ANY_NUMBER = 0 };

static uint64_t digest_of(const char *text) {
    uint8_t digest[SHA256_DIGEST_LENGTH];
    SHA2_CTX hash;
    SHA256Init(&hash);
    SHA256Update(&hash, (const uint8_t *)text, strlen(text));
    SHA256Final(digest, &hash);
    uint64_t number = 0;
    for (size_t i = 0; i < sizeof number; i++)
        number = number << 8 | digest[i];
    return number;
}

static bool is_polynomial(uint32_t op) {
    return op == OP_ADD || op == OP_SUB || op == OP_MUL || op == OP_NEGATE || op == OP_PLUS;
}

static bool is_commutative(uint32_t op) {
    return op == OP_ADD || op == OP_MUL || op == OP_EQ || op == OP_NE || op == OP_AND ||
           op == OP_OR || op == OP_MIN || op == OP_MAX || op == OP_SYM_MIN || op == OP_SYM_MAX;
}

static bool spells_out(const char *line, const char *number) {
    for (const char *at = line; (at = strstr(at, number)); at++)
        if ((at == line || !is_word_byte(at[-1])) && !is_word_byte(at[strlen(number)]))
            return true;
    return false;
}

static uint64_t form_of_constant(struct arena *arena, struct value value, const char *line) {
    struct text text = {.arena = arena};
    value_print(&text, value);
    const char *number = text_string(&text);
    return !line || spells_out(line, number + (*number == '-')) ? digest_of(number) : ANY_NUMBER;
}

/* Sympy orders the operands of a commutative operator by the names of their symbols. */
static uint64_t form_of_operation(struct arena *arena, const struct term_table *terms, term_id term,
                                  const uint64_t *forms, bool is_rough) {
    struct node node = term_node(terms, term);
    unsigned long long parts[3] = {0};
    bool folds = is_rough && is_polynomial(node.op);
    for (int i = 0; i < operator_arity(node.op); i++)
        if (node.arg[i] && !(folds && term_node(terms, node.arg[i]).op == OP_CONSTANT))
            parts[i] = forms[node.arg[i]];
    if (folds)
        return parts[0] | parts[1]; /* a set of the parts, in any order and however often */
    if (is_commutative(node.op)) {
        parts[0] += parts[1];
        parts[1] = 0;
    }
    const char *name = node.op == OP_UNKNOWN ? term_function_name(terms, term)
                       : node.op == OP_LIBM  ? libm_functions[node.arg[1]].name
                                             : operators[node.op].spelling;
    return digest_of(text_print(arena, "%s %llx %llx %llx", name, parts[0], parts[1], parts[2]));
}

uint64_t term_form(struct arena *arena, const tv_graph *graph, term_id term, const char *line) {
    const struct term_table *terms = &graph->terms;
    struct term_walk walk = {0};
    term_walk_add(arena, &walk, terms, term);
    id_list_sort(&walk.terms);
    size_t size = ((size_t)term + 1) * sizeof(uint64_t);
    uint64_t *forms = memset(arena_resize(arena, NULL, size), 0, size);
    for (uint32_t i = 0; i < walk.terms.count; i++) {
        term_id each = walk.terms.items[i];
        uint32_t op = term_node(terms, each).op;
        if (op == OP_CONSTANT)
            forms[each] = form_of_constant(arena, term_value(terms, each), line);
        else if (op != OP_INPUT && op != OP_NONE)
            forms[each] = form_of_operation(arena, terms, each, forms, line);
    }
    /* A number alone is a traced size as often as not. */
    uint64_t form = term_node(terms, term).op == OP_CONSTANT ? ANY_NUMBER : forms[term];
    arena_resize(arena, forms, 0);
    return form;
}
