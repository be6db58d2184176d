#include "bug_report/script.h"

enum { INLINE_SIZE = 20 };

void script_refuse(struct script *script, const char *format, ...) {
    if (script->obstacle)
        return;
    struct text reason = {.arena = script->arena};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&reason, format, arguments);
    va_end(arguments);
    script->obstacle = text_string(&reason);
}

bool term_is_python(struct arena *arena, const tv_graph *graph, term_id term,
                    const char *const *names) {
    struct term_walk walk = {0};
    term_walk_add(arena, &walk, &graph->terms, term);
    for (uint32_t i = 0; i < walk.terms.count; i++) {
        struct node node = term_node(&graph->terms, walk.terms.items[i]);
        if (node.op == OP_UNKNOWN || node.op == OP_FRACTION || node.op == OP_C_DIV ||
            node.op == OP_C_MOD || node.op == OP_INT32 || node.op == OP_INT64 ||
            (node.op == OP_INPUT && !names[node.arg[0]]))
            return false;
    }
    return true;
}

static const char *listed_name(const void *names, uint32_t input) {
    return ((const char *const *)names)[input];
}

struct printer script_printer(struct script *script, const tv_graph *graph, const id_list *roots,
                              const char *const *names) {
    struct printer printer = graph_printer(script->arena, graph, listed_name);
    printer.context = (const void *)names;
    printer_abbreviate(&printer, roots, INLINE_SIZE);
    for (uint32_t i = 0; i < printer.named.count; i++) {
        script_put(script, "    ");
        print_term(&printer, &script->text, printer.named.items[i]);
        script_put(script, " = ");
        print_definition(&printer, &script->text, printer.named.items[i]);
        script_put(script, "\n");
    }
    return printer;
}

void script_open_comparison(struct script *script) {
    script_put(
        script,
        "\"\"\"Compiles a function with one input, and calls it with another. Written by "
        "tv-check.\n\n"
        "Exit status: 1 if eager and compiled disagree, 0 if they agree, 2 if it does not "
        "compile.\n\"\"\"\n\n"
        "import math\nimport operator\nimport sys\n\nimport torch\nimport torch._dynamo\n\n");
}

void script_close_comparison(struct script *script) {
    script_put(script, "%s",
               "\n\ndef outcome(function, arguments):\n"
               "    try:\n"
               "        return run(function, arguments())\n"
               "    except torch._dynamo.exc.TorchDynamoException as error:\n"
               "        print(f\"PyTorch {torch.__version__} does not compile it: {error}\")\n"
               "        sys.exit(2)\n"
               "    except Exception as error:\n"
               "        return error\n"
               "\n\n"
               "wrong = False\n"
               "for arguments in (traced, failing):\n"
               "    want, got = outcome(program, arguments), outcome(compiled, arguments)\n"
               "    raised = [isinstance(each, Exception) for each in (want, got)]\n"
               "    same = all(raised) if any(raised) else agree(want, got)\n"
               "    print(f\"{arguments.__name__} input: eager {want!r}, compiled {got!r}\")\n"
               "    wrong = wrong or not same\n"
               "print(f\"eager and compiled {'disagree' if wrong else 'agree'} on PyTorch "
               "{torch.__version__}\")\n"
               "sys.exit(int(wrong))\n");
}
