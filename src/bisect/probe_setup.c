#include "bisect/probe_setup.h"

#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A cached graph would skip the very passes that are being switched. Kernels may stay cached: they
 * are looked up by their source text. */
static const char *const cache_switches[] = {
    "TORCHINDUCTOR_FX_GRAPH_CACHE",
    "TORCHINDUCTOR_AUTOGRAD_CACHE",
    "TORCHINDUCTOR_FX_GRAPH_REMOTE_CACHE",
    "TORCHINDUCTOR_AUTOGRAD_REMOTE_CACHE",
    "TORCH_DYNAMO_AUTOMATIC_DYNAMIC_LOCAL_PGO",
};

struct probe_setup probe_setup(struct arena *arena, struct probe probe, const char *log) {
    const struct subsystem *subsystem = probe.subsystem;
    bool counts = subsystem && !subsystem->setting;
    struct text last = {.arena = arena}, folder = last, file = last;
    text_format(&last, "%ld", probe.last);
    const struct variable variables[] = {
        {"TORCH_BISECT_BACKEND", probe.backend},
        {"TORCH_BISECT_SUBSYSTEM", subsystem ? subsystem->name : NULL},
        {"TORCH_BISECT_MAX", counts ? text_string(&last) : NULL},
        {"TORCHDYNAMO_DISABLE", probe.kind == PROBE_UNCOMPILED ? "1" : NULL},
        {"TV_CHECK_BISECT_LOG", counts ? log : NULL},
    };
    struct probe_setup setup = {0};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        VEC_PUSH(arena, setup.variables, variables[i]);
    for (size_t i = 0; i < COUNT_OF(cache_switches); i++)
        VEC_PUSH(arena, setup.variables,
                 (struct variable){cache_switches[i], probe.kind == PROBE_UNTOUCHED ? NULL : "0"});
    if (subsystem && subsystem->setting) {
        text_format(&folder, "bisect/%s", probe.backend);
        text_format(&file, "%s/%s_config.txt", text_string(&folder), subsystem->name);
        setup.folder = text_string(&folder);
        setup.file = text_string(&file);
        setup.setting = subsystem->setting;
    }
    return setup;
}

/* Each line is a number, a name and a place, with tabs between. Several processes may write. */
void read_application_log(struct arena *arena, const char *log, struct probe probe,
                          struct run_record *run) {
    FILE *file = fopen(log, "r");
    if (!file)
        return;
    char line[4096];
    while (fgets(line, sizeof line, file)) {
        char *name;
        long number = strtol(line, &name, 10);
        if (name == line || *name++ != '\t' || number < 0 || number >= INT32_MAX)
            continue;
        if (number >= run->applications)
            run->applications = number + 1;
        name[strcspn(name, "\n")] = '\0';
        char *place = strchr(name, '\t');
        if (number != probe.last || !place || run->name)
            continue;
        *place++ = '\0';
        run->name = *name ? arena_string(arena, name) : NULL;
        run->place = *place ? arena_string(arena, place) : NULL;
    }
    fclose(file);
    remove(log);
}
