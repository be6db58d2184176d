/* Teams store these identities, so what goes into one may never change. */
#include "findings/identity.h"

#include "findings/form.h"

#include <ctype.h>
#include <sha2.h>
#include <string.h>

enum { ID_DIGITS = 16 };

static const char *or_empty(const char *text) {
    return text ? text : "";
}

/* The piece after a graph break is named for its function and a line. */
static const char *function_name(struct arena *arena, const char *name) {
    static const char resumed[] = "torch_dynamo_resume_in_";
    char *plain = arena_string(arena, or_empty(name));
    while (starts_with(plain, resumed)) {
        plain += strlen(resumed);
        char *end = plain + strlen(plain);
        while (end > plain && isdigit((unsigned char)end[-1]))
            *--end = '\0';
        if (ends_with(plain, "_at_"))
            end[-4] = '\0';
    }
    return plain;
}

/* As no formatter changes it: without spaces, a last comma and a comment, in one kind of quotes. */
static const char *bare_code(struct arena *arena, const char *code) {
    struct text bare = {.arena = arena};
    for (char quote = 0; *code && (quote || *code != '#'); code++) {
        bool is_quote = *code == '"' || *code == '\'';
        if (is_quote && (!quote || quote == *code))
            quote = (char)(quote ? 0 : *code);
        if (!isspace((unsigned char)*code))
            text_append_bytes(&bare, is_quote ? "'" : code, 1);
    }
    if (ends_with(text_string(&bare), ","))
        text_truncate(&bare, bare.length - 1);
    return text_string(&bare);
}

/* Of "%add_3 = call_function[target=operator.add](...)", the target. Else the node's name without
 * its number. */
static const char *operator_of(struct arena *arena, const char *node) {
    const char *target = strstr(or_empty(node), "[target=");
    if (target) {
        target += strlen("[target=");
        return text_print(arena, "%.*s", (int)strcspn(target, "]"), target);
    }
    node = or_empty(node) + starts_with(or_empty(node), "%");
    size_t length = strcspn(node, " :"), end = length;
    while (end && isdigit((unsigned char)node[end - 1]))
        end--;
    return text_print(arena, "%.*s", (int)(end && node[end - 1] == '_' ? end - 1 : length), node);
}

static struct finding placed(struct arena *arena, const tv_graph *graph, struct stack stack,
                             const char *evidence) {
    const tv_description *about = &graph->description;
    struct finding finding = {.evidence = evidence, .stack = stack};
    const tv_frame *frame = users_frame(stack);
    if (!frame) {
        tv_frame function = {.file = about->file, .line = about->line, .function = about->name};
        finding.stack = (struct stack){arena_copy(arena, &function, sizeof function), 1};
    } else if (frame->code) {
        finding.line = text_print(arena, "%s\n%s", function_name(arena, frame->function),
                                  bare_code(arena, frame->code));
    }
    return finding;
}

const tv_frame *finding_frame(const struct finding *finding) {
    const tv_frame *frame = users_frame(finding->stack);
    return frame ? frame : finding->stack.frames;
}

static struct finding identified(struct arena *arena, struct finding finding, const char *fault) {
    const char *place =
        finding.line ? finding.line : function_name(arena, finding_frame(&finding)->function);
    const char *all = text_print(arena, "%s\n%s\n%s", finding.evidence, place, fault);
    char digest[SHA256_DIGEST_STRING_LENGTH];
    SHA256Data((const uint8_t *)all, strlen(all), digest);
    finding.id = text_print(arena, "%.*s", ID_DIGITS, digest);
    return finding;
}

static const char *in_operator(struct arena *arena, const char *name) {
    return *name ? text_print(arena, ", in %s", name) : "";
}

bool steps_may_be_alike(const struct step *a, const struct step *b) {
    const tv_frame *first = users_frame(a->stack), *second = users_frame(b->stack);
    return same_text(a->stage, b->stage) && same_text(a->kind, b->kind) &&
           same_text(first ? first->code : NULL, second ? second->code : NULL);
}

