#include "recompiles/run/run.h"

#include <stdlib.h>

const struct compile *compile_with_id(const compile_list *compiles, uint32_t count,
                                      const char *id) {
    while (count-- > 0)
        if (same_text(compiles->items[count]->graph->description.id, id))
            return compiles->items[count];
    return NULL;
}

bool function_has(const struct function *function, const struct compile *compile) {
    for (uint32_t i = 0; i < function->compiles.count; i++)
        if (function->compiles.items[i] == compile)
            return true;
    return false;
}

static const char *folder_of(struct arena *arena, const char *path) {
    char *folder = arena_string(arena, path), *slash = strrchr(folder, '/');
    if (!slash)
        return ".";
    slash[slash == folder] = '\0';
    return folder;
}

static uint32_t intern_text(struct arena *arena, struct interner *interner, const char *text) {
    return intern(arena, interner, text ? text : "", text ? strlen(text) + 1 : 1);
}

struct grouping {
    struct interner words, keys;
    function_list functions;
};

static void add_to_function(struct arena *arena, struct grouping *g, const struct process *process,
                            struct compile *compile) {
    const tv_description *description = &compile->graph->description;
    uint32_t key[] = {intern_text(arena, &g->words, description->name),
                      intern_text(arena, &g->words, description->file),
                      intern_text(arena, &g->words, compile->record.code),
                      (uint32_t)description->line};
    uint32_t index = intern(arena, &g->keys, key, sizeof key);
    struct function **function = VEC_AT(arena, g->functions, index);
    if (!*function) {
        *function = arena_alloc(arena, sizeof **function);
        **function = (struct function){.description = description, .process = process};
    }
    VEC_PUSH(arena, (*function)->compiles, compile);
}

/* A part that is compiled late adds to the cost of its graph. */
static void charge_forward(struct arena *arena, const struct process *process, uint32_t index) {
    struct compile *backward = process->compiles.items[index];
    const char *id = folder_of(arena, backward->label);
    while (index-- > 0) {
        struct compile *forward = process->compiles.items[index];
        if (!same_text(forward->label, id))
            continue;
        backward->whole = forward;
        forward->backward_seconds += backward->record.seconds;
        return;
    }
}

static int by_start(const void *a, const void *b) {
    const struct compile *first = *(struct compile *const *)a,
                         *second = *(struct compile *const *)b;
    return first->record.start < second->record.start   ? -1
           : first->record.start > second->record.start ? 1
                                                        : strcmp(first->path, second->path);
}

static void arrange_process(struct arena *arena, struct process *process) {
    compile_list *compiles = &process->compiles;
    bool dated = true;
    for (uint32_t i = 0; i < compiles->count; i++)
        dated &= compiles->items[i]->record.start > 0;
    if (dated)
        qsort(compiles->items, compiles->count, sizeof(struct compile *), by_start);
    struct grouping grouping = {0};
    for (uint32_t i = 0; i < compiles->count; i++) {
        if (compiles->items[i]->is_late_part)
            charge_forward(arena, process, i);
        else
            add_to_function(arena, &grouping, process, compiles->items[i]);
    }
    process->functions = grouping.functions;
}

void run_arrange(struct arena *arena, struct run *run) {
    struct interner folders = {0}, names = {0};
    VEC(const char *) process_of_folder = {0};
    /* A dump that names no process, such as an export's, belongs to that of its folder. */
    for (int placing = 0; placing < 2; placing++)
        for (uint32_t i = 0; i < run->compiles.count; i++) {
            struct compile *compile = run->compiles.items[i];
            const char *folder = folder_of(arena, compile->path);
            uint32_t index = intern_text(arena, &folders, folder);
            const char **usual = VEC_AT(arena, process_of_folder, index);
            *usual = *usual ? *usual : compile->record.process;
            if (!placing)
                continue;
            const char *name = compile->record.process ? compile->record.process
                               : *usual                ? *usual
                                                       : folder;
            index = intern_text(arena, &names, name);
            struct process **process = VEC_AT(arena, run->processes, index);
            if (!*process) {
                *process = arena_alloc(arena, sizeof **process);
                (*process)->folder = folder;
            }
            (*process)->rank = compile->record.is_present ? compile->record.rank : (*process)->rank;
            VEC_PUSH(arena, (*process)->compiles, compile);
        }
    for (uint32_t i = 0; i < run->processes.count; i++)
        arrange_process(arena, run->processes.items[i]);
}

void run_index(struct arena *arena, const struct run *run) {
    for (uint32_t i = 0; i < run->compiles.count; i++)
        compile_index(arena, run->compiles.items[i]);
}

function_list run_pooled_functions(struct arena *arena, const struct run *run) {
    struct grouping grouping = {0};
    for (uint32_t i = 0; i < run->processes.count; i++) {
        const compile_list *compiles = &run->processes.items[i]->compiles;
        for (uint32_t j = 0; j < compiles->count; j++)
            if (!compiles->items[j]->is_late_part)
                add_to_function(arena, &grouping, NULL, compiles->items[j]);
    }
    return grouping.functions;
}

void run_destroy(struct run *run) {
    for (uint32_t i = 0; i < run->compiles.count; i++)
        tv_graph_destroy(run->compiles.items[i]->graph);
}
