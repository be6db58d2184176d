/* A dump, loaded in one pass: its graph, and the optional sections that a command asks for. */
#ifndef TV_DUMP_DUMP_H
#define TV_DUMP_DUMP_H

#include "dump/compile_record.h"
#include "dump/failure.h"
#include "dump/program.h"

/* A section that is not asked for costs no memory, and need only be JSON. */
enum dump_sections {
    DUMP_COMPILE = 1,
    DUMP_EVIDENCE = 2, /* `failure`, `question` and `program`: what a bug report is made from */
};

struct dump {
    tv_graph *graph;
    bool has_failed; /* there is a `failure`, read or not */
    struct compile_record compile;
    /* Each of these may be NULL. */
    struct compile_failure *failure;
    tv_graph *question; /* the condition that stopped the compile */
    struct program *program;
};

/* Returns NULL, or what is wrong with the file; then there is nothing to destroy. */
const char *dump_read(struct arena *arena, const char *path, unsigned sections, struct dump *dump);
void dump_destroy(struct dump *dump);
/* The graph and the evidence. */
void dump_write(struct text *out, const struct dump *dump);

#endif
