#include "dump/write.h"

#include "base/file.h"
#include "dump/code.h"
#include "dump/format.h"
#include "dump/observation.h"
#include "dump/stack.h"
#include "json/writer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { INLINE_SIZE = 8 };

struct writer {
    const tv_graph *graph;
    struct printer printer;
    struct text *out, scratch;
};

static void open_section(struct writer *w, const char *name) {
    json_new_line(w->out, 1);
    json_begin(w->out, name, '[');
}

static void open_entry(struct writer *w) {
    json_new_line(w->out, 2);
    json_begin(w->out, NULL, '{');
}

static const char *printed(struct writer *w, term_id term) {
    text_truncate(&w->scratch, 0);
    print_term(&w->printer, &w->scratch, term);
    return text_string(&w->scratch);
}

static void constant_field(struct writer *w, const char *name, term_id constant) {
    if (constant)
        json_put_stored_value(w->out, name, term_value(&w->graph->terms, constant));
}

static void write_header(struct writer *w) {
    const tv_description *description = &w->graph->description;
    json_put_string(w->out, "format", DUMP_FORMAT);
    json_put_integer(w->out, "version", DUMP_VERSION);
    json_put_optional(w->out, "producer", description->producer);
    json_new_line(w->out, 1);
    json_begin(w->out, "graph", '{');
    json_put_optional(w->out, "name", description->name);
    json_put_optional(w->out, "id", description->id);
    json_put_optional(w->out, "file", description->file);
    if (description->line > 0)
        json_put_integer(w->out, "line", description->line);
    json_end(w->out, '}');
}

static void write_inputs(struct writer *w) {
    open_section(w, "inputs");
    for (uint32_t i = 0; i < w->graph->inputs.count; i++) {
        const struct input *input = &w->graph->inputs.items[i];
        open_entry(w);
        json_put_optional(w->out, "source", input->source);
        json_put_optional(w->out, "symbol", input->symbol);
        if (input->kind != VALUE_INT)
            json_put_optional(w->out, "type", input->kind == VALUE_FLOAT ? "float" : "bool");
        constant_field(w, "hint", input->hint);
        constant_field(w, "min", input->min);
        constant_field(w, "max", input->max);
        json_put_optional(w->out, "collides_with", input->collision);
        json_end(w->out, '}');
    }
    json_end(w->out, ']');
}

static void write_definitions(struct writer *w) {
    const tv_graph *graph = w->graph;
    id_list roots = {0};
    for (uint32_t i = 0; i < graph->definitions.count; i++) {
        struct definition definition = graph->definitions.items[i];
        if (operators[term_node(&graph->terms, definition.term).op].arity > 0) {
            printer_name(&w->printer, definition.term, definition.name);
            VEC_PUSH(w->out->arena, roots, definition.term);
        }
    }
    for (uint32_t i = 0; i < graph->conditions.count; i++)
        VEC_PUSH(w->out->arena, roots, graph->conditions.items[i].term);
    for (uint32_t i = 0; i < graph->steps.count; i++) {
        const struct step *step = &graph->steps.items[i];
        VEC_PUSH(w->out->arena, roots, step->expr);
        VEC_PUSH(w->out->arena, roots, step->compiled);
        for (uint32_t j = 0; j < step->given_count; j++)
            VEC_PUSH(w->out->arena, roots, step->given[j]);
    }
    for (uint32_t i = 0; i < graph->code.count; i++)
        code_list_terms(w->out->arena, &graph->code.items[i], &roots);
    printer_abbreviate(&w->printer, &roots, INLINE_SIZE);
    open_section(w, "defs");
    for (uint32_t i = 0; i < w->printer.named.count; i++) {
        term_id term = w->printer.named.items[i];
        open_entry(w);
        json_put_optional(w->out, "name", printed(w, term));
        text_truncate(&w->scratch, 0);
        print_definition(&w->printer, &w->scratch, term);
        json_put_optional(w->out, "expr", text_string(&w->scratch));
        json_end(w->out, '}');
    }
    json_end(w->out, ']');
}

