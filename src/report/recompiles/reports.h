/* What explain, cover, diff and report print. Each writer is for page_render(). */
#ifndef TV_REPORT_RECOMPILES_REPORTS_H
#define TV_REPORT_RECOMPILES_REPORTS_H

#include "recompiles/cover/chart.h"
#include "recompiles/cover/request.h"
#include "recompiles/diff/diff.h"
#include "recompiles/explain/explain.h"
#include "recompiles/plan/next_calls.h"
#include "recompiles/plan/warm_up.h"
#include "report/page.h"

#include <tv/check.h>

struct explain_report {
    const struct explanation *explanation;
    bool all; /* every recompile of a cause, not only the first few */
};

void write_explanation(struct page *page, const void *explain_report);
/* A few lines, or none if no recompile was avoidable. */
void write_brief_explanation(struct page *page, const void *explain_report);
void write_explanation_json(struct page *page, const void *explain_report);
/* The same, as members of an open object. */
void put_explanation(struct page *page, const struct explanation *explanation);
/* "3 recompiles, 4.2 s" */
const char *loss_phrase(struct page *page, uint32_t recompiles, double seconds);
/* "graph 0/1 (1.2 s), after graph 0/0 rejected the call" */
const char *recompile_phrase(struct page *page, const struct recompile *recompile);
const char *group_phrase(struct page *page, const struct cause_group *group);

struct cover_report {
    struct cover_plan plan;
    uint32_t processes;
    bool all;
};

enum coverage overall_coverage(const struct cover_report *report);
const char *coverage_name(enum coverage coverage);
void write_cover(struct page *page, const void *cover_report);
void write_cover_json(struct page *page, const void *cover_report);
/* Members that the JSON of `plan` has too. */
void put_unranged(struct page *page, const tv_graph *merged, const struct scenario *scenario);
void put_not_examined(struct page *page, const struct cover_plan *plan);

struct plan_report {
    struct cover_plan asked;
    struct function_plan *functions; /* by those asked about */
    uint32_t recompile_limit;
};

enum coverage overall_plan(const struct plan_report *report);
void write_plan(struct page *page, const void *plan_report);
void write_plan_json(struct page *page, const void *plan_report);

/* One JSON object: the next call, or the outcome with its report. */
void write_warm_up(struct page *page, const void *warm_up);

void write_diff(struct page *page, const void *run_diff);
void write_diff_json(struct page *page, const void *run_diff);

struct checked_dump {
    const char *path;
    const struct compile *compile; /* NULL if it could not be read */
    tv_verdict verdict;
    struct stack stack; /* where it diverges */
    const char *report;
    size_t skipped;
};

struct function_charts {
    chart_list charts;
    uint32_t left_out;
};

struct run_report {
    const char *title, *output;
    const struct explanation *explanation;
    struct function_charts *charts; /* by the explanation's functions */
    VEC(struct checked_dump) dumps;
};

void write_run_page(struct page *page, const void *run_report);
void write_run_summary(struct page *page, const void *run_report);
void write_run_json(struct page *page, const void *run_report);
uint32_t verdict_count(const struct run_report *report, tv_verdict verdict);

#endif
