#include "report/recompiles/advice.h"

#include "recompiles/explain/marks.h"
#include "report/recompiles/phrases.h"
#include "json/writer.h"

struct adviser {
    struct page *page;
    struct advice advice;
    const struct function *function;
    const struct rejection *first;
    const struct compile *next; /* the graph that the rejection at hand led to, or NULL */
    struct text unmarkable;     /* static sources that no mark reaches, separated by commas */
    struct interner statements, owners; /* those in the code so far, and in `unmarkable` */
    bool sizes, parameters, marked_static, all_static, broadcasts, needs_copy;
    bool is_asked_about;  /* which an unbacked size cannot be */
    bool is_out_of_reach; /* code for only some of the inputs would do harm, or nothing */
};

static void add_code(struct adviser *a, const char *statement) {
    if (intern_text_is_new(&a->page->arena, &a->statements, statement))
        VEC_PUSH(&a->page->arena, a->advice.code, statement);
}

static const char *variable_of(struct adviser *a, struct source source) {
    const char *name = source_variable(&a->page->arena, source.owner);
    size_t length = strlen(name) - (source.of_base ? strlen("._base") : 0);
    return phrase(a->page, "%.*s", (int)length, name);
}

static void add_mark(struct adviser *a, const char *function, struct source source) {
    if (source.role == SOURCE_SIZE && !source.of_base)
        add_code(
            a, phrase(a->page, "%s(%s, %ld)", function, variable_of(a, source), source.dimension));
}

static void note_static(struct adviser *a, const struct compile *compile, uint32_t input) {
    struct source source = compile->sources[input];
    const char *key = input_key(compile_input(compile, input));
    a->all_static |= same_text(compile->record.dynamism, "static");
    a->marked_static |= same_text(text_for(&compile->record.marks, key), "mark_static");
    uint32_t later =
        a->next && a->next->record.dynamism ? input_named(a->next->graph, key) : NO_INPUT;
    bool stayed_static = later != NO_INPUT && !compile_input(a->next, later)->symbol;
    /* Dynamo ignores the marks on a module's own tensors. */
    if (source.role == SOURCE_SIZE && (!stayed_static || a->all_static || a->marked_static)) {
        a->sizes = true;
        add_mark(a,
                 is_shown_dynamic(a->function, key) ? "torch._dynamo.mark_dynamic"
                                                    : "torch._dynamo.maybe_mark_dynamic",
                 source);
        return;
    }
    if (intern_text_is_new(&a->page->arena, &a->owners, source.owner))
        text_format(&a->unmarkable, "%s%s", a->unmarkable.length ? "," : "", source.owner);
}

static bool is_one(struct value value) {
    return value.kind == VALUE_INT && int_is(value.num, 1);
}

/* `contiguous()` leaves alone a view that is packed, and the stride of a dimension of size 1. */
static bool survives_contiguous(const struct call *call, struct source source) {
    for (uint32_t i = 0; i < call->compile->graph->inputs.count; i++) {
        struct source other = call->compile->sources[i];
        if (other.role == SOURCE_SIZE && same_text(other.owner, source.owner) &&
            is_one(call->values[i]))
            return true;
    }
    return source.of_base || source.role == SOURCE_OFFSET;
}

/* An unbacked size is taken never to broadcast. */
static bool may_broadcast(const struct rejection *r) {
    return r->guard->inputs.count > 1 &&
           term_node(&r->call.compile->graph->terms, r->guard->term).op == OP_EQ;
}

static const char *first_size_of(struct adviser *a, struct source source) {
    size_t length = strlen(source.owner) - (source.of_base ? strlen("._base") : 0);
    return phrase(a->page, "%.*s.size()[0]", (int)length, source.owner);
}

static void note_input(struct adviser *a, const struct rejection *r, uint32_t input, bool writes) {
    struct source source = r->call.compile->sources[input];
    bool on_layout = source_is_layout(source);
    bool wants_unbacked =
        (r->cause == CAUSE_ZERO_ONE || r->cause == CAUSE_BACKEND) && call_changes(&r->call, input);
    if (!writes) {
        const char *key = input_key(compile_input(r->call.compile, input));
        a->is_asked_about = a->is_asked_about ||
                            (wants_unbacked && is_asked_about(&a->page->arena, a->function, key));
        /* A view's base, offset and strides come and go with the tensor itself. */
        const char *own = on_layout ? first_size_of(a, source) : key;
        a->is_out_of_reach = a->is_out_of_reach || !is_in_users_hands(a->function, own);
        a->needs_copy |= on_layout && survives_contiguous(&r->call, source);
        a->broadcasts |= source.role == SOURCE_SIZE && is_one(r->call.values[input]);
    } else if (a->is_out_of_reach) {
        a->all_static |= same_text(r->call.compile->record.dynamism, "static");
    } else if (r->cause == CAUSE_LAYOUT && on_layout) {
        const char *name = variable_of(a, source);
        add_code(a, phrase(a->page, "%s = %s.%s", name, name,
                           a->needs_copy ? "clone(memory_format=torch.contiguous_format)"
                                         : "contiguous()"));
    } else if (r->cause == CAUSE_STATIC) {
        note_static(a, r->call.compile, input);
    } else if (wants_unbacked && !a->is_asked_about && !may_broadcast(r)) {
        add_mark(a, "torch._dynamo.decorators.mark_unbacked", source);
    }
}

