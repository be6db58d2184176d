/* The state of one module's reading: the text is run once, on symbols, with each loop's body and
 * both sides of each branch. */
#ifndef TV_KERNELS_READER_H
#define TV_KERNELS_READER_H

#include "kernels/datum.h"
#include "record/term_copy.h"

enum dialect { DIALECT_PYTHON, DIALECT_CPP, DIALECT_TRITON };

struct kernel {
    const char *name;
    enum dialect dialect;
    struct span text;
    const struct syntax *function; /* parsed at its first launch */
    bool is_launched;
    bool is_carried; /* by a C++ wrapper, whose calls add the device and the stream */
};

struct binding {
    bool is_bound;
    uint32_t frame; /* of the call that made it; 0 is the module's */
    struct datum datum;
};

struct shadowed {
    uint32_t word;
    struct binding binding;
};

/* What the dump says of a name. */
struct name_notes {
    const struct code_value *value;
    bool is_uninitialised;
};

enum { AXIS_COUNT = 5, GRID_RANK = 3 };

/* One launch of a Triton kernel. */
struct grid {
    struct grid_axis {
        term_id index;             /* the flat one */
        term_id block, most_block; /* if the autotuner picks it */
        term_id count;             /* of elements, as launched */
        int index_bits;            /* that the flat index has at most */
    } axes[AXIS_COUNT];
    term_id program_ids[GRID_RANK], program_counts[GRID_RANK];
};

struct reader {
    struct arena *arena;
    struct formulas *f;
    struct effects *effects;
    struct term_copier *copier; /* from the dump's graph */
    const struct code_module *module;
    struct interner words;
    VEC(struct name_notes) notes; /* by word, as are the bindings */
    VEC(struct binding) bindings;
    VEC(struct shadowed) shadowed;
    VEC(struct kernel *) kernels;
    const struct syntax *partitions;
    uint32_t frame, frame_count;

    enum dialect dialect;
    const struct kernel *kernel; /* NULL in the wrapper */
    struct grid grid;
    const struct context *context;
    struct pair vector_mask; /* of the masked block that this is in, if any */
    struct span statement;
    enum flow { FLOW_ON, FLOW_RETURNED, FLOW_RAISED } flow;
    struct datum returned;
    bool wants_integers; /* in an address or an assert, where an opaque operand must be one */
    uint32_t data_count; /* of identities in this launch */
    uint32_t *unknown_count;
    const char *trouble; /* why the kernel is not understood */
    size_t work;
    int depth;
};

#define TOO_LARGE "generated code that is too large or too deeply nested to read"

/* scope.c: names */
uint32_t reader_word(struct reader *r, const char *name);
/* NULL if it is not bound. */
const struct datum *look_up(const struct reader *r, uint32_t word);
void declare(struct reader *r, uint32_t word, struct datum datum);
/* Declares it unless this call has it. */
void rebind(struct reader *r, uint32_t word, struct datum datum);
/* Ends the declarations made since `shadowed` had so many. */
void leave_scope(struct reader *r, uint32_t count);
/* Makes a variable opaque, if it is bound. */
void forget(struct reader *r, uint32_t word);
/* Appends the words that a statement assigns to. */
void list_assigned(struct reader *r, const struct syntax *syntax, id_list *words);

/* emit.c: effects, at the present statement and in the present context */
struct effect *emit(struct reader *r, enum effect_kind kind, const char *name);
/* The number's terms, now that something depends on its exact value. */
struct pair use(struct reader *r, struct datum number);
void use_as_result(struct reader *r, struct datum datum);
void promise(struct reader *r, enum effect_kind kind, const char *name, term_id value,
             term_id limit, term_id holds);
/* Makes the rest of the block depend on it. */
void enter_condition(struct reader *r, enum condition_kind kind, struct datum condition);
void enter_loop(struct reader *r, struct loop loop);
/* A loop through the lanes of one vector. */
void enter_lanes(struct reader *r, const char *name, struct pair count);
/* Of a C++ vector: the lanes that lie within the loop that it is a part of. */
void enter_kept_lanes(struct reader *r);
bool is_in_loop(const struct reader *r, term_id counter);
void note_quantity(struct reader *r, term_id size);
/* Counts a step of the reading. False once there is trouble, as when it gets too long. */
bool may_read_on(struct reader *r);
/* In a kernel, gives up on all of it. In the wrapper, counts the statement. */
void not_understood(struct reader *r);

/* numbers.c: making and converting them */
static inline struct pair both(term_id term) {
    return (struct pair){term, term};
}
struct pair pair_apply(struct reader *r, enum op op, struct pair a, struct pair b);
const struct need *needs_joined(struct reader *r, const struct need *a, const struct need *b);
const struct need *needs_guarded(struct reader *r, struct pair guard, const struct need *needs);
/* Those of a datum that goes into something opaque. */
const struct need *needs_observed(struct reader *r, struct datum datum);
const struct need *need_made(struct reader *r, struct need need);
struct datum opaque(struct reader *r, struct scalar type);
/* An opaque result of these operands. */
struct datum opaque_from(struct reader *r, struct scalar type, const struct datum *operands,
                         uint32_t count);
