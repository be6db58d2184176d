#include "report/ci/verdicts.h"

#include "dump/vocabulary.h"
#include "report/ci/repository.h"
#include "json/reader.h"

static const char *kept(const struct ci_run *run, const cJSON *object, const char *key) {
    return arena_string(run->arena, json_text_of(object, key));
}

static struct ci_place place_inside(const struct ci_run *run, const cJSON *frame) {
    int64_t line = json_whole_number(json_member_of(frame, "line"));
    return (struct ci_place){path_in_repository(run->arena, run->root, kept(run, frame, "file")),
                             line > 0 ? (int)line : 0};
}

/* A host can mark only the repository's own lines, so a fault in a library goes to its caller. */
static struct ci_finding finding_from(const struct ci_run *run, const cJSON *object,
                                      struct ci_place function) {
    struct ci_finding finding = {kept(run, object, "id"),     kept(run, object, "evidence"),
                                 kept(run, object, "what"),   kept(run, object, "code"),
                                 kept(run, object, "reason"), function};
    int64_t line = json_whole_number(json_member_of(object, "line"));
    if (!function.file && line > 0)
        finding.place = (struct ci_place){kept(run, object, "file"), (int)line};
    const cJSON *stack = json_member_of(object, "stack"), *frame;
    cJSON_ArrayForEach(frame, stack) {
        struct ci_place place = place_inside(run, frame);
        finding.place = place.file ? place : finding.place;
    }
    return finding;
}

static void grade(const struct ci_run *run, const cJSON *answer, struct ci_verdict *verdict) {
    bool has_skips = json_whole_number(json_member_of(answer, "skipped")) > 0;
    bool has_layout = same_text(json_text_of(answer, "differs"), "strides");
    if (verdict->finding.id)
        verdict->rule = verdict->finding.evidence;
    else if (is_among(verdict->word, "unknown error"))
        verdict->rule = json_member_of(answer, "unchecked") ? "unchecked" : verdict->word;
    else if (has_skips && is_among("skipped", run->fail_on))
        verdict->rule = "skipped";
    else if (has_layout && is_among("layout", run->fail_on))
        verdict->rule = "layout";
    if (!verdict->rule)
        return;
    bool fails = !same_text(verdict->word, "unknown") || is_among(verdict->rule, run->fail_on) ||
                 is_among("unknown", run->fail_on);
    verdict->level = fails ? CI_FAILS : CI_WARNS;
}

const struct ci_verdict *ci_run_add(struct ci_run *run, const char *json) {
    cJSON *answer = cJSON_Parse(json);
    if (!answer)
        arena_fail(run->arena);
    const cJSON *graph = json_member_of(answer, "graph"), *each;
    const char *id = json_text_of(graph, "id");
    struct ci_verdict verdict = {kept(run, answer, "file"), kept(run, answer, "verdict"),
                                 kept(run, answer, "report"), kept(run, graph, "function"),
                                 .place = place_inside(run, graph)};
    verdict.title = !verdict.function ? verdict.dump
                    : id              ? text_print(run->arena, "%s (%s)", verdict.function, id)
                                      : verdict.function;
    verdict.finding = finding_from(run, json_member_of(answer, "finding"), verdict.place);
    const cJSON *accepted = json_member_of(answer, "accepted");
    cJSON_ArrayForEach(each, accepted) {
        VEC_PUSH(run->arena, verdict.accepted, finding_from(run, each, verdict.place));
    }
    const cJSON *warnings = json_member_of(answer, "warnings");
    cJSON_ArrayForEach(each, warnings) {
        VEC_PUSH(run->arena, verdict.warnings, arena_string(run->arena, each->valuestring));
    }
    if (verdict.finding.id)
        verdict.place = verdict.finding.place;
    if (!verdict.place.file) {
        const char *inside = path_in_repository(run->arena, run->root, verdict.dump);
        verdict.place = (struct ci_place){inside ? inside : verdict.dump, 0};
    }
    grade(run, answer, &verdict);
    cJSON_Delete(answer);
    VEC_PUSH(run->arena, run->verdicts, verdict);
    return &run->verdicts.items[run->verdicts.count - 1];
}

void say_ci_totals(struct page *page, const struct ci_run *run) {
    static const char *const words[] = {"valid", "accepted", "diverges",
                                        "dead",  "unknown",  "error"};
    const char *lead = ": ";
    say_count(page, run->verdicts.count, "graph");
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        uint32_t count = 0;
        for (uint32_t j = 0; j < run->verdicts.count; j++)
            count += same_text(run->verdicts.items[j].word, words[i]);
        if (count)
            say(page, "%s%u %s", lead, count, words[i]);
        lead = count ? ", " : lead;
    }
}
