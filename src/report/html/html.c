#include "report/html/html.h"

void markup(struct page *page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&page->text, format, arguments);
    va_end(arguments);
}

const char *escaped(struct page *page, const char *text) {
    struct text printable = {.arena = &page->arena}, out = {.arena = &page->arena};
    for (size_t length; *text; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        text_append_printable(&printable, phrase(page, "%.*s", (int)length, text));
        text_append(&printable, text[length] ? "\n" : "");
    }
    for (const char *at = text_string(&printable); *at; at++) {
        if (strchr("&<>\"'", *at))
            text_format(&out, "&#%d;", *at);
        else
            text_append_bytes(&out, at, 1);
    }
    return text_string(&out);
}

void write_line(struct page *page, const tv_frame *frame) {
    const char *code = code_phrase(page, frame);
    markup(page, "<p class='soft'>%s</p>", escaped(page, place_phrase(page, frame)));
    if (code)
        markup(page, "<pre class='line'>%s</pre>", escaped(page, code));
}
