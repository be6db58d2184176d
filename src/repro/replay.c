#include "dump/vocabulary.h"
#include "report/repro/pieces.h"
#include "repro/inputs.h"
#include "json/writer.h"

#include <inttypes.h>
#include <string.h>

static const char EXCEPTION_SLOT[] = "RECORDED_EXCEPTION";

static void write_modes(struct script *script, const struct program *program) {
    script_put(script, "\n\n");
    for (uint32_t i = 0; i < program->dynamo_settings.count; i++) {
        const struct argument *each = &program->dynamo_settings.items[i];
        if (is_among(each->name, "capture_scalar_outputs capture_dynamic_output_shape_ops"))
            script_put(script, "torch._dynamo.config.%s = True\n", each->name);
    }
    if (!program->has_grad)
        script_put(script, "torch.set_grad_enabled(False)\n");
    for (uint32_t i = 0; i < program->autocast.count; i++) {
        const struct argument *each = &program->autocast.items[i];
        if (is_device(each->name) && each->kind == ARGUMENT_STRING && is_torch_constant(each->text))
            script_put(script, "torch.autocast(\"%s\", torch.%s).__enter__()\n", each->name,
                       each->text);
    }
}

static void write_compile_call(struct graph_writer *w, const struct program *program,
                               bool fullgraph) {
    struct script *script = w->script;
    const char *backend = program->backend;
    if (!is_backend(backend))
        script_put(script, "# The backend was not one of PyTorch's. Put it in this one's place.\n");
    script_put(script, "backend = \"%s\"\n", is_backend(backend) ? backend : "inductor");
    script_put(script, "options = {%s", w->is_random ? "\"fallback_random\": True, " : "");
    for (uint32_t i = 0; i < program->inductor_settings.count; i++) {
        const struct argument *each = &program->inductor_settings.items[i];
        if (!is_switch_name(each->name) ||
            (each->kind != ARGUMENT_FLAG && each->kind != ARGUMENT_INTEGER))
            continue;
        script_put(script, "\"%s\": ", each->name);
        script_value(w, each);
        script_put(script, ", ");
    }
    script_put(script, "} if backend == \"inductor\" else None\n");
    script_put(script, "compiled = torch.compile(program, backend=backend, options=options%s%s)\n",
               needs_dynamic(w, program) ? ", dynamic=True" : "",
               fullgraph ? ", fullgraph=True" : "");
}

static const char *runner_for(const char *stage) {
    return stage_named(stage) == STAGE_BACKWARD ? repro_run_backward_py : repro_run_forward_py;
}

static void write_comparison(struct script *script, const struct program *program,
                             struct other_input failing, const char *runner) {
    struct graph_writer w = {.script = script};
    const node_list *nodes = &program->nodes;
    script_open_comparison(script);
    script_graph_begin(&w, nodes);
    script_graph_return(&w, nodes);
    script_tensor_maker(script);
    script_arguments(&w, program, "traced", (struct other_input){0});
    script_arguments(&w, program, "failing", failing);
    script_put(script, "\n\n%s\n\n%s", runner, repro_agree_on_tensors_py);
    write_modes(script, program);
    script_put(script, "torch.set_printoptions(threshold=20)\n");
    write_compile_call(&w, program, false);
    script_close_comparison(script);
}

void script_replay_divergence(struct script *script, const struct program *program,
                              const tv_result *result) {
    const struct code_fault *fault = result_code_fault(result);
    const char *stage =
        fault ? fault->place.stage : result->graph->steps.items[result_step(result)].stage;
    write_comparison(
        script, program,
        (struct other_input){result->graph, fault ? fault->model : result->model, NULL},
        runner_for(stage));
}

void script_replay_difference(struct script *script, const struct dump *dump) {
    const struct paired_run *run = dump->graph->observation.difference;
    if (!dump->program) {
        script_refuse(script, stage_named(run->stage) == STAGE_CAPTURE
                                  ? "the fault is in how the graph was captured from your Python"
                                  : "the dump does not hold the graph");
        return;
    }
    write_comparison(script, dump->program, (struct other_input){.run = run},
                     run->of == OF_GRADIENT           ? repro_run_backward_py
                     : run->of == OF_INPUT            ? repro_run_for_inputs_py
                     : run->differs == ASPECT_STRIDES ? repro_run_for_strides_py
                                                      : repro_run_forward_py);
    if (!is_backend(dump->program->backend))
        script->caveat =
            "the backend is not one of PyTorch's; put it in the place that the script marks";
    else if (!run->has_made_up_data)
        script->caveat = "a dump holds no contents of tensors, so the script makes some up";
}

