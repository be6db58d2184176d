#include "report/failure_note.h"

#include "bug_report/vocabulary.h"
#include "report/report.h"

#include <limits.h>
#include <string.h>

enum { LONGEST_LINE = 200 };

struct blame {
    const char *kind;
    bool compilers;
    const char *why;
};

static const struct blame blames[] = {
    {"backend", true, "the program traced cleanly, and then the backend failed on its graph"},
    {"internal", true, "the compiler's own code raised, and not because an operator refused"},
    {"unsupported", true, "it cannot put this in a graph, and was not free to break the graph"},
    {"symbolic", true, "the operator takes these same sizes as constants, but not as symbols"},
    {"operator", false, "the operator refuses arguments of these sizes, types or devices"},
    {"custom", false, "this operator is not PyTorch's, and its fake kernel is missing or raised"},
    {"raise", false, "its own code raises on these inputs"},
    {"usage", false, "PyTorch says that it is used in a way that it does not allow"},
    {"branch", false, "it branches on a tensor's data, which one graph cannot do; see torch.cond"},
    {"data", false, "a decision rests on data; state its outcome with torch._check"},
    {"constraint", false, "it needs more of a size than was declared with mark_dynamic or Dim"},
};

static struct blame blame_of(const cJSON *failure, enum answer_kind answer) {
    bool on_data = member_is(failure, "kind", "data");
    if (answer == QUESTION_HOLDS || (on_data && answer == QUESTION_CONSTANT))
        return (struct blame){
            .compilers = true,
            .why = on_data ? "it could have known the outcome; torch._check can tell it"
                           : "it could not see that the declared range is enough"};
    if (on_data && !is_among(member_text(failure, "stage"), "dynamo export"))
        return (struct blame){.compilers = true,
                              .why = "the program traced cleanly; only the backend needs to know"};
    for (size_t i = 0; i < COUNT_OF(blames); i++)
        if (member_is(failure, "kind", blames[i].kind))
            return blames[i];
    return (struct blame){0};
}

static tv_frame last_frame(const struct evidence *evidence) {
    const cJSON *stack = member(evidence->failure, "stack");
    const cJSON *frame = cJSON_GetArrayItem(stack, cJSON_GetArraySize(stack) - 1);
    const tv_description *graph = &evidence->graph->description;
    int64_t line = whole_number(member(frame, "line"));
    if (!frame)
        return (tv_frame){.file = graph->file, .line = graph->line, .function = graph->name};
    return (tv_frame){member_text(frame, "file"), line <= INT_MAX ? (int)line : 0,
                      member_text(frame, "function"), member_text(frame, "code")};
}

static void write_line_of(struct page *page, const char *label, const char *text) {
    size_t length = strcspn(text, "\n"), end = length < LONGEST_LINE ? length : LONGEST_LINE;
    while (end && (text[end] & 0xc0) == 0x80)
        end--;
    say(page, "  %s%.*s%s\n", label, (int)end, text, end < length ? " ..." : "");
}

static void write_site(struct page *page, const struct evidence *evidence, const tv_frame *frame,
                       const char *node) {
    const cJSON *failure = evidence->failure;
    const char *stage = member_text(failure, "stage"), *name = member_text(failure, "operator");
    struct report report = {.graph = evidence->graph};
    write_place(page, &report, (struct stack){frame, 1}, STYLE_BOLD, "note:");
    say(page, "compiling failed in `%s`", frame->function ? frame->function : "?");
    say(page, stage ? " (stage: %s)\n" : "%s\n", stage ? stage : "");
    write_source_line(page, (struct stack){frame, 1});
    const char *target = node ? strstr(node, "[target=") : NULL;
    if (node)
        write_line_of(page, "node: ", node);
    else if (member_is(failure, "kind", "backend"))
        say(page, "  node: none; the backend failed on the graph as a whole\n");
    if (name)
        write_line_of(page, "operator: ", name);
    else if (target && (target += strlen("[target=")))
        say(page, "  operator: %.*s\n", (int)strcspn(target, "]"), target);
    else if (!node && !member_is(failure, "kind", "backend"))
        say(page, "  node: none; this line is Python between the graph's operators\n");
}

