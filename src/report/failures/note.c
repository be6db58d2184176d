#include "report/failures/note.h"

#include "report/check/report.h"

#include <string.h>

enum { LONGEST_LINE = 200 };

struct blame {
    bool compilers;
    const char *why;
};

static const struct blame blames[FAILURE_KIND_COUNT] = {
    [FAILURE_BACKEND] = {true,
                         "the program traced cleanly, and then the backend failed on its graph"},
    [FAILURE_INTERNAL] = {true,
                          "the compiler's own code raised, and not because an operator refused"},
    [FAILURE_UNSUPPORTED] = {true,
                             "it cannot put this in a graph, and was not free to break the graph"},
    [FAILURE_SYMBOLIC] = {true,
                          "the operator takes these same sizes as constants, but not as symbols"},
    [FAILURE_OPERATOR] = {false, "the operator refuses arguments of these sizes, types or devices"},
    [FAILURE_CUSTOM] = {false,
                        "this operator is not PyTorch's, and its fake kernel is missing or raised"},
    [FAILURE_RAISE] = {false, "its own code raises on these inputs"},
    [FAILURE_USAGE] = {false, "PyTorch says that it is used in a way that it does not allow"},
    [FAILURE_BRANCH] =
        {false, "it branches on a tensor's data, which one graph cannot do; see torch.cond"},
    [FAILURE_DATA] = {false, "a decision rests on data; state its outcome with torch._check"},
    [FAILURE_CONSTRAINT] = {false,
                            "it needs more of a size than was declared with mark_dynamic or Dim"},
};

/* NULL if the program itself asked for the guard that a declared size does not meet. */
static const char *stray_guard(const struct step *step) {
    if (step->kind && strcmp(step->kind, KIND_CACHED_GUARD) == 0)
        return "this guard came with a graph from the disk cache, which another program may have "
               "left there; try an empty TORCHINDUCTOR_CACHE_DIR";
    if (step->kind && strcmp(step->kind, KIND_GUARD_OF_ONE_PATH) == 0)
        return "only one path through a torch.cond or a loop needs this, and it is asked of "
               "every call";
    return step->stage && stage_part(step->stage) != PART_TRACER
               ? "the program traced within the declared range; only the backend needs more"
               : NULL;
}

static struct blame blame_of(const struct compile_failure *failure,
                             const struct question_answer *found) {
    enum answer_kind answer = found->kind;
    bool on_data = failure->kind == FAILURE_DATA;
    if (answer == QUESTION_HOLDS || (on_data && answer == QUESTION_CONSTANT))
        return (struct blame){
            .compilers = true,
            .why = on_data ? "it could have known the outcome; torch._check can tell it"
                           : "it could not see that the declared range is enough"};
    if (on_data && stage_part(failure->stage) != PART_TRACER)
        return (struct blame){.compilers = true,
                              .why = "the program traced cleanly; only the backend needs to know"};
    if (failure->kind == FAILURE_CONSTRAINT && found->step && stray_guard(found->step))
        return (struct blame){.compilers = true, .why = stray_guard(found->step)};
    return blames[failure->kind];
}

static tv_frame last_frame(const struct dump *dump) {
    struct stack stack = dump->failure->stack;
    const tv_description *graph = &dump->graph->description;
    if (stack.depth)
        return stack.frames[stack.depth - 1];
    return (tv_frame){.file = graph->file, .line = graph->line, .function = graph->name};
}

static void write_line_of(struct page *page, const char *label, const char *text) {
    size_t length = strcspn(text, "\n"), end = length < LONGEST_LINE ? length : LONGEST_LINE;
    while (end && (text[end] & 0xc0) == 0x80)
        end--;
    say(page, "  %s%.*s%s\n", label, (int)end, text, end < length ? " ..." : "");
}

