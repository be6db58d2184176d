#include "report/recompiles/advice.h"
#include "report/recompiles/json_parts.h"
#include "report/recompiles/phrases.h"
#include "report/recompiles/recommendation.h"
#include "report/recompiles/reports.h"

static void put_weakening(struct page *page, const struct rejection *r) {
    if (!r->weakening) {
        json_put_string(&page->text, "weaker", NULL);
        return;
    }
    json_begin(&page->text, "weaker", '{');
    json_put_string(&page->text, "guard", weaker_guard_phrase(page, r->weakening));
    json_put_string(&page->text, "shown_by",
                    r->weakening->shown_by == r->call.compile ? "proof" : "next_graph");
    json_put_flag(&page->text, "accepts_call", r->weakening->accepts_call);
    json_end(&page->text, '}');
}

static void put_recompile(struct page *page, const struct recompile *recompile) {
    const struct compile *compile = recompile->compile;
    json_begin(&page->text, NULL, '{');
    json_put_string(&page->text, "graph", compile ? compile->label : NULL);
    json_put_string(&page->text, "dump", compile ? compile->path : NULL);
    put_seconds(page, "seconds", compile ? compile_cost(compile) : 0,
                compile && compile->record.is_timed);
    json_put_string(&page->text, "rejected_by", recompile->nearest);
    json_put_integer(&page->text, "graphs_tried", recompile->graphs_tried);
    json_put_flag(&page->text, "lookups_recorded", !recompile->inferred);
    json_begin(&page->text, "guards", '[');
    for (uint32_t i = 0; i < recompile->rejections.count; i++) {
        json_begin(&page->text, NULL, '{');
        put_rejection(page, &recompile->rejections.items[i]);
        put_weakening(page, &recompile->rejections.items[i]);
        json_end(&page->text, '}');
    }
    json_end(&page->text, ']');
    json_end(&page->text, '}');
}

static void put_group(struct page *page, const struct cause_group *group, bool timed) {
    json_begin(&page->text, NULL, '{');
    json_put_string(&page->text, "cause", cause_name(group->cause));
    json_put_string(&page->text, "title", cause_title(group->cause));
    json_put_flag(&page->text, "avoidable", cause_is_avoidable(group->cause));
    json_put_integer(&page->text, "recompiles", group->limited ? 0 : group->recompiles.count);
    put_seconds(page, "seconds", group->seconds, timed);
    put_frame(page, "origin", group->frame);
    json_begin(&page->text, "calls", '[');
    for (uint32_t i = 0; i < group->recompiles.count; i++)
        put_recompile(page, &group->recompiles.items[i]);
    json_end(&page->text, ']');
    json_begin(&page->text, "fixes", '[');
    advice_list list = advice_for(page, group);
    for (uint32_t i = 0; i < list.count; i++) {
        json_begin(&page->text, NULL, '{');
        json_put_string(&page->text, "cause", cause_name(list.items[i].cause));
        json_put_string(&page->text, "text", list.items[i].text);
        json_begin(&page->text, "code", '[');
        for (uint32_t j = 0; j < list.items[i].code.count; j++)
            json_put_string(&page->text, NULL, list.items[i].code.items[j]);
        json_end(&page->text, ']');
        json_end(&page->text, '}');
    }
    json_end(&page->text, ']');
    json_end(&page->text, '}');
}

void put_explanation(struct page *page, const struct explanation *e) {
    json_put_integer(&page->text, "graphs", e->graphs);
    json_put_integer(&page->text, "recompiles", e->recompiles);
    put_seconds(page, "compile_seconds", e->total_seconds, e->total_seconds > 0);
    put_seconds(page, "seconds", e->lost_seconds, !e->untimed || e->untimed < e->recompiles);
    json_put_flag(&page->text, "out_of_time", e->out_of_time);
    put_recommendation(page, e);
    json_begin(&page->text, "functions", '[');
    for (uint32_t i = 0; i < e->functions.count; i++) {
        const struct function_causes *causes = &e->functions.items[i];
        bool timed = !causes->untimed || causes->untimed < causes->recompiles;
        json_begin(&page->text, NULL, '{');
        put_function(page, causes->function->compiles.items[0]);
        json_put_string(&page->text, "run", causes->function->process->folder);
        json_put_integer(&page->text, "graphs", causes->function->compiles.count);
        json_put_integer(&page->text, "recompiles", causes->recompiles);
        put_seconds(page, "seconds", causes->seconds, timed);
        json_begin(&page->text, "causes", '[');
        for (uint32_t j = 0; j < causes->groups.count; j++)
            put_group(page, &causes->groups.items[j], timed);
        json_end(&page->text, ']');
        json_end(&page->text, '}');
    }
    json_end(&page->text, ']');
}

void write_explanation_json(struct page *page, const void *explain_report) {
    json_begin(&page->text, NULL, '{');
    put_explanation(page, ((const struct explain_report *)explain_report)->explanation);
    json_end(&page->text, '}');
    say(page, "\n");
}
