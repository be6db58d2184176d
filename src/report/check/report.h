/* The parts of a check's report. */
#ifndef TV_REPORT_CHECK_REPORT_H
#define TV_REPORT_CHECK_REPORT_H

#include "check/result.h"
#include "report/page.h"

struct report {
    const tv_result *result;
    const tv_graph *graph;
    tv_report_options options;
};

struct report report_of(const tv_result *result, const tv_report_options *options);
const char *report_error(const struct report *report);

/* text.c */
void write_report(struct page *page, const struct report *report);
void write_broken_assumption(struct page *page, const struct report *report,
                             const struct broken_assumption *broken);
void write_lost_exception(struct page *page, const struct report *report,
                          const struct lost_exception *lost);

/* place.c: "model.py:4: error: " and then, after the headline, the source line */
void write_place(struct page *page, const struct report *report, struct stack stack,
                 enum style style, const char *severity);
void write_source_line(struct page *page, struct stack stack);
void write_heading(struct page *page, const char *title);
/* The callers, and then the node, which may be NULL. */
void write_origin(struct page *page, struct stack stack, const char *node);
void write_compiler_blame(struct page *page, const struct report *report, struct stack stack);
/* One term on its own, cut short if it is very long. */
const char *brief_term(struct page *page, const tv_graph *graph, term_id term, bool sources);
/* "a = 1, b = 2" for the inputs of a term: from the model, or from the hints if that is NULL. */
void write_values(struct page *page, const tv_graph *graph, term_id term,
                  const struct value *model);

/* divergence.c */
void write_divergence(struct page *page, const struct report *report);
void write_blame(struct page *page, const struct report *report);

/* code.c */
void write_code_fault(struct page *page, const struct report *report);
void write_overread(struct page *page, const struct report *report);
void write_code_blame(struct page *page, const struct report *report);
/* What is undecided, of which so many are listed, and what is far off. */
void write_code_doubts(struct page *page, const struct report *report, uint32_t listed);
/* On the summary's line. */
void say_what_code_was_proved(struct page *page, const struct report *report);
void write_code_json(struct text *out, const struct report *report);

/* findings.c */
/* The verdict's name, or "accepted" where all is proved but the accepted findings. */
const char *verdict_word(const tv_result *result);
void write_accepted(struct page *page, const struct report *report);
void write_findings_json(struct text *out, const struct report *report);

/* json.c */
void write_model_json(struct text *out, const tv_graph *graph, const struct value *model);

/* observation.c */
void write_wrong_run(struct page *page, const struct report *report);
void write_wrong_run_blame(struct page *page, const struct report *report);
void write_other_layout(struct page *page, const struct report *report);
void write_counterexample_run(struct page *page, const struct report *report);
/* On the summary's line. */
void say_what_was_compared(struct page *page, const tv_graph *graph);

/* stats.c */
void write_stats(struct page *page, const tv_result *result);
void write_stats_json(struct text *out, const char *key, const tv_result *result);

/* audit.c */
void write_algebra_failure(struct page *page, const struct report *report);
void write_audit(struct page *page, const struct report *report);
void write_audit_json(struct text *out, const tv_result *result);

#endif
