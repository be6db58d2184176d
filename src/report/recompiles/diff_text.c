#include "report/check/report.h"
#include "report/recompiles/phrases.h"
#include "report/recompiles/reports.h"

enum { FEW = 8, INDENT = 4 };

static const char *const titles[LIKENESS_COUNT] = {
    [LIKENESS_IDENTICAL] = "identical",
    [LIKENESS_RENAMED] = "the same up to symbol names",
    [LIKENESS_OTHER_GUARDS] = "other guards",
    [LIKENESS_OTHER_DYNAMIC] = "other dynamic dimensions",
    [LIKENESS_DIFFERENT] = "a different graph",
    [LIKENESS_UNPAIRED] = "in one run only",
};

static char letter(int side) {
    return side ? 'B' : 'A';
}

static const char *marked_by(struct page *page, const struct compile *compile, const char *input) {
    const char *mark = text_for(&compile->record.marks, input);
    if (mark)
        return phrase(page, ", by %s", mark);
    if (same_text(compile->record.dynamism, "dynamic"))
        return ", by dynamic=True";
    if (!same_text(compile->record.dynamism, "automatic"))
        return "";
    return compile->record.failed_call.lookups.count
               ? ", since it changed between calls"
               : ", from the profile of an earlier run or from dynamic_sources";
}

static void write_renamings(struct page *page, const struct graph_difference *c) {
    for (uint32_t i = 0; i < c->renamings.count && i < FEW; i++) {
        const struct renaming *r = &c->renamings.items[i];
        say(page, "    %s is %s in A and %s in B\n", r->input, r->symbols[0], r->symbols[1]);
    }
    for (uint32_t i = 0; i < c->over_markings.count && i < FEW; i++) {
        const struct over_marking *m = &c->over_markings.items[i];
        const struct compile *compile = c->graphs[m->side];
        say_wrapped(page, INDENT,
                    phrase(page, "Over-marked: %s is dynamic in %c%s, though %s.", m->input,
                           letter(m->side), marked_by(page, compile, m->input),
                           m->fixed ? phrase(page, "the graph needs `%s`",
                                             brief_term(page, compile->graph, m->fixed->term, true))
                                    : "the graph makes no use of that"));
        say_frame(page, 2 * INDENT, m->frame);
        say(page, "    Collision: it takes %s, which %s would have had.\n", m->symbol,
            m->displaced);
    }
    if (c->likeness != LIKENESS_RENAMED)
        return;
    say_wrapped(
        page, INDENT,
        c->over_markings.count
            ? "Symbol names are part of the cache key, so a miss here is avoidable. Fix: do "
              "not mark that size, or keep it static with torch._dynamo.mark_static."
            : "Symbol names are part of the cache key, so a miss here is avoidable. No "
              "recorded input accounts for the other names.");
}

static void write_guards(struct page *page, const struct graph_difference *c) {
    for (uint32_t i = 0; i < c->dynamic_inputs.count && i < FEW; i++) {
        struct dynamic_input d = c->dynamic_inputs.items[i];
        say(page, "    %s is dynamic in %c%s, and static in %c\n", d.input, letter(d.side),
            marked_by(page, c->graphs[d.side], d.input), letter(!d.side));
    }
    for (uint32_t i = 0; i < c->settings.count && i < FEW; i++) {
        const struct setting_difference *s = &c->settings.items[i];
        say(page, "    %s is %s in A and %s in B\n", s->source, s->values[0], s->values[1]);
    }
    uint32_t counts[2] = {0};
    for (uint32_t i = 0; i < c->extra_guards.count; i++) {
        const struct extra_guard *extra = &c->extra_guards.items[i];
        if (++counts[extra->side] > FEW)
            continue;
        say(page, "    only %c needs %s\n", letter(extra->side),
            brief_term(page, c->graphs[extra->side]->graph, extra->guard->term, true));
        say_frame(page, 2 * INDENT, extra->frame);
    }
    if (counts[0] > FEW || counts[1] > FEW || c->dynamic_inputs.count > FEW ||
        c->settings.count > FEW || c->renamings.count > FEW)
        say(page, "    and more (--json lists all)\n");
}