/* Of a term whose value the code has exactly. */
struct datum number(struct reader *r, term_id term, struct scalar type);
struct datum literal(struct reader *r, const char *text);
struct datum as_integer(struct reader *r, struct datum datum);
struct datum as_truth(struct reader *r, struct datum datum);
/* Wraps the machine's term, and adds the need that this changes nothing. */
struct datum exactly(struct reader *r, struct datum datum);
struct datum converted(struct reader *r, struct datum datum, struct scalar type);

/* arithmetic.c: operators, with the types that each dialect gives them */
struct datum apply_unary(struct reader *r, const char *spelling, struct datum a);
struct datum apply_binary(struct reader *r, const char *spelling, struct datum a, struct datum b);
/* `op` is OP_MIN, OP_MAX, or Python's OP_FLOORDIV or OP_MOD. */
struct datum apply_function(struct reader *r, enum op op, struct datum a, struct datum b);
/* `op` is OP_ABS, OP_SQRT or a rounding, whose result has its operand's type. */
struct datum apply_rounding(struct reader *r, enum op op, struct datum a);
struct datum choose(struct reader *r, struct datum condition, struct datum then,
                    struct datum otherwise);

/* expressions.c */
struct datum value_of(struct reader *r, const struct syntax *syntax);
/* Where it must be an integer or a truth value. */
struct datum index_of(struct reader *r, const struct syntax *syntax);
struct datum list_of(struct reader *r, datum_list items);

struct call {
    const struct syntax *syntax, *callee;
    const char *name;     /* "tl.load"; for a method, "to" */
    bool is_method;       /* of something that the text defines, which is then the first argument */
    datum_list arguments; /* those with keywords come last */
    uint32_t positional;
};

/* By position, or by `keyword` unless that is NULL. NULL if it is not given. */
const struct datum *call_argument(const struct call *call, uint32_t position, const char *keyword);
/* Whether the name is one of these, which a space separates, and has at least so many arguments. */
bool call_is(const struct call *call, uint32_t count, const char *names);

/* statements.c */
void run(struct reader *r, const struct syntax *statement);
void assign(struct reader *r, const struct syntax *target, struct datum value);
struct datum call_function(struct reader *r, const struct syntax *function, datum_list arguments);

/* control.c: branches and loops */
void run_branch(struct reader *r, const struct syntax *statement);
void run_loop(struct reader *r, const struct syntax *statement);

/* buffers.c: tensors and pointers */
struct datum tensor_made(struct reader *r, struct tensor layout, bool is_written);
/* False unless they are lists of equal length. */
bool layout_read(struct reader *r, struct datum sizes, struct datum strides, struct tensor *layout);
/* `layout.offset` is from the base's. */
struct datum tensor_view(struct reader *r, struct datum base, struct tensor layout);
void tensor_reuse(struct reader *r, const struct tensor *tensor);
/* Takes all that is in it, or that it points to, as written. */
void take_as_written(struct reader *r, struct datum datum);
/* All the elements of each tensor in it. */
void access_whole(struct reader *r, enum effect_kind kind, struct datum datum);
struct datum pointer_to(struct reader *r, struct datum tensor, struct scalar type);
struct datum pointer_moved(struct reader *r, struct datum pointer, struct datum offset);
/* Gives what is loaded. */
struct datum access_memory(struct reader *r, enum effect_kind kind, struct datum pointer);

/* launch.c */
struct datum launch(struct reader *r, struct kernel *kernel, datum_list arguments);
struct datum kernel_defined(struct reader *r, struct kernel kernel);
/* Counts an access for each tensor, which the kernel may have written. */
void leave_unread(struct reader *r, const char *reason, datum_list arguments);
void pass_argument(struct reader *r, const struct syntax *parameter, struct datum argument,
                   struct scalar type, bool is_pointer);

/* These give false for a call that they do not know. */
/* cpp_calls.c */
bool call_in_cpp(struct reader *r, const struct call *call, struct datum *result);
/* `datum` as a variable or a cast of that type has it. */
struct datum as_cpp_type(struct reader *r, struct datum datum, const struct syntax *type);
struct datum declared_in_cpp(struct reader *r, const struct syntax *declaration);

/* cpp_vectors.c */
struct cpp_type {
    struct scalar scalar;
    uint16_t lanes;
    bool is_vector;
};
struct cpp_type cpp_type_of(struct reader *r, const struct syntax *type);
term_id lane_variable(struct reader *r);
bool call_on_vectors(struct reader *r, const struct call *call, struct datum *result);
struct datum load_element(struct reader *r, struct datum pointer);
void store_element(struct reader *r, struct datum pointer, struct datum value);
void add_atomically(struct reader *r, struct datum pointer, struct datum value);

/* triton_launch.c */
/* Binds the parameters and enters the grid. Else it gives the reason for leaving the kernel out. */
const char *enter_triton_kernel(struct reader *r, const struct syntax *function,
                                datum_list arguments);
/* The axis whose block has this name, or NULL. */
struct grid_axis *axis_of_block(struct reader *r, const char *name);
/* The loop over all lanes of the blocks that cover `count` elements. */
struct loop blocks_loop(struct reader *r, const struct grid_axis *axis, struct pair count);

/* triton_calls.c */
bool call_in_triton(struct reader *r, const struct call *call, struct datum *result);

/* wrapper_calls.c: this knows every call */
struct datum call_in_wrapper(struct reader *r, const struct call *call);

/* read.c: what the dump says that a value is */
struct datum described(struct reader *r, const struct code_value *value);

#endif
