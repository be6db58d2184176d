/* Many functions are called `forward`, and each row must say which one it is. */
#include "report/html/html.h"

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Gives each name that is not alone the ending that `ending_of` has for it. */
static void tell_apart(struct page *page, const struct explanation *e, const char **names,
                       const char *(*ending_of)(struct page *, const struct explanation *,
                                                uint32_t)) {
    struct interner seen = {0};
    id_list ids = {0}, counts = {0};
    for (uint32_t i = 0; i < e->functions.count; i++) {
        VEC_PUSH(&page->arena, ids, intern(&page->arena, &seen, names[i], strlen(names[i])));
        ++*VEC_AT(&page->arena, counts, ids.items[i]);
    }
    for (uint32_t i = 0; i < ids.count; i++)
        if (counts.items[ids.items[i]] > 1)
            names[i] = phrase(page, "%s%s", names[i], ending_of(page, e, i));
}

static const char *place_ending(struct page *page, const struct explanation *e, uint32_t index) {
    const tv_description *own = e->functions.items[index].function->description;
    return own->file ? phrase(page, " (%s:%d)", base_name(own->file), own->line) : "";
}

static const char *number_ending(struct page *page, const struct explanation *e, uint32_t index) {
    return phrase(page, " [%u]", e->functions.items[index].order + 1);
}

const char **distinct_names(struct page *page, const struct explanation *e) {
    const char **names = arena_alloc(&page->arena, (e->functions.count + 1) * sizeof *names);
    for (uint32_t i = 0; i < e->functions.count; i++) {
        const struct function *function = e->functions.items[i].function;
        const char *name = function_name(page, function);
        names[i] = name ? name : "(unnamed)";
        for (uint32_t j = 0; e->run->processes.count > 1 && j < e->run->processes.count; j++)
            if (e->run->processes.items[j] == function->process)
                names[i] = phrase(page, "%s #%u", names[i], j + 1);
    }
    tell_apart(page, e, names, place_ending);
    tell_apart(page, e, names, number_ending);
    return names;
}

const char *dump_title(struct page *page, const struct run_report *report, const char *const *names,
                       const struct checked_dump *dump) {
    const struct explanation *e = report->explanation;
    const char *name = dump->compile ? dump->compile->graph->description.name : NULL;
    if (!name)
        return escaped(page, dump->path);
    const struct compile *whole = dump->compile->whole ? dump->compile->whole : dump->compile;
    for (uint32_t i = 0; i < e->functions.count; i++)
        if (function_has(e->functions.items[i].function, whole))
            name = names[i];
    return escaped(page, phrase(page, "%s, graph %s", name, dump->compile->label));
}
