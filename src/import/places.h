/* Lines of the user's program, in the forms that a log has for them. */
#ifndef TV_IMPORT_PLACES_H
#define TV_IMPORT_PLACES_H

#include "json/reader.h"

#include <tv/record.h>

/* `files` are those that the process has named so far, by their numbers. A frame that cannot be
 * read has no file. */
tv_frame frame_of_record(struct arena *arena, const string_list *files, const cJSON *frame);
/* From the comment on a guard: "y = x[1:]  # model.py:7 in forward (...)". */
tv_frame frame_of_note(struct arena *arena, const string_list *files, const char *note);
/* From a comment in a graph: "# File: model.py:7 in forward, code: y = x[1:]". */
tv_frame frame_of_comment(struct arena *arena, const char *comment);
/* From "model.py:7", or "model.py:7 in forward". */
tv_frame frame_of_place(struct arena *arena, const char *place);

#endif
