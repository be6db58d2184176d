#include "recompiles/run/other_guards.h"

static const struct lookup *lookup_of(const struct compile *later, const struct compile *earlier) {
    if (!same_text(later->record.process, earlier->record.process))
        return NULL;
    for (uint32_t i = 0; i < later->record.failed_call.lookups.count; i++)
        if (same_text(later->record.failed_call.lookups.items[i].graph,
                      earlier->graph->description.id))
            return &later->record.failed_call.lookups.items[i];
    return NULL;
}

/* The values of submodules are gathered, so two branches of one model may differ in them. */
static bool settings_agree(const struct compile *a, const struct compile *b, bool with_gathered) {
    for (uint32_t i = 0; i < a->record.settings.count; i++) {
        const char *other = text_for(&b->record.settings, a->record.settings.items[i].source);
        if (other && !same_text(other, a->record.settings.items[i].text) &&
            (with_gathered || !strstr(a->record.settings.items[i].source, ".*")))
            return false;
    }
    return true;
}

bool passes_other_guards(const compile_list *compiles, uint32_t caller, uint32_t graph) {
    const struct compile *earlier = compiles->items[caller < graph ? caller : graph];
    const struct compile *later = compiles->items[caller < graph ? graph : caller];
    const struct lookup *lookup = caller == graph ? NULL : lookup_of(later, earlier);
    if (!lookup)
        return caller == graph || settings_agree(earlier, later, true);
    /* The lookup ran the later call on the earlier graph. A guard that failed there parts the two
     * the other way round as well, unless the later graph has given it up. */
    for (uint32_t i = 0; i < lookup->other_guards.count; i++)
        if (caller > graph || !lookup->other_guards.items[i].lifted)
            return false;
    return settings_agree(earlier, later, false);
}
