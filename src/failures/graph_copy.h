/* Builds a new graph from chosen parts of another, redacted if wanted. */
#ifndef TV_FAILURES_GRAPH_COPY_H
#define TV_FAILURES_GRAPH_COPY_H

#include "failures/redaction.h"
#include "record/graph.h"
#include "record/term_copy.h"

struct graph_copy {
    struct arena *arena;
    const tv_graph *from;
    tv_graph *to; /* the caller destroys it */
    struct redaction *redaction;
    struct term_copier terms;
};

/* Starts with the description and what is missing from the graph. `redaction` may be NULL. */
struct graph_copy graph_copy_begin(struct arena *arena, const tv_graph *from,
                                   struct redaction *redaction);
/* An input is declared when a term first needs it. */
tv_expr graph_copy_term(struct graph_copy *copy, term_id term);
void graph_copy_condition(struct graph_copy *copy, const struct condition *condition);
void graph_copy_step(struct graph_copy *copy, const struct step *step);
/* Every input and every condition. */
void graph_copy_facts(struct graph_copy *copy);
/* The run that differed from eager, which there must be. */
void graph_copy_difference(struct graph_copy *copy);
/* A redacted copy gets no generated code. */
void graph_copy_module(struct graph_copy *copy, const struct code_module *module);

#endif
