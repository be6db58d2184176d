#include "recompiles/plan/sites.h"

#include "recompiles/run/other_guards.h"

struct graph_kind {
    const struct function *function;
    uint32_t function_index, kind;
};

struct sibling_counts {
    uint32_t least, most;
};

struct sorter {
    struct site_map *map;
    struct arena *arena;
    struct graph_kind *kinds;                /* by dump */
    uint32_t *depths, *ordinals, *positions; /* by entry */
    struct interner groups, position_keys, site_keys;
    VEC(struct sibling_counts) counts; /* by group: a function under a position */
};

static uint32_t dump_of(const struct site_map *map, const struct compile *compile) {
    uint32_t dump = 0;
    while (map->merged.compiles.items[dump] != compile)
        dump++;
    return dump;
}

/* A graph is of the kind of the latest one before it whose calls it could serve. */
static void find_kinds(struct sorter *s) {
    for (uint32_t f = 0; f < s->map->functions.count; f++) {
        const struct function *function = s->map->functions.items[f];
        const compile_list *compiles = &function->compiles;
        for (uint32_t i = 0; i < compiles->count; i++) {
            uint32_t kind = i;
            for (uint32_t j = 0; j < i; j++)
                if (passes_other_guards(compiles, j, i))
                    kind = s->kinds[dump_of(s->map, compiles->items[j])].kind;
            s->kinds[dump_of(s->map, compiles->items[i])] = (struct graph_kind){function, f, kind};
        }
    }
}

static uint32_t count_siblings(struct sorter *s) {
    const struct trials *trials = s->map->trials;
    struct interner families = {0};
    id_list sizes = {0}, family_of = {0};
    uint32_t deepest = 0;
    for (uint32_t i = 0; i < trials->entries.count; i++) {
        const struct graph_entry *entry = &trials->entries.items[i];
        uint32_t key[] = {entry->call, entry->parent, s->kinds[entry->dump].function_index};
        uint32_t family = intern(s->arena, &families, key, sizeof key);
        VEC_PUSH(s->arena, family_of, family);
        s->ordinals[i] = ++*VEC_AT(s->arena, sizes, family);
        s->depths[i] = entry->parent == NO_PARENT ? 0 : s->depths[entry->parent] + 1;
        deepest = s->depths[i] > deepest ? s->depths[i] : deepest;
    }
    for (uint32_t i = 0; i < family_of.count; i++)
        s->map->places[i].siblings = sizes.items[family_of.items[i]];
    return deepest;
}

static uint32_t group_of(struct sorter *s, const struct graph_entry *entry) {
    uint32_t key[] = {entry->parent == NO_PARENT ? NO_PARENT : s->positions[entry->parent],
                      s->kinds[entry->dump].function_index};
    return intern(s->arena, &s->groups, key, sizeof key);
}

static void note_count(struct sorter *s, uint32_t index) {
    uint32_t group = group_of(s, &s->map->trials->entries.items[index]);
    struct sibling_counts *counts = VEC_AT(s->arena, s->counts, group);
    uint32_t count = s->map->places[index].siblings;
    counts->least = counts->least && counts->least < count ? counts->least : count;
    counts->most = counts->most > count ? counts->most : count;
}

static void add_once(struct arena *arena, id_list *list, uint32_t id) {
    for (uint32_t i = 0; i < list->count; i++)
        if (list->items[i] == id)
            return;
    VEC_PUSH(arena, *list, id);
    id_list_sort(list);
}

static void place(struct sorter *s, uint32_t index) {
    struct site_map *map = s->map;
    const struct graph_entry *entry = &map->trials->entries.items[index];
    uint32_t group = group_of(s, entry), ordinal = s->ordinals[index];
    struct sibling_counts counts = s->counts.items[group];
    bool is_step = counts.least != counts.most && counts.most > FIRST_STEP && ordinal >= FIRST_STEP;
    uint32_t position[] = {group, is_step ? FIRST_STEP : ordinal};
    s->positions[index] = intern(s->arena, &s->position_keys, position, sizeof position);
    uint32_t key[] = {s->positions[index], s->kinds[entry->dump].kind};
    struct entry_place *where = &map->places[index];
    where->site = intern(s->arena, &s->site_keys, key, sizeof key);
    where->step = is_step                      ? ordinal
                  : entry->parent == NO_PARENT ? 0
                                               : map->places[entry->parent].step;
    struct site *site = VEC_AT(s->arena, map->sites, where->site);
    site->function = s->kinds[entry->dump].function;
    site->ordinal = position[1];
    site->is_steps = is_step;
    site->has_step_axis = where->step > 0;
    VEC_PUSH(s->arena, site->entries, index);
    add_once(s->arena, &site->pool, entry->dump);
}

/* Whether the second call of some trial entered a site that its first did not. */
static bool keeps_state(const struct site_map *map) {
    const struct graph_entry *entries = map->trials->entries.items;
    uint32_t *first_calls =
        arena_alloc(map->analysis->arena, (map->trials->list.count + 1) * sizeof *first_calls);
    for (uint32_t i = 0; i < map->trials->list.count; i++)
        first_calls[i + 1] = first_calls[i] + map->trials->list.items[i].calls;
    for (uint32_t i = 0; i < map->sites.count; i++) {
        const id_list *own = &map->sites.items[i].entries;
        for (uint32_t j = 0; j < own->count; j++) {
            const struct graph_entry *entry = &entries[own->items[j]];
            if (entry->call > first_calls[entry->trial] &&
                (j == 0 || entries[own->items[j - 1]].trial != entry->trial))
                return true;
        }
    }
    return false;
}

void find_sites(struct site_map *map) {
    struct arena *arena = map->analysis->arena;
    const struct trials *trials = map->trials;
    size_t count = trials->entries.count + 1;
    struct sorter s = {map, arena,
                       .kinds = arena_alloc(arena, (trials->dumps.count + 1) * sizeof *s.kinds)};
    s.depths = arena_alloc(arena, count * sizeof *s.depths);
    s.ordinals = arena_alloc(arena, count * sizeof *s.ordinals);
    s.positions = arena_alloc(arena, count * sizeof *s.positions);
    map->places = arena_alloc(arena, count * sizeof *map->places);
    find_kinds(&s);
    for (uint32_t depth = 0, deepest = count_siblings(&s); depth <= deepest; depth++)
        for (int placing = 0; placing < 2; placing++)
            for (uint32_t i = 0; i < trials->entries.count; i++)
                if (s.depths[i] == depth)
                    (placing ? place : note_count)(&s, i);
    map->keeps_state = keeps_state(map);
}

struct sample entry_sample(const struct site_map *map, uint32_t entry) {
    const struct trials *trials = map->trials;
    struct sample sample = {0};
    memcpy(sample.point, trials->list.items[trials->entries.items[entry].trial].point,
           sizeof sample.point);
    sample.point[trials->sizes.count] = map->places[entry].step;
    return sample;
}