static void note_group(struct adviser *a, const struct cause_group *group, bool writes) {
    for (uint32_t i = 0; i < group->recompiles.count; i++) {
        a->next = group->recompiles.items[i].compile;
        const rejection_list *rejections = &group->recompiles.items[i].rejections;
        for (const struct rejection *r = rejections->items;
             r && r < rejections->items + rejections->count; r++) {
            if (r->cause != a->advice.cause)
                continue;
            a->first = a->first ? a->first : r;
            a->parameters |= r->other != NULL;
            for (uint32_t j = 0; r->guard && j < r->guard->inputs.count; j++)
                note_input(a, r, r->guard->inputs.items[j], writes);
        }
    }
}

static const char *static_advice(struct adviser *a) {
    if (a->is_out_of_reach)
        return a->all_static ? "With dynamic=False each size gets a graph of its own. Compile with "
                               "dynamic=True."
               : same_text(a->first->call.compile->record.dynamism, "dynamic")
                   ? "This value is static even with dynamic=True. Keep it the same from call to "
                     "call, or warm up each."
                   : "Make it dynamic from the start: compile with dynamic=True.";
    if (a->unmarkable.length) {
        struct text quoted = {.arena = &a->page->arena};
        json_quote(&quoted, text_string(&a->unmarkable));
        add_code(
            a, phrase(a->page, "torch.compiler.config.dynamic_sources = %s", text_string(&quoted)));
    }
    if (a->parameters) {
        add_code(a, "torch._dynamo.config.force_parameter_static_shapes = False");
        add_code(a, "torch._dynamo.config.force_nn_module_property_static_shapes = False");
    }
    if (a->parameters && !a->sizes)
        return "A parameter's shape is always static. To share one graph between modules of other "
               "widths, compile with dynamic=True, and set:";
    if (a->marked_static)
        return "Take away the mark_static on this size, and mark it before the first call:";
    if (a->all_static)
        return "With dynamic=False each size gets a graph of its own. Leave that out, and before "
               "the first call:";
    return a->sizes ? "Make it dynamic from the start. Compile with dynamic=True, or before the "
                      "first call:"
                    : "Make it dynamic from the start. Before the first call:";
}

/* The static sizes that have the value to which the guard fixes a dynamic one. Those that changed
 * with it in the call are the likelier. NULL if there is none. */
static const char *static_operands(const struct adviser *a) {
    enum { MOST = 3 };
    const struct rejection *r = a->first;
    const struct compile *compile = r->call.compile;
    uint32_t fixed = r->guard && r->step_of == compile ? guard_pins(compile, r->guard) : NO_INPUT;
    struct text text = {.arena = &a->page->arena};
    for (int changed = 1; fixed != NO_INPUT && changed >= 0 && !text.length; changed--)
        for (uint32_t i = 0, count = 0; i < compile->graph->inputs.count && count < MOST; i++) {
            const struct input *input = compile_input(compile, i);
            if (i != fixed && !input->symbol && compile->sources[i].role == SOURCE_SIZE &&
                input->hint == compile_input(compile, fixed)->hint &&
                call_changes(&r->call, i) == changed)
                text_format(&text, "%s`%s`", count++ ? " or " : "",
                            variable_phrase(a->page, input_key(input)));
        }
    return text.length ? text_string(&text) : NULL;
}

/* The program's own `int(n)` or `range(n)` is no operator of PyTorch's. */
static const char *fixing_operator(const struct adviser *a, const struct step *step) {
    const char *target = step->node && step->internal ? strstr(step->node, "[target=") : NULL;
    if (!target || strstr(target, "[target=torch.sym_int]") ||
        strstr(target, "[target=operator.index]"))
        return NULL;
    target += strlen("[target=");
    return phrase(a->page, "%.*s", (int)strcspn(target, "]"), target);
}

static const char *fixed_advice(const struct adviser *a) {
    const struct step *step = a->first->step;
    if (!step)
        return "Each value gets a graph of its own, and no recorded step shows what fixes the "
               "size. Pad to a few sizes.";
    const struct term_table *terms = &a->first->step_of->graph->terms;
    bool is_match = term_node(terms, step->compiled).op == OP_CONSTANT &&
                    term_value(terms, step->compiled).kind == VALUE_BOOL;
    const char *name = fixing_operator(a, step), *operands = static_operands(a);
    if (!is_match && name)
        return phrase(a->page,
                      "Each value gets a graph of its own, because PyTorch's rule for %s takes "
                      "this size as a plain number. %s, or pad to a few sizes.",
                      name,
                      strstr(step->node, "{out: ") || strstr(step->node, ", out: ")
                          ? "Call it without out="
                          : "Use another operator or a newer PyTorch");
    if (!is_match)
        return "Each value gets a graph of its own, because the size is used as a plain Python "
               "number, as in range(n), int(n) or a list index. Compute the same with tensor "
               "operations (torch.arange(n), a reduction over the dimension), or pad to a few "
               "sizes.";
    if (a->broadcasts)
        return "This operation matches the size against another operand's, and a size of 1 "
               "broadcasts instead. Expand the input to the full size before the call, and make it "
               "contiguous.";
    return phrase(a->page,
                  "This operation matches the size against a static one%s%s. Make that operand "
                  "dynamic too, or build it from this size.",
                  operands ? ": " : ", such as a parameter's", operands ? operands : "");
}

