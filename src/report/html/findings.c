/* What the checks found. A fault comes again in each recompile, and is shown once. */
#include "report/html/html.h"

enum { FEW_GRAPHS = 8 };

/* Dumps by what they have in common, in order of first sight. */
struct gathering {
    struct interner keys;
    VEC(id_list) dumps;
};

static void gather(struct page *page, struct gathering *g, const char *key, uint32_t dump) {
    uint32_t index = intern(&page->arena, &g->keys, key, strlen(key) + 1);
    id_list *dumps = VEC_AT(&page->arena, g->dumps, index);
    VEC_PUSH(&page->arena, *dumps, dump);
}

static const char *titles_of(struct page *page, const struct run_report *report,
                             const char *const *names, const id_list *dumps, uint32_t first) {
    struct text text = {.arena = &page->arena};
    for (uint32_t i = first; i < dumps->count && i < first + FEW_GRAPHS; i++)
        text_format(&text, "%s%s", i > first ? "; " : "",
                    dump_title(page, report, names, &report->dumps.items[dumps->items[i]]));
    if (dumps->count > first + FEW_GRAPHS)
        text_format(&text, "; and %u more", dumps->count - first - FEW_GRAPHS);
    return text_string(&text);
}

/* Two findings are one if they have the same stack and operator, and their headlines differ only in
 * numbers. */
static const char *finding_key(struct page *page, const struct checked_dump *dump) {
    if (!dump->stack.depth)
        return dump->path;
    struct text key = {.arena = &page->arena};
    for (size_t i = 0; i < dump->stack.depth; i++)
        text_format(&key, "%s\n", place_phrase(page, &dump->stack.frames[i]));
    const char *node = strstr(dump->report, "[target=");
    text_format(&key, "%.*s\n", node ? (int)strcspn(node, "]") : 0, node ? node : "");
    for (const char *at = dump->report; *at && *at != '\n'; at++)
        text_append_bytes(&key, at, !strchr("0123456789", *at));
    return text_string(&key);
}

static void write_failure(struct page *page, const struct run_report *report,
                          const char *const *names, const id_list *alike) {
    const struct checked_dump *dump = &report->dumps.items[alike->items[0]];
    const char *verdict = tv_verdict_name(dump->verdict);
    markup(page, "<section class='failure'><h3><span class='%s'>%s</span> %s</h3>", verdict,
           verdict, dump_title(page, report, names, dump));
    markup(page, "<div class='beside'><div>");
    const tv_description *function = dump->compile ? &dump->compile->graph->description : NULL;
    if (dump->stack.depth)
        for (size_t i = 0; i < dump->stack.depth; i++)
            write_line(page, &dump->stack.frames[i]);
    else if (function && function->file)
        write_line(page, &(tv_frame){.file = function->file, .line = function->line});
    markup(page, "<p class='soft'>%s</p>", escaped(page, dump->path));
    if (alike->count > 1)
        markup(page, "<p>The same in %s: %s</p>",
               count_phrase(page, alike->count - 1, "more graph"),
               titles_of(page, report, names, alike, 1));
    markup(page, "</div><pre>%s</pre></div></section>\n", escaped(page, dump->report));
}

void write_failures(struct page *page, const struct run_report *report, const char *const *names) {
    static const tv_verdict order[] = {TV_DIVERGES, TV_DEAD, TV_ERROR, TV_UNKNOWN};
    if (verdict_count(report, TV_VALID) < report->dumps.count)
        markup(page, "<h2>Graphs that are not proved</h2>\n");
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        struct gathering findings = {0};
        for (uint32_t j = 0; j < report->dumps.count; j++)
            if (report->dumps.items[j].verdict == order[i])
                gather(page, &findings, finding_key(page, &report->dumps.items[j]), j);
        for (uint32_t j = 0; j < findings.dumps.count; j++)
            write_failure(page, report, names, &findings.dumps.items[j]);
    }
}

/* What a comparison has to say of the graphs that it did not refute. */
void write_comparison_notes(struct page *page, const struct run_report *report,
                            const char *const *names) {
    struct gathering notes = {0};
    for (uint32_t i = 0; i < report->dumps.count; i++) {
        const struct checked_dump *dump = &report->dumps.items[i];
        if (!dump->compile || dump->verdict != TV_VALID)
            continue;
        const struct observation *seen = &dump->compile->graph->observation;
        const struct paired_run *layout = observed_layout(seen);
        if (layout)
            gather(page, &notes,
                   phrase(page, "a result has other strides than eager's, in <code>%s</code>",
                          escaped(page, layout->node ? layout->node : "the graph")),
                   i);
        for (uint32_t j = 0; j < seen->left_out.count; j++)
            gather(page, &notes,
                   phrase(page, "not compared with eager: %s",
                          escaped(page, seen->left_out.items[j].reason)),
                   i);
    }
    for (uint32_t i = 0; i < notes.dumps.count; i++)
        markup(page, "<p><span class='soft'>%s:</span> %s</p>\n",
               titles_of(page, report, names, &notes.dumps.items[i], 0),
               (const char *)notes.keys.keys.items[i].bytes);
}
