#include "report/recompiles/recommendation.h"

#include "report/recompiles/advice.h"
#include "report/recompiles/json_parts.h"
#include "report/recompiles/phrases.h"

#include <ctype.h>

enum { FEW_BREAKS = 5, INDENT = 5 };

static struct recommended_step *add_step(struct page *page, recommendation *steps,
                                         struct recommended_step step) {
    VEC_PUSH(&page->arena, *steps, step);
    return &steps->items[steps->count - 1];
}

static void add_options(struct page *page, recommendation *steps, const struct explanation *e) {
    const struct remedy *remedy = e->remedy;
    const char *dynamic = NULL;
    if (remedy->static_by_option)
        dynamic = phrase(page,
                         "Pass dynamic=True to torch.compile, in place of dynamic=False, which "
                         "gives each size a graph and caused %s.",
                         count_phrase(page, remedy->static_by_option, "recompile"));
    else if (remedy->superseded)
        dynamic = phrase(page,
                         "Pass dynamic=True to torch.compile. That spares %u of the %u graphs: "
                         "each was compiled for static sizes, and a later one accepts its call.",
                         remedy->superseded, e->graphs);
    if (dynamic)
        add_step(page, steps, (struct recommended_step){"dynamic", .text = dynamic});
    if (remedy->by_duck_sizing || (dynamic && remedy->has_coincidences))
        add_step(page, steps,
                 (struct recommended_step){"duck_sizing",
                                           "Keep PyTorch from taking sizes for one because they "
                                           "are equal in some call. Before the first call:",
                                           .code = NO_DUCK_SIZING});
}

/* `input_ids_1` for `input_ids.size(1)`. */
static const char *keyword_for(struct page *page, const char *key) {
    struct source source = source_parse(&page->arena, key);
    const char *name = variable_phrase(page, source.owner);
    if (source.role == SOURCE_SIZE)
        name = phrase(page, "%s_%ld", name, source.dimension);
    struct text text = {.arena = &page->arena};
    for (bool follows_gap = false; *name; name++) {
        bool is_kept = isalnum((unsigned char)*name);
        if (is_kept && (text.length ? follows_gap : isdigit((unsigned char)*name)))
            text_append(&text, "_");
        text_append_bytes(&text, name, is_kept);
        follows_gap = !is_kept;
    }
    return text.length ? text_string(&text) : "size";
}

static void add_warm_up(struct page *page, recommendation *steps, const struct remedy *remedy) {
    const char *which =
        count_phrase(page, remedy->needed, steps->count ? "other recompile" : "recompile");
    if (!remedy->ranges.count) {
        const char *text = phrase(page,
                                  "Make one call of each kind below at start-up, which moves %s "
                                  "there, or keep the calls alike.",
                                  which);
        add_step(page, steps, (struct recommended_step){"each_kind", .text = text});
        return;
    }
    struct text code = {.arena = &page->arena}, meanings = {.arena = &page->arena};
    for (uint32_t i = 0; i < remedy->ranges.count; i++) {
        struct seen_range range = remedy->ranges.items[i];
        const char *keyword = keyword_for(page, range.source);
        text_format(&code, ", %s=(%lld, %lld)", keyword, (long long)range.span.low,
                    (long long)range.span.high);
        text_format(&meanings, "%s`%s`",
                    !i                             ? ""
                    : i + 1 < remedy->ranges.count ? ", "
                                                   : " and ",
                    variable_phrase(page, range.source));
    }
    struct recommended_step *step =
        add_step(page, steps, (struct recommended_step){.kind = "warm_up"});
    step->text = phrase(page,
                        "Warm up before serving, which moves %s to start-up. Write a `call` that "
                        "makes one request with the given %s, and widen these ranges to the sizes "
                        "that you serve:",
                        which, text_string(&meanings));
    step->code = phrase(page, "tvcheck.warm_up(call%s)", text_string(&code));
    const tv_frame *caller = &remedy->outermost->compiles.items[0]->record.caller;
    if (caller->file)
        VEC_PUSH(&page->arena, step->lines, caller);
}

