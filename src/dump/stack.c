#include "dump/stack.h"

#include "json/writer.h"

struct stack stack_read(struct json_reader *json, const cJSON *object, frame_list *frames) {
    const cJSON *stack = json_array(json, object, "stack"), *frame;
    frames->count = 0;
    json->list = "stack";
    cJSON_ArrayForEach(frame, stack) {
        json->inner = frames->count;
        if (!json_expect_object(json, frame))
            break;
        VEC_PUSH(json->arena, *frames,
                 (tv_frame){.file = json_string(json, frame, "file"),
                            .line = json_count(json, frame, "line"),
                            .function = json_string(json, frame, "function"),
                            .code = json_string(json, frame, "code")});
    }
    json->list = NULL;
    return (struct stack){frames->items, frames->count};
}

void stack_write(struct text *out, struct stack stack) {
    if (!stack.depth)
        return;
    json_begin(out, "stack", '[');
    for (size_t i = 0; i < stack.depth; i++) {
        json_begin(out, NULL, '{');
        json_put_optional(out, "file", stack.frames[i].file);
        if (stack.frames[i].line > 0)
            json_put_integer(out, "line", stack.frames[i].line);
        json_put_optional(out, "function", stack.frames[i].function);
        json_put_optional(out, "code", stack.frames[i].code);
        json_end(out, '}');
    }
    json_end(out, ']');
}
