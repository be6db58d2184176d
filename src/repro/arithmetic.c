#include "repro/script.h"

#include "check/trial.h"
#include "dump/claims.h"
#include "dump/source.h"
#include "report/repro/pieces.h"

/* A longer tensor is an expanded one, which takes no memory. */
enum { LONGEST_STORED = 1 << 24 };

/* How a number gets into the function. */
enum carrier { AS_NUMBER, AS_SIZE, AS_STRIDE, AS_OFFSET, AS_DATA };

struct operand {
    uint32_t input;
    enum carrier carrier;
    struct value values[2]; /* traced, failing */
};

struct builder {
    struct script *script;
    const tv_result *result;
    const tv_graph *graph;
    const struct step *step;
    VEC(struct operand) operands;
    const char **names; /* by input */
    id_list conditions; /* terms */
    bool is_export;
    bool in_kernel; /* the fault is in generated C++, which only a tensor's arithmetic gets to */
};

static bool is_at_least_zero(const tv_graph *graph, const struct input *input) {
    return input->kind == VALUE_INT && input->min &&
           int_sign(term_value(&graph->terms, input->min).num) >= 0;
}

static enum carrier carrier_of(struct arena *arena, const tv_graph *graph,
                               const struct input *input) {
    static const enum carrier by_role[] = {[SOURCE_SCALAR] = AS_NUMBER,
                                           [SOURCE_SIZE] = AS_SIZE,
                                           [SOURCE_STRIDE] = AS_STRIDE,
                                           [SOURCE_OFFSET] = AS_OFFSET};
    if (!input->source && !input->hint)
        return AS_DATA;
    enum carrier carrier = input->source && input->kind == VALUE_INT
                               ? by_role[source_parse(arena, input->source).role]
                               : AS_NUMBER;
    return carrier == AS_NUMBER && is_at_least_zero(graph, input) ? AS_SIZE : carrier;
}

static bool exceeds(const struct operand *operand, int64_t limit) {
    return int_compare(operand->values[0].num, int_small(limit)) > 0 ||
           int_compare(operand->values[1].num, int_small(limit)) > 0;
}

static void check_values(struct builder *b, struct operand *operand) {
    for (int i = 0; i < 2 && operand->values[i].kind == VALUE_INT; i++) {
        if (int_bit_length(operand->values[i].num) > 63)
            script_refuse(b->script,
                          "the counterexample needs an integer beyond PyTorch's 64 bits");
        if (int_sign(operand->values[i].num) < 0 && operand->carrier != AS_DATA)
            operand->carrier = AS_NUMBER;
    }
    if ((operand->carrier == AS_STRIDE || operand->carrier == AS_OFFSET) &&
        exceeds(operand, LONGEST_STORED))
        script_refuse(b->script, "the counterexample needs a tensor too large to make");
}

static void choose_operands(struct builder *b, bool with_compiled) {
    struct arena *arena = b->script->arena;
    struct term_walk walk = {0}, given = {0};
    term_walk_add(arena, &walk, &b->graph->terms, b->step->expr);
    if (with_compiled)
        term_walk_add(arena, &walk, &b->graph->terms, b->step->compiled);
    for (uint32_t i = 0; i < b->step->given_count; i++)
        term_walk_add(arena, &given, &b->graph->terms, b->step->given[i]);
    id_list_sort(&walk.inputs);
    for (uint32_t i = 0; i < walk.inputs.count; i++) {
        const struct input *input = &b->graph->inputs.items[walk.inputs.items[i]];
        struct value failing = b->result->model[walk.inputs.items[i]];
        struct operand operand = {
            walk.inputs.items[i],
            carrier_of(arena, b->graph, input),
            {input->hint ? term_value(&b->graph->terms, input->hint) : failing, failing}};
        if (operand.carrier == AS_DATA && id_set_has(&given.seen, input->term))
            script_refuse(
                b->script,
                "the step is about a loop index in generated code, and the "
                "dump does not hold the graph that the loop came from (see reduce --keep-graph)");
        check_values(b, &operand);
        struct text name = {.arena = arena};
        text_format(&name, "n%u", i);
        b->names[operand.input] = text_string(&name);
        VEC_PUSH(arena, b->operands, operand);
    }
}

static bool is_truth_value(const struct term_table *terms, term_id term) {
    struct node node = term_node(terms, term);
    if (node.op == OP_AND || node.op == OP_OR)
        return is_truth_value(terms, node.arg[0]) && is_truth_value(terms, node.arg[1]);
    return node.op == OP_NOT || node.op == OP_BOOL || operators[node.op].precedence == PREC_COMPARE;
}

