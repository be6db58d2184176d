#include "dump/failure.h"

#include "dump/program.h"

#include <limits.h>

static struct stack stack_of(struct arena *arena, const cJSON *listed) {
    VEC(tv_frame) frames = {0};
    const cJSON *frame;
    cJSON_ArrayForEach(frame, listed) {
        int64_t line = json_whole_number(json_member_of(frame, "line"));
        VEC_PUSH(arena, frames,
                 (tv_frame){json_text_of(frame, "file"),
                            line >= 0 && line <= INT_MAX ? (int)line : 0,
                            json_text_of(frame, "function"), json_text_of(frame, "code")});
    }
    return (struct stack){frames.items, frames.count};
}

struct compile_failure failure_of(struct arena *arena, cJSON *stored) {
    return (struct compile_failure){.kind = failure_kind_named(json_text_of(stored, "kind")),
                                    .stage = json_text_of(stored, "stage"),
                                    .exception = json_text_of(stored, "exception"),
                                    .node = json_text_of(stored, "node"),
                                    .operator_name = json_text_of(stored, "operator"),
                                    .static_operand = json_text_of(stored, "static_operand"),
                                    .at = node_id_of(json_member_of(stored, "at")),
                                    .tested = node_id_of(json_member_of(stored, "tested")),
                                    .stack = stack_of(arena, json_member_of(stored, "stack")),
                                    .stored = stored};
}
