/* Takes apart the Python that PyTorch prints: guards, graphs and wrappers. */
#ifndef TV_IMPORT_PYTHON_TEXT_H
#define TV_IMPORT_PYTHON_TEXT_H

#include "base/text.h"

/* A copy of the line at `*rest`, which moves on. NULL at the end. */
char *take_line(struct arena *arena, const char **rest);
char *copy_between(struct arena *arena, const char *start, const char *end);
/* What follows the first `mark`, or NULL. `text` may be NULL. */
const char *text_after(const char *text, const char *mark);
/* A copy up to the first `mark` or the end, without the spaces around it. NULL stays NULL. */
const char *text_before(struct arena *arena, const char *text, const char *mark);
const char *end_of_word(const char *text);
/* Just past the string or the brackets that `text` starts with; else past its first byte. */
const char *end_of_group(const char *text);
/* Just past a name with all of its attributes, items and calls. */
const char *end_of_chain(const char *text);
/* What commas part in the brackets that `text` starts with. `text` may be NULL. */
string_list items_of(struct arena *arena, const char *text);
bool is_integer_text(const char *text);

#endif