static bool is_constant(const struct term_table *terms, term_id term) {
    return term_node(terms, term).op == OP_CONSTANT;
}

/* PyTorch assumes `2 <= n` by itself. `n == 12` may have come after the step, and would hide it. */
static bool is_worth_stating(const struct builder *b, term_id term) {
    const struct term_table *terms = &b->graph->terms;
    struct node node = term_node(terms, term);
    if (!is_truth_value(terms, term) || term == b->step->expr ||
        !term_is_python(b->script->arena, b->graph, term, b->names))
        return false;
    if (node.op == OP_LE && is_constant(terms, node.arg[0]) &&
        term_node(terms, node.arg[1]).op == OP_INPUT)
        return !value_is_integer(term_value(terms, node.arg[0])) ||
               !int_is(term_value(terms, node.arg[0]).num, 2);
    return node.op != OP_EQ || term_node(terms, node.arg[0]).op != OP_INPUT ||
           !is_constant(terms, node.arg[1]);
}

/* What the compiler knew of the operands, since its wrong rewrite may rest on that. */
static void choose_conditions(struct builder *b) {
    struct arena *arena = b->script->arena;
    const tv_graph *graph = b->graph;
    id_list known = {0};
    for (uint32_t i = 0; i < graph->conditions.count; i++)
        if (condition_is_enforced(&graph->conditions.items[i]))
            VEC_PUSH(arena, known, graph->conditions.items[i].term);
    for (const struct step *step = graph->steps.items; step < b->step; step++)
        if (step->check && !step->given_count)
            VEC_PUSH(arena, known, step->expr);
    struct trial traced;
    trial_init(&traced, arena, graph);
    for (uint32_t i = 0; i < b->operands.count; i++)
        trial_set(&traced, b->operands.items[i].input, b->operands.items[i].values[0]);
    struct id_set seen = {0};
    for (uint32_t i = 0; i < known.count; i++)
        if (id_set_add(arena, &seen, known.items[i]) && is_worth_stating(b, known.items[i]) &&
            outcome_is_true(trial_evaluate(&traced, known.items[i])))
            VEC_PUSH(arena, b->conditions, known.items[i]);
    trial_destroy(&traced);
}

static void write_program(struct builder *b, bool tests_equality) {
    static const char *const readers[] = {[AS_SIZE] = "size(0)",
                                          [AS_STRIDE] = "stride(0)",
                                          [AS_OFFSET] = "storage_offset()",
                                          [AS_DATA] = "item()"};
    struct script *script = b->script;
    script_put(script, "\ndef program(");
    for (uint32_t i = 0; i < b->operands.count; i++)
        script_put(script, "%s%c%u", i ? ", " : "", b->operands.items[i].carrier ? 'x' : 'n', i);
    script_put(script, "):\n");
    for (uint32_t i = 0; i < b->operands.count; i++)
        if (b->operands.items[i].carrier != AS_NUMBER)
            script_put(script, "    n%u = x%u.%s\n", i, i, readers[b->operands.items[i].carrier]);
    id_list roots = {0};
    for (uint32_t i = 0; i < b->conditions.count; i++)
        VEC_PUSH(script->arena, roots, b->conditions.items[i]);
    VEC_PUSH(script->arena, roots, b->step->expr);
    if (tests_equality)
        VEC_PUSH(script->arena, roots, b->step->compiled);
    struct printer printer = script_printer(script, b->graph, &roots, b->names);
    for (uint32_t i = 0; i < b->conditions.count + b->step->check; i++) {
        script_put(script, "    torch._check(");
        print_term(&printer, &script->text, roots.items[i]);
        script_put(script, ")\n");
    }
    bool branches = tests_equality || (is_truth_value(&b->graph->terms, b->step->expr) &&
                                       is_constant(&b->graph->terms, b->step->compiled));
    script_put(script, "    value = %s", b->step->check ? "True" : branches ? "True if " : "");
    if (!b->step->check)
        print_term(&printer, &script->text, b->step->expr);
    if (tests_equality) {
        script_put(script, " == (");
        print_term(&printer, &script->text, b->step->compiled);
        script_put(script, ")");
    }
    script_put(script, "%s\n", branches && !b->step->check ? " else False" : "");
    if (b->in_kernel)
        script_put(script,
                   "    return [torch.ones((), dtype=torch.float64) * value]  # in a kernel\n");
    else
        script_put(script,
                   "    return value, torch.empty(0)  # with no tensor there is no graph\n");
}

