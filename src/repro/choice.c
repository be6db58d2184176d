#include "repro/script.h"

#include <string.h>

/* A backend's step arises only from the operators that it was given, so the graph comes first. */
static struct script show_divergence(struct arena *arena, const struct dump *dump,
                                     const tv_result *result) {
    const struct step *step = &result->graph->steps.items[result_step(result)];
    struct script replay = script_begin(arena), arithmetic = replay;
    bool replays = dump->program && stage_part(step->stage) == PART_BACKEND &&
                   !result->missed_guard && !step->check;
    if (replays)
        script_replay_divergence(&replay, dump->program, result);
    if (replays && !replay.obstacle)
        return replay;
    script_arithmetic(&arithmetic, result);
    return replays && arithmetic.obstacle ? replay : arithmetic;
}

static void show_code_fault(struct script *script, const struct dump *dump,
                            const tv_result *result) {
    if (!dump->program) {
        script_refuse(script, "the dump does not hold the graph");
        return;
    }
    script_replay_divergence(script, dump->program, result);
    script->caveat =
        "a stray access need not change a result, and other hardware gets other kernels";
}

bool script_for_fault(struct script *script, const struct dump *dump, const tv_result *result) {
    tv_verdict verdict = tv_result_verdict(result);
    if (dump->failure && tv_result_step(result) == SIZE_MAX)
        script_replay_failure(script, dump);
    else if (result && result->model)
        *script = show_divergence(script->arena, dump, result);
    else if (result && result->code.fault)
        show_code_fault(script, dump, result);
    else if (dump->graph->observation.difference)
        script_replay_difference(script, dump);
    else if (verdict == TV_DEAD)
        script_refuse(script,
                      "the graph is dead: its conditions are at fault, and no step diverges");
    else
        return false;
    const char *producer = dump->graph->description.producer;
    if (!script->caveat && !(producer && strncmp(producer, "torch", strlen("torch")) == 0))
        script->caveat = "the dump does not say that PyTorch made it";
    return true;
}
