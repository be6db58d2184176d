/* Recording what a compiler assumed about one graph. */
#ifndef TV_RECORD_H
#define TV_RECORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define TV_API __attribute__((visibility("default")))
#else
#define TV_API
#endif

TV_API const char *tv_version(void);

/* Frees a string that the library returned as `char *`. */
TV_API void tv_string_free(char *string);

/* A graph keeps its first error. After one, every call on it fails, and it can be neither written
 * nor checked: a step that was lost cannot pass for valid. So it is enough to look at the end. */
typedef struct tv_graph tv_graph;

typedef enum tv_status { TV_OK, TV_INVALID, TV_NO_MEMORY, TV_IO_ERROR } tv_status;

/* NULL if memory ran out. Other functions take NULL as a graph with that error. */
TV_API tv_graph *tv_graph_create(void);
TV_API void tv_graph_destroy(tv_graph *graph);
TV_API tv_status tv_graph_status(const tv_graph *graph);
/* The place and the cause, or NULL. */
TV_API const char *tv_graph_error(const tv_graph *graph);

/* Zero-initialise the structs of this API and name the fields you set: all are optional unless
 * they say otherwise. */
typedef struct tv_description {
    const char *producer; /* the compiler and its version */
    const char *name;     /* the compiled function */
    const char *id;
    const char *file;
    int line;
} tv_description;

TV_API tv_status tv_graph_describe(tv_graph *graph, const tv_description *description);

/* An expression of one graph. Equal expressions have equal ids; 0 stands for an error. */
typedef uint32_t tv_expr;

typedef enum tv_type { TV_INT, TV_FLOAT, TV_BOOL } tv_type;

/* Declares an input by its source, such as "x.size(0)", and gives it the source's stable symbol. */
TV_API tv_expr tv_input(tv_graph *graph, const char *source, tv_type type);
/* Declares an input with exactly these names; one may be NULL. */
TV_API tv_expr tv_input_named(tv_graph *graph, const char *source, const char *symbol,
                              tv_type type);
TV_API const char *tv_input_symbol(const tv_graph *graph, tv_expr input);
/* The name that held the symbol which this input's source hashes to, or NULL. */
TV_API const char *tv_input_collision(const tv_graph *graph, tv_expr input);
/* The value in the traced call, and inclusive bounds that no call can break. Each is a constant. */
TV_API tv_status tv_input_set_hint(tv_graph *graph, tv_expr input, tv_expr value);
TV_API tv_status tv_input_set_min(tv_graph *graph, tv_expr input, tv_expr value);
TV_API tv_status tv_input_set_max(tv_graph *graph, tv_expr input, tv_expr value);

TV_API tv_expr tv_expr_int(tv_graph *graph, int64_t value);
TV_API tv_expr tv_expr_float(tv_graph *graph, double value);
TV_API tv_expr tv_expr_bool(tv_graph *graph, bool value);
/* Operators and functions are spelled as in Python: "not", "//", "math.floor". */
TV_API tv_expr tv_expr_unary(tv_graph *graph, const char *op, tv_expr operand);
TV_API tv_expr tv_expr_binary(tv_graph *graph, tv_expr left, const char *op, tv_expr right);
TV_API tv_expr tv_expr_call(tv_graph *graph, const char *function, const tv_expr *arguments,
                            size_t count);
TV_API tv_expr tv_expr_if(tv_graph *graph, tv_expr condition, tv_expr then, tv_expr otherwise);
TV_API tv_expr tv_expr_parse(tv_graph *graph, const char *text);
/* Lets later text use `name` for `value`. */
TV_API tv_status tv_graph_define(tv_graph *graph, const char *name, tv_expr value);

typedef struct tv_frame {
    const char *file;
    int line;
    const char *function;
    const char *code;
} tv_frame;

/* The claim that `expr`, which the program computes, equals `compiled` on every accepted input. */
typedef struct tv_step {
    tv_expr expr, compiled; /* required */
    const tv_expr *given;   /* conditions under which alone it is claimed */
    size_t given_count;
    bool internal;         /* a step inside the compiler, even if nothing is given */
    bool check;            /* a run-time check: the program's condition, and the one emitted */
    const char *node;      /* the graph node, as the compiler prints it */
    const char *stage;     /* the part of the compiler that made the claim */
    const char *kind;      /* what sort of claim it is */
    const tv_frame *stack; /* the user's frames, outermost first */
    size_t stack_depth;
} tv_step;

TV_API tv_status tv_graph_step(tv_graph *graph, const tv_step *step);

typedef enum tv_role {
    TV_GUARD,        /* checked before the graph is reused */
    TV_ASSERT,       /* checked by the graph as it runs */
    TV_ASSUME,       /* taken on trust */
    TV_DROPPED_GUARD /* removed by the user; only used to say whose fault a divergence is */
} tv_role;

typedef struct tv_condition {
    tv_expr expr; /* required */
    const char *reason;
    const char *node;
    const tv_frame *stack;
    size_t stack_depth;
} tv_condition;

TV_API tv_status tv_graph_condition(tv_graph *graph, tv_role role, const tv_condition *condition);

/* Counts claims that could not be recorded. */
TV_API tv_status tv_graph_skip(tv_graph *graph, const char *reason, size_t count);

typedef enum tv_part { TV_STEPS = 1, TV_GUARDS = 2 } tv_part;

/* Says that a whole stage's steps, or the guards, are missing. */
TV_API tv_status tv_graph_mark_incomplete(tv_graph *graph, tv_part part);

/* The dump as JSON text, or NULL. */
TV_API char *tv_graph_dump(const tv_graph *graph);
/* Readers see the old file or the whole new one. On TV_IO_ERROR, errno says why. */
TV_API tv_status tv_graph_write(const tv_graph *graph, const char *path);
/* These give a graph even for a broken dump: ask it for its error. */
TV_API tv_graph *tv_graph_parse(const char *dump, size_t size);
/* The path "-" is standard input. */
TV_API tv_graph *tv_graph_read(const char *path);

#ifdef __cplusplus
}
#endif

#endif
