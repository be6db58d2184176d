#include "import/import.h"

#include "import/dumps.h"
#include "import/python_text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_OPEN_COMPILES = 64, MOST_FILES = 1 << 20 };

struct open_compile {
    struct logged_process *process;
    struct logged_compile *compile; /* in its own arena */
};

struct importer {
    struct arena *arena;
    struct log log;
    struct dump_folder folder;
    VEC(struct logged_process *) processes;
    VEC(struct open_compile) open;
};

static void close_compile(struct importer *im, uint32_t index) {
    struct open_compile open = im->open.items[index];
    if (!im->folder.counts.error)
        write_dump_of(&im->folder, open.process, open.compile);
    struct arena own = open.compile->arena;
    arena_clear(&own);
    memmove(&im->open.items[index], &im->open.items[index + 1],
            (--im->open.count - index) * sizeof open);
}

/* Logs may be joined, and containers give their processes the same id. */
static struct logged_process *process_of(struct importer *im, bool is_first_file) {
    struct logged_process fresh = {.id = im->log.process_id};
    for (uint32_t i = im->processes.count; i-- > 0;) {
        struct logged_process *each = im->processes.items[i];
        if (each->id == fresh.id && !(is_first_file && each->has_own_files))
            return each;
        if (each->id == fresh.id)
            break;
    }
    /* A forked child goes on with its parent's numbers for files. */
    const struct logged_process *parent = im->processes.count ? im->processes.items[0] : &fresh;
    fresh.version = parent->version;
    for (uint32_t i = 0; !is_first_file && parent != &fresh && i < parent->files.count; i++)
        VEC_PUSH(im->arena, fresh.files, parent->files.items[i]);
    VEC_PUSH(im->arena, im->processes, arena_copy(im->arena, &fresh, sizeof fresh));
    return im->processes.items[im->processes.count - 1];
}

static void name_file(struct importer *im) {
    const char *name = cJSON_GetStringValue(cJSON_GetArrayItem(im->log.fields, 0));
    int64_t number = json_whole_number(cJSON_GetArrayItem(im->log.fields, 1));
    struct logged_process *process = process_of(im, number == 0);
    process->has_own_files |= number == 0;
    if (number >= 0 && number < MOST_FILES)
        *VEC_AT(im->arena, process->files, number) = arena_string(im->arena, name);
}

static void add_to_compile(struct importer *im, int64_t frame) {
    const cJSON *header = im->log.header;
    int64_t autograd = json_whole_number(json_member_of(header, "compiled_autograd_id"));
    char id[80], *own = id;
    if (autograd >= 0)
        own += snprintf(id, sizeof id / 2, "!%" PRId64 "/", autograd);
    snprintf(own, sizeof id / 2, "%" PRId64 "/%" PRId64, frame,
             json_whole_number(json_member_of(header, "frame_compile_id")));
    struct logged_process *process = process_of(im, false);
    uint32_t at = 0;
    while (at < im->open.count && (im->open.items[at].process != process ||
                                   !same_text(im->open.items[at].compile->id, id)))
        at++;
    /* After `torch._dynamo.reset()` the ids come again. */
    bool starts_again = at < im->open.count && same_text(im->log.kind, "dynamo_start") &&
                        (im->open.items[at].compile->has_start ||
                         im->open.items[at].compile->attempt.modules.count);
    if (starts_again || at == MOST_OPEN_COMPILES) {
        close_compile(im, starts_again ? at : 0);
        at = im->open.count;
    }
    if (at == im->open.count) {
        struct arena arena = {.escape = im->arena->escape};
        struct logged_compile *compile = arena_alloc(&arena, sizeof *compile);
        *compile = (struct logged_compile){.id = arena_string(&arena, id), .rank = -1};
        compile->arena = arena;
        VEC_PUSH(im->arena, im->open, (struct open_compile){process, compile});
    }
    gather(im->open.items[at].compile, &im->log, &process->files);
    if (im->open.items[at].compile->has_ended)
        close_compile(im, at);
}

static void take_record(struct importer *im) {
    struct log *log = &im->log;
    int64_t frame = json_whole_number(json_member_of(log->header, "frame_id"));
    if (same_text(log->kind, "str"))
        name_file(im);
    else if (same_text(log->kind, "torch_version"))
        process_of(im, false)->version =
            text_before(im->arena, text_after(log_payload(log), "\"pytorch_version\": \""), "\"");
    else if (frame >= 0 && !same_text(log->kind, "chromium_event"))
        add_to_compile(im, frame);
    else if (same_text(log->kind, "inductor_output_code"))
        im->folder.counts.stray_modules++;
}

struct imported import_log(struct arena *arena, const char *path, const char *folder) {
    enum { BUFFER_BYTES = 1 << 18 };
    struct importer im = {arena,
                          {same_text(path, "-") ? gzdopen(dup(0), "rb") : gzopen(path, "rb"),
                           .line.arena = arena, .payload.arena = arena},
                          .folder = {arena, .path = folder}};
    if (!im.log.file)
        return (struct imported){.error = strerror(errno)};
    gzbuffer(im.log.file, BUFFER_BYTES);
    bool has_records = false;
    while (!im.folder.counts.error && log_next(&im.log)) {
        has_records = true;
        take_record(&im);
    }
    while (im.open.count)
        close_compile(&im, 0);
    log_close(&im.log);
    struct imported counts = im.folder.counts;
    counts.is_cut = im.log.is_cut;
    counts.damaged_lines = im.log.damaged_count;
    counts.first_damaged_line = im.log.first_damaged;
    if (!has_records)
        counts.error = "no line of it is a record of a TORCH_TRACE log, in UTF-8";
    return counts;
}
