/* A graph to JSON. Written directly, because cJSON misprints large integers. */
#include "record/dump_format.h"

#include <math.h>

enum { INLINE_SIZE = 8 };

struct writer {
    struct arena arena;
    jmp_buf escape;
    const tv_graph *graph;
    struct printer printer;
    struct text out, scratch;
};

/* Whether nothing has been written yet in the innermost object or list. */
static bool at_start(const struct writer *w) {
    char last = w->out.bytes[w->out.length - 1];
    return last == '{' || last == '[';
}

static void put(struct writer *w, const char *text) {
    text_append(&w->out, text);
}

static void key(struct writer *w, const char *name) {
    text_format(&w->out, "%s\"%s\": ", at_start(w) ? "" : ", ", name);
}

static void open_section(struct writer *w, const char *name) {
    text_format(&w->out, ",\n \"%s\": [", name);
}

static void open_entry(struct writer *w) {
    put(w, at_start(w) ? "\n  {" : ",\n  {");
}

static void string_field(struct writer *w, const char *name, const char *value) {
    if (value) {
        key(w, name);
        text_append_json(&w->out, value);
    }
}

static void line_field(struct writer *w, int line) {
    if (line > 0) {
        key(w, "line");
        text_format(&w->out, "%d", line);
    }
}

static const char *printed(struct writer *w, term_id term) {
    text_truncate(&w->scratch, 0);
    print_term(&w->printer, &w->scratch, term);
    return text_string(&w->scratch);
}

static void constant_field(struct writer *w, const char *name, term_id constant) {
    if (!constant)
        return;
    key(w, name);
    struct value value = term_value(&w->graph->terms, constant);
    if (value.kind == VALUE_BOOL) {
        put(w, value_truth(value) ? "true" : "false");
    } else if (value.kind == VALUE_FLOAT && !isfinite(value.real)) {
        put(w, isnan(value.real) ? "\"nan\"" : value.real > 0 ? "\"inf\"" : "\"-inf\"");
    } else {
        const char *quote = value.kind == VALUE_INT && !int_fits_double(value.num) ? "\"" : "";
        put(w, quote);
        value_print(&w->out, value);
        put(w, quote);
    }
}

static void stack_field(struct writer *w, struct stack stack) {
    if (!stack.depth)
        return;
    key(w, "stack");
    for (size_t i = 0; i < stack.depth; i++) {
        put(w, i ? ", {" : "[{");
        string_field(w, "file", stack.frames[i].file);
        line_field(w, stack.frames[i].line);
        string_field(w, "function", stack.frames[i].function);
        string_field(w, "code", stack.frames[i].code);
        put(w, "}");
    }
    put(w, "]");
}

static void write_header(struct writer *w) {
    const tv_description *description = &w->graph->description;
    text_format(&w->out, "{\"format\": \"%s\", \"version\": %d", DUMP_FORMAT, DUMP_VERSION);
    string_field(w, "producer", description->producer);
    put(w, ",\n \"graph\": {");
    string_field(w, "name", description->name);
    string_field(w, "id", description->id);
    string_field(w, "file", description->file);
    line_field(w, description->line);
    put(w, "}");
}

static void write_inputs(struct writer *w) {
    open_section(w, "inputs");
    for (uint32_t i = 0; i < w->graph->inputs.count; i++) {
        const struct input *input = &w->graph->inputs.items[i];
        open_entry(w);
        string_field(w, "source", input->source);
        string_field(w, "symbol", input->symbol);
        if (input->kind != VALUE_INT)
            string_field(w, "type", input->kind == VALUE_FLOAT ? "float" : "bool");
        constant_field(w, "hint", input->hint);
        constant_field(w, "min", input->min);
        constant_field(w, "max", input->max);
        string_field(w, "collides_with", input->collision);
        put(w, "}");
    }
    put(w, "]");
}

