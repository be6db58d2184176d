#include "import/numbers.h"

#include "dump/source.h"
#include "dump/vocabulary.h"
#include "import/python_text.h"

#include <ctype.h>
#include <string.h>

term_id input_for(struct logged_compile *c, tv_graph *graph, const char *source) {
    term_id input = names_find(&graph->names, source);
    if (input || !is_usable_name(source))
        return input;
    struct logged_number number = *logged_number(c, source);
    bool is_float = number.symbol && starts_with(number.symbol, "zf");
    if (number.symbol &&
        (!is_identifier(number.symbol) || names_find(&graph->names, number.symbol)))
        number.symbol = NULL;
    input = tv_input_named(graph, source, number.symbol, is_float ? TV_FLOAT : TV_INT);
    term_id hint = number.value ? parse_expression(&graph->parser, number.value) : TERM_NONE;
    if (hint && term_node(&graph->terms, hint).op == OP_CONSTANT &&
        term_value(&graph->terms, hint).kind == (is_float ? VALUE_FLOAT : VALUE_INT))
        tv_input_set_hint(graph, input, hint);
    if (source_parse(&c->arena, source).role != SOURCE_SCALAR)
        tv_input_set_min(graph, input, tv_expr_int(graph, 0));
    return input;
}

static bool is_source(struct logged_compile *c, const char *chain) {
    return starts_with(chain, "L[") || starts_with(chain, "G[") || starts_with(chain, "___") ||
           logged_number(c, chain)->value;
}

term_id guard_term(struct logged_compile *c, tv_graph *graph, const char *code) {
    static const char carrier[] = "___as_tensor(", unwrapped[] = ").item()";
    struct text plain = {.arena = &c->arena};
    for (const char *at = code, *end; *at; at = end) {
        end = is_word_byte(*at) ? end_of_chain(at) : at + 1;
        const char *piece = copy_between(&c->arena, at, end);
        if (starts_with(piece, carrier) && ends_with(piece, unwrapped))
            piece = copy_between(&c->arena, at + strlen(carrier), end - strlen(unwrapped));
        if (is_among(piece, "inf nan")) {
            text_append(&plain, "math.");
        } else if (is_word_byte(*at) && is_source(c, piece)) {
            input_for(c, graph, piece);
        } else if (is_word_byte(*at)) { /* a function, whose arguments come next */
            end = at + strcspn(piece, "([");
            piece = copy_between(&c->arena, at, end);
        }
        text_append(&plain, piece);
    }
    return parse_expression(&graph->parser, text_string(&plain));
}

static const struct {
    const char *names, *function, *between;
} SYMPY[] = {
    {"Max", "max", ", "},
    {"Min", "min", ", "},
    {"Abs", "abs", ", "},
    {"ToFloat", "float", ", "},
    {"TruncToInt", "math.trunc", ", "},
    {"FloorToInt", "math.floor", ", "},
    {"CeilToInt", "math.ceil", ", "},
    {"RoundToInt", "round", ", "},
    {"FloorDiv CleanDiv", "", " // "},
    {"Mod PythonMod", "", " % "},
    {"IntTrueDiv FloatTrueDiv", "", " / "},
    {"PowByNatural", "", " ** "},
};

static bool append_python(struct text *out, const char *text, int depth);

static bool append_call(struct text *out, const char *name, const char *bracket, int depth) {
    for (size_t i = 0; i < COUNT_OF(SYMPY); i++) {
        if (!is_among(name, SYMPY[i].names))
            continue;
        string_list arguments = items_of(out->arena, bracket);
        text_format(out, "%s(", SYMPY[i].function);
        for (uint32_t j = 0; j < arguments.count; j++) {
            text_format(out, "%s(", j ? SYMPY[i].between : "");
            if (!append_python(out, arguments.items[j], depth + 1))
                return false;
            text_append(out, ")");
        }
        text_append(out, ")");
        return true;
    }
    return false;
}

/* Sympy's own functions start with a capital, and its `/` makes a fraction. */
static bool append_python(struct text *out, const char *text, int depth) {
    enum { DEEPEST = 100 };
    for (const char *at = text, *end; *at; at = end) {
        end = is_word_byte(*at) ? end_of_word(at) : at + 1 + starts_with(at, "//");
        if (depth > DEEPEST || (*at == '/' && at[1] != '/'))
            return false;
        if (!isupper((unsigned char)*at))
            text_append_bytes(out, at, (size_t)(end - at));
        else if (*end == '(' && append_call(out, copy_between(out->arena, at, end), end, depth))
            end = end_of_group(end);
        else
            return false;
    }
    return true;
}

term_id size_term(struct arena *arena, tv_graph *graph, const char *text) {
    struct text python = {.arena = arena};
    return append_python(&python, text, 0) ? parse_expression(&graph->parser, text_string(&python))
                                           : TERM_NONE;
}
