#include "bug_report/script_inputs.h"
#include "bug_report/vocabulary.h"

#include <inttypes.h>

static void write_modes(struct script *script, const cJSON *program) {
    const cJSON *each;
    script_put(script, "\n\n");
    cJSON_ArrayForEach(each, member(program, "dynamo")) {
        if (is_among(each->string, "capture_scalar_outputs capture_dynamic_output_shape_ops"))
            script_put(script, "torch._dynamo.config.%s = True\n", each->string);
    }
    if (cJSON_IsFalse(member(program, "grad")))
        script_put(script, "torch.set_grad_enabled(False)\n");
    cJSON_ArrayForEach(each, member(program, "autocast")) {
        if (is_device(each->string) && is_torch_constant(cJSON_GetStringValue(each)))
            script_put(script, "torch.autocast(\"%s\", torch.%s).__enter__()\n", each->string,
                       each->valuestring);
    }
}

static void write_compile_call(struct graph_writer *w, const cJSON *program, bool fullgraph) {
    struct script *script = w->script;
    const char *backend = member_text(program, "backend");
    const cJSON *each;
    if (!is_backend(backend))
        script_put(script, "# The backend was not one of PyTorch's. Put it in this one's place.\n");
    script_put(script, "backend = \"%s\"\n", is_backend(backend) ? backend : "inductor");
    script_put(script, "options = {%s", w->is_random ? "\"fallback_random\": True, " : "");
    cJSON_ArrayForEach(each, member(program, "inductor")) {
        if (!is_switch_name(each->string) || !(cJSON_IsBool(each) || cJSON_IsNumber(each)))
            continue;
        script_put(script, "\"%s\": ", each->string);
        script_value(w, each);
        script_put(script, ", ");
    }
    script_put(script, "} if backend == \"inductor\" else None\n");
    script_put(script, "compiled = torch.compile(program, backend=backend, options=options%s%s)\n",
               needs_dynamic(w, program) ? ", dynamic=True" : "",
               fullgraph ? ", fullgraph=True" : "");
}

static void write_runner(struct script *script, bool backward) {
    script_put(script, "\n\ndef run(function, arguments):\n");
    if (!backward) {
        script_put(script, "    return function(*arguments)\n");
        return;
    }
    script_put(script, "%s",
               "    results = torch.utils._pytree.tree_leaves(function(*arguments))\n"
               "    results, inputs = (\n"
               "        [each for each in listed if getattr(each, \"requires_grad\", False)]\n"
               "        for listed in (results, arguments)\n"
               "    )\n"
               "    seeds = [torch.ones_like(each) for each in results]\n"
               "    return torch.autograd.grad(results, inputs, seeds, allow_unused=True)\n");
}

void script_replay_divergence(struct script *script, const cJSON *program,
                              const tv_result *result) {
    struct graph_writer w = {.script = script};
    const cJSON *nodes = member(program, "nodes");
    script_open_comparison(script);
    script_graph_begin(&w, nodes);
    script_graph_return(&w, nodes);
    script_tensor_maker(script);
    script_arguments(&w, program, "traced", NULL);
    script_arguments(&w, program, "failing", result);
    write_runner(script,
                 is_among(result->graph->steps.items[result_step(result)].stage, "backward"));
    script_put(script, "%s",
               "\n\ndef agree(a, b):\n"
               "    try:\n"
               "        torch.testing.assert_close(a, b, rtol=1e-2, atol=1e-3, equal_nan=True)\n"
               "    except (AssertionError, TypeError) as difference:\n"
               "        print(difference)\n"
               "        return False\n"
               "    return True\n");
    write_modes(script, program);
    script_put(script, "torch.set_printoptions(threshold=20)\n");
    write_compile_call(&w, program, false);
    script_close_comparison(script);
}