static void write_step(struct writer *w, const struct step *step) {
    open_entry(w);
    json_put_optional(w->out, "expr", printed(w, step->expr));
    json_put_optional(w->out, "compiled", printed(w, step->compiled));
    if (step->internal) {
        json_begin(w->out, "given", '[');
        for (uint32_t i = 0; i < step->given_count; i++)
            json_put_string(w->out, NULL, printed(w, step->given[i]));
        json_end(w->out, ']');
    }
    if (step->check)
        json_put_flag(w->out, "check", true);
    json_put_optional(w->out, "node", step->node);
    json_put_optional(w->out, "stage", step->stage);
    json_put_optional(w->out, "kind", step->kind);
    stack_write(w->out, step->stack);
    json_end(w->out, '}');
}

static void write_conditions(struct writer *w, tv_role role) {
    open_section(w, dump_role_key(role));
    for (uint32_t i = 0; i < w->graph->conditions.count; i++) {
        const struct condition *condition = &w->graph->conditions.items[i];
        if (condition->role != role)
            continue;
        open_entry(w);
        json_put_optional(w->out, "expr", printed(w, condition->term));
        json_put_optional(w->out, "reason", condition->reason);
        if (condition->is_for_steps_only)
            json_put_flag(w->out, "steps_only", true);
        json_put_optional(w->out, "node", condition->node);
        stack_write(w->out, condition->stack);
        json_end(w->out, '}');
    }
    json_end(w->out, ']');
}

static void write_left_out(struct writer *w) {
    open_section(w, "skipped");
    for (uint32_t i = 0; i < w->graph->skipped.count; i++) {
        open_entry(w);
        json_put_optional(w->out, "reason", w->graph->skipped.items[i].reason);
        json_put_number(w->out, "count", "%zu", w->graph->skipped.items[i].count);
        json_end(w->out, '}');
    }
    json_end(w->out, ']');
    open_section(w, "incomplete");
    if (w->graph->incomplete & TV_STEPS)
        json_put_string(w->out, NULL, "steps");
    if (w->graph->incomplete & TV_GUARDS)
        json_put_string(w->out, NULL, "guards");
    json_end(w->out, ']');
}

static void write_caveats(struct writer *w) {
    const tv_graph *graph = w->graph;
    if (graph->gaps.count) {
        open_section(w, "gaps");
        for (uint32_t i = 0; i < graph->gaps.count; i++) {
            open_entry(w);
            json_put_string(w->out, "what", graph->gaps.items[i].what);
            json_put_string(w->out, "why", graph->gaps.items[i].why);
            json_end(w->out, '}');
        }
        json_end(w->out, ']');
    }
    if (graph->premises.count) {
        open_section(w, "premises");
        for (uint32_t i = 0; i < graph->premises.count; i++)
            json_put_string(w->out, NULL, graph->premises.items[i]);
        json_end(w->out, ']');
    }
    json_put_optional(w->out, "unchecked", graph->unchecked);
}

void dump_write_graph(struct text *out, const tv_graph *graph) {
    struct writer w = {graph, graph_printer(out->arena, graph, graph_input_short_name), out,
                       .scratch.arena = out->arena};
    write_header(&w);
    write_inputs(&w);
    write_definitions(&w);
    open_section(&w, "steps");
    for (uint32_t i = 0; i < graph->steps.count; i++)
        write_step(&w, &graph->steps.items[i]);
    json_end(out, ']');
    for (int role = 0; role < ROLE_COUNT; role++)
        write_conditions(&w, (tv_role)role);
    write_left_out(&w);
    write_caveats(&w);
    observation_write(out, &graph->observation);
    code_write(out, graph, &w.printer);
}

static char *write_alone(struct arena *arena, const tv_graph *graph) {
    if (setjmp(*arena->escape))
        return NULL;
    struct text out = {.arena = arena};
    json_begin(&out, NULL, '{');
    dump_write_graph(&out, graph);
    json_end(&out, '}');
    text_append(&out, "\n");
    return text_release(&out);
}

char *tv_graph_dump(const tv_graph *graph) {
    if (tv_graph_status(graph) != TV_OK)
        return NULL;
    jmp_buf escape;
    struct arena arena = {.escape = &escape};
    char *dump = write_alone(&arena, graph);
    arena_clear(&arena);
    return dump;
}

tv_status tv_graph_write(const tv_graph *graph, const char *path) {
    char *dump = tv_graph_dump(graph);
    if (!dump)
        return tv_graph_status(graph) == TV_OK ? TV_NO_MEMORY : tv_graph_status(graph);
    bool written = file_replace(path, dump, strlen(dump));
    int error = errno;
    free(dump);
    errno = error;
    return written ? TV_OK : TV_IO_ERROR;
}
