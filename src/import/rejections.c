#include "import/rejections.h"

#include "dump/dump.h"
#include "import/causes.h"
#include "import/places.h"
#include "import/python_text.h"
#include "recompiles/run/compile.h"
#include "json/writer.h"

#include <string.h>

struct rejected_call {
    struct text *out;
    const struct logged_process *process;
    const tv_graph *graph;
    const struct guarded_values *next;
    text_list integers; /* that the call is known to have had */
};

/* A reason has `x.y` for `L['x'].y`. */
static const char *in_scope(struct arena *arena, const char *name) {
    const char *end = end_of_word(name);
    return starts_with(name, "G[") || *end == '('
               ? name
               : text_print(arena, "L['%.*s']%s", (int)(end - name), name, end);
}

/* Whether the call's integers say by themselves why such a guard failed. */
static bool is_about_integers(const struct rejected_call *r, const char *code) {
    bool has_any = false;
    for (const char *at = code, *end; *at; at = end) {
        end = is_word_byte(*at) ? end_of_chain(at) : at + 1;
        const char *chain = copy_between(r->out->arena, at, end);
        if (!is_word_byte(*at) || strchr("0123456789", *at) || is_keyword(chain))
            continue;
        const char *function = text_before(r->out->arena, chain, "(");
        if (text_for(&r->integers, in_scope(r->out->arena, chain)))
            has_any = true;
        else if (is_function_name(function) && at[strlen(function)] == '(')
            end = at + strlen(function);
        else
            return false;
    }
    return has_any;
}

/* "tensor 'x' size mismatch at index 0. expected 4, actual 9". Returns false if it is about a size
 * that the checker evaluates. */
static bool read_mismatch(struct rejected_call *r, struct other_guard *guard) {
    struct arena *arena = r->out->arena;
    const char *name = guard->text + strlen("tensor '"), *end = end_of_chain(name);
    const char *index = text_before(arena, text_after(end, " at index "), ".");
    const char *actual = text_before(arena, text_after(end, ", actual "), ".");
    guard->source = in_scope(arena, copy_between(arena, name, end));
    guard->about = starts_with(end, "' rank ") ? "rank" : NULL;
    if (!index || !actual || !is_integer_text(actual))
        return true;
    const char *source = text_print(arena, "%s.%s()[%s]", guard->source,
                                    starts_with(end, "' size ") ? "size" : "stride", index);
    if (is_weight(source) && !text_for(&r->integers, source)) {
        guard->about = "parameter";
        return true;
    }
    if (!text_for(&r->integers, source))
        VEC_PUSH(arena, r->integers, (struct named_text){source, actual});
    return false;
}

static void read_comparison(const struct rejected_call *r, struct other_guard *guard) {
    struct arena *arena = r->out->arena;
    const char *end = end_of_chain(guard->text);
    if (!starts_with(end, " == ") && !starts_with(end, " is "))
        return;
    guard->source = in_scope(arena, copy_between(arena, guard->text, end));
    guard->text = text_print(arena, "%s%s", guard->source, end);
    guard->value = r->next ? text_for(&r->next->settings, guard->source) : NULL;
    guard->lifted = r->graph && !guard->value && input_named(r->graph, guard->source) != NO_INPUT;
}

/* A tensor's setting reads "2-d torch.float32 on CPU, requires_grad=False". */
static struct other_guard changed_setting(struct arena *arena, struct named_text before,
                                          const char *now) {
    static const struct {
        const char *name, *start, *end, *about;
    } parts[] = {{".dtype", "-d ", " on ", NULL},
                 {".requires_grad", "requires_grad=", ",", NULL},
                 {".dim()", "", "-d ", "rank"},
                 {".device", " on ", ",", NULL}};
    struct other_guard guard = {text_print(arena, "%s == %s", before.source, before.text),
                                before.source, .value = now};
    for (size_t i = 0;
         strstr(before.text, "-d torch.") && strstr(now, "-d torch.") && i < COUNT_OF(parts); i++) {
        const char *was = text_before(arena, text_after(before.text, parts[i].start), parts[i].end);
        const char *is = text_before(arena, text_after(now, parts[i].start), parts[i].end);
        if (was && !same_text(was, is))
            return (struct other_guard){
                text_print(arena, "%s%s == %s", before.source, parts[i].name, was), before.source,
                is, .about = parts[i].about};
    }
    return guard;
}