struct finding finding_in_step(struct arena *arena, const tv_graph *graph,
                               const struct step *step) {
    struct finding finding = placed(arena, graph, step->stack, "claim");
    const char *line = finding.line ? finding_frame(&finding)->code : NULL;
    const char *name = operator_of(arena, step->node);
    /* The steps that bind a graph's inputs all stand on its first line. */
    const struct input *input = graph_input(graph, step->expr);
    const char *bound =
        input && (!line || starts_with(or_empty(step->kind), "input")) ? input->source : NULL;
    finding.what = text_print(arena, "a wrong claim of %s%s%s%s%s%s",
                              step->stage ? step->stage : "the compiler", step->kind ? " (" : "",
                              or_empty(step->kind), step->kind ? ")" : "", bound ? " about " : "",
                              bound ? bound : in_operator(arena, name));
    return identified(
        arena, finding,
        text_print(arena, "%s\n%s\n%s\n%s\n%llx %llx", or_empty(step->stage), or_empty(step->kind),
                   name, or_empty(bound),
                   (unsigned long long)term_form(arena, graph, step->expr, line),
                   (unsigned long long)term_form(arena, graph, step->compiled, line)));
}

struct finding finding_in_code(struct arena *arena, const tv_graph *graph,
                               const struct code_place *place) {
    static const char *const kinds[CODE_CLAIM_COUNT] = {
#define X(name, spelling, wording) spelling,
        CODE_CLAIMS(X)
#undef X
    };
    const struct code_buffer *origin = place->origin;
    struct finding finding =
        placed(arena, graph, origin ? origin->stack : (struct stack){0}, "kernel");
    const char *name = operator_of(arena, origin ? origin->node : place->kernel);
    finding.what = text_print(arena, "a fault in generated code (%s)%s", kinds[place->claim],
                              in_operator(arena, name));
    return identified(
        arena, finding,
        text_print(arena, "%s\n%s\n%s", or_empty(place->stage), kinds[place->claim], name));
}

/* The stage is left out, since the search for it may run out of time. */
struct finding finding_in_run(struct arena *arena, const tv_graph *graph,
                              const struct paired_run *run) {
    struct finding finding = placed(arena, graph, run->stack, "comparison");
    const char *name = operator_of(arena, run->node);
    finding.what = text_print(arena, "a difference from eager (%s)%s", aspect_names[run->differs],
                              in_operator(arena, name));
    return identified(arena, finding,
                      text_print(arena, "%s\n%s\n%s", name,
                                 run->of == OF_GRADIENT ? "gradient" : "",
                                 run->node ? "" : or_empty(run->name)));
}

static struct finding finding_in_conditions(struct arena *arena, const tv_result *result) {
    const tv_graph *graph = result->graph;
    const struct condition *broken = result->rejects_hints;
    struct finding finding =
        placed(arena, graph, broken ? broken->stack : (struct stack){0}, "conditions");
    unsigned long long form = broken ? term_form(arena, graph, broken->term, NULL) : 0;
    for (uint32_t i = 0; !broken && i < result->contradictory.count; i++)
        form += term_form(arena, graph,
                          graph->conditions.items[result->contradictory.items[i]].term, NULL);
    finding.what =
        broken ? "a condition that rejects the traced call" : "conditions that accept no input";
    return identified(arena, finding, text_print(arena, "%d %llx", broken != NULL, form));
}

struct finding finding_of(struct arena *arena, const tv_result *result) {
    tv_verdict verdict = tv_result_verdict(result);
    if (verdict == TV_DEAD)
        return finding_in_conditions(arena, result);
    if (verdict != TV_DIVERGES)
        return (struct finding){0};
    const tv_graph *graph = result->graph;
    return result->model ? finding_in_step(arena, graph, &graph->steps.items[result_step(result)])
           : result->code.fault ? finding_in_code(arena, graph, &result->code.fault->place)
                                : finding_in_run(arena, graph, result_wrong_run(result));
}
