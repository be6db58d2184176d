/* A Python script that shows a dump's fault, and needs only PyTorch.
 *
 * No text of the dump is copied into it as code: expressions are printed from parsed terms, all
 * variables get names of our own, and any other word must be in the vocabulary. */
#ifndef TV_REPRO_SCRIPT_H
#define TV_REPRO_SCRIPT_H

#include "check/result.h"
#include "dump/dump.h"

struct script {
    struct arena *arena;
    struct text text;
    const char *obstacle; /* why it cannot be written; the first reason counts */
    const char *caveat;   /* why it may not show the fault */
};

static inline struct script script_begin(struct arena *arena) {
    return (struct script){.arena = arena, .text.arena = arena};
}

/* choice.c: whichever script below shows the fault best. False if the dump has none. */
bool script_for_fault(struct script *script, const struct dump *dump, const tv_result *result);

/* arithmetic.c: a small function that computes the failing step */
void script_arithmetic(struct script *script, const tv_result *result);
/* replay.c: the recorded graph, on the sizes of a counterexample or a run, or up to a failure */
void script_replay_divergence(struct script *script, const struct program *program,
                              const tv_result *result);
void script_replay_difference(struct script *script, const struct dump *dump);
void script_replay_failure(struct script *script, const struct dump *dump);

/* script.c: parts that they share */
void script_refuse(struct script *script, const char *format, ...) PRINTF_LIKE(2, 3);
#define script_put(script, ...) text_format(&(script)->text, __VA_ARGS__)
/* Whether Python has every function in the term, and every input has a name in `names`. */
bool term_is_python(struct arena *arena, const tv_graph *graph, term_id term,
                    const char *const *names);
/* A printer for `roots` that calls the inputs by `names`. Writes the assignments that it needs. */
struct printer script_printer(struct script *script, const tv_graph *graph, const id_list *roots,
                              const char *const *names);
/* The header of a script that compares; and its end, after `program`, `compiled`, `traced`,
 * `failing`, `run` and `agree` have been defined. */
void script_open_comparison(struct script *script);
void script_close_comparison(struct script *script);

#endif
