/* A bisection by hand, as it is kept on disk between commands. */
#ifndef TV_BISECT_BISECTION_FILE_H
#define TV_BISECT_BISECTION_FILE_H

#include "bisect/bisection.h"

/* NULL, or what is wrong with the file. */
const char *bisection_read(struct arena *arena, const char *path, struct bisection *bisection);
/* Whole or not at all. On failure, errno says why. */
bool bisection_write(struct arena *arena, const char *path, const struct bisection *bisection);

#endif
