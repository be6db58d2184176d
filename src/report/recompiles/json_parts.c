#include "report/recompiles/json_parts.h"

void put_seconds(struct page *page, const char *key, double seconds, bool known) {
    if (known)
        json_put_number(&page->text, key, "%.4f", seconds);
    else
        json_put_string(&page->text, key, NULL);
}

void put_frame(struct page *page, const char *key, const tv_frame *frame) {
    if (!frame) {
        json_put_string(&page->text, key, NULL);
        return;
    }
    json_begin(&page->text, key, '{');
    json_put_string(&page->text, "file", frame->file);
    json_put_integer(&page->text, "line", frame->line);
    json_put_string(&page->text, "function", frame->function);
    json_put_string(&page->text, "code", page_source_line(page, frame));
    json_end(&page->text, '}');
}

void put_function(struct page *page, const struct compile *compile) {
    const tv_description *description = &compile->graph->description;
    json_put_string(&page->text, "function", description->name);
    json_put_string(&page->text, "file", description->file);
    json_put_integer(&page->text, "line", description->line);
    json_put_optional(&page->text, "title", compile->record.title);
    if (compile->record.caller.file)
        put_frame(page, "caller", &compile->record.caller);
}
