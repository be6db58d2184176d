#include "repro/script.h"

#include "report/repro/pieces.h"

enum { INLINE_SIZE = 20 };

void script_refuse(struct script *script, const char *format, ...) {
    if (script->obstacle)
        return;
    va_list arguments;
    va_start(arguments, format);
    script->obstacle = text_vprint(script->arena, format, arguments);
    va_end(arguments);
}

bool term_is_python(struct arena *arena, const tv_graph *graph, term_id term,
                    const char *const *names) {
    struct term_walk walk = {0};
    term_walk_add(arena, &walk, &graph->terms, term);
    for (uint32_t i = 0; i < walk.terms.count; i++) {
        struct node node = term_node(&graph->terms, walk.terms.items[i]);
        if (node.op == OP_UNKNOWN || node.op == OP_FRACTION || node.op == OP_C_DIV ||
            node.op == OP_C_MOD || node.op == OP_INT32 || node.op == OP_INT64 ||
            (node.op == OP_INPUT && !names[node.arg[0]]))
            return false;
    }
    return true;
}

static const char *listed_name(const void *names, uint32_t input) {
    return ((const char *const *)names)[input];
}

struct printer script_printer(struct script *script, const tv_graph *graph, const id_list *roots,
                              const char *const *names) {
    struct printer printer = graph_printer(script->arena, graph, listed_name);
    printer.context = (const void *)names;
    printer_abbreviate(&printer, roots, INLINE_SIZE);
    for (uint32_t i = 0; i < printer.named.count; i++) {
        script_put(script, "    ");
        print_term(&printer, &script->text, printer.named.items[i]);
        script_put(script, " = ");
        print_definition(&printer, &script->text, printer.named.items[i]);
        script_put(script, "\n");
    }
    return printer;
}

void script_open_comparison(struct script *script) {
    script_put(script, "%s\n", repro_comparison_header_py);
}

void script_close_comparison(struct script *script) {
    script_put(script, "\n\n%s", repro_comparison_py);
}