static void add_changes(struct page *page, recommendation *steps, const struct remedy *remedy) {
    if (remedy->by_layout) {
        const char *text =
            phrase(page, "Pass each tensor to %s in one memory layout, which ends %s.",
                   function_phrase(page, remedy->layout->function, NULL),
                   count_phrase(page, remedy->by_layout, "recompile"));
        add_step(page, steps, (struct recommended_step){"layout", .text = text});
    }
    if (!remedy->by_fixed_size)
        return;
    const char *text = phrase(page,
                              "Pad the input of %s to a few sizes, or change the operation that "
                              "fixes its size. Each value gets a graph there, %s so far, and no "
                              "option or warm-up ends that.",
                              function_phrase(page, remedy->fixed_size->function, NULL),
                              count_phrase(page, remedy->by_fixed_size, "recompile"));
    struct recommended_step *step =
        add_step(page, steps, (struct recommended_step){"buckets", .text = text});
    if (remedy->fixed_size->frame)
        VEC_PUSH(&page->arena, step->lines, remedy->fixed_size->frame);
}

static void add_breaks(struct page *page, recommendation *steps, const struct remedy *remedy) {
    if (!remedy->piece_recompiles || !remedy->breaks.count)
        return;
    const char *text =
        phrase(page,
               "Remove graph breaks where you can. These made %s, each of which is compiled again "
               "on its own: %s.",
               count_phrase(page, remedy->pieces, "more function"),
               count_phrase(page, remedy->piece_recompiles, "recompile"));
    struct recommended_step *step =
        add_step(page, steps, (struct recommended_step){"graph_breaks", .text = text});
    for (uint32_t i = 0; i < remedy->breaks.count && i < FEW_BREAKS; i++)
        VEC_PUSH(&page->arena, step->lines, &remedy->breaks.items[i]->record.break_frame);
}

recommendation recommend(struct page *page, const struct explanation *e) {
    recommendation steps = {0};
    if (!e->remedy)
        return steps;
    add_options(page, &steps, e);
    if (e->remedy->needed)
        add_warm_up(page, &steps, e->remedy);
    add_changes(page, &steps, e->remedy);
    add_breaks(page, &steps, e->remedy);
    return steps;
}

void write_recommendation(struct page *page, const struct explanation *e) {
    recommendation steps = recommend(page, e);
    if (!steps.count)
        return;
    say(page, "\n");
    say_styled(page, STYLE_GOOD, "Recommendation");
    say(page, "%s\n", steps.count > 1 ? ", the least intrusive step first:" : ":");
    for (uint32_t i = 0; i < steps.count; i++) {
        const struct recommended_step *step = &steps.items[i];
        say_item(page, INDENT, "-", step->text);
        if (step->code)
            say(page, "%*s%s\n", INDENT + 4, "", step->code);
        for (uint32_t j = 0; j < step->lines.count; j++)
            say_frame(page, INDENT, step->lines.items[j]);
    }
}

static void put_ranges(struct page *page, const struct remedy *remedy) {
    json_begin(&page->text, "ranges", '[');
    for (uint32_t i = 0; i < remedy->ranges.count; i++) {
        struct seen_range range = remedy->ranges.items[i];
        json_begin(&page->text, NULL, '{');
        json_put_string(&page->text, "keyword", keyword_for(page, range.source));
        json_put_string(&page->text, "input", range.source);
        json_put_integer(&page->text, "from", range.span.low);
        json_put_integer(&page->text, "to", range.span.high);
        json_end(&page->text, '}');
    }
    json_end(&page->text, ']');
}

void put_recommendation(struct page *page, const struct explanation *e) {
    recommendation steps = recommend(page, e);
    json_begin(&page->text, "recommendation", '[');
    for (uint32_t i = 0; i < steps.count; i++) {
        const struct recommended_step *step = &steps.items[i];
        json_begin(&page->text, NULL, '{');
        json_put_string(&page->text, "kind", step->kind);
        json_put_string(&page->text, "text", step->text);
        json_put_string(&page->text, "code", step->code);
        json_begin(&page->text, "lines", '[');
        for (uint32_t j = 0; j < step->lines.count; j++)
            put_frame(page, NULL, step->lines.items[j]);
        json_end(&page->text, ']');
        if (same_text(step->kind, "warm_up"))
            put_ranges(page, e->remedy);
        json_end(&page->text, '}');
    }
    json_end(&page->text, ']');
}
