#include "report/recompiles/advice.h"
#include "report/recompiles/phrases.h"
#include "report/recompiles/recommendation.h"
#include "report/recompiles/reports.h"

enum { FEW_RECOMPILES = 3, FEW_GUARDS = 6, FEW_CAUSES = 3, INDENT = 5 };

const char *loss_phrase(struct page *page, uint32_t recompiles, double seconds) {
    const char *count = count_phrase(page, recompiles, "recompile");
    return seconds > 0 ? phrase(page, "%s, %s", count, seconds_phrase(page, seconds)) : count;
}

const char *group_phrase(struct page *page, const struct cause_group *group) {
    if (group->limited)
        return phrase(page, "%s: %s is %d", cause_title(group->cause), group->limited->record.limit,
                      group->limited->record.limit_value);
    return phrase(page, "%s: %s", cause_title(group->cause),
                  loss_phrase(page, group->recompiles.count, group->seconds));
}

const char *recompile_phrase(struct page *page, const struct recompile *recompile) {
    const struct compile *compile = recompile->compile;
    const char *outcome = compile ? phrase(page, "graph %s", compile->label) : "no new graph";
    if (compile && compile->record.is_timed)
        outcome = phrase(page, "%s (%s)", outcome, seconds_phrase(page, compile_cost(compile)));
    if (!recompile->nearest)
        return outcome;
    if (!recompile->rejections.count)
        return phrase(page, "%s: no recorded guard of graph %s rejects the call", outcome,
                      recompile->nearest);
    const char *among = recompile->graphs_tried > 1
                            ? phrase(page, ", the closest of %u,", recompile->graphs_tried)
                            : "";
    return phrase(page, "%s, after graph %s%s rejected the call", outcome, recompile->nearest,
                  among);
}

/* The backend's own file and function, from the end of the note on its guard. */
static const char *backend_place(struct page *page, const struct rejection *r) {
    const char *reason =
        r->guard && r->step_of == r->call.compile ? r->guard->condition->reason : 0;
    const char *place = reason && r->cause == CAUSE_BACKEND ? strstr(reason, "(_inductor/") : NULL;
    return place ? phrase(page, "%.*s", (int)strcspn(place + 1, ")"), place + 1) : NULL;
}

static void write_rejection(struct page *page, const struct cause_group *group,
                            const struct rejection *r) {
    const int indent = INDENT + 6;
    const char *values = values_phrase(page, r), *place = backend_place(page, r);
    say(page, "%*s==> %s%s%s\n", INDENT + 2, "", guard_phrase(page, r), values ? "    but " : "",
        values ? values : "");
    if (r->cause != group->cause)
        say(page, "%*s(%s)\n", indent, "", cause_title(r->cause));
    if (r->frame && (!group->frame || r->frame->line != group->frame->line))
        say_frame(page, indent, r->frame);
    if (place)
        say(page, "%*sdecided in %s\n", indent, "", place);
    if (r->step && r->step_of != r->call.compile)
        say(page, "%*sA dynamic size would not have helped: graph %s rejects the earlier call.\n",
            indent, "", r->step_of->label);
    if (r->weakening)
        say_wrapped(page, indent, weakening_phrase(page, r));
}

static void write_group(struct page *page, const struct cause_group *group, uint32_t number,
                        bool all) {
    say(page, "\n%3u. ", number);
    say_styled(page, cause_is_avoidable(group->cause) ? STYLE_WARNING : STYLE_BOLD,
               group_phrase(page, group));
    say(page, "\n");
    say_frame(page, INDENT, group->frame);
    uint32_t count = group->recompiles.count;
    uint32_t shown = all || count <= FEW_RECOMPILES + 1 ? count : FEW_RECOMPILES;
    for (uint32_t i = 0; i < shown; i++) {
        const struct recompile *recompile = &group->recompiles.items[i];
        uint32_t guards = recompile->rejections.count;
        say(page, "%*s%s%s\n", INDENT, "", recompile_phrase(page, recompile), guards ? ":" : "");
        for (uint32_t j = 0; j < guards && (all || j < FEW_GUARDS); j++)
            write_rejection(page, group, &recompile->rejections.items[j]);
        if (!all && guards > FEW_GUARDS)
            say(page, "%*sand %u more (--all lists them)\n", INDENT + 2, "", guards - FEW_GUARDS);
    }
    if (shown < count)
        say(page, "%*sand %u more (--all lists them)\n", INDENT, "", count - shown);
    advice_list list = advice_for(page, group);
    for (uint32_t i = 0; i < list.count; i++) {
        const struct advice *advice = &list.items[i];
        say_wrapped(page, INDENT,
                    i ? phrase(page, "Also, for %s: %s", cause_title(advice->cause), advice->text)
                      : phrase(page, "Fix: %s", advice->text));
        for (uint32_t j = 0; j < advice->code.count; j++)
            say(page, "%*s%s\n", INDENT + 4, "", advice->code.items[j]);
    }
}