static const char *other_guard_advice(const struct adviser *a) {
    const struct rejection *r = a->first;
    const char *guard = r->other ? r->other->text : "";
    if (strstr(guard, "GLOBAL_STATE"))
        return "Each setting of grad mode, autocast and the like has its own graph. Make all calls "
               "under the same one.";
    if (strstr(guard, "the backend"))
        return "Compile the function once, with one backend and one set of options, and reuse the "
               "result.";
    if (strstr(guard, "dtype") || strstr(guard, "requires_grad"))
        return "Each dtype, device and requires_grad has its own graph. Convert the tensor before "
               "the call.";
    return "No change to sizes helps. Keep this value the same from call to call, pass it as a "
           "tensor if it is a number, or use it outside the compiled function.";
}

static const char *or_unbacked(const struct adviser *a) {
    if (a->advice.code.count)
        return ", or hide its value from the compiler before each call:";
    return a->is_asked_about && !a->is_out_of_reach
               ? ". mark_unbacked would not work, as the program decides on this size."
               : ".";
}

static const char *limit_advice(struct adviser *a, const struct compile *limited) {
    add_code(a, phrase(a->page, "torch._dynamo.config.%s = %lld", limited->record.limit,
                       4LL * (limited->record.limit_value ? limited->record.limit_value : 1)));
    return "Calls that no graph accepts now run uncompiled. End the function's other recompiles, "
           "or, if it needs that many graphs, allow more:";
}

/* For a cause that some rejection has. */
static const char *word(struct adviser *a) {
    switch (a->advice.cause) {
    case CAUSE_NOT_SHAPES:
        return other_guard_advice(a);
    case CAUSE_RANK:
        return "Each number of dimensions has its own graph. Reshape to one rank before the call.";
    case CAUSE_BRANCH:
        return "The program takes both sides, and each needs its graph. To keep both in one, write "
               "the branch as torch.cond(condition, then, otherwise, operands). Or warm up both "
               "sides before serving.";
    case CAUSE_FIXED:
        return fixed_advice(a);
    case CAUSE_BACKEND:
        return phrase(a->page,
                      "The backend generates other code on each side of this threshold. Keep the "
                      "sizes on one side, or warm up both%s",
                      or_unbacked(a));
    case CAUSE_OPERATOR:
        return "The operator's result has another form on each side of this condition. Pad or "
               "clamp "
               "the input so that all calls are on one side, or warm up both.";
    case CAUSE_ZERO_ONE:
        return phrase(a->page,
                      "PyTorch gives sizes 0 and 1 graphs of their own, even with dynamic=True; no "
                      "line of the program asks for that. If the size is meant to broadcast, "
                      "expand it before the call. Otherwise pad it to 2%s",
                      or_unbacked(a));
    case CAUSE_LAYOUT:
        return a->advice.code.count ? "Pass the tensor in one layout. Before each call:"
                                    : "This tensor comes in several layouts. Make it contiguous "
                                      "where it is made, or warm up each.";
    case CAUSE_DUCK:
        add_code(a, NO_DUCK_SIZING);
        return "These sizes were equal in the traced call, so PyTorch took them for one. Make them "
               "differ in the first call, or before it:";
    case CAUSE_STATIC:
        return static_advice(a);
    default:
        return "No recorded step shows what needs this guard. Keep calls within it, or warm up "
               "with one that is outside.";
    }
}

static void add_advice(struct page *page, advice_list *list, const struct cause_group *group,
                       enum cause cause) {
    struct adviser a = {page, {.cause = cause}, group->function, .unmarkable.arena = &page->arena};
    note_group(&a, group, false);
    note_group(&a, group, true);
    if (a.first)
        a.advice.text = word(&a);
    else if (cause != group->cause)
        return;
    else if (group->limited)
        a.advice.text = limit_advice(&a, group->limited);
    else
        a.advice.text = "The dumps show no guard that rejects the call. Record the run with "
                        "TV_CHECK=1 and keep all of its dumps.";
    VEC_PUSH(&page->arena, *list, a.advice);
}

advice_list advice_for(struct page *page, const struct cause_group *group) {
    advice_list list = {0};
    add_advice(page, &list, group, group->cause);
    for (enum cause cause = 0; cause < CAUSE_COUNT && !group->limited; cause++)
        if (cause != group->cause)
            add_advice(page, &list, group, cause);
    return list;
}
