#include "report/cache/json_writer.h"
#include "report/cache/reports.h"
#include "report/report.h"

static const char *const sides[] = {"a", "b"};

#define X(name, spelling) spelling,
static const char *const likenesses[] = {LIKENESSES(X)};
#undef X

static void put_graph(struct page *page, const char *key, const struct compile *compile) {
    if (!compile) {
        put_string(page, key, NULL);
        return;
    }
    put_open(page, key, '{');
    put_string(page, "graph", compile->label);
    put_string(page, "dump", compile->path);
    put_string(page, "fingerprint", compile->fingerprint);
    put_open(page, "caches", '[');
    for (uint32_t i = 0; i < compile->caches.count; i++) {
        put_open(page, NULL, '{');
        put_string(page, "cache", compile->caches.items[i].cache);
        put_string(page, "key", compile->caches.items[i].key);
        put_flag(page, "hit", compile->caches.items[i].hit);
        put_close(page, '}');
    }
    put_close(page, ']');
    put_close(page, '}');
}

static void put_both(struct page *page, const char *source, const char *const values[2]) {
    put_open(page, NULL, '{');
    put_string(page, "source", source);
    put_string(page, sides[0], values[0]);
    put_string(page, sides[1], values[1]);
    put_close(page, '}');
}

/* Leaves the object open. */
static void put_marked(struct page *page, const struct comparison *c, int side, const char *input) {
    put_open(page, NULL, '{');
    put_string(page, "source", input);
    put_string(page, "in", sides[side]);
    put_string(page, "mark", text_for(&c->graphs[side]->marks, input));
}

static void put_symbols(struct page *page, const struct comparison *c) {
    put_open(page, "renamed", '[');
    for (uint32_t i = 0; i < c->renamings.count; i++)
        put_both(page, c->renamings.items[i].input, c->renamings.items[i].symbols);
    put_close(page, ']');
    put_open(page, "over_marked", '[');
    for (uint32_t i = 0; i < c->over_markings.count; i++) {
        const struct over_marking *marking = &c->over_markings.items[i];
        put_marked(page, c, marking->side, marking->input);
        put_string(page, "symbol", marking->symbol);
        put_string(page, "collides_with", marking->displaced);
        put_frame(page, "origin", marking->frame);
        put_close(page, '}');
    }
    put_close(page, ']');
    put_open(page, "dynamic", '[');
    for (uint32_t i = 0; i < c->dynamic_inputs.count; i++) {
        put_marked(page, c, c->dynamic_inputs.items[i].side, c->dynamic_inputs.items[i].input);
        put_close(page, '}');
    }
    put_close(page, ']');
}

static void put_comparison(struct page *page, const struct comparison *c) {
    put_open(page, NULL, '{');
    put_function(page, &c->graphs[!c->graphs[0]]->graph->description);
    put_string(page, "verdict", likenesses[c->likeness]);
    for (int side = 0; side < 2; side++)
        put_graph(page, sides[side], c->graphs[side]);
    put_string(page, "compared_by",
               c->likeness == LIKENESS_UNPAIRED ? NULL
               : c->by_steps                    ? "steps"
                                                : "fingerprint");
    put_symbols(page, c);
    put_open(page, "guards", '[');
    for (uint32_t i = 0; i < c->extra_guards.count; i++) {
        const struct extra_guard *extra = &c->extra_guards.items[i];
        put_open(page, NULL, '{');
        put_string(page, "guard",
                   brief_term(page, c->graphs[extra->side]->graph, extra->guard->term, true));
        put_string(page, "in", sides[extra->side]);
        put_frame(page, "origin", extra->frame);
        put_close(page, '}');
    }
    put_close(page, ']');
    put_open(page, "settings", '[');
    for (uint32_t i = 0; i < c->settings.count; i++)
        put_both(page, c->settings.items[i].source, c->settings.items[i].values);
    put_close(page, ']');
    put_close(page, '}');
}

void write_diff_json(struct page *page, const void *run_diff) {
    const struct run_diff *diff = run_diff;
    put_open(page, NULL, '{');
    put_flag(page, "identical", diff->counts[LIKENESS_IDENTICAL] == diff->total);
    put_open(page, "pairs", '[');
    for (uint32_t i = 0; i < diff->pairs.count; i++)
        for (uint32_t j = 0; j < diff->pairs.items[i].comparisons.count; j++)
            put_comparison(page, &diff->pairs.items[i].comparisons.items[j]);
    put_close(page, ']');
    put_close(page, '}');
    say(page, "\n");
}
