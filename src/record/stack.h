/* The frames that led to something, outermost first. */
#ifndef TV_RECORD_STACK_H
#define TV_RECORD_STACK_H

#include <tv/record.h>

struct stack {
    const tv_frame *frames;
    size_t depth;
};

bool is_in_pytorch(const tv_frame *frame);
/* The innermost frame outside PyTorch, or else the innermost. NULL if that has no file. */
const tv_frame *users_frame(struct stack stack);

#endif
