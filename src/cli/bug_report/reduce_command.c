/* tv-check reduce DUMP -o OUT */
#include "bug_report/reduce.h"
#include "cli/bug_report/commands.h"
#include "cli/bug_report/dump_job.h"

static enum exit_code write_fault(struct dump_job *job, const tv_result *result,
                                  struct redaction *redaction) {
    const tv_graph *whole = job->evidence.graph;
    struct evidence part = {.graph = reduce_fault(job->arena, result, redaction, job->seconds)};
    if (!part.graph) {
        text_append(&job->message, "nothing was written: the same fault was not found again in the "
                                   "reduced dump; --timeout gives it more time");
        return EXIT_UNDECIDED;
    }
    if (job->options->keeps_graph) {
        part.program = job->evidence.program;
        job->evidence.program = NULL;
        redact_fields(redaction, part.program);
    }
    evidence_write(&job->output, &part);
    text_format(&job->message, "kept %u of %u steps, %u of %u conditions and %u of %u inputs",
                part.graph->steps.count, whole->steps.count, part.graph->conditions.count,
                whole->conditions.count, part.graph->inputs.count, whole->inputs.count);
    if (job->evidence.program && result->model && whole->steps.items[result_step(result)].internal)
        text_append(&job->message, "\nthe FX graph is left out; repro may need it for this step, "
                                   "and --keep-graph keeps it");
    evidence_destroy(&part);
    return EXIT_FINE;
}

static enum exit_code write_failure(struct dump_job *job, struct redaction *redaction) {
    struct evidence *evidence = &job->evidence;
    int before = cJSON_GetArraySize(member(evidence->program, "nodes"));
    reduce_failure(job->arena, evidence, redaction);
    evidence_write(&job->output, evidence);
    text_format(&job->message,
                "the compile failed, and %d nodes are left of its graph's %d; repro shows whether "
                "they still fail",
                cJSON_GetArraySize(member(evidence->program, "nodes")), before);
    return EXIT_FINE;
}

static enum exit_code reduce(struct dump_job *job) {
    struct redaction names = {.arena = job->arena};
    struct redaction *redaction = job->options->redact ? &names : NULL;
    tv_result *result = tv_check(job->evidence.graph, &(tv_options){.timeout = job->seconds});
    tv_verdict verdict = tv_result_verdict(result);
    enum exit_code code;
    if (job->evidence.failure && verdict != TV_DIVERGES)
        code = write_failure(job, redaction);
    else if (verdict == TV_DEAD || (result && result->model))
        code = write_fault(job, result, redaction);
    else
        code = refuse_faultless(job, result);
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
        "Of a failed compile it keeps the nodes that lead to the failure.\n"
        "Exit status: 0 written, 2 error, 3 no fault was found to keep.",
    .options = table,
    .settings_size = sizeof(struct dump_job_options),
    .run = run,
};
