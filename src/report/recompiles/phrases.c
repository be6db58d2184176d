#include "report/recompiles/phrases.h"

#include "report/check/report.h"
#include "report/recompiles/json_parts.h"

enum { LINE_WIDTH = 100, MAX_VALUES = 6, MAX_SEGMENTS = 8, MAX_CODE_BYTES = 200, MAX_TITLES = 3 };

const char *phrase(struct page *page, const char *format, ...) {
    struct text text = {.arena = &page->arena};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&text, format, arguments);
    va_end(arguments);
    return text_string(&text);
}

const char *count_phrase(struct page *page, size_t count, const char *noun) {
    return phrase(page, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

const char *seconds_phrase(struct page *page, double seconds) {
    return phrase(page, "%.*f s", seconds < 1 ? 2 : 1, seconds);
}

const char *place_phrase(struct page *page, const tv_frame *frame) {
    const char *file = frame->file ? frame->file : "?";
    return frame->line > 0 ? phrase(page, "%s:%d", file, frame->line) : file;
}

const char *function_name(struct page *page, const struct function *function) {
    struct text text = {.arena = &page->arena};
    struct interner seen = {0};
    for (uint32_t i = 0; i < function->compiles.count; i++) {
        const char *title = function->compiles.items[i]->record.title;
        uint32_t known = seen.keys.count;
        if (title && intern_text_is_new(&page->arena, &seen, title) && known <= MAX_TITLES)
            text_format(&text, "%s%s", known ? " / " : "", known < MAX_TITLES ? title : "...");
    }
    return text.length ? text_string(&text) : function->description->name;
}

const char *function_place(struct page *page, const struct function *function) {
    const struct compile_record *first = &function->compiles.items[0]->record;
    tv_frame own = {.file = function->description->file, .line = function->description->line};
    if (first->title && first->caller.file && (!own.file || strstr(own.file, "-packages/")))
        return phrase(page, "called at %s", place_phrase(page, &first->caller));
    return own.file ? place_phrase(page, &own) : NULL;
}

const char *function_phrase(struct page *page, const struct function *function,
                            const tv_frame *frame) {
    const char *name = function_name(page, function);
    const char *place = frame ? place_phrase(page, frame) : function_place(page, function);
    name = name ? phrase(page, "`%s`", name) : "the unnamed function";
    return place ? phrase(page, "%s (%s)", name, place) : name;
}

const char *compile_phrase(struct page *page, const struct compile *compile) {
    struct compile *only = (struct compile *)compile;
    struct function alone = {&compile->graph->description, .compiles = {&only, 1, 1}};
    return function_phrase(page, &alone, NULL);
}

const char *variable_phrase(struct page *page, const char *text) {
    static const char keyword[] = "L['kwargs']";
    struct source source = source_parse(&page->arena, text);
    const char *owner = source.owner;
    if (strncmp(owner, keyword, strlen(keyword)) == 0 && owner[strlen(keyword)] == '[')
        owner = phrase(page, "L%s", owner + strlen(keyword));
    owner = source_variable(&page->arena, owner);
    if (source.role == SOURCE_SIZE || source.role == SOURCE_STRIDE)
        return phrase(page, "%s.%s(%ld)", owner, source.role == SOURCE_SIZE ? "size" : "stride",
                      source.dimension);
    return source.role == SOURCE_OFFSET ? phrase(page, "%s.storage_offset()", owner) : owner;
}

const char *code_phrase(struct page *page, const tv_frame *frame) {
    const char *code = page_source_line(page, frame);
    if (!code)
        return NULL;
    code += strspn(code, " \t");
    size_t length = strcspn(code, "\r\n"), end = length < MAX_CODE_BYTES ? length : MAX_CODE_BYTES;
    while (end > 0 && (code[end] & 0xc0) == 0x80)
        end--;
    return phrase(page, "%.*s%s", (int)end, code, end < length ? " ..." : "");
}

const char *cause_title(enum cause cause) {
    static const char *const titles[CAUSE_COUNT] = {
        [CAUSE_LIMIT] = "the recompile limit reached",
        [CAUSE_NOT_SHAPES] = "a guard that is not about shapes",
        [CAUSE_RANK] = "another number of dimensions",
        [CAUSE_BRANCH] = "a branch in user code",
        [CAUSE_FIXED] = "a size fixed by an operation",
        [CAUSE_BACKEND] = "a backend's threshold",
        [CAUSE_OPERATOR] = "a case in an operator's shape rule",
        [CAUSE_ZERO_ONE] = "0/1 specialisation",
        [CAUSE_LAYOUT] = "strides or layout",
        [CAUSE_DUCK] = "duck sizing",
        [CAUSE_STATIC] = "a size first taken as static",
        [CAUSE_SIZE_GUARD] = "a guard on sizes whose origin is not recorded",
        [CAUSE_UNRECORDED] = "a guard that is not recorded",
    };
    return titles[cause];
}

const char *guard_phrase(struct page *page, const struct rejection *r) {
    return r->other ? r->other->text
                    : brief_term(page, r->call.compile->graph, r->guard->term, true);
}

const char *values_phrase(struct page *page, const struct rejection *r) {
    if (r->other)
        return r->other->value ? phrase(page, "it is %s", r->other->value) : NULL;
    const id_list *inputs = &r->guard->inputs;
    struct text text = {.arena = &page->arena};
    for (uint32_t i = 0; i < inputs->count && i < MAX_VALUES; i++) {
        uint32_t index = inputs->items[i];
        const struct input *input = compile_input(r->call.compile, index);
        text_append(&text, i ? "; " : "");
        if (!r->call.known[index]) {
            text_format(&text, "the call has no %s", input_key(input));
            continue;
        }
        text_format(&text, "%s is %s", input_key(input), page_value(page, r->call.values[index]));
        if (input->hint && call_changes(&r->call, index))
            text_format(&text, ", traced with %s",
                        page_value(page, term_value(&r->call.compile->graph->terms, input->hint)));
    }
    text_append(&text, inputs->count > MAX_VALUES ? "; ..." : "");
    return inputs->count ? text_string(&text) : NULL;
}

const char *weaker_guard_phrase(struct page *page, const struct weakening *weakening) {
    const tv_graph *graph = weakening->shown_by->graph;
    struct text text = {.arena = &page->arena};
    for (uint32_t i = 0; i < weakening->conditions.count; i++) {
        term_id term = weakening->conditions.items[i];
        bool loose = weakening->conditions.count > 1 &&
                     operators[term_node(&graph->terms, term).op].precedence < PREC_AND;
        text_format(&text, "%s%s%s%s", i ? " and " : "", loose ? "(" : "",
                    brief_term(page, graph, term, true), loose ? ")" : "");
    }
    return text.length ? text_string(&text) : "True";
}

const char *weakening_phrase(struct page *page, const struct rejection *r) {
    const struct weakening *weakening = r->weakening;
    const char *weaker = weaker_guard_phrase(page, weakening);
    bool needed = weakening->conditions.count;
    if (weakening->shown_by != r->call.compile)
        return phrase(page,
                      "This guard is stronger than needed: graph %s does the same operations for "
                      "both calls %s.",
                      weakening->shown_by->label,
                      needed ? phrase(page, "under `%s`", weaker) : "without it");
    if (!needed)
        return "This guard is stronger than needed: no recorded step needs it at all.";
    return phrase(
        page, "This guard is stronger than any recorded step needs: `%s` would do, %s.", weaker,
        weakening->accepts_call ? "and lets this call in" : "though it rejects this call too");
}

static void append_span(struct text *text, struct span span) {
    text_format(text, "%lld", (long long)span.low);
    if (span.high > span.low)
        text_format(text, "..%lld", (long long)span.high);
}

const char *segment_phrase(struct page *page, const struct segment *segment, const char *input) {
    struct text text = {.arena = &page->arena};
    append_span(&text, segment->span);
    if (segment->modulus == 1)
        return text_string(&text);
    text_format(&text, " where %s %% %lld ", input, (long long)segment->modulus);
    const span_list *residues = &segment->residues;
    int64_t count = 0, first_absent = 0;
    for (uint32_t i = 0; i < residues->count; i++) {
        count += residues->items[i].high - residues->items[i].low + 1;
        if (residues->items[i].low == first_absent)
            first_absent = residues->items[i].high + 1;
    }
    if (count == 1 || count == segment->modulus - 1) {
        text_format(&text, "%s %lld", count == 1 ? "==" : "!=",
                    (long long)(count == 1 ? residues->items[0].low : first_absent));
        return text_string(&text);
    }
    for (uint32_t i = 0; i < residues->count; i++) {
        text_append(&text, i ? ", " : "is in {");
        append_span(&text, residues->items[i]);
    }
    text_append(&text, "}");
    return text_string(&text);
}

const char *size_set_phrase(struct page *page, const struct size_set *set, const char *input) {
    struct text text = {.arena = &page->arena};
    for (uint32_t i = 0; i < set->segments.count && i < MAX_SEGMENTS; i++)
        text_format(&text, "%s%s", i ? ", " : "",
                    segment_phrase(page, &set->segments.items[i], input));
    if (set->segments.count > MAX_SEGMENTS)
        text_append(&text, ", and more");
    else if (set->is_partial)
        text_append(&text, text.length ? ", and perhaps more" : "undecided");
    return text.length ? text_string(&text) : "none";
}

void say_frame(struct page *page, int indent, const tv_frame *frame) {
    if (!frame)
        return;
    const char *code = code_phrase(page, frame);
    say(page, "%*s%s%s%s\n", indent, "", place_phrase(page, frame), code ? ": " : "",
        code ? code : "");
}

void say_wrapped(struct page *page, int indent, const char *sentence) {
    say_item(page, indent, "", sentence);
}

void say_item(struct page *page, int indent, const char *marker, const char *sentence) {
    for (marker = *marker ? phrase(page, "%s ", marker) : ""; *sentence; marker = "") {
        size_t end = 0, room = (size_t)(LINE_WIDTH - indent);
        bool in_code = false;
        for (size_t at = 0; !end || at <= room; at++) {
            in_code ^= sentence[at] == '`';
            if (!sentence[at] || (sentence[at] == ' ' && !in_code))
                end = at;
            if (!sentence[at])
                break;
        }
        say(page, "%*s%.*s\n", indent, marker, (int)end, sentence);
        sentence += end + (sentence[end] == ' ');
    }
}

static void put_values(struct page *page, const char *key, const struct rejection *r, bool traced) {
    json_begin(&page->text, key, '{');
    for (uint32_t i = 0; r->guard && i < r->guard->inputs.count; i++) {
        uint32_t index = r->guard->inputs.items[i];
        const struct input *input = compile_input(r->call.compile, index);
        struct value value = traced && input->hint
                                 ? term_value(&r->call.compile->graph->terms, input->hint)
                                 : r->call.values[index];
        json_put_value(&page->text, input_key(input),
                       (traced ? input->hint : r->call.known[index]) ? &value : NULL);
    }
    if (r->other && r->other->source && r->other->value && !traced)
        json_put_string(&page->text, r->other->source, r->other->value);
    json_end(&page->text, '}');
}

void put_rejection(struct page *page, const struct rejection *r) {
    json_put_string(&page->text, "guard", guard_phrase(page, r));
    json_put_string(&page->text, "cause", cause_name(r->cause));
    put_values(page, "values", r, false);
    put_values(page, "traced", r, true);
    put_frame(page, "origin", r->frame);
    json_put_string(&page->text, "node", r->step ? r->step->node : NULL);
}
