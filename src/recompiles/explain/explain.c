#include "recompiles/explain/explain.h"

#include <stdlib.h>

static bool same_line(const tv_frame *a, const tv_frame *b) {
    return a && b ? a->line == b->line && same_text(a->file, b->file) : a == b;
}

static const char *subject_of(const struct rejection *r) {
    if (r->cause != CAUSE_NOT_SHAPES)
        return NULL;
    if (r->other)
        return r->other->source ? r->other->source : r->other->text;
    return input_key(compile_input(r->call.compile, r->guard->inputs.items[0]));
}

static struct cause_group *add_group(struct arena *arena, struct function_causes *causes,
                                     struct cause_group group) {
    group.order = causes->groups.count;
    group.function = causes->function;
    VEC_PUSH(arena, causes->groups, group);
    return &causes->groups.items[group.order];
}

static void add_recompile(struct arena *arena, struct function_causes *causes,
                          struct recompile recompile) {
    struct cause_group key = {.cause = CAUSE_UNRECORDED}, *group = NULL;
    if (recompile.rejections.count) {
        const struct rejection *main = &recompile.rejections.items[0];
        key = (struct cause_group){main->cause, main->frame, .subject = subject_of(main)};
    }
    for (uint32_t i = 0; i < causes->groups.count && !group; i++) {
        struct cause_group *known = &causes->groups.items[i];
        if (known->cause == key.cause && same_line(known->frame, key.frame) &&
            same_text(known->subject, key.subject))
            group = known;
    }
    group = group ? group : add_group(arena, causes, key);
    VEC_PUSH(arena, group->recompiles, recompile);
    group->seconds += compile_cost(recompile.compile);
    causes->seconds += compile_cost(recompile.compile);
    causes->recompiles++;
    causes->inferred += recompile.inferred;
    causes->untimed += !recompile.compile->record.is_timed;
}

/* Where lookups are recorded, a graph without any met an empty cache, as after a reset. An export
 * has no cache. */
static bool met_earlier_graphs(const struct compile *compile, uint32_t index) {
    const char *id = compile->graph->description.id;
    if (compile->record.failed_call.lookups.count)
        return true;
    if (!index || (id && strncmp(id, "export", strlen("export")) == 0))
        return false;
    return !(compile->record.is_present && id && same_text(strrchr(id, '/'), "/0"));
}

static int by_loss(double seconds[2], uint32_t counts[2], uint32_t orders[2]) {
    if (seconds[0] != seconds[1])
        return seconds[0] > seconds[1] ? -1 : 1;
    if (counts[0] != counts[1])
        return counts[0] > counts[1] ? -1 : 1;
    return (orders[0] > orders[1]) - (orders[0] < orders[1]);
}

static int groups_by_loss(const void *first, const void *second) {
    const struct cause_group *a = first, *b = second;
    return by_loss(
        (double[]){a->seconds, b->seconds},
        (uint32_t[]){a->recompiles.count - !!a->limited, b->recompiles.count - !!b->limited},
        (uint32_t[]){a->order, b->order});
}

static int functions_by_loss(const void *first, const void *second) {
    const struct function_causes *a = first, *b = second;
    return by_loss((double[]){a->seconds, b->seconds}, (uint32_t[]){a->recompiles, b->recompiles},
                   (uint32_t[]){a->order, b->order});
}

static struct function_causes explain_function(struct analysis *a, const struct function *f) {
    struct function_causes causes = {.function = f};
    for (uint32_t i = 0; i < f->compiles.count; i++) {
        const struct compile *compile = f->compiles.items[i];
        if (met_earlier_graphs(compile, i)) {
            struct recompile recompile =
                explain_call(a, f, i, &compile->record.failed_call, compile);
            if (recompile.graphs_tried)
                add_recompile(a->arena, &causes, recompile);
        }
        if (compile->record.limit) {
            struct cause_group *group =
                add_group(a->arena, &causes, (struct cause_group){CAUSE_LIMIT, .limited = compile});
            VEC_PUSH(a->arena, group->recompiles,
                     explain_call(a, f, i + 1, &compile->record.refused, NULL));
        }
    }
    if (causes.groups.count)
        qsort(causes.groups.items, causes.groups.count, sizeof *causes.groups.items,
              groups_by_loss);
    return causes;
}

struct explanation explain_run(struct analysis *a, const struct run *run) {
    struct explanation e = {.run = run};
    for (uint32_t i = 0; i < run->processes.count; i++) {
        const struct process *process = run->processes.items[i];
        for (uint32_t j = 0; j < process->compiles.count; j++)
            e.total_seconds += process->compiles.items[j]->record.seconds;
        for (uint32_t j = 0; j < process->functions.count; j++) {
            struct function_causes causes = explain_function(a, process->functions.items[j]);
            causes.order = e.functions.count;
            VEC_PUSH(a->arena, e.functions, causes);
            e.graphs += causes.function->compiles.count;
            e.recompiles += causes.recompiles;
            e.untimed += causes.untimed;
            e.lost_seconds += causes.seconds;
        }
    }
    if (e.functions.count)
        qsort(e.functions.items, e.functions.count, sizeof *e.functions.items, functions_by_loss);
    return e;
}

static void weaken(struct analysis *a, struct recompile *recompile) {
    for (uint32_t i = 0; i < recompile->rejections.count && i < MOST_EXAMINED_GUARDS; i++) {
        struct rejection *r = &recompile->rejections.items[i];
        if (!r->guard || r->cause == CAUSE_NOT_SHAPES || r->step_of != r->call.compile ||
            !call_knows(&r->call, &r->guard->inputs))
            continue;
        if (recompile->compile && (r->cause == CAUSE_STATIC || r->cause == CAUSE_DUCK))
            r->weakening = weaken_by_next_graph(a, r, recompile->compile);
        if (!r->weakening)
            r->weakening = weaken_by_proof(a, r);
    }
}

void explain_weaker_guards(struct analysis *a, struct explanation *e) {
    for (uint32_t i = 0; i < e->functions.count; i++)
        for (uint32_t j = 0; j < e->functions.items[i].groups.count; j++) {
            struct cause_group *group = &e->functions.items[i].groups.items[j];
            for (uint32_t k = 0; k < group->recompiles.count; k++) {
                weaken(a, &group->recompiles.items[k]);
                e->has_many_guards |=
                    group->recompiles.items[k].rejections.count > MOST_EXAMINED_GUARDS;
            }
        }
    e->out_of_time = !analysis_has_time(a);
}
