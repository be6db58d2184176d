/* GitHub's workflow commands. Each is one line, so no text of a user's can begin another. */
#include "report/ci/verdicts.h"

#include <string.h>

static void put_encoded(struct page *page, const char *text, const char *special) {
    for (; *text; text++)
        if (strchr(special, *text))
            text_format(&page->text, "%%%02X", (unsigned)*text);
        else
            text_append_bytes(&page->text, text, 1);
}

static void put_property(struct page *page, const char *name, const char *text) {
    struct text printable = {.arena = &page->arena};
    text_append_printable(&printable, text);
    text_format(&page->text, "%s=", name);
    put_encoded(page, text_string(&printable), "%:,");
}

/* `message` is a report, or printable. */
static void annotate(struct page *page, const char *level, struct ci_place place, const char *title,
                     const char *message) {
    text_format(&page->text, "::%s ", level);
    if (place.file) {
        put_property(page, "file", place.file);
        text_format(&page->text, place.line ? ",line=%d," : ",", place.line);
    }
    put_property(page, "title", text_print(&page->arena, "tv-check: %s", title));
    text_append(&page->text, "::");
    put_encoded(page, message, "%\r\n");
    text_append(&page->text, "\n");
}

static bool is_first(struct page *page, struct interner *shown, const struct ci_finding *finding) {
    const char *key =
        text_print(&page->arena, "%s %s:%d", finding->id,
                   finding->place.file ? finding->place.file : "", finding->place.line);
    return intern_text_is_new(&page->arena, shown, key);
}

/* GitHub shows only ten errors of a step, so a finding is not repeated for each recompile. */
void write_github(struct page *page, const void *subject) {
    const struct ci_run *run = subject;
    struct interner shown = {0};
    for (uint32_t i = 0; i < run->verdicts.count; i++) {
        const struct ci_verdict *each = &run->verdicts.items[i];
        if (each->rule && (!each->finding.id || is_first(page, &shown, &each->finding)))
            annotate(page, each->level == CI_FAILS ? "error" : "warning", each->place,
                     text_print(&page->arena, "%s: %s", each->finding.id ? each->word : each->rule,
                                each->title),
                     each->report);
        for (uint32_t j = 0; !each->rule && j < each->warnings.count; j++)
            annotate(page, "warning", each->place, each->title, each->warnings.items[j]);
        for (uint32_t j = 0; j < each->accepted.count; j++) {
            const struct ci_finding *finding = &each->accepted.items[j];
            struct text message = {.arena = &page->arena};
            text_append_printable(&message, finding->what);
            text_append(&message, finding->reason ? "\n" : "");
            text_append_printable(&message, finding->reason ? finding->reason : "");
            if (is_first(page, &shown, finding))
                annotate(page, "notice", finding->place,
                         text_print(&page->arena, "accepted finding %s", finding->id),
                         text_string(&message));
        }
    }
    say(page, "tv-check: ");
    say_ci_totals(page, run);
    say(page, "\n");
}
