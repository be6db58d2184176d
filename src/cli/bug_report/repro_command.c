/* tv-check repro DUMP -o SCRIPT */
#include "bug_report/script.h"
#include "bug_report/vocabulary.h"
#include "cli/bug_report/commands.h"
#include "cli/bug_report/dump_job.h"

#include <string.h>

/* A backend's step arises only from the operators that it was given, so the graph comes first. */
static struct script show_divergence(struct dump_job *job, const tv_result *result) {
    const struct step *step = &result->graph->steps.items[result_step(result)];
    struct script replay = script_begin(job->arena), arithmetic = replay;
    bool replays = job->evidence.program && is_among(step->stage, "aot inductor backward") &&
                   !result->missed_guard && !step->check;
    if (replays)
        script_replay_divergence(&replay, job->evidence.program, result);
    if (replays && !replay.obstacle)
        return replay;
    script_arithmetic(&arithmetic, result);
    return replays && arithmetic.obstacle ? replay : arithmetic;
}

static enum exit_code write_script(struct dump_job *job, const tv_result *result) {
    struct script script = script_begin(job->arena);
    tv_verdict verdict = tv_result_verdict(result);
    if (job->evidence.failure && verdict != TV_DIVERGES)
        script_replay_failure(&script, &job->evidence);
    else if (result && result->model)
        script = show_divergence(job, result);
    else if (verdict == TV_DEAD)
        script_refuse(&script, "the graph is dead: its guards are at fault, and no step diverges");
    else
        return refuse_faultless(job, result);
    if (script.obstacle) {
        text_format(&job->message, "cannot build a program that shows it: %s", script.obstacle);
        return EXIT_UNDECIDED;
    }
    job->output = script.text;
    text_append(&job->message,
                "the script is written; run it to see whether your PyTorch has the fault");
    const char *producer = job->evidence.graph->description.producer;
    if (!script.caveat && !(producer && strncmp(producer, "torch", strlen("torch")) == 0))
        script.caveat = "the dump does not say that PyTorch made it";
    if (script.caveat)
        text_format(&job->message, "\nit may not show it: %s", script.caveat);
    return EXIT_FINE;
}

static enum exit_code repro(struct dump_job *job) {
    tv_result *result = tv_check(job->evidence.graph, &(tv_options){.timeout = job->seconds});
    enum exit_code code = write_script(job, result);
    tv_result_destroy(result);
    return code;
}

static enum exit_code run(struct arena *arena, const struct arguments *arguments) {
    return run_dump_job(arena, arguments, 1, repro);
}

static const struct option table[] = {
    {"output", 'o', OPTION_STRING, "FILE", DUMP_JOB_AT(output),
     "where the script goes (default: standard output)"},
    {"timeout", 0, OPTION_SECONDS, "SECONDS", DUMP_JOB_AT(timeout),
     "time for the check (default 10)"},
    {0},
};

const struct command repro_command = {
    .name = "repro",
    .operands = "DUMP",
    .summary = "write a script that shows a dump's fault with PyTorch alone",
    .description =
        "For a divergence, the script compiles with the traced sizes and calls with those of the\n"
        "counterexample. For a failed compile, it replays the graph on made-up inputs.\n"
        "Exit status: 0 written, 2 error, 3 no such program can be built.",
    .options = table,
    .settings_size = sizeof(struct dump_job_options),
    .run = run,
};
