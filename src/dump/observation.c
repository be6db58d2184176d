#include "dump/observation.h"

#include "dump/stack.h"
#include "json/writer.h"

#include <math.h>
#include <string.h>

static unsigned read_word(struct json_reader *json, const cJSON *object, const char *key,
                          const char *const *words, unsigned count) {
    const char *word = json_required_string(json, object, key);
    for (unsigned i = 0; word && i < count; i++)
        if (strcmp(word, words[i]) == 0)
            return i;
    if (word)
        json_fail(json, key, "\"%.60s\" is not a word that tv-check %s knows here", word,
                  tv_version());
    return 0;
}

static void read_model(struct json_reader *json, const cJSON *model, struct paired_run *run) {
    if (!model || !json_expect_object(json, model))
        return;
    for (const cJSON *each = model->child; each; each = each->next) {
        double number = cJSON_GetNumberValue(each);
        if (number != floor(number) || fabs(number) >= ldexp(1, DOUBLE_BITS)) {
            json_fail(json, "model", "expected an integer within 2^53 for %.100s", each->string);
            return;
        }
        VEC_PUSH(json->arena, run->model, (struct named_number){each->string, (int64_t)number});
    }
}

static const struct paired_run *read_run(struct json_reader *json, const cJSON *object) {
    if (!object || !json_expect_object(json, object))
        return NULL;
    struct paired_run *run = arena_alloc(json->arena, sizeof *run);
    run->differs = read_word(json, object, "differs", aspect_names, ASPECT_COUNT);
    run->of = read_word(json, object, "of", run_part_names, RUN_PART_COUNT);
    run->name = json_string(json, object, "name");
    run->eager = json_string(json, object, "eager");
    run->compiled = json_string(json, object, "compiled");
    run->wrong_values = json_whole_number(json_field(object, "wrong_values"));
    run->first_wrong = json_string(json, object, "first_wrong");
    read_model(json, json_field(object, "model"), run);
    run->has_made_up_data = json_flag(json, object, "made_up");
    run->is_of_rest = json_flag(json, object, "rest_alone");
    run->node = json_string(json, object, "node");
    run->stage = json_string(json, object, "stage");
    run->stack = stack_read(json, object, &(frame_list){0});
    run->custom_operator = json_string(json, object, "custom_operator");
    run->is_narrowed = json_flag(json, object, "narrowed");
    run->last_node = json_whole_number(json_field(object, "at"));
    return run;
}

void observation_read(struct json_reader *json, tv_graph *graph) {
    const cJSON *section = json_read(json, COMPARISON_KEY);
    if (!section || !json_expect_object(json, section))
        return;
    struct observation seen = {.calls = (size_t)json_count(json, section, "calls")};
    seen.has_gradients = json_flag(json, section, "gradients");
    seen.has_rest = json_flag(json, section, "rest_compared");
    const cJSON *left_out = json_array(json, section, "left_out"), *each;
    cJSON_ArrayForEach(each, left_out) {
        if (!json_expect_object(json, each))
            return;
        struct skip skip = {.reason = json_required_string(json, each, "reason")};
        skip.count = json_field(each, "count") ? (size_t)json_count(json, each, "count") : 1;
        VEC_PUSH(json->arena, seen.left_out, skip);
    }
    seen.difference = read_run(json, json_field(section, "difference"));
    const cJSON *further = json_array(json, section, "further");
    cJSON_ArrayForEach(each, further) {
        VEC_PUSH(json->arena, seen.further, read_run(json, each));
    }
    seen.counterexample = read_run(json, json_field(section, "counterexample"));
    if (!json->failed && graph_observe(graph, &seen) == TV_NO_MEMORY)
        arena_fail(json->arena);
}

void paired_run_write_model(struct text *out, const struct paired_run *run) {
    json_begin(out, "model", '{');
    for (uint32_t i = 0; i < run->model.count; i++)
        json_put_integer(out, run->model.items[i].source, run->model.items[i].value);
    json_end(out, '}');
}

static void write_run(struct text *out, const char *key, const struct paired_run *run) {
    if (!run)
        return;
    json_new_line(out, 2);
    json_begin(out, key, '{');
    json_put_string(out, "differs", aspect_names[run->differs]);
    json_put_string(out, "of", run_part_names[run->of]);
    json_put_optional(out, "name", run->name);
    json_put_optional(out, "eager", run->eager);
    json_put_optional(out, "compiled", run->compiled);
    if (run->wrong_values >= 0)
        json_put_integer(out, "wrong_values", run->wrong_values);
    json_put_optional(out, "first_wrong", run->first_wrong);
    paired_run_write_model(out, run);
    json_put_flag(out, "made_up", run->has_made_up_data);
    if (run->is_of_rest)
        json_put_flag(out, "rest_alone", true);
    json_put_optional(out, "node", run->node);
    json_put_optional(out, "stage", run->stage);
    stack_write(out, run->stack);
    json_put_optional(out, "custom_operator", run->custom_operator);
    json_put_flag(out, "narrowed", run->is_narrowed);
    if (run->last_node >= 0)
        json_put_integer(out, "at", run->last_node);
    json_end(out, '}');
}

void observation_write(struct text *out, const struct observation *seen) {
    if (!seen->calls && !seen->left_out.count && !seen->difference && !seen->counterexample)
        return;
    json_new_line(out, 1);
    if (observed_fault(seen)) {
        json_begin(out, "requires", '[');
        json_put_string(out, NULL, COMPARISON_KEY);
        json_end(out, ']');
    }
    json_begin(out, COMPARISON_KEY, '{');
    json_put_integer(out, "calls", (int64_t)seen->calls);
    json_put_flag(out, "gradients", seen->has_gradients);
    if (seen->has_rest)
        json_put_flag(out, "rest_compared", true);
    json_begin(out, "left_out", '[');
    for (uint32_t i = 0; i < seen->left_out.count; i++) {
        json_begin(out, NULL, '{');
        json_put_string(out, "reason", seen->left_out.items[i].reason);
        json_put_integer(out, "count", (int64_t)seen->left_out.items[i].count);
        json_end(out, '}');
    }
    json_end(out, ']');
    write_run(out, "difference", seen->difference);
    if (seen->further.count) {
        json_begin(out, "further", '[');
        for (uint32_t i = 0; i < seen->further.count; i++)
            write_run(out, NULL, seen->further.items[i]);
        json_end(out, ']');
    }
    write_run(out, "counterexample", seen->counterexample);
    json_end(out, '}');
}