static void write_definitions(struct writer *w) {
    const tv_graph *graph = w->graph;
    id_list roots = {0};
    for (uint32_t i = 0; i < graph->definitions.count; i++) {
        struct definition definition = graph->definitions.items[i];
        if (operators[term_node(&graph->terms, definition.term).op].arity > 0) {
            printer_name(&w->printer, definition.term, definition.name);
            VEC_PUSH(&w->arena, roots, definition.term);
        }
    }
    for (uint32_t i = 0; i < graph->conditions.count; i++)
        VEC_PUSH(&w->arena, roots, graph->conditions.items[i].term);
    for (uint32_t i = 0; i < graph->steps.count; i++) {
        const struct step *step = &graph->steps.items[i];
        VEC_PUSH(&w->arena, roots, step->expr);
        VEC_PUSH(&w->arena, roots, step->compiled);
        for (uint32_t j = 0; j < step->given_count; j++)
            VEC_PUSH(&w->arena, roots, step->given[j]);
    }
    printer_abbreviate(&w->printer, &roots, INLINE_SIZE);
    open_section(w, "defs");
    for (uint32_t i = 0; i < w->printer.named.count; i++) {
        term_id term = w->printer.named.items[i];
        open_entry(w);
        string_field(w, "name", printed(w, term));
        text_truncate(&w->scratch, 0);
        print_definition(&w->printer, &w->scratch, term);
        string_field(w, "expr", text_string(&w->scratch));
        put(w, "}");
    }
    put(w, "]");
}

static void write_step(struct writer *w, const struct step *step) {
    open_entry(w);
    string_field(w, "expr", printed(w, step->expr));
    string_field(w, "compiled", printed(w, step->compiled));
    if (step->internal) {
        put(w, ", \"given\": [");
        for (uint32_t i = 0; i < step->given_count; i++) {
            put(w, i ? ", " : "");
            text_append_json(&w->out, printed(w, step->given[i]));
        }
        put(w, "]");
    }
    put(w, step->check ? ", \"check\": true" : "");
    string_field(w, "node", step->node);
    string_field(w, "stage", step->stage);
    string_field(w, "kind", step->kind);
    stack_field(w, step->stack);
    put(w, "}");
}

static void write_conditions(struct writer *w, tv_role role) {
    open_section(w, dump_role_key(role));
    for (uint32_t i = 0; i < w->graph->conditions.count; i++) {
        const struct condition *condition = &w->graph->conditions.items[i];
        if (condition->role != role)
            continue;
        open_entry(w);
        string_field(w, "expr", printed(w, condition->term));
        string_field(w, "reason", condition->reason);
        string_field(w, "node", condition->node);
        stack_field(w, condition->stack);
        put(w, "}");
    }
    put(w, "]");
}

static void write_gaps(struct writer *w) {
    open_section(w, "skipped");
    for (uint32_t i = 0; i < w->graph->skipped.count; i++) {
        open_entry(w);
        string_field(w, "reason", w->graph->skipped.items[i].reason);
        text_format(&w->out, ", \"count\": %zu}", w->graph->skipped.items[i].count);
    }
    put(w, "]");
    open_section(w, "incomplete");
    put(w, w->graph->incomplete & TV_STEPS ? "\"steps\"" : "");
    if (w->graph->incomplete & TV_GUARDS)
        put(w, at_start(w) ? "\"guards\"" : ", \"guards\"");
    put(w, "]");
}

static char *write_dump(struct writer *w) {
    if (setjmp(w->escape))
        return NULL;
    write_header(w);
    write_inputs(w);
    write_definitions(w);
    open_section(w, "steps");
    for (uint32_t i = 0; i < w->graph->steps.count; i++)
        write_step(w, &w->graph->steps.items[i]);
    put(w, "]");
    for (int role = 0; role < ROLE_COUNT; role++)
        write_conditions(w, (tv_role)role);
    write_gaps(w);
    put(w, "}\n");
    return text_release(&w->out);
}

char *tv_graph_dump(const tv_graph *graph) {
    if (tv_graph_status(graph) != TV_OK)
        return NULL;
    struct writer w = {.graph = graph};
    w.arena.escape = &w.escape;
    w.out.arena = w.scratch.arena = &w.arena;
    w.printer = graph_printer(&w.arena, graph, graph_input_short_name);
    char *dump = write_dump(&w);
    arena_clear(&w.arena);
    return dump;
}
