#include "dump/dump.h"

#include "dump/read.h"
#include "dump/write.h"
#include "json/writer.h"

struct loading {
    struct arena *arena;
    unsigned sections;
    struct dump *dump;
};

static cJSON *take_object(struct json_reader *json, const char *key) {
    const cJSON *value = json_read(json, key);
    return value && json_expect_object(json, value) ? json_take(json) : NULL;
}

static void read_evidence(struct arena *arena, struct json_reader *json, struct dump *dump) {
    cJSON *stored = take_object(json, "failure");
    if (stored) {
        dump->failure = arena_alloc(arena, sizeof *dump->failure);
        *dump->failure = failure_of(arena, stored);
    }
    if ((stored = take_object(json, "program"))) {
        dump->program = arena_alloc(arena, sizeof *dump->program);
        *dump->program = program_of(arena, stored);
        if (json_whole_number(json_member_of(stored, "version")) != PROGRAM_VERSION)
            json_fail(json, "version", "tv-check %s reads only version %d; use a newer tv-check",
                      tv_version(), PROGRAM_VERSION);
    }
    if (!json_read(json, "question"))
        return;
    const struct json_member *question = json_find(json, "question");
    dump->question = tv_graph_parse(question->start, (size_t)(question->end - question->start));
    if (tv_graph_status(dump->question) != TV_OK)
        json_fail(json, NULL, "%s", tv_graph_error(dump->question));
}

static void read_sections(struct json_reader *json, tv_graph *graph, void *context) {
    const struct loading *loading = context;
    loading->dump->has_failed = json_find(json, "failure") != NULL;
    graph->arena.escape = json->arena->escape; /* for the large integers of `compile` */
    if (loading->sections & DUMP_COMPILE)
        loading->dump->compile = compile_record_read(loading->arena, json, graph);
    graph->arena.escape = &graph->escape;
    if (loading->sections & DUMP_EVIDENCE)
        read_evidence(loading->arena, json, loading->dump);
}

const char *dump_read(struct arena *arena, const char *path, unsigned sections, struct dump *dump) {
    *dump = (struct dump){0};
    struct loading loading = {arena, sections, dump};
    dump->graph = dump_read_graph(path, &(struct section_reader){read_sections, &loading});
    const char *error = arena_string(arena, tv_graph_error(dump->graph));
    if (error)
        dump_destroy(dump);
    return error;
}

void dump_destroy(struct dump *dump) {
    tv_graph_destroy(dump->graph);
    tv_graph_destroy(dump->question);
    cJSON_Delete(dump->failure ? dump->failure->stored : NULL);
    cJSON_Delete(dump->program ? dump->program->stored : NULL);
    *dump = (struct dump){0};
}

static void begin_graph(struct text *out, const char *key, const tv_graph *graph) {
    if (tv_graph_status(graph) != TV_OK)
        arena_fail(out->arena); /* a copy of a sound graph can have no other error */
    json_begin(out, key, '{');
    dump_write_graph(out, graph);
}

void dump_write(struct text *out, const struct dump *dump) {
    begin_graph(out, NULL, dump->graph);
    if (dump->failure) {
        json_new_line(out, 1);
        json_put_tree(out, "failure", dump->failure->stored);
    }
    if (dump->question) {
        json_new_line(out, 1);
        begin_graph(out, "question", dump->question);
        json_end(out, '}');
    }
    if (dump->program) {
        json_new_line(out, 1);
        json_put_tree(out, "program", dump->program->stored);
    }
    json_end(out, '}');
    text_append(out, "\n");
}
