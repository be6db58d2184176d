#include "import/dumps.h"

#include "base/file.h"
#include "dump/write.h"
#include "import/causes.h"
#include "import/modules.h"
#include "import/python_text.h"
#include "import/rejections.h"
#include "json/file.h"
#include "json/writer.h"

#include <errno.h>
#include <inttypes.h>
#include <sha2.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* `compile` is the last member, and a refusal goes in before this. */
static const char END[] = "}}\n";

struct job {
    struct dump_folder *folder;
    struct logged_process *process;
    struct logged_compile *compile;
    struct text out;
};

static const char **path_for(struct job *job, const char *id) {
    struct logged_process *process = job->process;
    uint32_t index = intern(job->folder->arena, &process->ids, id, strlen(id));
    return VEC_AT(job->folder->arena, process->paths, index);
}

const char *dump_path_of(const struct logged_process *process, const char *id) {
    uint32_t index = interner_find(&process->ids, id, strlen(id));
    return index == NOT_INTERNED ? NULL : process->paths.items[index];
}

static const char *function_id(const struct job *job) {
    const char *id = job->compile->id;
    return copy_between(job->out.arena, id, strrchr(id, '/'));
}

static void fail(struct job *job, const char *path, const char *cause) {
    job->folder->counts.error = text_print(job->folder->arena, "%s: %s", path, cause);
}

static void save(struct job *job, const char *path) {
    text_append(&job->out, END);
    if (!file_replace(path, job->out.bytes, job->out.length))
        fail(job, path, strerror(errno));
}

/* The same log gives the same names, so a second import replaces the first. */
static void name_process(struct job *job) {
    const struct logged_compile *c = job->compile;
    struct arena *arena = job->folder->arena;
    char digest[SHA256_DIGEST_STRING_LENGTH], date[32] = "";
    const char *key = text_print(arena, "%ld %" PRId64 " %f", job->process->id, c->rank, c->start);
    struct tm parts;
    if (gmtime_r(&(time_t){(time_t)c->start}, &parts))
        strftime(date, sizeof date, "%Y%m%d-%H%M%S", &parts);
    job->process->name =
        text_print(arena, "%.12s", SHA256Data((const uint8_t *)key, strlen(key), digest));
    job->process->folder = text_print(arena, "%s/%s-log%s-rank%" PRId64, job->folder->path, date,
                                      job->process->name, c->rank < 0 ? 0 : c->rank);
    job->folder->counts.processes++;
    if (!file_make_folders(job->process->folder))
        fail(job, job->process->folder, strerror(errno));
}

static void begin_dump(struct job *job, const tv_graph *graph) {
    if (!job->process->name)
        name_process(job);
    json_begin(&job->out, NULL, '{');
    dump_write_graph(&job->out, graph);
    json_new_line(&job->out, 1);
    json_begin(&job->out, "compile", '{');
    write_timing(&job->out, job->compile, job->process->name);
}

static const char *end_dump(struct job *job, const tv_graph *graph) {
    struct text title = {.arena = job->out.arena};
    text_format(&title, "%s-%.50s", graph->description.id, graph->description.name);
    for (char *at = title.bytes; *at; at++)
        *at = (char)(*at == '-' || (is_word_byte(*at) && !(*at & 0x80)) ? *at : '_');
    const char *path = text_print(job->folder->arena, "%s/%04u-%s.json", job->process->folder,
                                  job->process->dump_count++, title.bytes);
    if (!job->folder->counts.error)
        save(job, path);
    job->folder->counts.dumps++;
    job->folder->counts.modules += graph->code.count;
    return path;
}

static bool is_whole(struct job *job, const tv_graph *graph) {
    if (tv_graph_status(graph) != TV_OK)
        fail(job, text_print(job->out.arena, "graph %s", job->compile->id), tv_graph_error(graph));
    return tv_graph_status(graph) == TV_OK;
}