static void write_site(struct page *page, const struct dump *dump, const tv_frame *frame,
                       const char *node) {
    const struct compile_failure *failure = dump->failure;
    const char *stage = failure->stage, *name = failure->operator_name;
    struct report report = {.graph = dump->graph};
    write_place(page, &report, (struct stack){frame, 1}, STYLE_BOLD, "note:");
    say(page, "compiling failed in `%s`", frame->function ? frame->function : "?");
    say(page, stage ? " (stage: %s)\n" : "%s\n", stage ? stage : "");
    write_source_line(page, (struct stack){frame, 1});
    const char *target = node ? strstr(node, "[target=") : NULL;
    if (node)
        write_line_of(page, "node: ", node);
    else if (failure->kind == FAILURE_BACKEND)
        say(page, "  node: none; the backend failed on the graph as a whole\n");
    if (name)
        write_line_of(page, "operator: ", name);
    else if (target && (target += strlen("[target=")))
        say(page, "  operator: %.*s\n", (int)strcspn(target, "]"), target);
    else if (!node && failure->kind != FAILURE_BACKEND)
        say(page, "  node: none; this line is Python between the graph's operators\n");
}

static void write_instance(struct page *page, const tv_result *result) {
    struct outcome found = result->failures.items[0].expr;
    say(page, "%s for ", page_value(page, found.value));
    write_values(page, result->graph, result->graph->steps.items[result_step(result)].expr,
                 result->model);
}

static void write_answer(struct page *page, const struct failure_note *note) {
    const struct question_answer *answer = note->answer;
    const tv_graph *question = note->dump->question;
    bool declared = note->dump->failure->kind == FAILURE_CONSTRAINT;
    if (!answer->step) {
        if (declared || note->dump->failure->kind == FAILURE_DATA)
            say(page, "  prover: the condition could not be recorded\n");
        return;
    }
    say(page, "  prover: %s", brief_term(page, question, answer->step->expr, true));
    bool about_all = answer->kind == QUESTION_OPEN || answer->kind == QUESTION_HOLDS;
    for (uint32_t i = 1; about_all && i < question->steps.count; i++)
        say(page, " and %s", brief_term(page, question, question->steps.items[i].expr, true));
    if (answer->kind == QUESTION_OPEN) {
        say(page, " was neither proved nor refuted");
    } else if (answer->kind == QUESTION_HOLDS) {
        const char *value = brief_term(page, question, answer->step->compiled, true);
        if (strcmp(value, "True") == 0)
            say(page, " always holds");
        else
            say(page, " is always %s", value);
    } else {
        say(page, " is ");
        write_instance(page, answer->first);
    }
    if (answer->kind == QUESTION_CONSTANT)
        say(page, ", and for every other value too");
    if (answer->kind == QUESTION_VARIES && !declared) {
        say(page, ", and ");
        write_instance(page, answer->second);
    }
    say(page, "%s\n", declared && answer->kind != QUESTION_OPEN ? ", in the declared range" : "");
}

static void write_way_out(struct page *page, const struct dump *dump, const char *function) {
    if (stage_named(dump->failure->stage) == STAGE_EXPORT) {
        say(page,
            "  Export takes the whole program: @torch.compiler.disable cannot keep `%s` out.\n",
            function);
        return;
    }
    say(page, "  To keep `%s` out of the compiler: %s", function,
        *function == '<' ? "wrap it in torch.compiler.disable(...)" : "@torch.compiler.disable");
    /* torch.compile sees through a `disable` on the very function that it is given. */
    if (dump->failure->stack.depth <= 1)
        say(page, ", in place of any torch.compile on `%s` itself", function);
    if (dump->program && dump->program->is_fullgraph)
        say(page, ", and drop fullgraph=True");
    say(page, "\n");
}

void write_failure_note(struct page *page, const void *subject) {
    const struct failure_note *note = subject;
    const struct dump *dump = note->dump;
    const struct step *asked = note->answer->step;
    tv_frame frame = last_frame(dump);
    const char *node = dump->failure->node;
    /* Of several conditions, the one that fails is the one to point at. */
    if (asked && asked->stack.depth) {
        frame = asked->stack.frames[asked->stack.depth - 1];
        node = asked->node;
    }
    write_site(page, dump, &frame, node);
    write_answer(page, note);
    if (dump->failure->static_operand)
        write_line_of(page,
                      "it is matched against this static size: ", dump->failure->static_operand);
    struct blame blame = blame_of(dump->failure, note->answer);
    if (blame.why)
        say(page, "  This looks like the %s error: %s.\n",
            blame.compilers ? "compiler's" : "program's", blame.why);
    write_way_out(page, dump, frame.function ? frame.function : "?");
    if (note->path)
        say(page, "  The dump, for `tv-check repro` and `tv-check reduce`, is %s\n", note->path);
}
