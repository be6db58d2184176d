/* The `stack` field of a step, a condition or a run. */
#ifndef TV_DUMP_STACK_H
#define TV_DUMP_STACK_H

#include "record/observation.h"
#include "json/reader.h"

typedef VEC(tv_frame) frame_list;

/* The result lives in `frames`, and its texts in `object`. */
struct stack stack_read(struct json_reader *json, const cJSON *object, frame_list *frames);
void stack_write(struct text *out, struct stack stack);

#endif
