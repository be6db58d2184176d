/* The page for a whole run. */
#include "report/html/html.h"
#include "report/recompiles/advice.h"

enum { FEW_RECOMPILES = 2, FEW_GUARDS = 4 };

static void write_tiles(struct page *page, const struct run_report *report) {
    const struct explanation *e = report->explanation;
    markup(page, "<div class='tiles' id='verdicts'>");
    for (tv_verdict verdict = TV_VALID; verdict <= TV_ERROR; verdict++) {
        uint32_t count = verdict_count(report, verdict);
        const char *name = tv_verdict_name(verdict);
        if (count || verdict <= TV_DIVERGES)
            markup(page, "<div><b class='%s'>%u</b>%s</div>", count ? name : "", count, name);
    }
    markup(page, "<div><b>%u</b>recompile%s</div>", e->recompiles, e->recompiles == 1 ? "" : "s");
    if (e->total_seconds > 0)
        markup(page, "<div><b>%s</b>recompiling, of %s</div>",
               seconds_phrase(page, e->lost_seconds), seconds_phrase(page, e->total_seconds));
    markup(page, "</div>\n");
}

static void write_line(struct page *page, const tv_frame *frame) {
    const char *code = code_phrase(page, frame);
    markup(page, "<p class='soft'>%s</p>", escaped(page, place_phrase(page, frame)));
    if (code)
        markup(page, "<pre class='line'>%s</pre>", escaped(page, code));
}

static const char *dump_title(struct page *page, const struct checked_dump *dump) {
    const char *name = dump->compile ? dump->compile->graph->description.name : NULL;
    return escaped(page,
                   name ? phrase(page, "%s, graph %s", name, dump->compile->label) : dump->path);
}

static void write_failure(struct page *page, const struct checked_dump *dump) {
    const char *verdict = tv_verdict_name(dump->verdict);
    markup(page, "<section class='failure'><h3><span class='%s'>%s</span> %s</h3>", verdict,
           verdict, dump_title(page, dump));
    markup(page, "<div class='beside'><div>");
    const tv_description *function = dump->compile ? &dump->compile->graph->description : NULL;
    if (dump->stack.depth)
        for (size_t i = 0; i < dump->stack.depth; i++)
            write_line(page, &dump->stack.frames[i]);
    else if (function && function->file)
        write_line(page, &(tv_frame){.file = function->file, .line = function->line});
    markup(page, "<p class='soft'>%s</p></div><pre>%s</pre></div></section>\n",
           escaped(page, dump->path), escaped(page, dump->report));
}

static void write_failures(struct page *page, const struct run_report *report) {
    static const tv_verdict order[] = {TV_DIVERGES, TV_DEAD, TV_ERROR, TV_UNKNOWN};
    if (verdict_count(report, TV_VALID) < report->dumps.count)
        markup(page, "<h2>Graphs that are not proved</h2>\n");
    for (size_t i = 0; i < COUNT_OF(order); i++)
        for (uint32_t j = 0; j < report->dumps.count; j++)
            if (report->dumps.items[j].verdict == order[i])
                write_failure(page, &report->dumps.items[j]);
}

static void write_recompile(struct page *page, const struct recompile *recompile) {
    markup(page, "<p class='soft'>%s</p>", escaped(page, recompile_phrase(page, recompile)));
    for (uint32_t i = 0; i < recompile->rejections.count && i < FEW_GUARDS; i++) {
        const struct rejection *r = &recompile->rejections.items[i];
        const char *values = values_phrase(page, r);
        markup(page, "<p><code>%s</code>%s%s</p>", escaped(page, guard_phrase(page, r)),
               values ? ", but " : "", values ? escaped(page, values) : "");
        if (r->weakening)
            markup(page, "<p class='soft'>%s</p>", escaped(page, weakening_phrase(page, r)));
    }
    if (recompile->rejections.count > FEW_GUARDS)
        markup(page, "<p class='soft'>and %u more</p>", recompile->rejections.count - FEW_GUARDS);
}

static void write_group(struct page *page, const struct cause_group *group) {
    markup(page, "<div class='beside cause %s'><div><p><i class='key'></i><b>%s</b></p>",
           cause_name(group->cause), escaped(page, group_phrase(page, group)));
    if (group->frame)
        write_line(page, group->frame);
    advice_list list = advice_for(page, group);
    for (uint32_t i = 0; i < list.count; i++) {
        markup(page, "<p>%s</p>", escaped(page, list.items[i].text));
        for (uint32_t j = 0; j < list.items[i].code.count; j++)
            markup(page, "<pre>%s</pre>", escaped(page, list.items[i].code.items[j]));
    }
    markup(page, "</div><div>");
    uint32_t count = group->recompiles.count;
    for (uint32_t i = 0; i < count; i++) {
        if (i == FEW_RECOMPILES)
            markup(page, "<details><summary>%u more</summary>", count - i);
        write_recompile(page, &group->recompiles.items[i]);
    }
    markup(page, "%s</div></div>\n", count > FEW_RECOMPILES ? "</details>" : "");
}