static void write_function(struct page *page, const struct explain_report *report,
                           const struct function_causes *causes) {
    say(page, "\n");
    say_styled(page, STYLE_BOLD, function_phrase(page, causes->function, NULL));
    say(page, ": %s\n", loss_phrase(page, causes->recompiles, causes->seconds));
    if (report->explanation->run->processes.count > 1)
        say(page, "  in %s\n", causes->function->process->folder);
    if (causes->inferred)
        say_wrapped(page, 2,
                    phrase(page,
                           "The failed lookups of %s are not recorded. Each graph's traced values "
                           "stand for the call, and guards that are not about shapes cannot be "
                           "seen.",
                           count_phrase(page, causes->inferred, "recompile")));
    for (uint32_t i = 0; i < causes->groups.count; i++)
        write_group(page, &causes->groups.items[i], i + 1, report->all);
}

void write_explanation(struct page *page, const void *explain_report) {
    const struct explain_report *report = explain_report;
    const struct explanation *e = report->explanation;
    say(page, "%s of %s; ", count_phrase(page, e->graphs, "graph"),
        count_phrase(page, e->functions.count, "function"));
    if (!e->recompiles)
        say(page, "no recompiles.\n");
    else if (e->untimed == e->recompiles)
        say(page, "%s. Compile times are not recorded, so causes are ranked by count.\n",
            count_phrase(page, e->recompiles, "recompile"));
    else
        say(page, "%s took %s of the %s spent compiling.\n",
            count_phrase(page, e->recompiles, "recompile"), seconds_phrase(page, e->lost_seconds),
            seconds_phrase(page, e->total_seconds));
    if (e->untimed && e->untimed < e->recompiles)
        say(page, "The time of %s is not recorded.\n", count_phrase(page, e->untimed, "recompile"));
    write_recommendation(page, e);
    for (uint32_t i = 0; i < e->functions.count; i++)
        if (e->functions.items[i].groups.count)
            write_function(page, report, &e->functions.items[i]);
    if (e->has_many_guards)
        say(page,
            "\nOf a recompile, only the first %d failing guards are traced to their steps and "
            "examined for weaker ones.\n",
            MOST_EXAMINED_GUARDS);
    if (e->out_of_time)
        say(page, "\nTime ran out before every guard was examined for a weaker one (--timeout).\n");
}

/* Running uncompiled costs more than any compile. */
static bool costs_more(const struct cause_group *a, const struct cause_group *b) {
    return !a->limited != !b->limited ? a->limited != NULL : a->seconds > b->seconds;
}

static void rank(const struct cause_group **top, const struct cause_group *next) {
    for (int i = 0; i < FEW_CAUSES && next; i++)
        if (!top[i] || costs_more(next, top[i])) {
            const struct cause_group *displaced = top[i];
            top[i] = next;
            next = displaced;
        }
}

static const char *shell_word(struct page *page, const char *word) {
    const char *plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./";
    if (*word && !word[strspn(word, plain)])
        return word;
    struct text text = {.arena = &page->arena};
    for (; *word; word++)
        text_append_bytes(&text, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    return phrase(page, "'%s'", text_string(&text));
}

void write_brief_explanation(struct page *page, const void *explain_report) {
    const struct explain_report *report = explain_report;
    const struct explanation *e = report->explanation;
    const struct cause_group *top[FEW_CAUSES] = {0};
    uint32_t avoidable = 0;
    double seconds = 0;
    for (uint32_t i = 0; i < e->functions.count; i++)
        for (uint32_t j = 0; j < e->functions.items[i].groups.count; j++) {
            const struct cause_group *group = &e->functions.items[i].groups.items[j];
            if (!cause_is_avoidable(group->cause))
                continue;
            avoidable += group->limited ? 0 : group->recompiles.count;
            seconds += group->seconds;
            rank(top, group);
        }
    if (!top[0])
        return;
    if (avoidable)
        say(page, "tv-check: %s%s:\n", count_phrase(page, avoidable, "avoidable recompile"),
            seconds > 0 ? phrase(page, " took %s", seconds_phrase(page, seconds)) : "");
    else
        say(page, "tv-check: some calls ran uncompiled:\n");
    for (int i = 0; i < FEW_CAUSES && top[i]; i++)
        say(page, "  %s: %s\n", function_phrase(page, top[i]->function, top[i]->frame),
            group_phrase(page, top[i]));
    say(page, "  For the guards and the fixes: tv-check explain %s\n",
        shell_word(page, top[0]->function->process->folder));
}
