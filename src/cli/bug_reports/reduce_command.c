/* tv-check reduce DUMP -o OUT */
#include "cli/bug_reports/commands.h"
#include "cli/bug_reports/dump_job.h"
#include "failures/reduce.h"
#include "failures/section_redaction.h"

static enum exit_code write_fault(struct dump_job *job, const tv_result *result,
                                  struct redaction *redaction) {
    const tv_graph *whole = job->dump.graph;
    bool is_in_code = result_code_fault(result);
    struct dump part = {.graph = (is_in_code ? reduce_code_fault : reduce_fault)(
                            job->arena, result, redaction, job->seconds)};
    if (!part.graph) {
        text_append(&job->message, "nothing was written: the same fault was not found again in the "
                                   "reduced dump; --timeout gives it more time");
        return EXIT_UNDECIDED;
    }
    if (job->options->keeps_graph) {
        part.program = job->dump.program;
        job->dump.program = NULL;
        redact_program(redaction, part.program);
    }
    dump_write(&job->output, &part);
    if (is_in_code)
        text_append(
            &job->message,
            redaction
                ? "kept the arithmetic of the fault as one step, and none of the generated code"
                : "kept the generated module that has the fault, and the conditions");
    else
        text_format(&job->message, "kept %u of %u steps, %u of %u conditions and %u of %u inputs",
                    part.graph->steps.count, whole->steps.count, part.graph->conditions.count,
                    whole->conditions.count, part.graph->inputs.count, whole->inputs.count);
    if (job->dump.program && result->model && whole->steps.items[result_step(result)].internal)
        text_append(&job->message, "\nthe FX graph is left out; repro may need it for this step, "
                                   "and --keep-graph keeps it");
    dump_destroy(&part);
    return EXIT_FINE;
}

static uint32_t node_count(const struct dump *dump) {
    return dump->program ? dump->program->nodes.count : 0;
}

static enum exit_code write_nodes(struct dump_job *job, struct redaction *redaction) {
    struct dump *dump = &job->dump;
    uint32_t before = node_count(dump);
    (dump->failure ? reduce_failure : reduce_difference)(job->arena, dump, redaction);
    dump_write(&job->output, dump);
    text_format(
        &job->message,
        "the %s, and %u nodes are left of its graph's %u; repro shows whether they still %s",
        dump->failure ? "compile failed" : "graph differed from eager", node_count(dump), before,
        dump->failure ? "fail" : "do");
    return EXIT_FINE;
}

static enum exit_code reduce(struct dump_job *job) {
    struct redaction names = {.arena = job->arena};
    struct redaction *redaction = job->options->redact ? &names : NULL;
    tv_result *result = tv_check(job->dump.graph, &(tv_options){.timeout = job->seconds});
    tv_verdict verdict = tv_result_verdict(result);
    enum exit_code code;
    bool has_wrong_step = verdict == TV_DEAD || (result && (result->model || result->code.fault));
    if (job->dump.failure ? tv_result_step(result) == SIZE_MAX
                          : !has_wrong_step && job->dump.graph->observation.difference)
        code = write_nodes(job, redaction);
    else if (has_wrong_step)
        code = write_fault(job, result, redaction);
    else
        code = refuse_faultless(job, result);
    for (uint32_t i = 0; code == EXIT_FINE && i < names.unknown_labels.keys.count; i++)
        text_format(&job->message,
                    "\n\"%.60s\" is left out: it is no stage or kind that tv-check knows",
                    (const char *)names.unknown_labels.keys.items[i].bytes);
    tv_result_destroy(result);
    return code;
}

static enum exit_code run(struct arena *arena, const struct arguments *arguments) {
    return run_dump_job(arena, arguments, 2.5, reduce);
}

static const struct option table[] = {
    {"output", 'o', OPTION_STRING, "FILE", DUMP_JOB_AT(output),
     "where the new dump goes (default: standard output)"},
    {"redact", 0, OPTION_FLAG, NULL, DUMP_JOB_AT(redact),
     "also replace every name, path and source line"},
    {"keep-graph", 0, OPTION_FLAG, NULL, DUMP_JOB_AT(keeps_graph),
     "keep the FX graph of a divergence, for repro"},
    {"timeout", 0, OPTION_SECONDS, "SECONDS", DUMP_JOB_AT(timeout),
     "time for each check (default 10)"},
    {0},
};

const struct command reduce_command = {
    .name = "reduce",
    .operands = "DUMP",
    .summary = "cut a dump down to its fault, and redact it for sharing",
    .description =
        "Writes a dump with only the failing step and the conditions and inputs connected to it.\n"
        "Of a failed compile, or a difference from eager, it keeps the nodes that lead there.\n"
        "Exit status: 0 written, 2 error, 3 no fault was found to keep.",
    .options = table,
    .settings_size = sizeof(struct dump_job_options),
    .needs_deep_stack = true,
    .run = run,
};