static void write_contents(struct page *page, const struct graph_difference *c) {
    if (c->other_code)
        say(page, "    the function's code differs\n");
    if (c->other_operations && !c->by_steps)
        say(page, "    the operations differ\n");
    else if (c->likeness == LIKENESS_DIFFERENT && (c->other_operations || c->other_constants))
        say(page, c->by_steps ? "    the steps differ\n"
                              : "    the operations are the same, but not their constants\n");
    for (int side = 0; side < 2; side++)
        if (c->graphs[side]->never_ran)
            say(page, "    the compile failed in %c\n", letter(side));
}

static bool has_key(const struct compile *compile, const char *key) {
    for (uint32_t i = 0; i < compile->record.caches.count; i++)
        if (same_text(compile->record.caches.items[i].key, key))
            return true;
    return false;
}

/* B's last lookup decides whether it generated code. */
static void write_caches(struct page *page, const struct graph_difference *c) {
    const struct compile *a = c->graphs[0], *b = c->graphs[1];
    for (uint32_t i = 0; i < b->record.caches.count; i++) {
        struct cache_lookup lookup = b->record.caches.items[i];
        const char *key = !a->record.caches.count  ? ""
                          : has_key(a, lookup.key) ? ", as in A"
                                                   : ", not A's";
        say(page, "    B %s the %s cache with key %.12s%s\n", lookup.hit ? "hit" : "missed",
            lookup.cache, lookup.key, key);
    }
    if (!b->record.caches.count || !a->record.caches.count ||
        b->record.caches.items[b->record.caches.count - 1].hit)
        return;
    if (has_key(a, b->record.caches.items[0].key))
        say_wrapped(page, INDENT,
                    c->likeness == LIKENESS_IDENTICAL
                        ? "With the same key, A's entry was not there for B: the cache folder "
                          "differs, or both compiled at once."
                        : "With the same key, an entry still has to pass its guards.");
    else if (c->likeness == LIKENESS_IDENTICAL)
        say_wrapped(page, INDENT,
                    "The keys differ for a reason outside the graph, such as Inductor's "
                    "configuration, the device or the version of PyTorch.");
}

static void write_comparison(struct page *page, const struct graph_difference *c) {
    int side = !c->graphs[0];
    const struct compile *first = c->graphs[side];
    say(page, "%s, graph %s", compile_phrase(page, first), first->label);
    if (c->likeness == LIKENESS_UNPAIRED) {
        say(page, ": ");
        say_styled(page, STYLE_ERROR, side ? "only in B" : "only in A");
        say(page, "\n");
        return;
    }
    if (!same_text(first->label, c->graphs[1]->label))
        say(page, " and %s", c->graphs[1]->label);
    say(page, ": ");
    say_styled(page, c->likeness == LIKENESS_IDENTICAL ? STYLE_GOOD : STYLE_ERROR,
               titles[c->likeness]);
    say(page, "\n");
    write_contents(page, c);
    write_guards(page, c);
    write_renamings(page, c);
    write_caches(page, c);
}

void write_diff(struct page *page, const void *run_diff) {
    const struct run_diff *diff = run_diff;
    bool by_steps = false, by_guards_alone = false;
    for (uint32_t i = 0; i < diff->pairs.count; i++) {
        const struct process_pair *pair = &diff->pairs.items[i];
        for (int side = 0; side < 2; side++) {
            const struct process *process = pair->processes[side];
            say(page, "%c: %s\n", letter(side),
                process->compiles.count == 1 ? process->compiles.items[0]->path : process->folder);
        }
        say(page, "\n");
        for (uint32_t j = 0; j < pair->differences.count; j++) {
            write_comparison(page, &pair->differences.items[j]);
            by_guards_alone |= pair->differences.items[j].by_guards_alone;
            by_steps |= pair->differences.items[j].by_steps;
        }
        say(page, "\n");
    }
    if (by_guards_alone)
        say(page, "The operations of an imported graph and a recorded one are not compared.\n");
    if (by_steps)
        say(page, "Some dumps record no fingerprint, so their steps stand for the graph.\n");
    say(page, "%s", count_phrase(page, diff->total, "graph"));
    const char *separator = ": ";
    for (int i = 0; i < LIKENESS_COUNT; i++)
        if (diff->counts[i]) {
            say(page, "%s%u %s", separator, diff->counts[i],
                phrase(page, "%s%s",
                       i == LIKENESS_IDENTICAL || i == LIKENESS_RENAMED || i == LIKENESS_UNPAIRED
                           ? ""
                           : "with ",
                       titles[i]));
            separator = ", ";
        }
    say(page, ".\n");
}