static void write_argument(struct script *script, const struct operand *operand, int call) {
    struct text text = {.arena = script->arena};
    value_print(&text, operand->values[call]);
    const char *value = text_string(&text);
    /* A length that equalled the number would be given the same symbol. */
    bool has_length = operand->carrier == AS_STRIDE || operand->carrier == AS_OFFSET;
    int length = has_length && int_is(operand->values[0].num, 5) ? 7 : 5;
    if (operand->carrier == AS_SIZE)
        script_put(script, "torch.empty(%s%s)",
                   exceeds(operand, LONGEST_STORED) ? "1).expand(" : "", value);
    else if (operand->carrier == AS_STRIDE)
        script_put(script, "torch.empty_strided([%d], [%s])", length, value);
    else if (operand->carrier == AS_OFFSET)
        script_put(script, "torch.empty(%s + %d)[%s:].detach()", value, length, value);
    else if (operand->carrier == AS_DATA)
        script_put(script, "torch.tensor(%s%s)", value,
                   operand->values[call].kind == VALUE_FLOAT ? ", dtype=torch.float64" : "");
    else
        script_put(script, "%s", value);
}

static void write_calls(struct builder *b) {
    struct script *script = b->script;
    for (int call = 0; call < 2; call++) {
        script_put(script, "\n\ndef %s():\n    return [", call ? "failing" : "traced");
        for (uint32_t i = 0; i < b->operands.count; i++) {
            script_put(script, "%s", i ? ", " : "");
            write_argument(script, &b->operands.items[i], call);
        }
        script_put(script, "]\n");
    }
    script_put(script, "\n\ndef run(function, arguments):\n    return function(*arguments)[0]%s\n",
               b->in_kernel ? ".item()" : "");
    script_put(script, "\n\n%s\n\n", repro_agree_on_numbers_py);
}

static void write_compilation(struct builder *b) {
    struct script *script = b->script;
    if (b->is_export) {
        script_put(script, "%s\n\nauto = torch.export.Dim.AUTO\nshapes = [(",
                   repro_export_module_py);
        for (uint32_t i = 0; i < b->operands.count; i++) {
            const struct operand *operand = &b->operands.items[i];
            bool is_integer = operand->carrier == AS_NUMBER && operand->values[0].kind == VALUE_INT;
            script_put(script, "%s,",
                       operand->carrier == AS_SIZE ? "[auto]"
                       : is_integer                ? "auto"
                                                   : "None");
        }
        script_put(script, ")]\ncompiled = torch.export.export(Program(), tuple(traced()), "
                           "dynamic_shapes=shapes).module()\n");
        return;
    }
    for (uint32_t i = 0; i < b->operands.count; i++) {
        if (b->operands.items[i].carrier == AS_DATA) {
            script_put(script, "torch._dynamo.config.capture_scalar_outputs = True\n");
            break;
        }
    }
    if (b->result->missed_guard)
        script_put(script,
                   "options = {\"guard_filter_fn\": lambda guards: [False] * len(guards)}\n");
    script_put(script, "compiled = torch.compile(program, dynamic=True%s)\n",
               b->result->missed_guard ? ", options=options" : "");
}

void script_arithmetic(struct script *script, const tv_result *result) {
    const tv_graph *graph = result->graph;
    struct builder b = {.script = script, .result = result, .graph = graph};
    b.step = &graph->steps.items[result_step(result)];
    b.names = (const char **)arena_alloc(script->arena, graph->inputs.count * sizeof *b.names);
    b.is_export = stage_named(b.step->stage) == STAGE_EXPORT;
    b.in_kernel = claim_role(b.step->kind) == CLAIM_IN_CPP;
    /* A bare input is right as a value. It was taken for something else because of a test. */
    bool tests_equality =
        term_node(&graph->terms, b.step->expr).op == OP_INPUT && !b.step->check &&
        (b.step->kind || !operators[term_node(&graph->terms, b.step->compiled).op].arity);
    choose_operands(&b, tests_equality);
    if (b.step->check && !is_truth_value(&graph->terms, b.step->expr))
        script_refuse(script, "the graph has a check that the program did not ask for");
    if (!term_is_python(script->arena, graph, b.step->expr, b.names) ||
        (tests_equality && !term_is_python(script->arena, graph, b.step->compiled, b.names)))
        script_refuse(script, "the step uses a function that a PyTorch program cannot call");
    if (!b.operands.count)
        script_refuse(script, "what the program computes there depends on no input");
    if (script->obstacle)
        return;
    choose_conditions(&b);
    script_open_comparison(script);
    write_program(&b, tests_equality);
    write_calls(&b);
    write_compilation(&b);
    script_close_comparison(script);
    if (b.step->internal && !tests_equality)
        script->caveat = "the step was made inside the compiler, which may treat the same "
                         "arithmetic in another way when a program spells it out";
}