/* PyTorch names only the first guard that fails, so a size can hide a changed flag. */
static void add_changed_settings(const struct rejected_call *r, struct lookup *lookup) {
    struct arena *arena = r->out->arena;
    const char *path = dump_path_of(r->process, lookup->graph);
    struct dump earlier;
    if (!path || !r->next || dump_read(arena, path, DUMP_COMPILE, &earlier))
        return;
    for (uint32_t i = 0; i < earlier.compile.settings.count; i++) {
        struct named_text before = earlier.compile.settings.items[i];
        const char *now = text_for(&r->next->settings, before.source);
        if (!now || same_text(now, before.text) || strstr(before.source, ".*") ||
            is_weight(before.source))
            continue;
        struct other_guard changed = changed_setting(arena, before, now),
                           *first = lookup->other_guards.items;
        if (first && same_text(first->source, changed.source)) {
            changed.frame = first->frame;
            *first = changed;
        } else {
            VEC_PUSH(arena, lookup->other_guards, changed);
        }
    }
    dump_destroy(&earlier);
}

/* "0/1: k == 2  # return x * k  # model.py:9 in forward" */
static struct lookup read_lookup(struct rejected_call *r, const char *rejection) {
    struct arena *arena = r->out->arena;
    const char *line = text_before(arena, text_after(rejection, ": "), "\n");
    struct lookup lookup = {.graph = text_before(arena, rejection, ": ")};
    struct other_guard guard = {
        .text = line ? text_before(arena, text_before(arena, line, "  # "), " (HINT: ")
                     : "an unknown guard",
        .frame = frame_of_note(arena, &r->process->files, text_after(line, "  # "))};
    bool is_mismatch = starts_with(guard.text, "tensor '");
    if (is_mismatch ? read_mismatch(r, &guard) : !is_about_integers(r, guard.text)) {
        if (!is_mismatch)
            read_comparison(r, &guard);
        VEC_PUSH(arena, lookup.other_guards, guard);
    }
    add_changed_settings(r, &lookup);
    return lookup;
}

static void write_lookup(struct text *out, struct lookup lookup) {
    json_begin(out, NULL, '{');
    json_put_string(out, "graph", lookup.graph);
    json_begin(out, "other_guards", '[');
    for (uint32_t i = 0; i < lookup.other_guards.count; i++) {
        const struct other_guard *guard = &lookup.other_guards.items[i];
        json_begin(out, NULL, '{');
        json_put_string(out, "guard", guard->text);
        json_put_optional(out, "source", guard->source);
        json_put_optional(out, "value", guard->value);
        json_put_optional(out, "about", guard->about);
        json_put_flag(out, "lifted", guard->lifted);
        put_known_frame(out, "frame", guard->frame);
        json_end(out, '}');
    }
    text_append(out, "]}");
}

void write_failed_call(struct text *out, const struct logged_compile *c,
                       const struct logged_process *process, const tv_graph *graph,
                       const struct guarded_values *values) {
    struct rejected_call r = {out, process, graph, .next = values};
    for (uint32_t i = 0; i < c->attempt.numbers.count; i++) {
        const struct logged_number *each = &c->attempt.numbers.items[i];
        if (each->value && is_integer_text(each->value) && !is_weight(each->source))
            VEC_PUSH(out->arena, r.integers, (struct named_text){each->source, each->value});
    }
    for (uint32_t i = 0; values && i < values->constants.count; i++)
        VEC_PUSH(out->arena, r.integers, values->constants.items[i]);
    json_new_line(out, 2);
    json_begin(out, "lookups", '[');
    for (uint32_t i = 0; i < c->rejections.count; i++)
        write_lookup(out, read_lookup(&r, c->rejections.items[i]));
    json_end(out, ']');
    json_new_line(out, 2);
    put_named_values(out, "call", &r.integers, true);
}
