#include "import/causes.h"

#include "import/places.h"
#include "import/python_text.h"
#include "json/writer.h"

#include <string.h>

static const char RESUMED[] = "torch_dynamo_resume_in_";

void write_timing(struct text *out, const struct logged_compile *c, const char *process) {
    json_put_integer(out, "version", 1);
    json_put_string(out, "process", process);
    if (c->rank >= 0)
        json_put_integer(out, "rank", c->rank);
    if (c->has_ended) {
        json_put_number(out, "start", "%.4f", c->start);
        json_put_number(out, "seconds", "%.4f", c->seconds);
    }
    json_begin(out, "caches", '[');
    for (uint32_t i = 0; i < c->attempt.caches.count; i++) {
        json_begin(out, NULL, '{');
        json_put_string(out, "cache", c->attempt.caches.items[i].cache);
        json_put_string(out, "key", c->attempt.caches.items[i].key);
        json_put_flag(out, "hit", c->attempt.caches.items[i].hit);
        json_end(out, '}');
    }
    json_end(out, ']');
}

void put_known_frame(struct text *out, const char *key, tv_frame frame) {
    if (!frame.file)
        return;
    json_begin(out, key, '{');
    json_put_string(out, "file", frame.file);
    json_put_integer(out, "line", frame.line);
    json_put_optional(out, "function", frame.function);
    json_put_optional(out, "code", frame.code);
    json_end(out, '}');
}

static bool is_entry(const tv_frame *frame) {
    return frame->file && ends_with(frame->file, "/_dynamo/eval_frame.py");
}

static void write_caller(struct text *out, const struct logged_compile *c, bool is_resumed) {
    const char *called_by = is_resumed ? "graph" : NULL;
    /* Of the function that was given to torch.compile. PyTorch 2.8 may leave out its entry. */
    bool is_outside = true;
    for (uint32_t i = 0; i < c->stack.count; i++)
        is_outside &= !is_entry(&c->stack.items[i]);
    tv_frame caller = {0};
    for (uint32_t i = c->stack.count - 1; i-- > 0 && !caller.file;) {
        const tv_frame *frame = &c->stack.items[i];
        if (!frame->file)
            continue;
        if (is_in_pytorch(frame) || strstr(frame->file, "/tvcheck/"))
            is_outside |= is_entry(frame);
        else if (!is_outside)
            called_by = "graph";
        else if (strstr(frame->file, "-packages/") || strstr(frame->file, "/lib/python3"))
            called_by = called_by ? called_by : "library";
        else
            caller = *frame;
    }
    json_put_string(out, "called_by", called_by ? called_by : caller.file ? "program" : "library");
    put_known_frame(out, "caller", caller);
}

static void write_break(struct text *out, const char *text) {
    const char *reason = text_before(out->arena, text_after(text, "Graph Break Reason: "),
                                     strstr(text, "\n  Explanation:") ? "\n  Explanation:" : "\n");
    if (!reason)
        return;
    json_begin(out, "break", '{');
    json_put_string(out, "reason", strchr(reason, '\n') ? strrchr(reason, '\n') + 1 : reason);
    put_known_frame(
        out, "frame",
        frame_of_place(out->arena,
                       text_before(out->arena, text_after(text, "in user code at "), "\n")));
    json_end(out, '}');
}

void write_context(struct text *out, const struct logged_compile *c) {
    json_put_optional(out, "dynamism", c->dynamism);
    const char *name = c->stack.count ? c->stack.items[c->stack.count - 1].function : NULL;
    const char *line = NULL;
    for (; name && starts_with(name, RESUMED); name += strlen(RESUMED))
        for (const char *at = name; (at = text_after(at, "_at_"));)
            line = at;
    if (line)
        json_put_string(out, "title",
                        text_print(out->arena, "%s, from line %s",
                                   text_before(out->arena, name, "_at_"), line));
    if (name)
        write_caller(out, c, line != NULL);
    if (c->graph_break)
        write_break(out, c->graph_break);
}

void put_named_values(struct text *out, const char *key, const text_list *values,
                      bool are_numbers) {
    json_begin(out, key, '[');
    for (uint32_t i = 0; i < values->count; i++) {
        json_begin(out, NULL, '{');
        json_put_string(out, "source", values->items[i].source);
        if (are_numbers)
            json_put_number(out, "value", "%s", values->items[i].text);
        else
            json_put_string(out, "value", values->items[i].text);
        json_end(out, '}');
    }
    json_end(out, ']');
}

void write_guarded(struct text *out, const struct guarded_values *values) {
    put_named_values(out, "constants", &values->constants, true);
    json_new_line(out, 2);
    put_named_values(out, "settings", &values->settings, false);
}
