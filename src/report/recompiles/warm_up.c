#include "report/check/report.h"
#include "report/recompiles/json_parts.h"
#include "report/recompiles/obstacle.h"
#include "report/recompiles/phrases.h"
#include "report/recompiles/reports.h"

#include <stdlib.h>

enum { FEW_ENTRIES = 3, FEW_INPUTS = 4, FEW_FUNCTIONS = 12 };

static struct axis_names names_of(const struct site_map *map) {
    return (struct axis_names){map->merged.graph, map->space.axes.items, map->trials->sizes.count};
}

/* Strides follow from the sizes, and constants are many. */
static bool is_worth_telling(struct page *page, const struct site_map *map, const struct site *site,
                             uint32_t index) {
    const tv_graph *merged = map->merged.graph;
    const char *key = graph_input_key(merged, site->inputs.items[index]);
    return term_node(&merged->terms, site->terms[index]).op != OP_CONSTANT &&
           !source_is_layout(source_parse(&page->arena, key));
}

static const char *input_name(struct page *page, const struct site_map *map, uint32_t input) {
    return variable_phrase(page, graph_input_key(map->merged.graph, input));
}

/* One input for each formula. */
static const char *relations_phrase(struct page *page, const struct site_map *map,
                                    const struct site *site) {
    struct text text = {.arena = &page->arena};
    struct id_set told = {0};
    for (uint32_t i = 0, count = 0; i < site->inputs.count && count < FEW_INPUTS; i++)
        if (site->terms[i] && is_worth_telling(page, map, site, i) &&
            id_set_add(&page->arena, &told, site->terms[i]))
            text_format(&text, "%s`%s = %s`", count++ ? ", " : "",
                        input_name(page, map, site->inputs.items[i]),
                        brief_term(page, map->merged.graph, site->terms[i], true));
    return text.length ? text_string(&text) : "no input follows the sizes";
}

static const char *spans_phrase(struct page *page, const struct site_map *map,
                                const struct span *spans) {
    struct text text = {.arena = &page->arena};
    for (uint32_t i = 0; i < map->trials->sizes.count; i++)
        text_format(&text, "%s`%s = %s`", i ? ", " : "", map->trials->sizes.items[i].name,
                    segment_phrase(page, &(struct segment){spans[i], .modulus = 1}, ""));
    return text_string(&text);
}

static const char *site_phrase(struct page *page, const struct site_map *map,
                               const struct site *site) {
    const char *entry = site->is_steps
                            ? phrase(page, "entry " STEP_NAME " from %u on", site->ordinal)
                            : phrase(page, "entry %u", site->ordinal);
    const char *reach = site->is_conditional
                            ? phrase(page, "; reached by only some calls, seen for %s",
                                     spans_phrase(page, map, site->hull))
                            : "";
    return phrase(page, "%s: %s%s", entry, relations_phrase(page, map, site), reach);
}

static void write_function(struct page *page, const struct site_map *map,
                           const struct function *function) {
    say(page, "  %s, %s\n", function_phrase(page, function, NULL),
        count_phrase(page, function->compiles.count, "graph"));
    struct interner said = {0};
    for (const struct site *site = map->sites.items; site < map->sites.items + map->sites.count;
         site++) {
        if (site->function != function || site->demand.domain == FORMULA_FALSE)
            continue;
        const char *words = site_phrase(page, map, site);
        uint32_t known = said.keys.count;
        if (intern_text_is_new(&page->arena, &said, words) && known < FEW_ENTRIES)
            say_wrapped(page, 4, words);
    }
    if (said.keys.count > FEW_ENTRIES)
        say(page, "    and %u more\n", said.keys.count - FEW_ENTRIES);
}

static void write_observed(struct page *page, const struct site_map *map) {
    struct span tried[MAX_AXES];
    for (uint32_t axis = 0; axis < map->trials->sizes.count; axis++) {
        tried[axis] = (struct span){INT64_MAX, INT64_MIN};
        for (uint32_t i = 0; i < map->trials->list.count; i++)
            span_include(&tried[axis], map->trials->list.items[i].point[axis]);
    }
    say_wrapped(page, 0,
                phrase(page,
                       "Only observed, in %s within %s: that a call enters these functions, and "
                       "that their inputs follow the sizes as below or else stay the same.",
                       count_phrase(page, map->trials->calls, "call"),
                       spans_phrase(page, map, tried)));
    for (uint32_t i = 0; i < map->functions.count && i < FEW_FUNCTIONS; i++)
        write_function(page, map, map->functions.items[i]);
    if (map->functions.count > FEW_FUNCTIONS)
        say(page, "  and %u more functions\n", map->functions.count - FEW_FUNCTIONS);
}

