#include "import/guards.h"

#include "dump/source.h"
#include "dump/vocabulary.h"
#include "import/numbers.h"
#include "import/places.h"
#include "import/python_text.h"
#include "import/settings.h"

#include <string.h>

struct tree {
    struct logged_compile *compile;
    struct arena *arena;
    const string_list *files;
    tv_graph *graph;
    string_list scalars; /* the arguments that have a symbol */
    const char *source;  /* of the leaves that follow */
    text_list constants;
    struct settings settings;
};

bool is_weight(const char *source) {
    return strstr(source, "._parameters[") || strstr(source, "._buffers[");
}

static void add_guard(struct tree *t, term_id term, const char *note) {
    /* Such a note names the first use of the size, which is not the cause. */
    bool has_line = note && !strstr(note, "0/1 specialization");
    tv_frame frame = has_line ? frame_of_note(t->arena, t->files, note) : (tv_frame){0};
    tv_graph_condition(t->graph, TV_GUARD,
                       &(tv_condition){term, note, .stack = &frame, .stack_depth = !!frame.file});
}

static void add_shape_guard(struct tree *t, const char *code, const char *note) {
    term_id term = guard_term(t->compile, t->graph, code);
    if (!term) {
        /* No proof and no counterexample can rest on a function that is not known. */
        graph_add_gap(t->graph, text_print(t->arena, "the guard %.200s", code),
                      "it cannot be read");
        term =
            tv_expr_parse(t->graph, text_print(t->arena, "unread_guard(%u)", t->graph->gaps.count));
    }
    /* A range has a note for each of its ends. */
    struct node node = term_node(&t->graph->terms, term);
    const char *second = node.op == OP_AND ? text_after(note, ") and ") : NULL;
    if (second)
        add_guard(t, node.arg[0], copy_between(t->arena, note, second - strlen(" and ")));
    add_guard(t, second ? node.arg[1] : term, second ? second : note);
}

static bool is_about_numbers(const struct tree *t, const char *code) {
    for (uint32_t i = 0; i < t->scalars.count; i++)
        if (strstr(code, t->scalars.items[i]))
            return true;
    return strstr(code, ".size()[") || strstr(code, ".stride()[") ||
           strstr(code, ".storage_offset()");
}

static void add_dimensions(struct tree *t, const char *tensor, const char *role,
                           string_list values) {
    for (uint32_t i = 0; i < values.count; i++) {
        const char *source = text_print(t->arena, "%s.%s()[%u]", tensor, role, i);
        bool is_static = is_integer_text(values.items[i]);
        if (is_static)
            logged_number(t->compile, source)->value = values.items[i];
        term_id input = input_for(t->compile, t->graph, source);
        if (input && is_static)
            add_guard(
                t, tv_expr_binary(t->graph, input, "==", tv_expr_parse(t->graph, values.items[i])),
                text_print(t->arena, "a static %s", role));
    }
}

/* "check_tensor(L['x'], Tensor, DispatchKeySet(CPU, ...), torch.float32, device=None,
 * requires_grad=False, size=[None, 8], stride=[8, 1])" */
static void add_tensor(struct tree *t, const char *code) {
    enum { SOURCE, CLASS, KEYS, DTYPE, DEVICE, GRAD, SIZES, STRIDES, PART_COUNT };
    string_list parts = items_of(t->arena, strchr(code, '('));
    if (parts.count != PART_COUNT) {
        add_shape_guard(t, "", code);
        return;
    }
    const char *source = parts.items[SOURCE], *sizes = strchr(parts.items[SIZES], '[');
    string_list keys = items_of(t->arena, strchr(parts.items[KEYS], '('));
    string_list each_size = items_of(t->arena, sizes);
    settings_add(
        &t->settings, t->source,
        text_print(t->arena, "%s %s on %s, %s",
                   sizes && is_weight(t->source) ? sizes
                                                 : text_print(t->arena, "%u-d", each_size.count),
                   parts.items[DTYPE], keys.count ? keys.items[0] : "", parts.items[GRAD]));
    if ((is_weight(source) || same_text(parts.items[CLASS], "Parameter")) && sizes &&
        !strstr(sizes, "None"))
        return;
    add_dimensions(t, source, "size", each_size);
    add_dimensions(t, source, "stride", items_of(t->arena, strchr(parts.items[STRIDES], '[')));
}

static void add_equality(struct tree *t, const char *code, const char *note) {
    const char *start = text_print(t->arena, "%s == ", t->source);
    const char *value = starts_with(code, start) ? code + strlen(start) : NULL;
    if (value && !is_integer_text(value))
        settings_add(&t->settings, t->source, text_before(t->arena, value, " at 0x"));
    else if (value && is_usable_name(t->source))
        VEC_PUSH(t->arena, t->constants, (struct named_text){t->source, value});
    if (value && logged_number(t->compile, t->source)->symbol)
        add_shape_guard(t, code, note);
}

static void read_leaf(struct tree *t, const char *kind, const char *text, bool is_epilogue) {
    const char *code = text_before(t->arena, text_before(t->arena, text, "  # "), " (HINT: ");
    const char *note = text_after(text, "  # "), *length = text_after(code, " == ");
    if (same_text(kind, "TENSOR_MATCH"))
        add_tensor(t, code);
    else if (same_text(kind, "EQUALS_MATCH"))
        add_equality(t, code, note);
    else if (is_among(kind, "TRUE_MATCH FALSE_MATCH NONE_MATCH"))
        settings_add(&t->settings, t->source,
                     *kind == 'T'   ? "True"
                     : *kind == 'F' ? "False"
                                    : "None");
    else if (same_text(kind, "LENGTH_CHECK"))
        settings_add(&t->settings, text_print(t->arena, "len(%s)", t->source),
                     length ? length : "0");
    else if (same_text(kind, "GLOBAL_STATE") && strstr(text, "\"grad_mode\":"))
        settings_add(&t->settings, "torch.is_grad_enabled()",
                     strstr(text, "\"grad_mode\":true") ? "True" : "False");
    else if ((is_epilogue || same_text(kind, "SYMBOLIC_SHAPE_GUARD")) && is_about_numbers(t, code))
        add_shape_guard(t, code, note);
}

struct guarded_values read_guard_tree(struct logged_compile *c, const string_list *files,
                                      tv_graph *graph) {
    struct tree t = {c, &c->arena, files, graph, .source = "", .settings.arena = &c->arena};
    for (uint32_t i = 0; i < c->attempt.numbers.count; i++) {
        struct logged_number each = c->attempt.numbers.items[i];
        if (each.symbol && *each.source != '<' &&
            source_parse(t.arena, each.source).role == SOURCE_SCALAR &&
            input_for(c, graph, each.source))
            VEC_PUSH(t.arena, t.scalars, each.source);
    }
    const char *rest = c->attempt.guards;
    for (const char *line; (line = take_line(t.arena, &rest));) {
        const char *entry = text_after(line, "+- ");
        const char *kind = text_before(t.arena, entry, ": "), *text = text_after(entry, ": ");
        if (text && ends_with(kind, "Manager") && strstr(text, "source="))
            t.source = text_before(t.arena, text_after(text, "source="), ", accessed_by=");
        else if (text)
            read_leaf(&t, kind, text, *line == '+');
    }
    return (struct guarded_values){t.constants, settings_listed(&t.settings)};
}
