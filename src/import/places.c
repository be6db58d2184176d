#include "import/places.h"

#include "import/python_text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static int line_number(long long number) {
    return number > 0 && number < INT32_MAX ? (int)number : 0;
}

tv_frame frame_of_record(struct arena *arena, const string_list *files, const cJSON *frame) {
    int64_t file = json_whole_number(json_member_of(frame, "filename"));
    if (file < 0 || file >= files->count)
        return (tv_frame){0};
    return (tv_frame){arena_string(arena, files->items[file]),
                      line_number(json_whole_number(json_member_of(frame, "line"))),
                      arena_string(arena, json_text_of(frame, "name")),
                      arena_string(arena, json_text_of(frame, "loc"))};
}

tv_frame frame_of_place(struct arena *arena, const char *place) {
    for (const char *colon = place; colon && (colon = strchr(colon, ':')); colon++) {
        char *end;
        long long line = strtoll(colon + 1, &end, 10);
        if (!isdigit((unsigned char)colon[1]) || (*end && !starts_with(end, " in ")))
            continue;
        const char *name = *end ? end + strlen(" in ") : NULL;
        return (tv_frame){.file = copy_between(arena, place, colon),
                          .line = line_number(line),
                          .function =
                              name ? copy_between(arena, name, name + strcspn(name, " ,")) : NULL};
    }
    return (tv_frame){0};
}

tv_frame frame_of_comment(struct arena *arena, const char *comment) {
    tv_frame frame = frame_of_place(arena, text_after(comment, "File: "));
    frame.code = text_after(comment, ", code: ");
    return frame;
}

tv_frame frame_of_note(struct arena *arena, const string_list *files, const char *note) {
    tv_frame frame = {0};
    /* The user's line may have a comment of its own. */
    for (const char *at = note; !frame.file && (at = text_after(at, "  # "));) {
        const char *place = text_before(arena, at, "  # ");
        frame = frame_of_place(arena, place);
        frame.code = frame.file ? copy_between(arena, note, at - strlen("  # ")) : NULL;
    }
    /* PyTorch cuts from a path what it shares with its own, even within a word. */
    const char *whole = NULL;
    for (uint32_t i = 0; frame.file && i < files->count; i++)
        if (files->items[i] && ends_with(files->items[i], frame.file) &&
            (!whole || strlen(files->items[i]) < strlen(whole)))
            whole = files->items[i];
    frame.file = whole ? arena_string(arena, whole) : frame.file;
    return frame;
}