static void write_forward(struct job *job, tv_graph *graph) {
    struct logged_compile *c = job->compile;
    const char *version = job->process->version;
    tv_frame function = c->stack.count ? c->stack.items[c->stack.count - 1] : (tv_frame){0};
    tv_graph_describe(graph,
                      &(tv_description){text_print(&c->arena, "torch %s%sfrom a TORCH_TRACE log",
                                                   version ? version : "", version ? ", " : ""),
                                        function.function ? function.function : "?", c->id,
                                        function.file, function.line});
    tv_graph_mark_incomplete(graph, TV_STEPS);
    graph_add_gap(graph, "the compiler's claims, and a comparison with eager",
                  "a TORCH_TRACE log has neither");
    struct guarded_values values = read_guard_tree(c, &job->process->files, graph);
    struct fx_graph captured = fx_graph_read(&c->arena, c->attempt.graph);
    add_modules(c, &captured, graph, &job->process->vector_bytes);
    if (!is_whole(job, graph))
        return;
    begin_dump(job, graph);
    json_put_string(&job->out, "fingerprint", fx_fingerprint(&c->arena, &captured));
    json_put_string(&job->out, "operations", fx_operations(&c->arena, &captured));
    write_context(&job->out, c);
    write_guarded(&job->out, &values);
    if (c->rejections.count)
        write_failed_call(&job->out, c, job->process, graph, &values);
    const char *path = end_dump(job, graph);
    *path_for(job, c->id) = path;
    *path_for(job, function_id(job)) = path;
}

/* It runs on whatever its forward graph's guards let in. */
static void write_late_backward(struct job *job, tv_graph *forward) {
    struct logged_compile *c = job->compile;
    tv_description about = forward->description;
    about.id = text_print(&c->arena, "%s/backward", c->id);
    tv_graph_describe(forward, &about);
    forward->code.count = forward->skipped.count = 0;
    add_modules(c, &(struct fx_graph){0}, forward, &job->process->vector_bytes);
    if (!is_whole(job, forward))
        return;
    begin_dump(job, forward);
    json_put_flag(&job->out, "backward", true);
    end_dump(job, forward);
}

static void write_refusal(struct job *job) {
    const struct logged_compile *c = job->compile;
    const char **last = path_for(job, function_id(job)), *path = *last;
    struct json_file file;
    *last = NULL; /* The first refusal is enough. */
    if (!path || json_file_read(path, &file) != TV_OK)
        return;
    text_append_bytes(&job->out, file.utf8, file.size < strlen(END) ? 0 : file.size - strlen(END));
    free(file.buffer);
    bool is_accumulated = strstr(c->failure, "accumulated_recompile_limit ") != NULL;
    json_begin(&job->out, "refused", '{');
    json_put_string(&job->out, "limit",
                    is_accumulated ? "accumulated_recompile_limit" : "recompile_limit");
    json_put_integer(&job->out, "value", is_accumulated ? c->accumulated_limit : c->limit);
    write_failed_call(&job->out, c, job->process, NULL, NULL);
    json_end(&job->out, '}');
    save(job, path);
}

void write_dump_of(struct dump_folder *folder, struct logged_process *process,
                   struct logged_compile *c) {
    struct job job = {folder, process, c, .out.arena = &c->arena};
    bool is_late = !c->has_start && c->attempt.modules.count;
    const char *forward = is_late ? dump_path_of(process, c->id) : NULL;
    if (c->has_start)
        *path_for(&job, c->id) = NULL;
    if (c->attempt.guards || forward) {
        tv_graph *graph = forward ? tv_graph_read(forward) : tv_graph_create();
        if (!graph)
            arena_fail(&c->arena);
        graph->arena.escape = c->arena.escape;
        if (is_whole(&job, graph))
            (forward ? write_late_backward : write_forward)(&job, graph);
        tv_graph_destroy(graph);
    } else if (is_late) {
        folder->counts.stray_modules += c->attempt.modules.count;
    } else if (c->failure && !c->has_start && c->rejections.count) {
        write_refusal(&job);
    } else if (c->has_start) {
        folder->counts.failed += c->failure != NULL;
        folder->counts.unfinished += !c->has_ended;
    }
}