static void write_function(struct page *page, const struct run *run,
                           const struct function_causes *causes,
                           const struct function_charts *charts) {
    const tv_description *description = causes->function->description;
    tv_frame place = {.file = description->file, .line = description->line};
    markup(page, "<section class='function'><h3>%s <span class='soft'>%s%s%s</span></h3>",
           escaped(page, description->name ? description->name : "(unnamed)"),
           place.file ? escaped(page, place_phrase(page, &place)) : "", place.file ? ", " : "",
           loss_phrase(page, causes->recompiles, causes->seconds));
    if (run->processes.count > 1)
        markup(page, "<p class='soft'>%s</p>", escaped(page, causes->function->process->folder));
    if (causes->inferred)
        markup(page, "<p class='soft'>Failed lookups are not recorded, so each graph's traced "
                     "values stand for the call.</p>");
    for (uint32_t i = 0; i < charts->charts.count; i++)
        write_chart(page, &charts->charts.items[i], causes->function->compiles.count > 1);
    if (charts->left_out)
        markup(page, "<p class='soft'>Not every size is drawn; <code>tv-check cover</code> "
                     "answers for any.</p>");
    for (uint32_t i = 0; i < causes->groups.count; i++)
        write_group(page, &causes->groups.items[i]);
    markup(page, "</section>\n");
}

static void write_verdicts(struct page *page, const struct run_report *report) {
    markup(page, "<h2>All graphs</h2><table id='graphs'><tr><th>verdict<th>steps<th>skipped"
                 "<th>compile<th>graph</tr>\n");
    for (uint32_t i = 0; i < report->dumps.count; i++) {
        const struct checked_dump *dump = &report->dumps.items[i];
        const struct compile *compile = dump->compile;
        const char *verdict = tv_verdict_name(dump->verdict);
        markup(page, "<tr><td class='%s'>%s<td>%u<td>%zu<td>%s<td title='%s'>%s</tr>\n", verdict,
               verdict, compile ? compile->graph->steps.count : 0, dump->skipped,
               compile && compile->record.is_timed ? seconds_phrase(page, compile->record.seconds)
                                                   : "",
               escaped(page, dump->path), dump_title(page, dump));
    }
    markup(page, "</table>\n");
}

/* What a comparison has to say of a graph that it did not refute. */
static void write_comparison_notes(struct page *page, const struct checked_dump *dump) {
    const struct observation *seen = &dump->compile->graph->observation;
    const struct paired_run *layout = observed_layout(seen);
    if (layout)
        markup(page, "<p>%s: a result has other strides than eager's, in <code>%s</code></p>\n",
               dump_title(page, dump), escaped(page, layout->node ? layout->node : "the graph"));
    for (uint32_t i = 0; i < seen->left_out.count; i++)
        markup(page, "<p class='soft'>%s: not compared with eager: %s</p>\n",
               dump_title(page, dump), escaped(page, seen->left_out.items[i].reason));
}

void write_run_page(struct page *page, const void *run_report) {
    const struct run_report *report = run_report;
    const struct explanation *e = report->explanation;
    const char *title = escaped(page, report->title);
    markup(page,
           "<!doctype html>\n<html lang='en'><head><meta charset='utf-8'>\n"
           "<meta http-equiv='Content-Security-Policy' "
           "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
           "<meta name='viewport' content='width=device-width,initial-scale=1'>\n"
           "<title>tv-check: %s</title>\n<style>\n",
           title);
    markup(page, "%s", page_css);
    markup(page, "</style></head><body>\n<h1>tv-check <span class='soft'>%s</span></h1>\n", title);
    write_tiles(page, report);
    write_failures(page, report);
    markup(page, "<h2>Compiles by cause</h2>\n");
    write_timeline(page, e);
    markup(page, "<h2>Accepted sizes and recompiles</h2>\n");
    uint32_t shown = 0;
    for (uint32_t i = 0; i < e->functions.count; i++) {
        const struct function_charts *charts = &report->charts[i];
        if (!e->functions.items[i].groups.count && !charts->charts.count && !charts->left_out)
            continue;
        write_function(page, e->run, &e->functions.items[i], charts);
        shown++;
    }
    if (shown < e->functions.count)
        markup(page, "<p class='soft'>Compiled once, for static sizes: %s.</p>\n",
               count_phrase(page, e->functions.count - shown, "function"));
    write_verdicts(page, report);
    for (uint32_t i = 0; i < report->dumps.count; i++)
        if (report->dumps.items[i].compile && report->dumps.items[i].verdict == TV_VALID)
            write_comparison_notes(page, &report->dumps.items[i]);
    markup(page, "</body></html>\n");
}