/* For each input of the question, code that reads it from the node that first shows it. */
static const char **name_symbols(struct graph_writer *w, const node_list *nodes,
                                 const tv_graph *graph) {
    struct arena *arena = w->script->arena;
    const char **names = (const char **)arena_alloc(arena, graph->inputs.count * sizeof *names);
    for (uint32_t i = 0; i < nodes->count; i++) {
        const struct program_node *node = &nodes->items[i];
        for (uint32_t j = 0; j < node->symbols.count; j++) {
            const struct shown_symbol *each = &node->symbols.items[j];
            term_id term = each->name ? names_find(&graph->names, each->name) : TERM_NONE;
            const struct input *input = term ? graph_input(graph, term) : NULL;
            if (!input || names[input - graph->inputs.items])
                continue;
            struct text code = {.arena = arena};
            text_format(&code, "v%" PRId64, node->id);
            if (each->dimension >= 0)
                text_format(&code, ".size(%" PRId64 ")", each->dimension);
            names[input - graph->inputs.items] = text_string(&code);
        }
    }
    return names;
}

static bool claims_integer(const tv_graph *graph, const struct step *step) {
    return term_node(&graph->terms, step->compiled).op == OP_CONSTANT &&
           term_value(&graph->terms, step->compiled).kind == VALUE_INT;
}

/* A branch leaves no node behind. Returns whether any was written. */
static bool write_branches(struct graph_writer *w, const struct dump *dump) {
    struct script *script = w->script;
    const tv_graph *question = dump->question;
    int64_t tested = dump->failure->tested;
    id_list asked = {0};
    if (question) {
        const char **names = name_symbols(w, &dump->program->nodes, question);
        for (uint32_t i = 0; i < question->steps.count; i++)
            if (term_is_python(script->arena, question, question->steps.items[i].expr, names))
                VEC_PUSH(script->arena, asked, question->steps.items[i].expr);
        bool wants_number = asked.count && claims_integer(question, &question->steps.items[0]);
        struct printer printer = script_printer(script, question, &asked, names);
        for (uint32_t i = 0; i < asked.count; i++) {
            script_put(script, wants_number ? "    if not range(" : "    if not (");
            print_term(&printer, &script->text, asked.items[i]);
            script_put(script, "):\n        return None\n");
        }
    }
    if (asked.count || tested < 0 || !id_set_has(&w->defined, (uint32_t)tested))
        return asked.count;
    script_put(script, "    if v%" PRId64 ":\n        return None\n", tested);
    return true;
}

static void write_export_call(struct graph_writer *w, const struct program *program) {
    script_put(w->script, "\n\n%s\n\nDim = torch.export.Dim\nshapes = ", repro_export_module_py);
    script_dynamic_shapes(w);
    script_put(
        w->script,
        "\n\n\ndef compiled(*arguments):\n"
        "    torch.export.export(Program(), arguments, dynamic_shapes=[shapes], strict=%s)\n",
        program->is_strict ? "True" : "False");
}

static void write_failure_test(struct script *script, const char *exception) {
    const char *slot = strstr(repro_failure_test_py, EXCEPTION_SLOT);
    script_put(script, "\n\n%.*s", (int)(slot - repro_failure_test_py), repro_failure_test_py);
    json_quote(&script->text, exception);
    script_put(script, "%s", slot + strlen(EXCEPTION_SLOT));
}

void script_replay_failure(struct script *script, const struct dump *dump) {
    const struct program *program = dump->program;
    const struct compile_failure *failure = dump->failure;
    if (!program) {
        script_refuse(script, "the dump does not hold the graph");
        return;
    }
    const node_list *nodes = &program->nodes;
    struct graph_writer w = {.script = script};
    script_put(script, "%s\n", repro_failure_header_py);
    script_graph_begin(&w, nodes);
    bool branches = write_branches(&w, dump);
    script_graph_return(&w, nodes);
    script_tensor_maker(script);
    script_arguments(&w, program, "traced", (struct other_input){0});
    script_put(script, "\n\n%s", runner_for(failure->stage));
    write_modes(script, program);
    if (program->is_export)
        write_export_call(&w, program);
    else
        write_compile_call(&w, program, program->is_fullgraph);
    write_failure_test(script, failure->exception ? failure->exception : "");
    if (failure->kind == FAILURE_BACKEND && !is_backend(program->backend))
        script->caveat = "the backend that failed is not one of PyTorch's; put it in the place "
                         "that the script marks";
    else if (!branches && failure->at < 0 && failure->kind != FAILURE_BACKEND &&
             failure->kind != FAILURE_OPERATOR)
        script->caveat = "the compile failed on Python code that is not part of the graph, and "
                         "the script replays only the graph up to there";
}
