/* The page for a whole run. */
#include "report/html/html.h"
#include "report/recompiles/advice.h"
#include "report/recompiles/recommendation.h"

enum { FEW_RECOMPILES = 2, FEW_GUARDS = 4 };

/* Our own sentences quote code in backticks. */
static const char *with_code(struct page *page, const char *sentence) {
    struct text text = {.arena = &page->arena};
    const char *at = escaped(page, sentence);
    for (const char *open, *close; (open = strchr(at, '`')) && (close = strchr(open + 1, '`'));
         at = close + 1)
        text_format(&text, "%.*s<code>%.*s</code>", (int)(open - at), at, (int)(close - open - 1),
                    open + 1);
    text_append(&text, at);
    return text_string(&text);
}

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

static void write_steps(struct page *page, const struct explanation *e) {
    recommendation steps = recommend(page, e);
    if (!steps.count)
        return;
    markup(page, "<h2>Recommendation</h2>\n<section id='recommendation'><ol>");
    for (uint32_t i = 0; i < steps.count; i++) {
        const struct recommended_step *step = &steps.items[i];
        markup(page, "<li><p>%s</p>", with_code(page, step->text));
        if (step->code)
            markup(page, "<pre>%s</pre>", escaped(page, step->code));
        for (uint32_t j = 0; j < step->lines.count; j++)
            write_line(page, step->lines.items[j]);
        markup(page, "</li>");
    }
    markup(page, "</ol></section>\n");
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

/* `given` has the advice that stands on the page already. */
static void write_group(struct page *page, const struct cause_group *group,
                        struct interner *given) {
    markup(page, "<div class='beside cause %s'><div><p><i class='key'></i><b>%s</b></p>",
           cause_name(group->cause), escaped(page, group_phrase(page, group)));
    if (group->frame)
        write_line(page, group->frame);
    advice_list list = advice_for(page, group);
    for (uint32_t i = 0; i < list.count; i++) {
        uint32_t known = given->keys.count;
        const char *text = list.items[i].text;
        if (intern(&page->arena, given, text, strlen(text)) < known && !list.items[i].code.count)
            continue;
        markup(page, "<p>%s</p>", with_code(page, text));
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

static void write_function(struct page *page, const struct run_report *report, uint32_t index,
                           const char *name, struct interner *given) {
    const struct run *run = report->explanation->run;
    const struct function_causes *causes = &report->explanation->functions.items[index];
    const struct function_charts *charts = &report->charts[index];
    const char *place = function_place(page, causes->function);
    markup(page, "<section class='function'><h3>%s <span class='soft'>%s%s%s</span></h3>",
           escaped(page, name), place ? escaped(page, place) : "", place ? ", " : "",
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
        write_group(page, &causes->groups.items[i], given);
    markup(page, "</section>\n");
}

static void write_verdicts(struct page *page, const struct run_report *report,
                           const char *const *names) {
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
               escaped(page, dump->path), dump_title(page, report, names, dump));
    }
    markup(page, "</table>\n");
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
    const char **names = distinct_names(page, e);
    struct interner given = {0};
    write_steps(page, e);
    write_failures(page, report, names);
    markup(page, "<h2>Compiles by cause</h2>\n");
    write_timeline(page, e, names);
    markup(page, "<h2>Accepted sizes and recompiles</h2>\n");
    uint32_t shown = 0;
    for (uint32_t i = 0; i < e->functions.count; i++) {
        const struct function_charts *charts = &report->charts[i];
        if (!e->functions.items[i].groups.count && !charts->charts.count && !charts->left_out)
            continue;
        write_function(page, report, i, names[i], &given);
        shown++;
    }
    if (shown < e->functions.count)
        markup(page, "<p class='soft'>Compiled once, for static sizes: %s.</p>\n",
               count_phrase(page, e->functions.count - shown, "function"));
    write_verdicts(page, report, names);
    write_comparison_notes(page, report, names);
    markup(page, "</body></html>\n");
}