static void write_unrelated(struct page *page, const struct site_map *map) {
    struct text text = {.arena = &page->arena};
    struct id_set told = {0};
    uint32_t count = 0;
    for (int layout = 0; layout < 2 && !count; layout++)
        for (const struct site *site = map->sites.items; site < map->sites.items + map->sites.count;
             site++)
            for (uint32_t i = 0; i < site->unproved.count; i++) {
                uint32_t input = site->unproved.items[i];
                const char *key = graph_input_key(map->merged.graph, input);
                if (source_is_layout(source_parse(&page->arena, key)) == layout &&
                    id_set_add(&page->arena, &told, input) && ++count <= FEW_INPUTS)
                    text_format(&text, "%s`%s` of `%s`", count > 1 ? ", " : "",
                                input_name(page, map, input), function_name(page, site->function));
            }
    if (count)
        say_wrapped(page, 0,
                    phrase(page,
                           "Not proved: the guards on %s%s. No formula in the sizes gives these "
                           "inputs, which may depend on data or on earlier calls, so another value "
                           "of theirs can still compile a graph.",
                           text_string(&text), count > FEW_INPUTS ? " and more" : ""));
}

static void write_undecided(struct page *page, const struct warm_up *w) {
    const char *function = w->function ? function_phrase(page, w->function, NULL) : "the call";
    say(page, "The warm-up is undecided.\n");
    if (w->state == WARM_UP_NO_GRAPH)
        say(page, "  The call entered no compiled graph. Does it reach torch.compile's result?\n");
    else if (w->state == WARM_UP_UNWATCHED)
        say_wrapped(page, 2,
                    phrase(page,
                           "A graph of %s was compiled, and no call was seen to enter it. It may "
                           "run on a thread that was started earlier.",
                           function));
    else if (w->state == WARM_UP_NO_ANSWER)
        say_wrapped(page, 2,
                    phrase(page,
                           "For %s no miss was found, and no proof that there is none. Narrower "
                           "ranges or a longer TV_CHECK_TIMEOUT may decide it.",
                           function));
    else
        say_wrapped(page, 2,
                    phrase(page,
                           "Many calls in a row compiled nothing, though the guards of %s do not "
                           "show that every size has a graph. The next would have been %s.",
                           function, point_phrase(page, names_of(&w->map), w->next)));
}

static void write_outcome(struct page *page, const void *warm_up) {
    const struct warm_up *w = warm_up;
    const struct site_map *map = &w->map;
    if (w->state == WARM_UP_STOPPED) {
        say(page, "The warm-up stopped at %s, which has %s.\n",
            function_phrase(page, w->function, NULL),
            count_phrase(page, w->function->compiles.count, "graph"));
        write_obstacle(page, names_of(map), &w->obstacle, map->trials->recompile_limit);
        return;
    }
    if (w->state > WARM_UP_STOPPED)
        write_undecided(page, w);
    else
        say_wrapped(
            page, 0,
            phrase(page,
                   "Proved from the guards, given what was observed: %s each size asked "
                   "for within %s finds a graph.",
                   w->state == WARM_UP_COVERED ? "a call with" : "but for the inputs below,",
                   spans_phrase(page, map, map->sizes_box)));
    write_unrelated(page, map);
    if (map->sites.count)
        write_observed(page, map);
}

static void put_relations(struct page *page, const struct site_map *map) {
    json_begin(&page->text, "observed", '[');
    struct interner told = {0};
    for (uint32_t i = 0; i < map->sites.count; i++) {
        const struct site *site = &map->sites.items[i];
        for (uint32_t j = 0; j < site->inputs.count; j++) {
            term_id term = site->terms[j];
            const uintptr_t key[] = {(uintptr_t)site->function, site->ordinal,
                                     site->inputs.items[j], term};
            uint32_t known = told.keys.count;
            if (!is_worth_telling(page, map, site, j) ||
                intern(&page->arena, &told, key, sizeof key) < known)
                continue;
            json_begin(&page->text, NULL, '{');
            json_put_string(&page->text, "function", function_name(page, site->function));
            json_put_integer(&page->text, "entry", site->ordinal);
            json_put_string(&page->text, "input", input_name(page, map, site->inputs.items[j]));
            json_put_string(&page->text, "follows",
                            term ? brief_term(page, map->merged.graph, term, true) : NULL);
            json_end(&page->text, '}');
        }
    }
    json_end(&page->text, ']');
}

void write_warm_up(struct page *page, const void *warm_up) {
    static const char *const verdicts[] = {[WARM_UP_GOES_ON] = "goes_on",
                                           [WARM_UP_COVERED] = "covered",
                                           [WARM_UP_UNPROVED] = "unproved",
                                           [WARM_UP_STOPPED] = "stopped"};
    const struct warm_up *w = warm_up;
    json_begin(&page->text, NULL, '{');
    json_put_string(&page->text, "verdict",
                    w->state <= WARM_UP_STOPPED ? verdicts[w->state] : "undecided");
    if (w->state == WARM_UP_GOES_ON) {
        put_point(page, "call", names_of(&w->map), w->next);
        json_put_integer(&page->text, "times", 1 + w->twice);
    } else {
        put_relations(page, &w->map);
        put_obstacle(page, names_of(&w->map), &w->obstacle);
        char *report = page_render(false, write_outcome, w);
        if (!report)
            arena_fail(&page->arena);
        json_put_string(&page->text, "report", report);
        free(report);
    }
    json_end(&page->text, '}');
    say(page, "\n");
}
