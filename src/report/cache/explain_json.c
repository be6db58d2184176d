#include "report/cache/advice.h"
#include "report/cache/json_writer.h"
#include "report/cache/phrases.h"
#include "report/cache/reports.h"

static void put_weakening(struct page *page, const struct rejection *r) {
    if (!r->weakening) {
        put_string(page, "weaker", NULL);
        return;
    }
    put_open(page, "weaker", '{');
    put_string(page, "guard", weaker_guard_phrase(page, r->weakening));
    put_string(page, "shown_by",
               r->weakening->shown_by == r->call.compile ? "proof" : "next_graph");
    put_flag(page, "accepts_call", r->weakening->accepts_call);
    put_close(page, '}');
}

static void put_recompile(struct page *page, const struct recompile *recompile) {
    const struct compile *compile = recompile->compile;
    put_open(page, NULL, '{');
    put_string(page, "graph", compile ? compile->label : NULL);
    put_string(page, "dump", compile ? compile->path : NULL);
    put_seconds(page, "seconds", compile ? compile_cost(compile) : 0, compile && compile->is_timed);
    put_string(page, "rejected_by", recompile->nearest);
    put_integer(page, "graphs_tried", recompile->graphs_tried);
    put_flag(page, "lookups_recorded", !recompile->inferred);
    put_open(page, "guards", '[');
    for (uint32_t i = 0; i < recompile->rejections.count; i++) {
        put_open(page, NULL, '{');
        put_rejection(page, &recompile->rejections.items[i]);
        put_weakening(page, &recompile->rejections.items[i]);
        put_close(page, '}');
    }
    put_close(page, ']');
    put_close(page, '}');
}

static void put_group(struct page *page, const struct cause_group *group, bool timed) {
    put_open(page, NULL, '{');
    put_string(page, "cause", cause_name(group->cause));
    put_string(page, "title", cause_title(group->cause));
    put_flag(page, "avoidable", cause_is_avoidable(group->cause));
    put_integer(page, "recompiles", group->limited ? 0 : group->recompiles.count);
    put_seconds(page, "seconds", group->seconds, timed);
    put_frame(page, "origin", group->frame);
    put_open(page, "calls", '[');
    for (uint32_t i = 0; i < group->recompiles.count; i++)
        put_recompile(page, &group->recompiles.items[i]);
    put_close(page, ']');
    put_open(page, "fixes", '[');
    advice_list list = advice_for(page, group);
    for (uint32_t i = 0; i < list.count; i++) {
        put_open(page, NULL, '{');
        put_string(page, "cause", cause_name(list.items[i].cause));
        put_string(page, "text", list.items[i].text);
        put_open(page, "code", '[');
        for (uint32_t j = 0; j < list.items[i].code.count; j++)
            put_string(page, NULL, list.items[i].code.items[j]);
        put_close(page, ']');
        put_close(page, '}');
    }
    put_close(page, ']');
    put_close(page, '}');
}

void put_explanation(struct page *page, const struct explanation *e) {
    put_integer(page, "graphs", e->graphs);
    put_integer(page, "recompiles", e->recompiles);
    put_seconds(page, "compile_seconds", e->total_seconds, e->total_seconds > 0);
    put_seconds(page, "seconds", e->lost_seconds, !e->untimed || e->untimed < e->recompiles);
    put_flag(page, "out_of_time", e->out_of_time);
    put_open(page, "functions", '[');
    for (uint32_t i = 0; i < e->functions.count; i++) {
        const struct function_causes *causes = &e->functions.items[i];
        bool timed = !causes->untimed || causes->untimed < causes->recompiles;
        put_open(page, NULL, '{');
        put_function(page, causes->function->description);
        put_string(page, "run", causes->function->process->folder);
        put_integer(page, "graphs", causes->function->compiles.count);
        put_integer(page, "recompiles", causes->recompiles);
        put_seconds(page, "seconds", causes->seconds, timed);
        put_open(page, "causes", '[');
        for (uint32_t j = 0; j < causes->groups.count; j++)
            put_group(page, &causes->groups.items[j], timed);
        put_close(page, ']');
        put_close(page, '}');
    }
    put_close(page, ']');
}

void write_explanation_json(struct page *page, const void *explain_report) {
    put_open(page, NULL, '{');
    put_explanation(page, ((const struct explain_report *)explain_report)->explanation);
    put_close(page, '}');
    say(page, "\n");
}
