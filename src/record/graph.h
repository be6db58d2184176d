/* One compiled graph's inputs, steps and conditions. Only the public recorder API builds it. */
#ifndef TV_RECORD_GRAPH_H
#define TV_RECORD_GRAPH_H

#include "base/links.h"
#include "expr/parse.h"
#include "expr/print.h"
#include "record/code.h"
#include "record/observation.h"
#include "record/set_aside.h"
#include "record/symbol.h"

#include <tv/record.h>

enum { ROLE_COUNT = TV_DROPPED_GUARD + 1 };

struct input {
    const char *source, *symbol; /* at least one */
    const char *collision;
    enum value_kind kind;
    term_id term;
    term_id hint, min, max; /* constants, or TERM_NONE */
};

struct definition {
    const char *name;
    term_id term;
};

struct step {
    term_id expr, compiled;
    const term_id *given;
    uint32_t given_count;
    uint32_t given_list; /* equal for equal lists */
    bool internal;       /* has a `given` field, so raising does not end the run */
    bool check;
    const char *node, *stage, *kind;
    struct stack stack;
};

struct condition {
    tv_role role;
    term_id term;
    bool what_if; /* an assumption that is asked about a stored dump, and is no part of it */
    bool is_for_steps_only; /* generated code is proved without it */
    const char *reason, *node;
    struct stack stack;
};

/* A part of the compile that was not recorded. */
struct unrecorded {
    const char *what, *why;
};

struct tv_graph {
    struct arena arena;
    jmp_buf escape;
    struct term_table terms;
    struct names names;
    struct parser parser;
    struct symbol_numbers symbols;
    struct interner strings, lists;
    VEC(tv_frame) frame_buffer;

    tv_description description;
    VEC(struct input) inputs;
    VEC(struct definition) definitions;
    VEC(struct step) steps;
    VEC(struct condition) conditions;
    VEC(struct skip) skipped;
    unsigned incomplete; /* tv_part flags */
    VEC(struct unrecorded) gaps;
    VEC(const char *) premises; /* what is taken on trust and no condition can say */
    const char *unchecked;      /* why the graph that runs has no record, or NULL */
    struct observation observation;
    VEC(struct code_module) code;
    struct set_aside set_aside;

    double load_seconds;

    tv_status status;
    char error[640];
};

/* Opens a public function that changes the graph: returns `failure` if the graph has an error,
 * and again if an allocation fails later. Such functions do not call each other. */
#define GRAPH_ENTER(graph, failure)                                                                \
    do {                                                                                           \
        if (!(graph) || (graph)->status != TV_OK)                                                  \
            return failure;                                                                        \
        if (setjmp((graph)->escape)) {                                                             \
            graph_fail(graph, TV_NO_MEMORY, "out of memory");                                      \
            return failure;                                                                        \
        }                                                                                          \
    } while (0)

/* Keeps the first error, and returns its status. */
tv_status graph_fail(tv_graph *graph, tv_status status, const char *format, ...) PRINTF_LIKE(3, 4);
/* Fails the graph unless `expr` is one of its expressions. */
bool graph_owns(tv_graph *graph, tv_expr expr);
/* One copy of each string; NULL stays NULL. */
const char *graph_string(tv_graph *graph, const char *string);
struct stack graph_stack(tv_graph *graph, const tv_frame *frames, size_t depth);
/* False if the name would change what a literal or an operator means. */
bool is_usable_name(const char *name);
/* Claims a name for a term; fails the graph if it cannot be used. */
const char *graph_add_name(tv_graph *graph, const char *name, term_id term);
/* NULL if the expression is not an input. */
struct input *graph_input(const tv_graph *graph, tv_expr expr);

static inline const char *input_key(const struct input *input) {
    return input->source ? input->source : input->symbol;
}
static inline const char *input_short_name(const struct input *input) {
    return input->symbol ? input->symbol : input->source;
}
static inline tv_type input_type(const struct input *input) {
    return input->kind == VALUE_FLOAT ? TV_FLOAT : input->kind == VALUE_BOOL ? TV_BOOL : TV_INT;
}
static inline bool condition_is_enforced(const struct condition *condition) {
    return condition->role != TV_DROPPED_GUARD;
}

/* For a printer whose context is the graph. */
const char *graph_input_key(const void *graph, uint32_t input);
const char *graph_input_short_name(const void *graph, uint32_t input);
static inline struct printer graph_printer(struct arena *arena, const tv_graph *graph,
                                           const char *(*input_name)(const void *, uint32_t)) {
    return (struct printer){.arena = arena,
                            .terms = &graph->terms,
                            .taken = &graph->names,
                            .input_name = input_name,
                            .context = graph};
}

/* What a report must say beside the verdict. Only an unchecked graph's verdict changes. */
tv_status graph_add_gap(tv_graph *graph, const char *what, const char *why);
tv_status graph_add_premise(tv_graph *graph, const char *premise);
tv_status graph_mark_unchecked(tv_graph *graph, const char *reason);
/* These copy all that they are given. */
tv_status graph_add_code(tv_graph *graph, const struct code_module *module);
tv_status graph_observe(tv_graph *graph, const struct observation *observation);

size_t graph_skipped_count(const tv_graph *graph);
/* Links each condition, in order, to its inputs. A dropped guard mentions nothing. */
void graph_link_conditions(struct arena *arena, struct links *links, const tv_graph *graph);
/* Adds the terms of a step to a walk. */
void graph_walk_step(struct arena *arena, struct term_walk *walk, const tv_graph *graph,
                     const struct step *step);

#endif
