#include "report/cache/json_writer.h"

#include <math.h>

static struct text *begin(struct page *page, const char *key) {
    text_begin_json_member(&page->text, key);
    return &page->text;
}

void put_open(struct page *page, const char *key, char bracket) {
    text_append_bytes(begin(page, key), &bracket, 1);
}

void put_close(struct page *page, char bracket) {
    text_append_bytes(&page->text, &bracket, 1);
}

void put_string(struct page *page, const char *key, const char *string) {
    text_append_json_member(&page->text, key, string);
}

void put_integer(struct page *page, const char *key, int64_t number) {
    text_format(begin(page, key), "%lld", (long long)number);
}

void put_flag(struct page *page, const char *key, bool flag) {
    text_append(begin(page, key), flag ? "true" : "false");
}

void put_seconds(struct page *page, const char *key, double seconds, bool known) {
    if (known)
        text_format(begin(page, key), "%.4f", seconds);
    else
        put_string(page, key, NULL);
}

void put_value(struct page *page, const char *key, const struct value *value) {
    if (!value)
        put_string(page, key, NULL);
    else if (value->kind == VALUE_BOOL)
        put_flag(page, key, value_truth(*value));
    else if (value->kind == VALUE_FLOAT && !isfinite(value->real))
        put_string(page, key, isnan(value->real) ? "nan" : value->real > 0 ? "inf" : "-inf");
    else if (value->kind == VALUE_FRACTION)
        put_string(page, key, page_value(page, *value));
    else
        value_print(begin(page, key), *value);
}

void put_frame(struct page *page, const char *key, const tv_frame *frame) {
    if (!frame) {
        put_string(page, key, NULL);
        return;
    }
    put_open(page, key, '{');
    put_string(page, "file", frame->file);
    put_integer(page, "line", frame->line);
    put_string(page, "function", frame->function);
    put_string(page, "code", page_source_line(page, frame));
    put_close(page, '}');
}

void put_function(struct page *page, const tv_description *description) {
    put_string(page, "function", description->name);
    put_string(page, "file", description->file);
    put_integer(page, "line", description->line);
}
