#include "record/stack.h"

#include <string.h>

bool is_in_pytorch(const tv_frame *frame) {
    return frame->file && strstr(frame->file, "-packages/torch/");
}

const tv_frame *users_frame(struct stack stack) {
    for (size_t i = stack.depth; i-- > 0;)
        if (!is_in_pytorch(&stack.frames[i]))
            return stack.frames[i].file ? &stack.frames[i] : NULL;
    return stack.depth ? &stack.frames[stack.depth - 1] : NULL;
}