/* For each input of the question, code that reads it from the node that first shows it. */
static const char **name_symbols(struct graph_writer *w, const cJSON *nodes,
                                 const tv_graph *graph) {
    struct arena *arena = w->script->arena;
    const char **names = (const char **)arena_alloc(arena, graph->inputs.count * sizeof *names);
    const cJSON *node, *each;
    cJSON_ArrayForEach(node, nodes) {
        cJSON_ArrayForEach(each, member(node, "symbols")) {
            const char *symbol = member_text(each, "symbol");
            term_id term = symbol ? names_find(&graph->names, symbol) : TERM_NONE;
            const struct input *input = term ? graph_input(graph, term) : NULL;
            if (!input || names[input - graph->inputs.items])
                continue;
            struct text code = {.arena = arena};
            text_format(&code, "v%" PRId64, node_number(member(node, "id")));
            if (member(each, "dim"))
                text_format(&code, ".size(%" PRId64 ")", whole_number(member(each, "dim")));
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
static bool write_branches(struct graph_writer *w, const struct evidence *evidence) {
    struct script *script = w->script;
    const tv_graph *question = evidence->question;
    int64_t tested = node_number(member(evidence->failure, "tested"));
    id_list asked = {0};
    if (question) {
        const char **names = name_symbols(w, member(evidence->program, "nodes"), question);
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

static void write_export_call(struct graph_writer *w, const cJSON *program) {
    script_put(w->script, "\n\nclass Program(torch.nn.Module):\n"
                          "    def forward(self, *arguments):\n"
                          "        return program(*arguments)\n\n\n"
                          "Dim = torch.export.Dim\nshapes = ");
    script_dynamic_shapes(w);
    script_put(
        w->script,
        "\n\n\ndef compiled(*arguments):\n"
        "    torch.export.export(Program(), arguments, dynamic_shapes=[shapes], strict=%s)\n",
        cJSON_IsTrue(member(program, "strict")) ? "True" : "False");
}

static void write_failure_test(struct script *script, const char *exception) {
    script_put(script, "%s",
               "\n\ntry:\n"
               "    run(program, traced())\n"
               "    print(\"eager: runs\")\n"
               "except Exception as error:\n"
               "    print(f\"eager: raises {error!r}\")\n"
               "try:\n"
               "    run(compiled, traced())\n"
               "except Exception as error:\n"
               "    traceback.print_exc()\n"
               "    same = type(error).__name__ == ");
    text_append_json(&script->text, exception);
    script_put(
        script, "%s",
        "\n    print(f\"compiled: raises {type(error).__name__},\", \"as before\" if same else "
        "\"unlike before\")\n"
        "    sys.exit(1 if same else 2)\n"
        "print(f\"compiled: runs on PyTorch {torch.__version__}\")\n");
}

void script_replay_failure(struct script *script, const struct evidence *evidence) {
    const cJSON *program = evidence->program, *failure = evidence->failure;
    const cJSON *nodes = member(program, "nodes");
    const char *exception = member_text(failure, "exception");
    struct graph_writer w = {.script = script};
    if (!program)
        script_refuse(script, "the dump does not hold the graph");
    script_put(script, "%s",
               "\"\"\"Replays a graph that failed to compile, on made-up inputs. Written by "
               "tv-check.\n\n"
               "Exit status: 1 if it fails as before, 0 if it runs, 2 if it fails in another way.\n"
               "\"\"\"\n\nimport math\nimport operator\nimport sys\nimport traceback\n\n"
               "import torch\nimport torch._dynamo\n\n");
    script_graph_begin(&w, nodes);
    bool branches = write_branches(&w, evidence);
    script_graph_return(&w, nodes);
    script_tensor_maker(script);
    script_arguments(&w, program, "traced", NULL);
    write_runner(script, member_is(failure, "stage", "backward"));
    write_modes(script, program);
    if (member_is(program, "api", "export"))
        write_export_call(&w, program);
    else
        write_compile_call(&w, program, cJSON_IsTrue(member(program, "fullgraph")));
    write_failure_test(script, exception ? exception : "");
    if (member_is(failure, "kind", "backend") && !is_backend(member_text(program, "backend")))
        script->caveat = "the backend that failed is not one of PyTorch's; put it in the place "
                         "that the script marks";
    else if (!branches && !member(failure, "at") &&
             !is_among(member_text(failure, "kind"), "backend operator"))
        script->caveat = "the compile failed on Python code that is not part of the graph, and "
                         "the script replays only the graph up to there";
}
