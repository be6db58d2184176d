/* Where something happened, and short forms of terms and values. */
#include "report/check/report.h"

#include <string.h>

enum { BRIEF_NODES = 200, BRIEF_BYTES = 300, MAX_VALUES = 12 };

void write_place(struct page *page, const struct report *report, struct stack stack,
                 enum style style, const char *severity) {
    const tv_description *description = &report->graph->description;
    tv_frame frame = stack.depth ? stack.frames[stack.depth - 1] : (tv_frame){0};
    if (!frame.file)
        frame = (tv_frame){.file = description->file, .line = description->line};
    if (!frame.file)
        frame = (tv_frame){.file = report->options.file ? report->options.file : description->name};
    struct text place = {.arena = &page->arena};
    text_append(&place, frame.file ? frame.file : "graph");
    if (frame.line > 0)
        text_format(&place, ":%d", frame.line);
    text_append(&place, ": ");
    say_styled(page, STYLE_BOLD, text_string(&place));
    say_styled(page, style, severity);
    say(page, " ");
}

void write_source_line(struct page *page, struct stack stack) {
    const tv_frame *frame = stack.depth ? &stack.frames[stack.depth - 1] : NULL;
    const char *code = frame ? page_source_line(page, frame) : NULL;
    if (code)
        say(page, "%5d | %.*s\n", frame->line, (int)strcspn(code, "\r\n"), code);
}

void write_heading(struct page *page, const char *title) {
    say(page, "\n");
    say_styled(page, STYLE_BOLD, title);
    say(page, "\n");
}

void write_origin(struct page *page, struct stack stack, const char *node) {
    for (size_t i = stack.depth > 1 ? stack.depth - 1 : 0; i-- > 0;) {
        const tv_frame *frame = &stack.frames[i];
        say(page, "    called from %s:%d", frame->file ? frame->file : "?", frame->line);
        say(page, "%s%s\n", frame->function ? ", in " : "", frame->function ? frame->function : "");
    }
    if (node) {
        write_heading(page, "Failure occurred while running node:");
        say(page, "    %s\n", node);
    }
}

void write_compiler_blame(struct page *page, const struct report *report, struct stack stack) {
    const tv_description *description = &report->graph->description;
    const char *function = stack.depth ? stack.frames[stack.depth - 1].function : NULL;
    function = function ? function : description->name;
    say(page, "\nThis is a compiler bug, not an error in your program.");
    if (function && (!description->producer || strncmp(description->producer, "torch", 5) == 0))
        say(page, " To keep `%s` out of the compiler: @torch.compiler.disable%s", function,
            /* torch.compile unwraps a disabled function that it is given directly. */
            stack.depth == 1 ? ", in place of its torch.compile" : "");
    say(page, "\n");
}

const char *brief_term(struct page *page, const tv_graph *graph, term_id term, bool sources) {
    if (graph->terms.extents.items[term].tree_size > BRIEF_NODES)
        return "(a long expression)";
    struct printer printer =
        graph_printer(&page->arena, graph, sources ? graph_input_key : graph_input_short_name);
    struct text text = {.arena = &page->arena};
    print_term(&printer, &text, term);
    if (text.length > BRIEF_BYTES) {
        size_t end = BRIEF_BYTES;
        while ((text.bytes[end] & 0xc0) == 0x80 && end > 0)
            end--;
        text_truncate(&text, end);
        text_append(&text, " ...");
    }
    return text_string(&text);
}

void write_values(struct page *page, const tv_graph *graph, term_id term,
                  const struct value *model) {
    struct term_walk walk = {0};
    term_walk_add(&page->arena, &walk, &graph->terms, term);
    id_list_sort(&walk.inputs);
    for (uint32_t i = 0; i < walk.inputs.count && i < MAX_VALUES; i++) {
        const struct input *input = &graph->inputs.items[walk.inputs.items[i]];
        struct value value =
            model ? model[walk.inputs.items[i]] : term_value(&graph->terms, input->hint);
        say(page, "%s%s = %s", i ? ", " : "", input_key(input), page_value(page, value));
    }
    say(page, "%s",
        !walk.inputs.count               ? "any input"
        : walk.inputs.count > MAX_VALUES ? ", ..."
                                         : "");
}
