#include "report/recompiles/obstacle.h"

#include "report/recompiles/json_parts.h"
#include "report/recompiles/phrases.h"

static const char *key_of(struct axis_names names, uint32_t axis) {
    return graph_input_key(names.merged, names.axes[axis].input);
}

const char *point_phrase(struct page *page, struct axis_names names, const int64_t *point) {
    struct text text = {.arena = &page->arena};
    for (uint32_t i = 0; i < names.count; i++)
        text_format(&text, "%s%s = %lld", i ? ", " : "", variable_phrase(page, key_of(names, i)),
                    (long long)point[i]);
    return text_string(&text);
}

void put_point(struct page *page, const char *key, struct axis_names names, const int64_t *point) {
    json_begin(&page->text, key, '{');
    for (uint32_t i = 0; i < names.count; i++)
        json_put_integer(&page->text, key_of(names, i), point[i]);
    json_end(&page->text, '}');
}

const char *padding_phrase(struct page *page, struct axis_names names, const int64_t *multiples) {
    struct text text = {.arena = &page->arena};
    for (uint32_t i = 0; i < names.count; i++) {
        if (multiples[i] == 1)
            continue;
        text_format(&text, "%s`%s`", text.length ? " and " : "",
                    variable_phrase(page, key_of(names, i)));
        if (i + 1 == names.count || multiples[i + 1] != multiples[i])
            text_format(&text, " to a multiple of %lld", (long long)multiples[i]);
    }
    return text_string(&text);
}

void put_multiples(struct page *page, struct axis_names names, const int64_t *multiples) {
    json_begin(&page->text, "multiples", '{');
    for (uint32_t i = 0; multiples && i < names.count; i++)
        if (multiples[i] > 1)
            json_put_integer(&page->text, key_of(names, i), multiples[i]);
    json_end(&page->text, '}');
}

static const char *buckets_phrase(struct page *page, struct axis_names names,
                                  const struct obstacle *obstacle) {
    struct text text = {.arena = &page->arena};
    for (uint32_t i = 0; i < obstacle->buckets.count; i++)
        text_format(&text, "%s%lld", i ? ", " : "", (long long)obstacle->buckets.items[i]);
    return phrase(page, "`%s` to the next of `[%s]`",
                  variable_phrase(page, key_of(names, obstacle->bucketed_axis)),
                  text_string(&text));
}

void write_obstacle(struct page *page, struct axis_names names, const struct obstacle *obstacle,
                    uint32_t limit) {
    static const char *const troubles[] = {
        [OBSTACLE_EACH_VALUE] = "Each value gets a graph of its own, which makes more than",
        [OBSTACLE_REMAINDERS] = "Each mix of remainders gets a graph, which makes more than",
        [OBSTACLE_LIMIT] = "It needs more graphs than",
    };
    const struct rejection *r = &obstacle->rejection;
    say(page, "  %s the recompile limit of %u.\n", troubles[obstacle->kind], limit);
    if (r->guard) {
        say(page, "    graph %s needs %s    (%s)\n", r->call.compile->label, guard_phrase(page, r),
            cause_title(r->cause));
        say_frame(page, 4, r->frame);
    }
    const char *dynamism = r->guard ? r->call.compile->record.dynamism : NULL;
    if (r->cause == CAUSE_STATIC && same_text(dynamism, "static"))
        say(page, "  Leave out dynamic=False, if you can.\n");
    if (obstacle->kind == OBSTACLE_LIMIT)
        say_wrapped(page, 2,
                    phrase(page, "%s `torch._dynamo.config.recompile_limit`, or narrow the ranges.",
                           same_text(dynamism, "automatic")
                               ? "Compile with dynamic=True, which spares the first, static "
                                 "graphs. Else raise"
                               : "Raise"));
    if (obstacle->multiples || obstacle->buckets.count)
        say_wrapped(page, 2,
                    phrase(page, "%s %s, and warm up those sizes in a new process.",
                           obstacle->kind == OBSTACLE_LIMIT ? "Or pad" : "Pad",
                           obstacle->multiples ? padding_phrase(page, names, obstacle->multiples)
                                               : buckets_phrase(page, names, obstacle)));
    else if (r->guard)
        say(page, "  Or pad sizes of 0 and 1, which each need graphs of their own, to 2.\n");
}

void put_obstacle(struct page *page, struct axis_names names, const struct obstacle *obstacle) {
    static const char *const kinds[] = {[OBSTACLE_EACH_VALUE] = "graph_per_value",
                                        [OBSTACLE_REMAINDERS] = "remainders",
                                        [OBSTACLE_LIMIT] = "recompile_limit"};
    json_put_string(&page->text, "obstacle", kinds[obstacle->kind]);
    put_frame(page, "origin", obstacle->rejection.frame);
    put_multiples(page, names, obstacle->multiples);
    json_begin(&page->text, "buckets", '{');
    if (obstacle->buckets.count) {
        json_begin(&page->text, key_of(names, obstacle->bucketed_axis), '[');
        for (uint32_t i = 0; i < obstacle->buckets.count; i++)
            json_put_integer(&page->text, NULL, obstacle->buckets.items[i]);
        json_end(&page->text, ']');
    }
    json_end(&page->text, '}');
}
