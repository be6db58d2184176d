#include "cli/findings/occurrences.h"

#include "cli/terminal.h"

void note_occurrences(const struct accepted *accepted, const struct ci_verdict *verdict) {
    for (uint32_t i = 0; i < verdict->accepted.count; i++) {
        struct accepted_entry *entry = accepted_find(accepted, verdict->accepted.items[i].id);
        if (entry)
            entry->occurs = true;
    }
}

const char *entry_phrase(struct arena *arena, const struct accepted_entry *entry) {
    if (!entry->what)
        return entry->id;
    return text_print(arena, "%s (%s%s%s)", entry->id, entry->file ? entry->file : "",
                      entry->file ? ": " : "", entry->what);
}

void tell_occurrences(struct arena *arena, const struct accepted *accepted) {
    uint32_t count = accepted->entries.count, occurring = 0;
    for (uint32_t i = 0; i < count; i++) {
        occurring += accepted->entries.items[i].occurs;
        if (!accepted->entries.items[i].occurs)
            complain("the accepted finding %s did not occur",
                     entry_phrase(arena, &accepted->entries.items[i]));
    }
    if (count)
        complain("%u of the %u accepted findings in %s occurred%s", occurring, count,
                 accepted->path,
                 occurring < count ? "; `tv-check accept --prune` removes the others" : "");
}
