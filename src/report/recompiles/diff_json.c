#include "report/check/report.h"
#include "report/recompiles/json_parts.h"
#include "report/recompiles/reports.h"

static const char *const sides[] = {"a", "b"};

#define X(name, spelling) spelling,
static const char *const likenesses[] = {LIKENESSES(X)};
#undef X

static void put_graph(struct page *page, const char *key, const struct compile *compile) {
    if (!compile) {
        json_put_string(&page->text, key, NULL);
        return;
    }
    json_begin(&page->text, key, '{');
    json_put_string(&page->text, "graph", compile->label);
    json_put_string(&page->text, "dump", compile->path);
    json_put_string(&page->text, "fingerprint", compile->record.fingerprint);
    json_begin(&page->text, "caches", '[');
    for (uint32_t i = 0; i < compile->record.caches.count; i++) {
        json_begin(&page->text, NULL, '{');
        json_put_string(&page->text, "cache", compile->record.caches.items[i].cache);
        json_put_string(&page->text, "key", compile->record.caches.items[i].key);
        json_put_flag(&page->text, "hit", compile->record.caches.items[i].hit);
        json_end(&page->text, '}');
    }
    json_end(&page->text, ']');
    json_end(&page->text, '}');
}

static void put_both(struct page *page, const char *source, const char *const values[2]) {
    json_begin(&page->text, NULL, '{');
    json_put_string(&page->text, "source", source);
    json_put_string(&page->text, sides[0], values[0]);
    json_put_string(&page->text, sides[1], values[1]);
    json_end(&page->text, '}');
}

/* Leaves the object open. */
static void put_marked(struct page *page, const struct graph_difference *c, int side,
                       const char *input) {
    json_begin(&page->text, NULL, '{');
    json_put_string(&page->text, "source", input);
    json_put_string(&page->text, "in", sides[side]);
    json_put_string(&page->text, "mark", text_for(&c->graphs[side]->record.marks, input));
}

static void put_symbols(struct page *page, const struct graph_difference *c) {
    json_begin(&page->text, "renamed", '[');
    for (uint32_t i = 0; i < c->renamings.count; i++)
        put_both(page, c->renamings.items[i].input, c->renamings.items[i].symbols);
    json_end(&page->text, ']');
    json_begin(&page->text, "over_marked", '[');
    for (uint32_t i = 0; i < c->over_markings.count; i++) {
        const struct over_marking *marking = &c->over_markings.items[i];
        put_marked(page, c, marking->side, marking->input);
        json_put_string(&page->text, "symbol", marking->symbol);
        json_put_string(&page->text, "collides_with", marking->displaced);
        put_frame(page, "origin", marking->frame);
        json_end(&page->text, '}');
    }
    json_end(&page->text, ']');
    json_begin(&page->text, "dynamic", '[');
    for (uint32_t i = 0; i < c->dynamic_inputs.count; i++) {
        put_marked(page, c, c->dynamic_inputs.items[i].side, c->dynamic_inputs.items[i].input);
        json_end(&page->text, '}');
    }
    json_end(&page->text, ']');
}

static void put_difference(struct page *page, const struct graph_difference *c) {
    json_begin(&page->text, NULL, '{');
    put_function(page, c->graphs[!c->graphs[0]]);
    json_put_string(&page->text, "verdict", likenesses[c->likeness]);
    for (int side = 0; side < 2; side++)
        put_graph(page, sides[side], c->graphs[side]);
    json_put_string(&page->text, "compared_by",
                    c->likeness == LIKENESS_UNPAIRED ? NULL
                    : c->by_guards_alone             ? "guards"
                    : c->by_steps                    ? "steps"
                                                     : "fingerprint");
    put_symbols(page, c);
    json_begin(&page->text, "guards", '[');
    for (uint32_t i = 0; i < c->extra_guards.count; i++) {
        const struct extra_guard *extra = &c->extra_guards.items[i];
        json_begin(&page->text, NULL, '{');
        json_put_string(&page->text, "guard",
                        brief_term(page, c->graphs[extra->side]->graph, extra->guard->term, true));
        json_put_string(&page->text, "in", sides[extra->side]);
        put_frame(page, "origin", extra->frame);
        json_end(&page->text, '}');
    }
    json_end(&page->text, ']');
    json_begin(&page->text, "settings", '[');
    for (uint32_t i = 0; i < c->settings.count; i++)
        put_both(page, c->settings.items[i].source, c->settings.items[i].values);
    json_end(&page->text, ']');
    json_end(&page->text, '}');
}

void write_diff_json(struct page *page, const void *run_diff) {
    const struct run_diff *diff = run_diff;
    json_begin(&page->text, NULL, '{');
    json_put_flag(&page->text, "identical", diff->counts[LIKENESS_IDENTICAL] == diff->total);
    json_begin(&page->text, "pairs", '[');
    for (uint32_t i = 0; i < diff->pairs.count; i++)
        for (uint32_t j = 0; j < diff->pairs.items[i].differences.count; j++)
            put_difference(page, &diff->pairs.items[i].differences.items[j]);
    json_end(&page->text, ']');
    json_end(&page->text, '}');
    say(page, "\n");
}