static void write_instance(struct page *page, const tv_result *result) {
    struct outcome found = result->failures.items[0].expr;
    say(page, "%s for ", page_value(page, found.value));
    write_values(page, result->graph, result->graph->steps.items[result_step(result)].expr,
                 result->model);
}

static void write_findings(struct page *page, const struct failure_note *note) {
    const struct findings *findings = note->findings;
    const tv_graph *question = note->evidence->question;
    bool declared = member_is(note->evidence->failure, "kind", "constraint");
    if (!findings->step) {
        if (declared || member_is(note->evidence->failure, "kind", "data"))
            say(page, "  prover: the condition could not be recorded\n");
        return;
    }
    say(page, "  prover: %s", brief_term(page, question, findings->step->expr, true));
    bool about_all = findings->kind == QUESTION_OPEN || findings->kind == QUESTION_HOLDS;
    for (uint32_t i = 1; about_all && i < question->steps.count; i++)
        say(page, " and %s", brief_term(page, question, question->steps.items[i].expr, true));
    if (findings->kind == QUESTION_OPEN) {
        say(page, " was neither proved nor refuted");
    } else if (findings->kind == QUESTION_HOLDS) {
        const char *value = brief_term(page, question, findings->step->compiled, true);
        if (strcmp(value, "True") == 0)
            say(page, " always holds");
        else
            say(page, " is always %s", value);
    } else {
        say(page, " is ");
        write_instance(page, findings->first);
    }
    if (findings->kind == QUESTION_CONSTANT)
        say(page, ", and for every other value too");
    if (findings->kind == QUESTION_VARIES && !declared) {
        say(page, ", and ");
        write_instance(page, findings->second);
    }
    say(page, "%s\n", declared && findings->kind != QUESTION_OPEN ? ", in the declared range" : "");
}

static void write_way_out(struct page *page, const struct evidence *evidence,
                          const char *function) {
    if (member_is(evidence->failure, "stage", "export")) {
        say(page,
            "  Export takes the whole program: @torch.compiler.disable cannot keep `%s` out.\n",
            function);
        return;
    }
    say(page, "  To keep `%s` out of the compiler: %s", function,
        *function == '<' ? "wrap it in torch.compiler.disable(...)" : "@torch.compiler.disable");
    /* torch.compile sees through a `disable` on the very function that it is given. */
    if (cJSON_GetArraySize(member(evidence->failure, "stack")) <= 1)
        say(page, ", in place of any torch.compile on `%s` itself", function);
    if (cJSON_IsTrue(member(evidence->program, "fullgraph")))
        say(page, ", and drop fullgraph=True");
    say(page, "\n");
}

void write_failure_note(struct page *page, const void *subject) {
    const struct failure_note *note = subject;
    const struct evidence *evidence = note->evidence;
    const struct step *asked = note->findings->step;
    tv_frame frame = last_frame(evidence);
    const char *node = member_text(evidence->failure, "node");
    /* Of several conditions, the one that fails is the one to point at. */
    if (asked && asked->stack.depth) {
        frame = asked->stack.frames[asked->stack.depth - 1];
        node = asked->node;
    }
    write_site(page, evidence, &frame, node);
    write_findings(page, note);
    struct blame blame = blame_of(evidence->failure, note->findings->kind);
    if (blame.why)
        say(page, "  This looks like the %s error: %s.\n",
            blame.compilers ? "compiler's" : "program's", blame.why);
    write_way_out(page, evidence, frame.function ? frame.function : "?");
    if (note->path)
        say(page, "  The dump, for `tv-check repro` and `tv-check reduce`, is %s\n", note->path);
}
