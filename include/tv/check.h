/* Proving a recorded graph, and reading the result. */
#ifndef TV_CHECK_H
#define TV_CHECK_H

#include <tv/record.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tv_result tv_result;

typedef enum tv_verdict { TV_VALID, TV_DIVERGES, TV_DEAD, TV_UNKNOWN, TV_ERROR } tv_verdict;

enum { TV_DEFAULT_TIMEOUT = 10, TV_DEFAULT_STEP_TIMEOUT = 2 };

/* Zero means the default everywhere. Time limits are best effort: Z3 can overrun them, and only
 * ending its process stops it. A host that needs a hard limit runs tv-check. */
typedef struct tv_options {
    double timeout;      /* seconds for the graph */
    double step_timeout; /* seconds for one Z3 query */
    bool no_bisect;      /* list the steps that fail under the first model found */
    bool no_algebra;     /* send every step to Z3 */
    bool audit; /* have Z3 confirm each conclusion of the algebra, in up to 3/4 of the time */
    /* Called, on a thread of the library's, with what would be reported if time ran out now. */
    void (*on_progress)(const tv_result *so_far, void *context);
    void *context;
} tv_options;

/* `options` may be NULL. The graph must stay unchanged while the result lives. NULL if memory ran
 * out; other functions take NULL as a result with that error. */
TV_API tv_result *tv_check(const tv_graph *graph, const tv_options *options);
TV_API void tv_result_destroy(tv_result *result);

TV_API tv_verdict tv_result_verdict(const tv_result *result);
TV_API const char *tv_verdict_name(tv_verdict verdict);
/* The index, from 0, of the step that diverges. SIZE_MAX if none does, as when a dump's comparison
 * with eager is what refutes it. */
TV_API size_t tv_result_step(const tv_result *result);
/* An input's value in that step's counterexample, as Python source. Else NULL. */
TV_API char *tv_result_value(const tv_result *result, tv_expr input);
TV_API size_t tv_result_undecided_count(const tv_result *result);
TV_API size_t tv_result_undecided_step(const tv_result *result, size_t index);

typedef struct tv_report_options {
    const char *file; /* where the dump came from */
    bool all;         /* list every input and condition, not only those that bear on the failure */
    bool color;
    bool stats; /* add how the steps were settled and where the time went */
} tv_report_options;

/* The report, and the line that `tv-check --json` prints. `options` may be NULL. NULL if memory
 * ran out. */
TV_API char *tv_result_text(const tv_result *result, const tv_report_options *options);
TV_API char *tv_result_json(const tv_result *result, const tv_report_options *options);

/* Gives each distinct step's obligation as an SMT-LIB 2 script, where `unsat` means that the step
 * holds if the earlier ones do. Stops with TV_IO_ERROR when `receive` returns false. */
typedef bool tv_smt2_receiver(size_t step, const char *script, void *context);
TV_API tv_status tv_graph_emit_smt2(const tv_graph *graph, tv_smt2_receiver *receive,
                                    void *context);

#ifdef __cplusplus
}
#endif

#endif
